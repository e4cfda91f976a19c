package dev.oriel.it.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An abort is named, and is success only with status 0. */
@Tag("slow")
class AbortIT {
  @ParameterizedTest
  @CsvSource({"0, 0", "256, 1", "137, 137"})
  void launcherNamesTheRankThatAborted(String given, int status) {
    assertThat(Command.ranks(2, Aborter.class, given).run())
        .isEqualTo(
            new Result(status, "", "oriel: rank 1 aborted the job with status " + given + "\n"));
  }

  @Test
  void withoutTheLauncherTheRankSaysSo() {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String path = System.getProperty("java.class.path");
    Result result = Command.of(java, "-cp", path, Aborter.class.getName(), "-256").run();
    assertThat(result.assertStatus(1).err())
        .endsWith("oriel: rank 0 aborted the job with status -256\n");
  }

  @Test
  void abortWithStatusZeroHidesNoFailure() {
    Result result = Command.ranks(2, AbortsAndFails.class).run().assertStatus(5);
    assertThat(result.errLines()).contains("oriel: rank 1 aborted the job with status 0");
    assertThat(result.errLines().getLast()).contains("rank 0", "status 5");
  }

  static final class Aborter {
    public static void main(String[] args) throws InterruptedException {
      Communicator world = Cluster.join().world();
      world.barrier();
      if (world.rank() == world.size() - 1) {
        world.abort(Integer.parseInt(args[0]));
      }
      new CountDownLatch(1).await();
    }
  }

  static final class AbortsAndFails {
    public static void main(String[] args) throws InterruptedException {
      Cluster cluster = Cluster.join();
      if (cluster.world().rank() == 1) {
        cluster.self().abort(0);
      }
      CountDownLatch gone = new CountDownLatch(1);
      cluster.world().onFailure(_ -> gone.countDown());
      gone.await();
      System.exit(5);
    }
  }
}
