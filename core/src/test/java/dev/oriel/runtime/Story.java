package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.time.Duration;
import java.util.function.Consumer;

/** One rank's view of a simulated job whose ranks act at given times. */
record Story(Simulation simulation, Communicator world, Window window) {
  /** Runs a story under a few seeds, on a window of two longs. Every live rank must get through. */
  static void tell(int size, Consumer<Story> story) {
    Simulation.seeds(3).forEach(seed -> tell(new Simulation(seed, size), story));
  }

  static void tell(Simulation simulation, Consumer<Story> story) {
    simulation.run(
        world -> {
          try (Window window = world.allocateWindow(2 * Long.BYTES)) {
            story.accept(new Story(simulation, world, window));
          }
        });
  }

  static void assertFails(ErrorClass errorClass, String text, Runnable call) {
    assertThatExceptionOfType(RmaException.class)
        .isThrownBy(call::run)
        .withMessageContaining(text)
        .satisfies(e -> assertThat(e.errorClass()).isEqualTo(errorClass));
  }

  int rank() {
    return world.rank();
  }

  /** Sleeps until this second of the job. */
  void at(int second) {
    Duration left = Duration.ofSeconds(second).minus(simulation.now());
    assertThat(left).as("the time until second %d", second).isPositive();
    simulation.sleep(left);
  }

  double seconds() {
    return simulation.now().toNanos() / 1e9;
  }

  /** Has a rank killed at this second, by another. */
  void crashAt(int second, int victim) {
    at(second);
    if (rank() == victim) {
      simulation.sleep(Duration.ofHours(1));
    } else if (!simulation.hasCrashed(victim)) {
      simulation.crash(victim);
    }
  }

  /** Takes an exclusive lock, and completes a put under it. */
  void holdAndPut(int target, long value) {
    window.lock(LockType.EXCLUSIVE, target);
    window.putLong(target, 0, value);
    window.flush(target);
  }

  long read(int target) {
    try (Epoch _ = window.lock(LockType.EXCLUSIVE, target)) {
      return window.getLong(target, 0);
    }
  }
}
