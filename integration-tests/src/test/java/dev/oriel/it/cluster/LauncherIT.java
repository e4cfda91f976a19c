package dev.oriel.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Op;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import dev.oriel.it.process.Running;
import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Processes with a launcher's variables. scripts/try-clusters runs the launchers themselves. */
@Tag("slow")
class LauncherIT {
  @TempDir Path home;

  @Test
  void theDemoJoinsTheLaunchersJobAndLeavesNoFile() {
    try (Running second = asTask(1, Command.oriel("demo", "--top", "1")).start()) {
      Result first = asTask(0, Command.oriel("demo", "--top", "1")).run().assertSuccess();
      assertThat(first.out()).matches("\\d+\tthe\n");
      assertThat(first.err()).startsWith("2 ranks");
      assertThat(second.await()).isEqualTo(new Result(0, "", ""));
    }
    assertThat(home.resolve(".oriel/jobs")).isEmptyDirectory();
    assertThat(home.resolve(".oriel/running")).isEmptyDirectory();
  }

  @Test
  void theBenchmarkRefusesAJobOfTheWrongSize() {
    Result result = asTask(0, Command.oriel("bench")).env("SLURM_NTASKS", "3").run();
    assertThat(result.assertStatus(1).err()).contains("needs 2 ranks", "one of 3");
  }

  @Test
  void runStartsItsOwnJobAndWarnsOfAMisspeltName() {
    Result result =
        asTask(1, Command.ranks(1, Sum.class)).env("ORIEL_TRANSPROT", "tcp").run().assertSuccess();
    assertThat(result.out()).isEqualTo("1\n");
    assertThat(result.err()).contains("ORIEL_TRANSPROT is not a setting", "ORIEL_TRANSPORT");
  }

  @Test
  void tcpUnderPlainJavaPrintsNoWarning() {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String path =
        String.join(
            File.pathSeparator,
            Command.ROOT.resolve("cli/target/lib") + "/*",
            Command.ROOT.resolve("integration-tests/target/test-classes").toString());
    Command sum = Command.of(java, "-cp", path, Sum.class.getName()).env("ORIEL_TRANSPORT", "tcp");
    try (Running second = asTask(1, sum).start()) {
      assertThat(asTask(0, sum).run()).isEqualTo(new Result(0, "2\n", ""));
      assertThat(second.await()).isEqualTo(new Result(0, "2\n", ""));
    }
  }

  static final class Sum {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join()) {
        cluster.world().allocateWindow(64).free();
        IO.println(cluster.world().allReduce(1L, Op.SUM));
      }
    }
  }

  private Command asTask(int rank, Command command) {
    return command
        .env("HOME", home.toString())
        .env("SLURM_JOB_ID", "7")
        .env("SLURM_STEP_ID", "0")
        .env("SLURM_STEP_NUM_NODES", "1")
        .env("SLURM_NTASKS", "2")
        .env("SLURM_PROCID", Integer.toString(rank));
  }
}
