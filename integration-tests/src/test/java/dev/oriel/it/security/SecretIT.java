package dev.oriel.it.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The secret that {@code oriel run} makes up is in no command line, environment, log or error. */
class SecretIT {
  @Test
  void theSecretStaysInItsFile(@TempDir Path folder) throws IOException {
    Path copy = folder.resolve("secret");
    Result result = Command.ranks(2, Rank.class, copy.toString()).run().assertSuccess();
    String secret = Files.readString(copy).strip();
    assertThat(secret).hasSize(64);
    assertThat(result.out() + result.err())
        .contains(Rank.class.getName(), "ORIEL_SECRET_FILE=")
        .doesNotContain(secret);
  }

  /** Prints what others can see of its process and the launcher's, with all logging on. */
  static final class Rank {
    public static void main(String[] args) throws IOException {
      Logger root = Logger.getLogger("");
      root.setLevel(Level.ALL);
      root.getHandlers()[0].setLevel(Level.ALL);
      try (Cluster cluster = Cluster.join()) {
        if (cluster.world().rank() == 0) {
          Files.copy(Path.of(System.getenv("ORIEL_SECRET_FILE")), Path.of(args[0]));
        }
        long launcher = ProcessHandle.current().parent().orElseThrow().pid();
        for (String process : new String[] {"self", Long.toString(launcher)}) {
          System.out.println(Files.readString(Path.of("/proc", process, "cmdline"), ISO_8859_1));
        }
        System.getenv().entrySet().stream()
            .filter(variable -> variable.getKey().startsWith("ORIEL_"))
            .forEach(System.out::println);
        cluster.world().barrier();
      }
    }
  }
}
