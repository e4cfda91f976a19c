package dev.oriel.membership;

/**
 * The times by which silence is judged. Silence counts against a peer only while this rank is
 * itself awake, so that one which was stopped, collecting garbage or starved of a core accuses
 * nobody for what it could not have heard.
 */
public final class FailureDetector {
  private static final long MAX_BEAT_NANOS = 500_000_000;

  final long timeoutNanos;
  private final long beatNanos;
  private final long periodNanos;
  private long previousTick;
  private long lastTick;
  private long lastBeat;
  private long awakeNanos;

  public FailureDetector(long timeoutNanos, long now) {
    this.timeoutNanos = timeoutNanos;
    beatNanos = Math.min(timeoutNanos / 20, MAX_BEAT_NANOS);
    periodNanos = Math.max(beatNanos / 2, 1_000_000);
    previousTick = now;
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
    previousTick = lastTick;
    lastTick = now;
    awakeNanos += Math.min(now - previousTick, 2 * periodNanos);
    boolean due = now - lastBeat >= beatNanos;
    lastBeat = due ? now : lastBeat;
    return due;
  }

  /** Returns the earliest time at which what the last tick found may have come. */
  long previousTick() {
    return previousTick;
  }

  /** Returns the silence after which a rank calls the roll. */
  long doubtNanos() {
    return 5 * beatNanos;
  }

  /** Returns for how long answers must stay the same, to be more than the wake of some pause. */
  long steadyNanos() {
    return 4 * beatNanos;
  }

  /**
   * Returns the silence after which a peer has stopped, if it runs. Its last frame may have left a
   * beat before the link fell silent, and each end looks only once a period. If the link failed in
   * one direction first, the peer may have heard this rank until it began to doubt.
   */
  long expiryNanos() {
    return timeoutNanos + doubtNanos() + 4 * beatNanos;
  }
}
