package dev.oriel.it.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ranks that map a part are killed under a shared lock: in a put, in a sum, and after both. */
class KilledWriterIT {
  private static final long BYTES = 128 << 20;

  @Test
  @Tag("slow")
  void thePartIsPoisonedIfAnUpdateIsTornAndNotOtherwise() {
    try (Running job =
        Command.ranks(4, Ranks.class).transport(Transport.SHM).option("--keep-going").start()) {
      var lines = job.await().outLines();
      assertThat(lines).hasSize(3).endsWith("whole");
      assertThat(lines.subList(0, 2)).isSubsetOf("LOCK_POISONED", "whole");
    }
  }

  static final class Ranks {
    public static void main(String[] args) throws Exception {
      try (Cluster cluster = Cluster.join()) {
        Communicator world = cluster.world();
        long[] pids = world.allGather(ProcessHandle.current().pid());
        var windows = new Window[world.size()];
        for (int victim = 1; victim < world.size(); victim++) {
          windows[victim] = world.allocateWindow(world.rank() == 0 ? BYTES : 0);
        }
        if (world.rank() > 0) {
          write(world, windows[world.rank()]);
        }
        for (int victim = 1; victim < world.size(); victim++) {
          Window window = windows[victim];
          ProcessHandle process = ProcessHandle.of(pids[victim]).orElseThrow();
          world.send(victim, 0, MemorySegment.NULL);
          if (victim == 3) {
            world.receive(victim, 0, MemorySegment.NULL);
          }
          while (window.memory().get(JAVA_BYTE, 0) == 0) {
            window.sync();
          }
          process.destroyForcibly();
          process.onExit().get();
          System.out.println(look(window));
        }
      }
    }

    private static void write(Communicator world, Window window) throws InterruptedException {
      MemorySegment ones = Arena.ofAuto().allocate(BYTES).fill((byte) 1);
      world.receive(0, 0, MemorySegment.NULL);
      window.lock(LockType.SHARED, 0);
      if (world.rank() == 1) {
        window.put(0, 0, ones);
      } else {
        window.accumulate(0, 0, ones, Datatype.INT, Op.SUM);
      }
      world.send(0, 0, MemorySegment.NULL);
      Thread.sleep(Duration.ofMinutes(1));
    }

    private static Object look(Window window) {
      try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
        MemorySegment part = window.memory();
        return MemorySegment.mismatch(part, 1, BYTES, part, 0, BYTES - 1) < 0 ? "whole" : "torn";
      } catch (RmaException e) {
        return e.errorClass();
      }
    }
  }
}
