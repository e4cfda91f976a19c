package dev.oriel.memory;

/**
 * Finds out, over and over, which of two ways to do a recurring job is faster. The leader does
 * nearly all the work. Now and then the other way gets a turn, which is a vote for whichever was
 * faster, it or the turn before. Votes, unlike averages, shrug off a turn that lost its core.
 *
 * <p>Threads share one without a lock: a race can only cost a vote.
 */
final class AdaptiveChoice {
  /** Prime, so that the trials do not always fall on the same step of a program's loop. */
  static final int TURNS_PER_TRIAL = 31;

  static final int MAX_LEAD = 3;

  private int lead;
  private int turns;
  private double leaderCost;

  /** Returns whether this turn is the second way's. */
  boolean picksSecond() {
    return (lead > 0) != isTrial();
  }

  boolean isTrial() {
    return turns >= TURNS_PER_TRIAL - 1;
  }

  /** Ends a turn. */
  void record(boolean second, double cost) {
    int votes = lead;
    if (second == (votes > 0)) {
      leaderCost = cost;
      turns = isTrial() ? 0 : turns + 1;
    } else {
      lead = Math.clamp(votes + (second == (cost < leaderCost) ? 1 : -1), 1 - MAX_LEAD, MAX_LEAD);
      turns = 0;
    }
  }
}
