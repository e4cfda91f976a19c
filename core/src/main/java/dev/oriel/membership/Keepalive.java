package dev.oriel.membership;

import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Peers;

/**
 * Finds out whether the other end of a client's connection lives. Whichever end hears nothing asks,
 * so the two need not agree on a timeout. It counts ticks, so a pause of its own accuses nobody.
 */
public final class Keepalive {
  private static final int QUESTIONS = 4;

  private final Peers peers;
  private final int peer;
  private final long timeoutNanos;
  private boolean heard;
  private long silentNanos;

  public Keepalive(Peers peers, int peer, long timeoutNanos) {
    this.peers = peers;
    this.peer = peer;
    this.timeoutNanos = timeoutNanos;
  }

  /** Returns how often to tick, for a limit to be kept closely. */
  public static long periodNanos(long limitNanos) {
    return Math.clamp(limitNanos / 16, 1_000_000, 100_000_000);
  }

  public void onHeard() {
    heard = true;
  }

  /** Takes a message if it is the question or its answer, and returns whether it was. */
  public boolean takes(Control control) {
    if (control == Simple.HEARTBEAT) {
      peers.outbox(peer).send(0, Simple.ACK);
    }
    return control == Simple.HEARTBEAT || control == Simple.ACK;
  }

  /** Lets time pass, and cuts the link once the silence has lasted too long. */
  public void tick(long nanos) {
    long before = silentNanos;
    silentNanos = heard ? 0 : before + nanos;
    heard = false;
    if (silentNanos > timeoutNanos) {
      peers.cutOff(peer, "it was silent for " + timeoutNanos / 1e9 + " s");
    } else if (silentNanos * QUESTIONS / timeoutNanos > before * QUESTIONS / timeoutNanos) {
      peers.outbox(peer).send(0, Simple.HEARTBEAT);
    }
  }
}
