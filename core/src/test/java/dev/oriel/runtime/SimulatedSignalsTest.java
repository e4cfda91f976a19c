package dev.oriel.runtime;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.ErrorClass.TIMEOUT;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.runtime.Story.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What a signal must not overtake, and waits for one that can never come. */
class SimulatedSignalsTest {
  @Test
  void theTargetMayOverwriteWhatWasReadBeforeTheSignal() {
    Simulation.seeds(10)
        .forEach(
            seed ->
                new Simulation(seed, 2)
                    .run(
                        world -> {
                          Window window = world.allocateWindow(8 + (2 << 20));
                          MemorySegment data = window.memory().asSlice(8).fill((byte) 1);
                          world.barrier();
                          if (world.rank() == 0) {
                            window.awaitSignal(1, 0, 1);
                            data.fill((byte) 2);
                          } else {
                            MemorySegment copy = Arena.ofAuto().allocate(data.byteSize());
                            try (Epoch _ = window.lock(SHARED, 0)) {
                              window.flush(0);
                              window.get(0, 8, copy);
                              window.signal(0, 0);
                            }
                            assertThat(copy.mismatch(data)).isEqualTo(-1);
                          }
                          window.free();
                        }));
  }

  @Test
  void aSignalLeavesOnlyOnceEarlierLocksAreGranted() {
    Story.tell(
        3,
        story -> {
          Window window = story.window();
          if (story.rank() == 0) {
            story.holdAndPut(0, 1);
            story.at(5);
            window.unlock(0);
          } else if (story.rank() == 1) {
            story.at(1);
            try (Epoch _ = window.lock(SHARED, 2);
                Epoch _ = window.lock(EXCLUSIVE, 0)) {
              window.signal(2, 0);
            }
          } else {
            window.awaitSignal(1, 0, 1);
            assertThat(story.seconds()).isGreaterThan(5);
          }
          window.free();
        });
  }

  @Test
  void aCallThatRunsOutOfTimeHasNotSignalledAndCanBeMadeAgain() {
    Simulation.seeds(3)
        .forEach(
            seed -> {
              var simulation = new Simulation(seed, 2);
              simulation.run(
                  world -> {
                    Window window = world.allocateWindow(1 << 20);
                    if (world.rank() == 1) {
                      MemorySegment item = Arena.ofAuto().allocate(500_000);
                      window.setTimeLimit(Duration.ofSeconds(2));
                      try (Epoch _ = window.lock(SHARED, 0)) {
                        simulation.pause(0, Duration.ofSeconds(3));
                        assertThat(window.awaitSignal(PROC_NULL, 0, 1)).isZero();
                        assertFails(TIMEOUT, "rank 0", () -> window.putWithSignal(0, 8, item, 0));
                        window.putWithSignal(0, 8, item, 0);
                        assertThat(window.getLong(0, 0)).isOne();
                      }
                    }
                    window.free();
                  });
            });
  }

  @Test
  void aWaitForAnySourceLearnsOfRanksThatItHasNoLinkTo() {
    Story.tell(
        16,
        story -> {
          if (story.rank() == 1) {
            assertFails(
                PROC_FAILED, "all other ranks", () -> story.window().awaitSignal(ANY_SOURCE, 0, 1));
          }
          story.window().free();
        });
  }
}
