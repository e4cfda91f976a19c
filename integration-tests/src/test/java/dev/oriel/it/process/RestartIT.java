package dev.oriel.it.process;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.oriel.Cluster;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When {@code oriel run --restart} starts a rank again, and how such a job ends. */
class RestartIT {
  @TempDir Path temp;

  @Test
  void ranksThatFailBeforeTheyJoinAreStartedAgainAndTheJobSucceeds() {
    Result result = failing(2, "0:throw", "1:exit").run().assertSuccess();
    assertThat(result.outLines()).containsExactly("3", "3", "3");
    assertThat(result.err())
        .contains("oriel: rank 0 failed: java.lang.IllegalStateException: boom; started it again")
        .containsPattern(
            "rank 1 .* exited with status 3; started it again \\(restart [12] of 2\\)");
  }

  @Test
  @Tag("slow")
  void theFailureAfterTheLastRestartEndsTheJobInItsOwnWords() {
    Result result = failing(1, "1:throw", "1:exit").run().assertStatus(3);
    assertThat(result.err()).containsOnlyOnce("started it again");
    assertThat(result.errLines().getLast()).matches("oriel: rank 1 .* exited with status 3");
  }

  @Test
  @Tag("slow")
  void anAbortIsNotUndone() {
    Result result = failing(5, "1:abort").run().assertStatus(7);
    assertThat(result.errLines()).containsExactly("oriel: rank 1 aborted the job with status 7");
  }

  @Test
  @Tag("slow")
  void aTraceKeepsTheEventsOfEveryProcessOfARank() throws IOException {
    Path file = temp.resolve("trace.json");
    Command.ranks(1, Traced.class, temp.resolve("ran").toString())
        .option("--restart", "1", "--trace", file.toString())
        .run()
        .assertSuccess();
    List<JsonNode> epochs =
        new ObjectMapper()
            .readTree(file.toFile())
            .get("traceEvents")
            .valueStream()
            .filter(event -> event.get("ph").asText().equals("b"))
            .toList();
    assertThat(epochs).hasSize(2);
    assertThat(epochs.get(0).toString()).contains("the first", "the process ended");
    assertThat(epochs.get(1).toString()).contains("another").doesNotContain("error");
  }

  private Command failing(int restarts, String... failures) {
    return Command.ranks(3, Failing.class, failures)
        .option("--restart", Integer.toString(restarts))
        .in(temp);
  }

  /** Each argument is a rank and a way to fail, which one process of that rank takes. */
  static final class Failing {
    public static void main(String[] args) throws IOException {
      for (String failure : args) {
        if (failure.startsWith(System.getenv("ORIEL_RANK"))
            && Path.of(failure).toFile().createNewFile()) {
          switch (failure.substring(2)) {
            case "exit" -> System.exit(3);
            case "abort" -> Cluster.join().world().abort(7);
            default -> throw new IllegalStateException("boom");
          }
        }
      }
      try (Cluster cluster = Cluster.join()) {
        IO.println(cluster.world().allReduce(1L, Op.SUM));
      }
    }
  }

  static final class Traced {
    public static void main(String[] args) throws IOException {
      boolean first = !Files.exists(Path.of(args[0]));
      Files.writeString(Path.of(args[0]), "");
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(8)) {
        window.setName(first ? "the first" : "another");
        window.lock(LockType.EXCLUSIVE, 0);
        if (first) {
          Runtime.getRuntime().halt(1);
        }
        window.unlock(0);
      }
    }
  }
}
