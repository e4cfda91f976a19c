package dev.oriel.it.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However a job ends, no rank and no file is left. */
class EndingAJobIT {
  @ParameterizedTest
  @CsvSource({"INT, 130, willing", "TERM, 143, stubborn", "KILL, 137, stubborn"})
  void signalToTheLauncherLeavesNothing(String signal, int status, String ranksAre) {
    // A build that a script runs in the background ignores SIGINT, and its children inherit that.
    Command command =
        Command.ranks(2, Idler.class, ranksAre)
            .under("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV");
    try (Running job = command.start()) {
      job.awaitOut("secret", 2);
      Path folder = Path.of(job.out().lines().findFirst().orElseThrow()).getParent();
      List<ProcessHandle> ranks = List.of(job.rank(0), job.rank(1));
      assertThat(folder).exists();

      Running.signal(job.handle(), signal);

      assertThat(job.await().assertStatus(status).err()).isEmpty();
      if (signal.equals("KILL")) {
        job.awaitThat("the ranks to end", () -> ranks.stream().allMatch(Running::hasEnded));
      }
      assertThat(ranks).allMatch(Running::hasEnded);
      assertThat(folder).doesNotExist();
    }
  }

  @Test
  void killedRankIsNamedAndTheRestAreEnded() {
    try (Running job = Command.ranks(2, Idler.class, "willing").start()) {
      job.awaitOut("secret", 2);
      ProcessHandle survivor = job.rank(0);
      Running.signal(job.rank(1), "KILL");
      assertThat(job.await().assertStatus(137).errLines().getLast()).contains("rank 1", "SIGKILL");
      assertThat(survivor).matches(Running::hasEnded);
    }
  }

  @Test
  void keepGoingLetsTheOthersFinish(@TempDir Path temp) throws IOException {
    Path go = temp.resolve("go");
    try (Running job =
        Command.ranks(2, Quitter.class, go.toString()).option("--keep-going").start()) {
      job.awaitThat("the failure's report", () -> job.err().contains("the others go on"));
      Files.createFile(go);
      Result result = job.await().assertStatus(7);
      assertThat(result.outLines()).containsExactly("finished");
      assertThat(result.errLines().getLast()).contains("rank 1", "status 7");
    }
  }

  @Test
  void closedPipeEndsTheJob() {
    String pipeline = "set -o pipefail; \"$0\" run -n 2 -cp \"$1\" \"$2\" | head -n 1";
    Result result =
        Command.of("bash", "-c", pipeline, Command.ROOT.resolve("oriel").toString())
            .option(System.getProperty("java.class.path"), Chatterer.class.getName())
            .run();
    assertThat(result).isEqualTo(new Result(141, "y\n", ""));
  }

  static final class Idler {
    public static void main(String[] args) {
      if (args[0].equals("stubborn")) {
        Runtime.getRuntime().addShutdownHook(new Thread(Idler::idle));
      }
      System.out.println(System.getenv("ORIEL_SECRET_FILE"));
      idle();
    }

    private static void idle() {
      while (true) {
        LockSupport.park();
      }
    }
  }

  static final class Quitter {
    public static void main(String[] args) throws InterruptedException {
      if (System.getenv("ORIEL_RANK").equals("1")) {
        System.exit(7);
      }
      while (!Files.exists(Path.of(args[0]))) {
        Thread.sleep(10);
      }
      System.out.println("finished");
    }
  }

  static final class Chatterer {
    public static void main(String[] args) {
      while (true) {
        System.out.println("y");
      }
    }
  }
}
