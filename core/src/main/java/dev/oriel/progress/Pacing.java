package dev.oriel.progress;

import dev.oriel.jit.Outlined;

/**
 * What a waiting thread does between two polls that bring nothing. It goes by what its pauses have
 * lately done, and so needs to know nothing of who else wants the core.
 *
 * <ul>
 *   <li>A <em>yield</em> costs nothing on a free core, and is the quickest way to a peer on the
 *       same one. But a thread that computes, such as the JIT's, keeps the core for a whole time
 *       slice, and a yield for each message would leave the rank almost no time. So one such yield
 *       ends all yielding for a while, and for longer each time that it happens again.
 *   <li>A thread that may not yield <em>spins</em> for long enough that a peer can wake up and
 *       answer, and then takes <em>naps</em>. So the two fall into step, and get their shares of
 *       two cores at the same time. If its peer woke it, the kernel would move it to that one's.
 *   <li>Spins that keep failing suggest a peer on the same core, so a yield is tried again.
 *   <li>A long wait, or any on a crowded host, ends in a <em>sleep</em> on the links.
 * </ul>
 */
final class Pacing {
  enum Pause {
    SPIN,
    YIELD,
    NAP,
    SLEEP
  }

  /** After this long without news, a poller lets others onto its core: perhaps the peer's agent. */
  private static final long SPIN_NANOS = 10_000;

  private static final long YIELDING_NANOS = 2_000_000;
  private static final long CROWDED_YIELDING_NANOS = 200_000;
  private static final long WAKE_UP_NANOS = 70_000;

  /** A yield that takes longer than this, but far less than a slice, has let in another waiter. */
  private static final long TURN_NANOS = 1_500;

  private static final long SLICE_NANOS = 700_000;
  private static final long MIN_BACK_OFF_NANOS = 10_000_000;
  private static final long MAX_BACK_OFF_NANOS = 160_000_000;
  private static final int MIN_PATIENCE = 4;
  private static final int MAX_PATIENCE = 256;

  private boolean crowded = true;
  private boolean sharesCore;
  private long yieldAgainAt;
  private long backOffNanos = MIN_BACK_OFF_NANOS;

  /** The spins that have failed in a row, and how many make it try a yield. */
  private int failedSpins;

  private int patience = MIN_PATIENCE;

  Pacing(long now) {
    yieldAgainAt = now - MAX_BACK_OFF_NANOS;
  }

  /** Learns whether the host has more ranks than cores. */
  void setCrowded(boolean moreRanks) {
    crowded = moreRanks;
  }

  boolean isCrowded() {
    return crowded;
  }

  /** Returns the pause with which a wait starts. */
  Pause first() {
    return crowded || sharesCore ? Pause.YIELD : Pause.SPIN;
  }

  /** Returns the pause for a thread that has had no news for so long, and its last one. */
  @Outlined
  Pause next(long now, long quietNanos, Pause last) {
    if (quietNanos > 0 && (last == Pause.NAP || last == Pause.SLEEP)) {
      return last;
    } else if (now - yieldAgainAt < 0) {
      return crowded ? Pause.SLEEP : quietNanos < WAKE_UP_NANOS ? Pause.SPIN : afterFailedSpin(now);
    } else if (quietNanos > (crowded ? CROWDED_YIELDING_NANOS : YIELDING_NANOS)) {
      return Pause.SLEEP;
    }
    return quietNanos < SPIN_NANOS ? first() : Pause.YIELD;
  }

  void onYield(long now, long awayNanos) {
    sharesCore = awayNanos > TURN_NANOS && awayNanos < SLICE_NANOS / 4;
    if (sharesCore) {
      patience = MIN_PATIENCE;
    } else if (awayNanos > SLICE_NANOS) {
      boolean again = now - awayNanos - yieldAgainAt < backOffNanos / 2;
      backOffNanos = again ? Math.min(2 * backOffNanos, MAX_BACK_OFF_NANOS) : MIN_BACK_OFF_NANOS;
      yieldAgainAt = now + backOffNanos;
    }
  }

  /** Learns that news has come after a pause. */
  void onNews(Pause after) {
    failedSpins = after == Pause.NAP ? failedSpins : 0;
  }

  private Pause afterFailedSpin(long now) {
    if (++failedSpins < patience) {
      return Pause.NAP;
    }
    failedSpins = 0;
    patience = Math.min(2 * patience, MAX_PATIENCE);
    yieldAgainAt = now;
    return Pause.YIELD;
  }
}
