package dev.oriel.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class WindowSpecTest {
  @ParameterizedTest
  @CsvSource({
    "a=8, a, 8",
    "a=8B, a, 8",
    "a=64MiB, a, 67108864",
    "a=2k, a, 2048",
    "a=2kB, a, 2000",
    "a=b = 1.5 gib, a=b, 1610612736"
  })
  void aSizeMayHaveAUnit(String text, String name, long bytes) {
    WindowSpec spec = WindowSpec.parse(text);
    assertThat(spec)
        .isEqualTo(new WindowSpec(name, bytes))
        .isEqualTo(WindowSpec.parse(spec.toString()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "=8", "a=", "a=-1", "a=0.5", "a=8 bits", "a=9999999999TiB", "a,b=8"})
  void anythingElseIsRefusedWithItsText(String text) {
    assertThatThrownBy(() -> WindowSpec.parse(text))
        .isInstanceOf(TypeConversionException.class)
        .hasMessageContaining(text);
  }
}
