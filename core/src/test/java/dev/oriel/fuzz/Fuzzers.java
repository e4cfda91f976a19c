package dev.oriel.fuzz;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.oriel.layout.LayoutFuzzing;
import dev.oriel.runtime.ClientFuzzing;
import dev.oriel.runtime.FrameFuzzing;
import dev.oriel.runtime.HandshakeFuzzing;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Jazzer's entry points; docs/security.md has the command. The name keeps them out of an ordinary
 * build, where Jazzer's agent would instrument every other test. {@link SavedInputsTest} runs
 * there.
 */
@Timeout(value = 7, unit = TimeUnit.DAYS) // The caller chooses how long a run lasts.
class Fuzzers {
  private static final Logger LOG = Logger.getLogger("dev.oriel");

  @MethodSource
  @FuzzTest(maxDuration = "10m")
  void frames(byte[] input) {
    FrameFuzzing.fuzzerTestOneInput(input);
  }

  @MethodSource
  @FuzzTest(maxDuration = "10m")
  void handshakes(byte[] input) {
    HandshakeFuzzing.fuzzerTestOneInput(input);
  }

  @MethodSource
  @FuzzTest(maxDuration = "10m")
  void layouts(byte[] input) {
    LayoutFuzzing.fuzzerTestOneInput(input);
  }

  @MethodSource
  @FuzzTest(maxDuration = "10m")
  void clients(byte[] input) {
    // Nearly every input has a client cut off, which is logged.
    LOG.setLevel(Level.OFF);
    ClientFuzzing.fuzzerTestOneInput(input);
  }

  static List<byte[]> clients() throws IOException {
    return SavedInputsTest.saved("clients");
  }

  static List<byte[]> frames() throws IOException {
    return SavedInputsTest.saved("frames");
  }

  static List<byte[]> handshakes() throws IOException {
    return SavedInputsTest.saved("handshakes");
  }

  static List<byte[]> layouts() throws IOException {
    return SavedInputsTest.saved("layouts");
  }
}
