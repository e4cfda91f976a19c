package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A rank that can start no thread when it learns of a failure. */
class SimulatedThreadShortageTest {
  @Test
  void aListenerHearsLateAndNobodyElseIsCutOff() {
    Simulation.seeds(10).forEach(SimulatedThreadShortageTest::crashWithNoThreadLeft);
  }

  private static void crashWithNoThreadLeft(long seed) {
    var job = new Simulation(seed, 4);
    job.run(
        world -> {
          List<Integer> heard = new ArrayList<>();
          world.onFailure(heard::add);
          world.barrier();
          job.sleep(Duration.ofSeconds(1));
          if (world.rank() == 0) {
            job.outOfThreads = true;
            job.crash(2);
            job.sleep(Duration.ofSeconds(1));
            assertThat(heard).isEmpty();
            job.outOfThreads = false;
          }
          job.sleep(Duration.ofSeconds(20));
          assertThat(heard).containsExactly(2);
          assertThat(world.failedRanks()).containsExactly(2);
        });
  }
}
