package dev.oriel.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Window;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A thread that sleeps on the links holds nothing up, in simulated time. */
class SimulatedSleepsTest {

  private Duration began;

  static LongStream seeds() {
    return Simulation.seeds(12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anotherThreadsBatchLeaves(long seed) {
    var simulation = new Simulation(seed, 2);
    simulation.run(
        world -> {
          Window window = world.allocateWindow(Long.BYTES);
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(LockType.SHARED, 1)) {
              simulation.spawn(
                  0,
                  () -> {
                    simulation.sleep(Duration.ofMillis(4));
                    began = simulation.now();
                    window.putLong(1, 0, 1);
                  });
              world.barrier();
            }
          } else {
            while (window.memory().get(JAVA_LONG, 0) == 0) {
              simulation.sleep(Duration.ofNanos(100_000));
            }
            assertThat(simulation.now().minus(began)).isLessThan(Duration.ofMillis(5));
            world.barrier();
          }
          window.free();
        });
  }
}
