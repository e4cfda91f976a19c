package dev.oriel.it.conformance;

import static dev.oriel.Datatype.INT;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.lockedBy;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.until;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Flushes, and progress while the target makes no call. */
class CompletionTest {
  @OnEveryFabric
  @Tag("L3")
  @Tag("L4")
  @Tag("L5")
  @Tag("Q3")
  @Tag("S1")
  void flushAndUnlockCompleteAtTheTargetBeforeTheyReturn(Fabric fabric) {
    List<MemorySegment> parts =
        Stream.generate(() -> Arena.ofAuto().allocate(300_000)).limit(3).toList();
    fabric.run(
        3,
        world -> {
          Window window = world.createWindow(parts.get(world.rank()));
          List<Runnable> completions =
              List.of(
                  () -> {
                    window.flush(1);
                    window.flush(2);
                  },
                  window::flushAll,
                  window::unlockAll,
                  () -> {
                    window.unlock(1);
                    window.unlock(2);
                  });
          onRank(
              world,
              0,
              () -> {
                window.lockAll();
                for (int i = 0; i < completions.size(); i++) {
                  if (i == 3) {
                    window.lock(SHARED, 1);
                    window.lock(EXCLUSIVE, 2);
                  }
                  MemorySegment data = noise(300_000, i);
                  window.put(1, 0, data);
                  window.accumulate(2, 0, data, INT, Op.REPLACE);
                  completions.get(i).run();
                  assertBytes(parts.get(2), data);
                  assertBytes(parts.get(1), data);
                }
              });
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("L5")
  @Tag("C11")
  @Tag("A4")
  void localFlushesFreeSourcesAndFillDestinations(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(300_000);
          lockedBy(
              world,
              0,
              window,
              1,
              () -> {
                for (Runnable flush :
                    List.<Runnable>of(() -> window.flushLocal(1), window::flushLocalAll)) {
                  MemorySegment data = noise(300_000, flush.hashCode());
                  MemorySegment buffer = Arena.ofAuto().allocate(300_000).copyFrom(data);
                  window.put(1, 0, buffer);
                  flush.run();
                  buffer.fill((byte) 0);
                  window.flush(1);
                  window.get(1, 0, buffer);
                  flush.run();
                  assertBytes(buffer, data);
                }
              });
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("L7")
  @Tag("U2")
  void aTargetThatOnlyPollsItsMemoryIsServed(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (Backing backing : Backing.values()) {
            Backing.Exposed exposed = backing.expose(world, 1);
            Window window = exposed.window();
            if (world.rank() == 0) {
              locked(window, 1, () -> window.put(1, exposed.at(1, 0), new byte[] {1}));
            } else {
              until(() -> exposed.memory().get(JAVA_BYTE, 0) == 1);
            }
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("U3")
  @Tag("L6")
  void syncAndABarrierOrderDirectAccessToOneMemory(Fabric fabric) {
    MemorySegment shared = Arena.ofAuto().allocate(8, 8);
    fabric.run(
        2,
        world -> {
          Window window = world.createWindow(shared);
          for (int round = 1; round <= 4; round++) {
            if (round % 2 == world.rank()) {
              shared.set(JAVA_LONG, 0, round);
            }
            window.sync();
            world.barrier();
            window.sync();
            assertThat(shared.get(JAVA_LONG, 0)).isEqualTo(round);
            world.barrier();
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P7")
  @Tag("L7")
  void aRankThatPollsItselfStillServesTheOthers(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          Window window = world.allocateWindow(8);
          try (Epoch _ = window.lockAll()) {
            if (world.rank() == 0) {
              while (window.fetchAndOp(0, 0, 0, Op.NO_OP) != 3) {
                window.flushLocal(0);
                assertThat(Thread.currentThread().isInterrupted()).isFalse();
              }
            } else {
              window.accumulateLong(0, 0, 1, Op.SUM);
              window.flush(0);
            }
          }
          window.free();
        });
  }
}
