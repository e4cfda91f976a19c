package dev.oriel.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.oriel.layout.LayoutFuzzing;
import dev.oriel.runtime.ClientFuzzing;
import dev.oriel.runtime.FrameFuzzing;
import dev.oriel.runtime.HandshakeFuzzing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Replays the inputs that fuzzing has found, which are kept one to a line, in Base64. */
class SavedInputsTest {
  @Test
  void frames() throws IOException {
    replay("frames", FrameFuzzing::fuzzerTestOneInput);
  }

  @Test
  void handshakes() throws IOException {
    replay("handshakes", HandshakeFuzzing::fuzzerTestOneInput);
  }

  @Test
  void layouts() throws IOException {
    replay("layouts", LayoutFuzzing::fuzzerTestOneInput);
  }

  @Test
  void clients() throws IOException {
    replay("clients", ClientFuzzing::fuzzerTestOneInput);
  }

  static List<byte[]> saved(String name) throws IOException {
    return Files.readAllLines(Path.of("src/test/fuzz", name + ".base64")).stream()
        .map(Base64.getDecoder()::decode)
        .toList();
  }

  private static void replay(String name, Consumer<byte[]> target) throws IOException {
    List<byte[]> inputs = saved(name);
    assertThat(inputs).isNotEmpty();
    for (int i = 0; i < inputs.size(); i++) {
      byte[] input = inputs.get(i);
      assertThatCode(() -> target.accept(input)).as("line %d", i + 1).doesNotThrowAnyException();
    }
  }
}
