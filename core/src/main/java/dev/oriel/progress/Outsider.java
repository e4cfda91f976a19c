package dev.oriel.progress;

import dev.oriel.wire.Inbox;

/**
 * Either end of a client's connection. It alone gets that link's frames and hears of its end, so
 * the job's own handlers never meet a client.
 */
public interface Outsider extends Inbox.Handler {
  /** Learns that the link has ended, after its last frames. Its peer id is of no more use. */
  void onLinkEnded(String reason);
}
