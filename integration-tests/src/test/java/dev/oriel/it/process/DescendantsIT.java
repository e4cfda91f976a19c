package dev.oriel.it.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However a job ends, what its ranks have started ends too, and nothing else does. */
class DescendantsIT {
  private final List<ProcessHandle> tools = new ArrayList<>();
  @TempDir Path temp;

  @AfterEach
  void endTools() {
    tools.forEach(ProcessHandle::destroyForcibly);
  }

  @ParameterizedTest
  @CsvSource({"TERM, 143", "KILL, 137"})
  void signalToTheLauncherEndsThem(String signal, int status) throws IOException {
    try (Running job = start("willing", 0)) {
      Running.signal(job.handle(), signal);
      job.await().assertStatus(status);
      if (signal.equals("KILL")) {
        job.awaitThat("the tools to end", () -> tools.stream().allMatch(Running::hasEnded));
      }
      assertThat(tools).allMatch(Running::hasEnded);
    }
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"stubborn, 0", "willing, 3"})
  void soDoesTheEndOfTheRanks(String toolsAre, int status) throws IOException {
    try (Running job = start(toolsAre, status)) {
      Files.createFile(temp.resolve("go"));
      assertThat(job.await().assertStatus(status).err())
          .contains("oriel: ended 6 processes that the ranks had left running\n");
      assertThat(tools).allMatch(Running::hasEnded);
    }
  }

  @Test
  void filterMayFinishAndTheShellsOwnIsLeftAlone() throws IOException {
    // The second process is a child of the launcher's, though no part of the job.
    Result result =
        Command.ranks(1, Sorter.class)
            .under("sh", "-c", "sleep 60 & echo $!; exec \"$@\"", "sh")
            .in(temp)
            .run()
            .assertSuccess();
    ProcessHandle.of(Long.parseLong(result.out().strip())).ifPresent(tools::add);
    assertThat(tools).hasSize(1).noneMatch(Running::hasEnded);
    assertThat(result.err()).isEmpty();
    assertThat(Files.readString(temp.resolve("sorted"))).isEqualTo("a\nb\n");
  }

  private Running start(String toolsAre, int status) {
    Running job = Command.ranks(2, Starter.class, toolsAre, "" + status).in(temp).start();
    job.awaitOut("tool", 6);
    job.out()
        .lines()
        .map(line -> ProcessHandle.of(Long.parseLong(line.substring("tool ".length()))))
        .forEach(tool -> tools.add(tool.orElseThrow()));
    return job;
  }

  /** Starts a child, an orphan in a session of its own, and a child with no environment. */
  static final class Starter {
    public static void main(String[] args) throws IOException, InterruptedException {
      String trap = args[0].equals("stubborn") ? "trap '' TERM; " : "";
      for (String script :
          List.of(
              "echo tool $$; exec sleep 60",
              "setsid sleep 60 & echo tool $!",
              "exec env -i sh -c 'echo tool $$; exec sleep 60'")) {
        new ProcessBuilder("sh", "-c", trap + script).inheritIO().start();
      }
      while (!Files.exists(Path.of("go"))) {
        Thread.sleep(10);
      }
      System.exit(Integer.parseInt(args[1]));
    }
  }

  static final class Sorter {
    public static void main(String[] args) throws IOException {
      // Its input ends only when this process does.
      Process sort = new ProcessBuilder("sort", "-o", "sorted").start();
      sort.outputWriter().append("b\na\n").flush();
    }
  }
}
