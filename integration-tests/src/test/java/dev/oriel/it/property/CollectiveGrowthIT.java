package dev.oriel.it.property;

import dev.oriel.runtime.CollectiveGrowth;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The collectives' costs in simulated jobs that are too large for the quick tests. */
@Tag("slow")
class CollectiveGrowthIT {
  @ParameterizedTest
  @ValueSource(ints = {64, 256, 1024})
  @Timeout(300)
  void eachRankSendsWhatItsAlgorithmPromises(int ranks) {
    CollectiveGrowth.check(ranks);
  }
}
