package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.runtime.FaultyJob.Sight;
import java.util.EnumMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Crashes, cuts and pauses at any step of a job. */
class SimulatedFaultsTest {
  private static final int SEEDS = 500;

  // The simulator finds hangs by its own clock, and the number of seeds is the caller's choice.
  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void dataStaysSafeAndTheSurvivorsFinish() {
    var runs = new EnumMap<Sight, Integer>(Sight.class);
    long[] seeds = Simulation.seeds(SEEDS).toArray();
    for (long seed : seeds) {
      try {
        new FaultyJob(seed).run().forEach(sight -> runs.merge(sight, 1, Integer::sum));
      } catch (AssertionError e) {
        throw new AssertionError("seed " + seed + ", " + e.getMessage(), e);
      }
    }
    System.out.println(seeds.length + " seeds passed; runs that met each case: " + runs);
    if (seeds.length >= SEEDS) {
      assertThat(runs).containsOnlyKeys(Sight.values());
    }
  }
}
