package dev.oriel.progress;

/**
 * What a waiting thread does between two polls that bring nothing: spin, yield or sleep. It goes by
 * what those have lately done, and so needs to know nothing of who else wants the core.
 *
 * <ul>
 *   <li>A <em>yield</em> costs nothing on a free core, and is the quickest way to a peer on the
 *       same one. But a thread that computes, such as the JIT's, keeps the core for a whole time
 *       slice, and a yield for each message would leave the rank almost no time. So one such yield
 *       ends all yielding for a while, and for longer each time that it happens again.
 *   <li>A thread that may not yield <em>spins</em> for long enough that a peer can wake up and
 *       answer, and then <em>sleeps</em>. It is woken when the peer runs again, so the two fall
 *       into step, and get their shares of two cores at the same time.
 *   <li>Spins that keep failing only hold up a peer on the same core, so ever more are left out.
 * </ul>
 */
final class Pacing {
  enum Pause {
    SPIN,
    YIELD,
    SLEEP
  }

  /** After this long without news, a poller lets others onto its core: perhaps the peer's agent. */
  private static final long SPIN_NANOS = 10_000;

  private static final long YIELDING_NANOS = 2_000_000;
  private static final long CROWDED_YIELDING_NANOS = 200_000;
  private static final long WAKE_UP_NANOS = 150_000;

  /** A yield that takes longer than this, but far less than a slice, has let in another waiter. */
  private static final long TURN_NANOS = 1_500;

  private static final long SLICE_NANOS = 700_000;
  private static final long MIN_BACK_OFF_NANOS = 10_000_000;
  private static final long MAX_BACK_OFF_NANOS = 160_000_000;
  private static final int MAX_SKIPPED_SPINS = 64;

  private boolean crowded = true;
  private boolean sharesCore;
  private boolean backsOff;
  private long yieldAgainAt;
  private long backOffNanos = MIN_BACK_OFF_NANOS;
  private int spinsToSkip;
  private int nextSkip;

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

  /** Returns whether a wait should start with a few polls, before it asks for its first pause. */
  boolean spinsFirst() {
    return !crowded && !sharesCore && spinsToSkip == 0;
  }

  /** Returns the pause for a thread that has had no news for so long. */
  Pause next(long now, long quietNanos) {
    if (backsOff && now - yieldAgainAt < 0) {
      return spinsFirst() && quietNanos < WAKE_UP_NANOS ? Pause.SPIN : sleep();
    }
    backsOff = false;
    spinsToSkip = 0;
    if (quietNanos > (crowded ? CROWDED_YIELDING_NANOS : YIELDING_NANOS)) {
      return Pause.SLEEP;
    }
    return spinsFirst() && quietNanos < SPIN_NANOS ? Pause.SPIN : Pause.YIELD;
  }

  void onYield(long now, long awayNanos) {
    sharesCore = awayNanos > TURN_NANOS && awayNanos < SLICE_NANOS / 4;
    if (awayNanos > SLICE_NANOS) {
      boolean again = now - awayNanos - yieldAgainAt < backOffNanos / 2;
      backOffNanos = again ? Math.min(2 * backOffNanos, MAX_BACK_OFF_NANOS) : MIN_BACK_OFF_NANOS;
      yieldAgainAt = now + backOffNanos;
      backsOff = true;
      nextSkip = 0;
    }
  }

  /** Learns that news has come while the thread spun. */
  void onNewsInTime() {
    nextSkip = 0;
  }

  private Pause sleep() {
    if (spinsToSkip > 0) {
      spinsToSkip--;
    } else {
      spinsToSkip = nextSkip;
      nextSkip = Math.clamp(2L * nextSkip, 2, MAX_SKIPPED_SPINS);
    }
    return Pause.SLEEP;
  }
}
