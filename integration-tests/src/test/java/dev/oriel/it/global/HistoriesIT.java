package dev.oriel.it.global;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Transport;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The histories of three processes, one of which is killed at any instruction. */
@Tag("slow")
class HistoriesIT {
  private static final int VICTIM = 1;
  private static final int MOST_CALLS = 200_000;

  @TempDir Path folder;

  private static Recorder log(Path folder, String name) throws IOException {
    try (var file = FileChannel.open(folder.resolve(name), CREATE, READ, WRITE)) {
      long bytes = (long) MOST_CALLS * Recorder.LONGS_PER_CALL * Long.BYTES;
      var memory = file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
      return new Recorder(memory.order(ByteOrder.nativeOrder()).asLongBuffer());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void theOthersGoOnAndSeeTheOldOrTheNew(Transport transport) throws IOException {
    Command command = Command.ranks(3, Rank.class, folder.toString(), "" + Histories.seed());
    try (Running job = command.transport(transport).option("--keep-going").start()) {
      ProcessHandle victim = job.rank(VICTIM);
      job.awaitOut("racing", 3);
      victim.destroyForcibly();
      assertThat(job.await().out().lines().filter(line -> line.contains("finished")))
          .as(job.err())
          .hasSize(2);
    }
    Histories.assertLinearizable(List.of(log(folder, "0"), log(folder, "1"), log(folder, "2")));
  }

  static final class Rank {
    public static void main(String[] args) throws IOException {
      try (Cluster cluster = Cluster.join()) {
        Communicator world = cluster.world();
        Recorder log = log(Path.of(args[0]), "" + world.rank());
        var random = new SplittableRandom(Long.parseLong(args[1]) + world.rank());
        var shared = Histories.create(world);
        for (int calls = 0, afterwards = 0; afterwards < 200; calls++) {
          shared.call(VICTIM, random, log);
          afterwards += world.failedRanks().length;
          if (calls == 500) {
            System.out.println("racing");
          }
        }
        shared.readAll(VICTIM, log);
        System.out.println("finished");
      }
    }
  }
}
