package dev.oriel.transport.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** On a clock of the test's own, which wraps around meanwhile. */
class DrainLimitTest {
  private static final long MILLI = 1_000_000;

  private long now = Long.MAX_VALUE - 600 * MILLI;
  private final DrainLimit limit = new DrainLimit(now);

  @Test
  void onlyTheFirstLinkToADeadHostWaitsLong() {
    assertThat(millisInVain()).isEqualTo(500);
    assertThat(LongStream.generate(this::millisInVain).limit(1000)).containsOnly(10L);
  }

  @Test
  void laterLinksGetTheirTimeAgain() {
    millisInVain();
    now += 5000 * MILLI;
    assertThat(millisInVain()).isEqualTo(500);
  }

  @Test
  void aWaitThatIsAnsweredHurriesNoOther() {
    assertThat(limit.hasRunOut(now, now + 499 * MILLI)).isFalse();
    now += 499 * MILLI;
    assertThat(millisInVain()).isEqualTo(500);
  }

  private long millisInVain() {
    long start = now;
    while (!limit.hasRunOut(start, now)) {
      now += MILLI;
    }
    return (now - start) / MILLI;
  }
}
