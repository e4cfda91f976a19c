package dev.oriel.runtime;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The races of the lock-free protocols, in jobs where nothing fails. */
class SimulatedSharedMemoryTest {
  private static final int ROUNDS = 12;

  /** A {@code tryLock} always asks the epoch table, which then adopts the other's quick lock. */
  @Test
  void aQuickLockSurvivesAnotherThreadsUseOfTheTable() {
    tell(
        40,
        2,
        story -> {
          Window window = story.window();
          inThreads(
              story,
              2,
              part -> {
                for (int round = 0; round < ROUNDS; round++) {
                  if (part == story.rank()) {
                    assertThat(window.tryLock(EXCLUSIVE, part, Duration.ofSeconds(9))).isPresent();
                  } else {
                    window.lock(EXCLUSIVE, part);
                  }
                  window.putLong(part, 0, window.getLong(part, 0) + 1);
                  window.unlock(part);
                }
              });
          story.world().barrier();
          assertThat(story.read(story.rank())).isEqualTo(2 * ROUNDS);
        });
  }

  /** Of threads whose epochs may not overlap, all but one are refused, and that is not harmed. */
  @ParameterizedTest
  @EnumSource(names = {"LINKS", "SHARED_MEMORY"})
  void aRefusedLockLeavesNoTrace(Fabric fabric) {
    Simulation.seeds(100)
        .forEach(
            seed -> {
              var simulation = new Simulation(seed, 2, fabric);
              var random = new SplittableRandom(seed);
              var holders = new Holders(simulation);
              Story.tell(
                  simulation,
                  story -> {
                    Window window = story.window();
                    inThreads(
                        story,
                        3,
                        _ -> {
                          for (int round = 0; round < ROUNDS; round++) {
                            switch (random.nextInt(4)) {
                              case 0 -> holders.hold(true, () -> window.lock(EXCLUSIVE, 0));
                              case 1 -> holders.hold(false, () -> window.lock(SHARED, 0));
                              case 2 -> holders.hold(false, window::lockAll);
                              default -> holders.hold(true, () -> window.lockForRecovery(0));
                            }
                            simulation.sleep(Duration.ofNanos(random.nextInt(200_000)));
                          }
                        });
                    // This is refused if an epoch is left open, and hangs if a lock is left held.
                    assertThat(story.read(0)).isZero();
                    window.free();
                  });
            });
  }

  @Test
  void aStoppedRankKeepsItsLockAndIsNotReportedUntilItHasExited() {
    Simulation.seeds(3)
        .forEach(
            seed ->
                Story.tell(
                    new Simulation(seed, 3, Fabric.SHARED_MEMORY)
                        .set("ORIEL_FAILURE_TIMEOUT", "400ms"),
                    story -> {
                      if (story.rank() == 1) {
                        story.holdAndPut(0, 1);
                        story.at(60);
                      } else if (story.rank() == 2) {
                        story.at(1);
                        story.simulation().pause(1, Duration.ofMinutes(1));
                        story.at(3);
                        assertThat(story.window().tryLock(EXCLUSIVE, 0, Duration.ofMillis(500)))
                            .isEmpty();
                        assertThat(story.world().failedRanks()).isEmpty();
                        assertThat(story.simulation().log())
                            .hasSize(2)
                            .allMatch(line -> line.contains("rank 1 is stopped"));
                        story.crashAt(4, 1);
                        story.at(5);
                        Story.assertFails(
                            ErrorClass.LOCK_POISONED, "exclusive holder", () -> story.read(0));
                      }
                    }));
  }

  @Test
  void aCrashWhileAWindowIsMadeIsAFailureOfTheRank() {
    var errors = EnumSet.noneOf(ErrorClass.class);
    for (long seed = 0; seed < 100; seed++) {
      var simulation = new Simulation(seed, 3, Fabric.SHARED_MEMORY);
      long moment = 3 * seed;
      simulation.atEachStep(
          step -> {
            if (step == moment) {
              simulation.crash(2);
            }
          });
      simulation.run(
          world -> {
            try {
              world.allocateWindow(Long.BYTES).close();
            } catch (RmaException e) {
              errors.add(e.errorClass());
            }
          });
      assertThat(errors).as("seed %d", seed).isSubsetOf(ErrorClass.PROC_FAILED);
    }
    assertThat(errors).isNotEmpty();
  }

