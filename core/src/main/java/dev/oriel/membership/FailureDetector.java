package dev.oriel.membership;

/**
 * Judges silence. Time counts only while this rank is itself awake, so that one which was stopped,
 * collecting garbage or starved of a core accuses nobody for what it could not have heard.
 */
public final class FailureDetector {
  private static final long MAX_PERIOD_NANOS = 250_000_000;
  private static final long MAX_BEAT_NANOS = 1_000_000_000;

  private final long timeoutNanos;
  private final long beatNanos;
  private final long periodNanos;
  private long lastTick;
  private long lastBeat;
  private long awakeNanos;
  private long lastPauseNanos;
  private long awakeAtLastPause;

  public FailureDetector(long timeoutNanos, long now) {
    this.timeoutNanos = timeoutNanos;
    beatNanos = Math.min(timeoutNanos / 10, MAX_BEAT_NANOS);
    periodNanos = Math.clamp(beatNanos / 2, 1_000_000, MAX_PERIOD_NANOS);
    lastTick = now;
    lastBeat = now;
  }

  /** Returns how often to call {@link #tick}. */
  public long periodNanos() {
    return periodNanos;
  }

  /** Returns how long this rank has been awake, as of the last tick. */
  public long awakeNanos() {
    return awakeNanos;
  }

  /** Lets time pass, and returns whether heartbeats are due. */
  public boolean tick(long now) {
    long gap = now - lastTick;
    lastTick = now;
    awakeNanos += Math.min(gap, 2 * periodNanos);
    if (isFatal(gap)) {
      lastPauseNanos = gap;
      awakeAtLastPause = awakeNanos;
    }
    boolean due = now - lastBeat >= beatNanos;
    lastBeat = due ? now : lastBeat;
    return due;
  }

  /** Returns whether a rank that was last heard at this awake time has been silent too long. */
  public boolean hasExpired(long heardAt) {
    return awakeNanos - heardAt > timeoutNanos;
  }

  /** Returns the length of a recent pause for which the others will have failed this rank, or 0. */
  public long fatalPauseNanos(long now) {
    if (isFatal(now - lastTick)) {
      return now - lastTick;
    }
    return awakeNanos - awakeAtLastPause <= 2 * beatNanos ? lastPauseNanos : 0;
  }

  private boolean isFatal(long gap) {
    return gap > timeoutNanos - beatNanos;
  }
}
