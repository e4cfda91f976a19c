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
    assertThat(Cores.maySpare(processors, allowed, online)).isEqualTo(spare);
  }
}