  /** Heartbeats would hide a lost wake-up, so they are made rare. */
  @ParameterizedTest
  @EnumSource(names = {"SHARED_MEMORY", "MIXED"})
  void noWakeUpIsLost(Fabric fabric) {
    Simulation.seeds(20)
        .forEach(
            seed -> {
              var simulation = new Simulation(seed, 3, fabric).set("ORIEL_FAILURE_TIMEOUT", "60s");
              Story.tell(simulation, SimulatedSharedMemoryTest::waitInEveryWay);
              assertThat(simulation.longestStall())
                  .as("seed %d", seed)
                  .isLessThan(Duration.ofMillis(100));
            });
  }

  @ParameterizedTest
  @EnumSource
  void aSeedReplaysExactly(Fabric fabric) {
    var first = new Simulation(7, 3, fabric);
    var second = new Simulation(7, 3, fabric);
    Story.tell(first, SimulatedSharedMemoryTest::waitInEveryWay);
    Story.tell(second, SimulatedSharedMemoryTest::waitInEveryWay);
    assertThat(second.steps()).isEqualTo(first.steps());
    assertThat(second.now()).isEqualTo(first.now());
  }

  private static void waitInEveryWay(Story story) {
    Window window = story.window();
    int size = story.world().size();
    int next = (story.rank() + 1) % size;
    int previous = (story.rank() + size - 1) % size;
    for (int round = 1; round <= 4; round++) {
      window.post(Group.of(previous));
      window.start(Group.of(next));
      window.accumulateLong(next, 0, 1, Op.SUM);
      window.complete();
      window.await();
      try (Epoch _ = window.lockForRecovery(next)) {
        window.accumulateLong(next, 0, 1, Op.SUM);
      }
      // More than a ring holds.
      story.world().broadcast(round % size, MemorySegment.ofArray(new long[3_000]));
      story.world().barrier();
      assertThat(story.read(story.rank())).isEqualTo(2L * round);
      window.fence(Assertion.NO_SUCCEED);
    }
  }

  private static void tell(int seeds, int size, Consumer<Story> story) {
    Simulation.seeds(seeds)
        .forEach(seed -> Story.tell(new Simulation(seed, size, Fabric.SHARED_MEMORY), story));
  }

  private static void inThreads(Story story, int threads, IntConsumer task) {
    var done = new BitSet();
    IntConsumer whole = task.andThen(done::set);
    IntStream.range(0, threads)
        .forEach(thread -> story.simulation().spawn(story.rank(), () -> whole.accept(thread)));
    for (int waits = 0; done.cardinality() < threads; waits++) {
      assertThat(waits).as("milliseconds of waiting for the threads").isLessThan(10_000);
      story.simulation().sleep(Duration.ofMillis(1));
    }
  }

  /** Those who believe that they hold one lock. */
  private static final class Holders {
    private final Simulation simulation;
    private int count;
    private boolean exclusive;

    Holders(Simulation simulation) {
      this.simulation = simulation;
    }

    void hold(boolean exclusively, Supplier<Epoch> lock) {
      Epoch epoch;
      try {
        epoch = lock.get();
      } catch (RmaException e) {
        assertThat(e.errorClass()).as(e.getMessage()).isEqualTo(ErrorClass.RMA_SYNC);
        return;
      }
      try (epoch) {
        assertThat(count > 0 && (exclusive || exclusively)).as("a conflicting holder").isFalse();
        count++;
        exclusive = exclusively;
        simulation.sleep(Duration.ofNanos(20_000));
        count--;
      }
    }
  }
}
