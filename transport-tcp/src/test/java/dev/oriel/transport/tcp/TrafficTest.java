package dev.oriel.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Which links are tuned. */
class TrafficTest {
  private int tunings;
  private final Traffic traffic = new Traffic(() -> tunings++);

  private void write(int times, int bytes) {
    for (int i = 0; i < times; i++) {
      traffic.onWrite(bytes);
    }
  }

  @Test
  void smallWritesCountOnlyInARow() {
    write(Traffic.BUSY_WRITES - 1, 24);
    assertThat(traffic.isChatter()).isTrue();
    write(1, Traffic.SMALL_BYTES);
    assertThat(traffic.isChatter()).isFalse();
    write(Traffic.BUSY_WRITES - 1, 24);
    assertThat(tunings).isZero();
    write(Traffic.BUSY_WRITES, 24);
    assertThat(tunings).isOne();
  }

  @Test
  void largePayloadsAddUp() {
    traffic.onGatheredWrite(Traffic.LARGE_BYTES, Traffic.BUSY_BYTES - 1);
    write(1, 24);
    assertThat(tunings).isZero();
    traffic.onGatheredWrite(Traffic.LARGE_BYTES, 1);
    assertThat(tunings).isOne();
  }

  @Test
  void bellsAndMiddlingPayloadsNeverCount() {
    write(Traffic.BUSY_WRITES, 1);
    traffic.onGatheredWrite(Traffic.LARGE_BYTES - 1, Traffic.BUSY_BYTES);
    assertThat(tunings).isZero();
  }
}
