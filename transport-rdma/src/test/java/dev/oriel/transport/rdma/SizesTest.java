package dev.oriel.transport.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.transport.rdma.verbs.Extensions.Limits;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizesTest {
  @ParameterizedTest
  @CsvSource({
    "262144, 32768, 4194303, 16, 1073741824, 2",
    "262144, 32768, 4194303, 16, 1073741824, 65536",
    "64, 100, 1000, 1, 65536, 500",
    "4, 16, 100, 4, 8192, 8",
    "100, 63, 4096, 0, 65536, 8",
  })
  void nothingExceedsWhatTheDeviceAllows(
      int queuePairs, int requests, int completions, int reads, long messageBytes, int jobSize)
      throws IOException {
    var limits = new Limits(queuePairs, requests, completions, reads, messageBytes, 1 << 30);
    Sizes sizes = Sizes.of(limits, jobSize);
    assertThat(sizes.links()).isBetween(1, queuePairs);
    assertThat(sizes.sendRequests()).isLessThanOrEqualTo(requests);
    assertThat(sizes.completions()).isLessThanOrEqualTo(completions);
    assertThat((long) sizes.transferBytes()).isLessThanOrEqualTo(messageBytes);
    assertThat(Integer.bitCount(sizes.slots())).isOne();
    assertThat(sizes.transfers() > 0).isEqualTo(reads > 0);
  }

  @Test
  void aDeviceWithTooShortQueuesIsRefused() {
    assertThatThrownBy(() -> Sizes.of(new Limits(100, 15, 4096, 4, 1 << 20, 1 << 30), 2))
        .hasMessageContaining("too small");
  }
}
