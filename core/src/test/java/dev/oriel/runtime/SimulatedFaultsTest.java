package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.runtime.FaultyJob.Sight;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Crashes, cuts and pauses at any step of a job. */
class SimulatedFaultsTest {
  private static final int SEEDS = 200;

  // The simulator finds hangs by its own clock, and the number of seeds is the caller's choice.
  @ParameterizedTest
  @EnumSource
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void dataStaysSafeAndTheSurvivorsFinish(Fabric fabric) {
    var runs = new EnumMap<Sight, Integer>(Sight.class);
    long[] seeds = Simulation.seeds(SEEDS).toArray();
    for (long seed : seeds) {
      try {
        new FaultyJob(seed, fabric).run().forEach(sight -> runs.merge(sight, 1, Integer::sum));
      } catch (AssertionError e) {
        throw new AssertionError(fabric + ", seed " + seed + ", " + e.getMessage(), e);
      }
    }
    System.out.println(
        fabric + ": " + seeds.length + " seeds passed; runs that met each case: " + runs);
    if (seeds.length >= SEEDS) {
      var expected = EnumSet.allOf(Sight.class);
      if (fabric != Fabric.LINKS && seeds.length < 10 * SEEDS) {
        // A lock on a mapped part is held so briefly that few faults strike its holder.
        expected.removeAll(EnumSet.of(Sight.POISON, Sight.RECOVERY));
      }
      assertThat(runs.keySet()).containsAll(expected);
    }
  }
}
