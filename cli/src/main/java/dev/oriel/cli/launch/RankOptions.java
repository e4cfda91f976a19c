package dev.oriel.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** The options in the project's {@code jvm.options}, which the build copies next to this class. */
final class RankOptions {
  private RankOptions() {}

  static List<String> read() throws IOException {
    try (InputStream file = requireNonNull(RankOptions.class.getResourceAsStream("jvm.options"))) {
      return new String(file.readAllBytes(), UTF_8).lines().filter(o -> o.startsWith("-")).toList();
    }
  }
}
