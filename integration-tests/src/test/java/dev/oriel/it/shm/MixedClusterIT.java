package dev.oriel.it.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import dev.oriel.it.process.Running;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Real processes, of which some share memory and some use TCP. */
@Isolated("sixteen ranks take every core")
class MixedClusterIT {
  private static final String THREE_LOCAL_TWO_REMOTE = "auto,auto,auto,tcp,tcp";

  @Test
  @Tag("slow")
  void oneWordLosesNoneOfAMillionUpdatesAndNoLockerStarves() {
    Result result =
        Command.plainRanks(5, Contention.class)
            .env("ORIEL_TRANSPORT", THREE_LOCAL_TWO_REMOTE)
            .limit(Duration.ofSeconds(110))
            .run();
    assertThat(result.assertSuccess().outLines())
        .containsExactly("mapped by [1, 1, 1, 0, 0]", "word 1000000", "turns 500");
  }

  /**
   * Every rank updates rank 0's first word by every kind of atomic, and then fights for its lock.
   */
  static final class Contention {
    private static final int UPDATES = 200_000;
    private static final int TURNS = 100;
    private static final int WORD = 0;
    private static final int TURNS_TAKEN = 8192;
    private static final int FINISHED = TURNS_TAKEN + 8;

    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(FINISHED + 8)) {
        Communicator world = cluster.world();
        long[] mapped = world.allGather(Long.signum(window.sharedQuery(0).byteSize()));
        update(window);
        world.barrier();
        takeTurns(window, world.size());
        if (world.rank() == 0) {
          try (Epoch _ = window.lock(LockType.SHARED, 0)) {
            System.out.println("mapped by " + Arrays.toString(mapped));
            System.out.println("word " + window.getLong(0, WORD));
            System.out.println("turns " + window.getLong(0, TURNS_TAKEN));
          }
        }
      }
    }

    private static void update(Window window) {
      long[] ones = new long[64];
      Arrays.fill(ones, 1);
      long[] old = new long[1];
      try (Epoch _ = window.lock(LockType.SHARED, 0)) {
        for (int done = 0; done < UPDATES; done += 100) {
          long seen = window.fetchAndAdd(0, WORD, 1) + 1;
          for (long expected = -1; seen != expected; ) {
            expected = seen;
            seen = window.compareAndSwap(0, WORD, expected, expected + 1);
          }
          for (int i = 0; i < 48; i++) {
            window.accumulate(0, WORD, ones, Op.SUM);
            window.accumulateLong(0, WORD, 1, Op.SUM);
          }
          window.getAccumulate(0, WORD, new long[] {1}, old, Op.SUM);
          window.fetchAndAdd(0, WORD, 1);
        }
      }
    }

    /** A rank that has had its turns keeps on locking, so one that starved would never finish. */
    private static void takeTurns(Window window, int size) {
      long finished = 0;
      for (int turn = 0; finished < size; turn++) {
        boolean counts = turn < TURNS;
        try (Epoch _ =
            window.lock(counts || turn % 2 == 0 ? LockType.EXCLUSIVE : LockType.SHARED, 0)) {
          if (counts) {
            window.putLong(0, TURNS_TAKEN, window.getLong(0, TURNS_TAKEN) + 1);
          }
          finished = window.fetchAndAdd(0, FINISHED, turn == TURNS ? 1 : 0);
        }
      }
    }
  }

  @Test
  @Tag("slow")
  void sixteenRanksMakeSteadyProgressOnFewCores() {
    Result result =
        Command.plainRanks(16, Crowd.class)
            .transport(Transport.SHM)
            .limit(Duration.ofSeconds(110))
            .run();
    assertThat(result.assertSuccess().outLines()).containsExactly("counted 32000");
  }

  static final class Crowd {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(8)) {
        for (int round = 0; round < 200; round++) {
          for (int i = 0; i < 10; i++) {
            try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
              window.putLong(0, 0, window.getLong(0, 0) + 1);
            }
          }
          window.fence();
        }
        if (cluster.world().rank() == 0) {
          System.out.println("counted " + window.getLong(0, 0));
        }
        window.fence();
      }
    }
  }

  @Test
  void killedRanksLeaveNoFile(@TempDir Path folder) {
    try (Running job =
        Command.ranks(2, Churn.class)
            .transport(Transport.SHM)
            .env("ORIEL_SHM_DIR", folder.toString())
            .start()) {
      job.awaitOut("making windows", 2);
      Running.signal(job.rank(0), "KILL");
      assertThat(job.await().status()).isNotZero();
    }
    assertThat(folder).isEmptyDirectory();
  }

  /** Spends nearly all of its time with a file on offer. */
  static final class Churn {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join()) {
        for (int i = 0; i < 5000; i++) {
          cluster.world().allocateWindow(8 << 20).free();
          if (i == 2) {
            System.out.println("making windows");
          }
        }
      }
    }
  }

  /** Needs the right to mount, in a namespace of its own. */
  @Test
  @Tag("slow")
  void aSmallFolderFallsBackUnderAutoAndIsAnErrorUnderShm(@TempDir Path folder) {
    assertThat(inSmallFolder(folder, "auto").outLines())
        .containsExactly("small: mapped, 7", "large: not mapped, 7", "small: mapped, 7");
    assertThat(inSmallFolder(folder, "shm").outLines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("small: mapped, 7"),
            line -> assertThat(line).contains("NO_MEM", folder + " has", "--shm-size"),
            line -> assertThat(line).isEqualTo("small: mapped, 7"));
  }

  private static Result inSmallFolder(Path folder, String transport) {
    return Command.ranks(2, Sizes.class)
        .under(
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            "mount -t tmpfs -o size=4m small \"$ORIEL_SHM_DIR\" && exec \"$@\"",
            "sh")
        .env("ORIEL_SHM_DIR", folder.toString())
        .env("ORIEL_TRANSPORT", transport)
        .run()
        .assertSuccess();
  }

  static final class Sizes {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join()) {
        for (long size : new long[] {4096, 8 << 20, 4096}) {
          String outcome = tryWindow(cluster.world(), size);
          if (cluster.world().rank() == 0) {
            System.out.println((size == 4096 ? "small: " : "large: ") + outcome);
          }
        }
      }
    }

    private static String tryWindow(Communicator world, long size) {
      int other = 1 - world.rank();
      try (Window window = world.allocateWindow(size);
          Epoch _ = window.lock(LockType.EXCLUSIVE, other)) {
        window.accumulateLong(other, size - 8, 7, Op.SUM);
        return (window.sharedQuery(other).byteSize() > 0 ? "mapped, " : "not mapped, ")
            + window.fetchAndAdd(other, size - 8, 0);
      } catch (RmaException e) {
        return e.toString();
      }
    }
  }
}
