package dev.oriel.progress;

import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import java.time.Duration;

/**
 * Finds out whether the other end of a client's connection lives. Whichever end hears nothing asks,
 * so the two need not agree on a timeout. It counts ticks, so a pause of its own accuses nobody.
 */
public final class Keepalive {
  private static final int QUESTIONS = 4;

  private final Links links;
  private final int peer;
  private final long timeoutNanos;
  private boolean heard;
  private long silentNanos;

  public Keepalive(Links links, int peer, Duration timeout) {
    this.links = links;
    this.peer = peer;
    timeoutNanos = timeout.toNanos();
  }

  /** Returns how often to tick, for a limit to be kept closely. */
  public static long periodNanos(Duration limit) {
    return Math.clamp(limit.toNanos() / 16, 1_000_000, 100_000_000);
  }

  public void onHeard() {
    heard = true;
  }

  /** Takes a message if it is the question or its answer, and returns whether it was. */
  public boolean takes(Control control) {
    if (control == Simple.HEARTBEAT) {
      links.outbox(peer).send(Contexts.JOB, Simple.ACK);
    }
    return control == Simple.HEARTBEAT || control == Simple.ACK;
  }

  /** Lets time pass, and cuts the link once the silence has lasted too long. */
  public void tick(long nanos) {
    long before = silentNanos;
    silentNanos = heard ? 0 : before + nanos;
    heard = false;
    if (silentNanos > timeoutNanos) {
      links.cutOff(peer, "it was silent for " + timeoutNanos / 1e9 + " s");
    } else if (silentNanos * QUESTIONS / timeoutNanos > before * QUESTIONS / timeoutNanos) {
      links.outbox(peer).send(Contexts.JOB, Simple.HEARTBEAT);
    }
  }
}
