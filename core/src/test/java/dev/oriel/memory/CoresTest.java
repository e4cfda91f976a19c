package dev.oriel.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoresTest {
  @ParameterizedTest
  @CsvSource({
    "2, 0-1, 0-1, true",
    "1, 0, 0, false",
    "2, 0-63, 0-63, false",
    "5, '\t4-7,40', 0-63, true",
    "4, '\t4-7,40', 0-63, false",
    "8, 0-127, 0-7, true",
    "2, '', '', true"
  })
  void aCoreIsSpareOnlyWithSeveralAndNoQuota(
      int processors, String allowed, String online, boolean spare) {
    assertThat(Cores.of(processors, allowed, online).maySpare()).isEqualTo(spare);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 3, 0-63, 2, 2", // Each rank is bound to one core.
    "1, 1, 0-1, 4, 2",
    "8, 0-7, 0-7, 4, 8",
    "2, 0-63, 0-63, 4, 2", // A quota.
    "2, 4-5, 4-5, 16, 2", // A container's own cores.
    "4, '', '', 8, 4"
  })
  void boundRanksCountEachOthersCores(
      int processors, String allowed, String present, int ranks, int shared) {
    assertThat(Cores.of(processors, allowed, present).sharedBy(ranks)).isEqualTo(shared);
  }
}
