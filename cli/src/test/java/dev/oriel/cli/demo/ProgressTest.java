package dev.oriel.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

class ProgressTest {
  @Test
  void theCounterSumsAllRanks() {
    Queue<Double> heard = new ConcurrentLinkedQueue<>();
    Cluster.runLocal(
        4,
        world -> {
          try (Progress progress = new Progress(world, 4 << 20, heard::add)) {
            progress.advance(1 << 19);
            progress.advance(1 << 19);
          }
        });
    assertThat(heard).containsExactlyInAnyOrder(0.25, 0.5, 0.75, 1.0);
  }

  @Test
  void theBarIsDrawnOnlyOnATerminalAndThenErased() {
    String bar = "[" + "#".repeat(10) + ".".repeat(30) + "] 25%";
    assertThat(drawn(true)).isEqualTo("\r" + bar + "\r" + " ".repeat(bar.length()) + "\r");
    assertThat(drawn(false)).isEmpty();
  }

  private static String drawn(boolean terminal) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (ProgressBar bar = new ProgressBar(new PrintStream(out, false, UTF_8), terminal)) {
      bar.show(0.25);
    }
    return out.toString(UTF_8);
  }
}
