package dev.oriel.progress;

import dev.oriel.bootstrap.Handshaker;
import dev.oriel.membership.Contacts;
import dev.oriel.membership.FailureDetector;
import dev.oriel.membership.RollCall;
import dev.oriel.support.Platform;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Task;
import java.util.List;

/** Shows the peers that this rank lives, notes which of them do, and lets time pass. */
public record Heartbeats(
    Platform platform,
    Links links,
    FailureDetector detector,
    Contacts contacts,
    RollCall rollCall,
    Handshaker handshaker)
    implements Task {

  @Override
  public boolean run() {
    boolean beats = detector.tick(platform.nanoTime());
    for (Peer peer : List.copyOf(links.linked())) {
      if (beats && peer.outbox.pending() == 0) {
        peer.outbox.send(Contexts.JOB, Simple.HEARTBEAT);
      }
      if (!peer.heard && contacts.isSilent(peer.id)) {
        peer.read();
      }
      if (peer.heard || peer.isStalled()) {
        peer.heard = false;
        contacts.onHeard(peer.id, peer.isStalled());
      }
    }
    rollCall.review(beats);
    handshaker.expire(detector.awakeNanos());
    links.schedule(this, detector.periodNanos());
    return true;
  }
}
