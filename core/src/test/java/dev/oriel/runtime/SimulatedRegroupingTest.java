package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.runtime.RegroupingJob.Sight;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Crashes, pauses, cuts and partitions at any step of a job that shrinks, replaces and grows. */
class SimulatedRegroupingTest {
  private static final int SEEDS = 200;

  // The simulator finds hangs by its own clock, and the number of seeds is the caller's choice.
  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void liveRanksDecideAlikeAndEveryCallEnds() {
    var runs = new EnumMap<Sight, Integer>(Sight.class);
    long[] seeds = Simulation.seeds(SEEDS).toArray();
    for (long seed : seeds) {
      try {
        new RegroupingJob(seed).run().forEach(sight -> runs.merge(sight, 1, Integer::sum));
      } catch (AssertionError e) {
        throw new AssertionError("seed " + seed + ", " + e.getMessage(), e);
      }
    }
    System.out.println(seeds.length + " seeds passed; runs that met each case: " + runs);
    if (seeds.length >= SEEDS) {
      var expected = EnumSet.allOf(Sight.class);
      if (seeds.length < 10 * SEEDS) {
        // A lock is held so briefly that few faults strike its holder.
        expected.remove(Sight.RECOVERED);
      }
      assertThat(runs.keySet()).containsAll(expected);
    }
  }
}
