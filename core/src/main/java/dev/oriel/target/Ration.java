package dev.oriel.target;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Keeps clients' frames from taking over a rank. A few bytes can make it walk a long list in a
 * transaction, or many regions, so neither the link nor the answers would hold a stream of them
 * back. A client whose frame was slow for its size takes its turn behind the others that were, and
 * together they get half of the time.
 */
final class Ration {
  private static final long FREE_NANOS = 10_000;
  private static final long FREE_NANOS_PER_BYTE = 200;

  /** Anything longer is a pause of this process, for which the client is not to blame. */
  private static final long MAX_CHARGE_NANOS = 10_000_000;

  private final LongSupplier clock;
  private final Map<Integer, Long> turnsNanos = new HashMap<>();
  private long lastTurnNanos;

  Ration(LongSupplier clock) {
    this.clock = clock;
    lastTurnNanos = clock.getAsLong();
  }

  /** Returns what the work on a frame returns, or false if it is not the client's turn. */
  boolean run(int peer, int bytes, BooleanSupplier work) {
    long start = clock.getAsLong();
    if (!turnsNanos.isEmpty()) {
      if (turnsNanos.getOrDefault(peer, start) - start > 0) {
        return false;
      }
      forget(peer);
    }
    boolean done = work.getAsBoolean();
    long end = clock.getAsLong();
    long charge =
        Math.min(end - start - FREE_NANOS - bytes * FREE_NANOS_PER_BYTE, MAX_CHARGE_NANOS);
    if (charge > 0) {
      lastTurnNanos = (lastTurnNanos - start > 0 ? lastTurnNanos : start) + 2 * charge;
      turnsNanos.put(peer, lastTurnNanos);
    }
    return done;
  }

  void forget(int peer) {
    turnsNanos.remove(peer);
  }
}
