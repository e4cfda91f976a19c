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
    "262144, 32768, 4194303, 32767, false, 2, true",
    "262144, 32768, 4194303, 32767, false, 65536, true",
    "262144, 32768, 4194303, 32767, true, 8, false",
    "64, 100, 1000, 300, false, 500, true",
    "4, 16, 100, 1000, false, 8, false",
    "100, 63, 4096, 0, false, 8, false",
  })
  void nothingExceedsWhatTheDeviceAllows(
      int queuePairs,
      int requests,
      int completions,
      int shared,
      boolean iwarp,
      int jobSize,
      boolean shares)
      throws IOException {
    var limits = new Limits(queuePairs, requests, completions, 1, shared, 8192, 1 << 30, 0, iwarp);
    Sizes sizes = Sizes.of(limits, jobSize);
    assertThat(sizes.links()).isBetween(1, queuePairs);
    assertThat(Math.max(sizes.sends(), sizes.receives())).isLessThanOrEqualTo(requests);
    assertThat(sizes.completions()).isLessThanOrEqualTo(completions);
    assertThat(sizes.sharedReceives()).isLessThanOrEqualTo(shared);
    assertThat(sizes.sharedReceives() > 0).isEqualTo(shares);
    assertThat(Integer.bitCount(sizes.credits())).isOne();
    assertThat(Integer.bitCount(sizes.sends())).isOne();
  }

  @Test
  void aDeviceWithTooShortQueuesIsRefused() {
    assertThatThrownBy(
            () -> Sizes.of(new Limits(100, 15, 4096, 4, 0, 1 << 20, 1 << 30, 0, false), 2))
        .hasMessageContaining("too small");
  }
}
