package dev.oriel.runtime;

import java.lang.foreign.MemorySegment;
import dev.oriel.Assertion;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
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
        20,
        2,
        story -> {
          Window window = story.window();
          inTwoThreads(
              story,
              part -> {
                for (int round = 0; round < ROUNDS; round++) {
                  if (part == story.rank()) {
                    window.tryLock(EXCLUSIVE, part, Duration.ofSeconds(10)).orElseThrow();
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

  /** Of two threads whose epochs may not overlap, one is refused and the other is not harmed. */
  @Test
  void aRefusedQuickLockLeavesNoTrace() {
    Simulation.seeds(60)
        .forEach(
            seed -> {
              var simulation = new Simulation(seed, 2, Fabric.SHARED_MEMORY);
              var random = new SplittableRandom(seed);
              var holders = new Holders(simulation);
              Story.tell(
                  simulation,
                  story -> {
                    Window window = story.window();
                    inTwoThreads(
                        story,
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

  private static void inTwoThreads(Story story, IntConsumer task) {
    boolean[] done = {false};
    story
        .simulation()
        .spawn(
            story.rank(),
            () -> {
              task.accept(1);
              done[0] = true;
            });
    task.accept(0);
    for (int waits = 0; !done[0]; waits++) {
      assertThat(waits).as("milliseconds of waiting for the other thread").isLessThan(10_000);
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
