package dev.oriel.it.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;

/** Locked access between separate JVMs, over TCP. */
@Tag("slow")
@Isolated("sixteen ranks take every core")
class LockedAccessIT {
  @Test
  void putAndGetReachPastFourGibibytes() {
    assertThat(overTcp(2, PastFourGibibytes.class).outLines())
        .containsExactlyInAnyOrder(
            "got [11, 12, 13, 14] and 99", "holds [11, 12, 13, 14], 99, and 0 where 32 bits wrap");
  }

  @Test
  void eightRanksLoseNoIncrementUnderExclusiveLocks() {
    assertThat(overTcp(8, Counter.class, "250").outLines()).containsExactly("2000");
  }

  @Test
  @Timeout(240)
  void sixteenRanksLoseNoIncrementOnceTheCodeIsCompiled() {
    // The limit is for a hang. On two cores, sixteen JITs alone take most of a minute.
    Command job = Command.plainRanks(16, Counter.class, "5000").limit(Duration.ofMinutes(3));
    assertThat(job.transport(Transport.TCP).run().assertSuccess().outLines())
        .containsExactly("80000");
  }

  @Test
  void misuseThrowsItsClassAndLeavesTheWindowUsable() {
    assertThat(overTcp(2, Misuse.class).outLines())
        .containsExactly(
            "put past the end: RMA_RANGE, then 1",
            "get across the end: RMA_RANGE, then 2",
            "put outside an epoch: RMA_SYNC, then 3",
            "unlock without a lock: RMA_SYNC, then 4",
            "the part holds [4, 0]");
  }

  private static Result overTcp(int ranks, Class<?> main, String... arguments) {
    return Command.ranks(ranks, main, arguments).transport(Transport.TCP).run().assertSuccess();
  }

  static final class PastFourGibibytes {
    private static final long MARK = 1L << 32;
    private static final long BEYOND = MARK + 4096;

    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join()) {
        Communicator world = cluster.world();
        Window window = world.allocateWindow(world.rank() == 1 ? BEYOND + Long.BYTES : 0);
        if (world.rank() == 0) {
          long[] back = new long[4];
          try (Epoch _ = window.lock(LockType.EXCLUSIVE, 1)) {
            window.put(1, MARK - 16, new long[] {11, 12, 13, 14});
            window.putLong(1, BEYOND, 99);
          }
          long beyond;
          try (Epoch _ = window.lock(LockType.SHARED, 1)) {
            window.get(1, MARK - 16, back);
            beyond = window.getLong(1, BEYOND);
          }
          System.out.println("got " + Arrays.toString(back) + " and " + beyond);
        }
        world.barrier();
        if (world.rank() == 1) {
          window.sync();
          MemorySegment part = window.memory();
          System.out.printf(
              "holds %s, %d, and %d where 32 bits wrap%n",
              Arrays.toString(part.asSlice(MARK - 16, 32).toArray(JAVA_LONG)),
              part.get(JAVA_LONG, BEYOND),
              part.get(JAVA_LONG, 0) | part.get(JAVA_LONG, BEYOND - MARK));
        }
        window.free();
      }
    }
  }

  /** Reads and writes with no atomic call, so only the lock protects the count. */
  static final class Counter {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(Long.BYTES)) {
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
          try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
            window.putLong(0, 0, window.getLong(0, 0) + 1);
          }
        }
        cluster.world().barrier();
        if (cluster.world().rank() == 0) {
          window.sync();
          System.out.println(window.memory().get(JAVA_LONG, 0));
        }
      }
    }
  }

  static final class Misuse {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(16)) {
        if (cluster.world().rank() == 0) {
          try (Epoch _ = window.lock(LockType.EXCLUSIVE, 1)) {
            attempt("put past the end", () -> window.put(1, 8, new long[] {7, 7}));
            System.out.println(window.fetchAndAdd(1, 0, 1) + 1);
            attempt("get across the end", () -> window.getLong(1, 9));
            System.out.println(window.fetchAndAdd(1, 0, 1) + 1);
          }
          attempt("put outside an epoch", () -> window.putLong(1, 8, 7));
          raiseUnderLock(window);
          attempt("unlock without a lock", () -> window.unlock(1));
          raiseUnderLock(window);
          long[] part = new long[2];
          try (Epoch _ = window.lock(LockType.SHARED, 1)) {
            window.get(1, 0, part);
          }
          System.out.println("the part holds " + Arrays.toString(part));
        }
        window.free();
      }
    }

    private static void attempt(String what, Runnable call) {
      try {
        call.run();
        System.out.print(what + ": accepted, then ");
      } catch (RmaException e) {
        System.out.print(what + ": " + e.errorClass() + ", then ");
      }
    }

    private static void raiseUnderLock(Window window) {
      try (Epoch _ = window.lock(LockType.EXCLUSIVE, 1)) {
        System.out.println(window.fetchAndAdd(1, 0, 1) + 1);
      }
    }
  }
}
