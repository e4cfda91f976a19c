package dev.oriel.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The faster way gets nearly all turns, whichever it is just now. The costs are made up. */
class AdaptiveChoiceTest {
  private static final int ROUND = AdaptiveChoice.TURNS_PER_TRIAL;

  private final AdaptiveChoice choice = new AdaptiveChoice();

  /** Returns how many of the turns went to the second way. */
  private int play(int turns, double firstCost, double secondCost) {
    int seconds = 0;
    for (int turn = 0; turn < turns; turn++) {
      boolean second = choice.picksSecond();
      choice.record(second, second ? secondCost : firstCost);
      seconds += second ? 1 : 0;
    }
    return seconds;
  }

  @Test
  void theLeadFollowsTheCosts() {
    assertThat(play(100 * ROUND, 1, 2)).isEqualTo(100);
    play(AdaptiveChoice.MAX_LEAD * ROUND, 2, 1);
    assertThat(play(100 * ROUND, 2, 1)).isEqualTo(100 * (ROUND - 1));
    play(AdaptiveChoice.MAX_LEAD * ROUND, 1, 2);
    assertThat(play(100 * ROUND, 1, 2)).isEqualTo(100);
  }

  @Test
  void oneSlowRoundDoesNotUnseatTheLeader() {
    play(10 * ROUND, 1, 2);
    play(ROUND, 1_000_000, 2);
    assertThat(play(ROUND, 1, 2)).isEqualTo(1);
  }

  @Test
  void aTrialThatCouldNotRunIsNoVote() {
    for (int turn = 0; turn < 10 * ROUND; turn++) {
      choice.record(false, 10 * ROUND - turn);
    }
    assertThat(play(ROUND, 1, 2)).isEqualTo(1);
  }
}
