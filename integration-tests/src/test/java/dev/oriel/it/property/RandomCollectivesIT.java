package dev.oriel.it.property;

import dev.oriel.it.conformance.Fabric;
import dev.oriel.it.conformance.OnEveryFabric;
import dev.oriel.runtime.Simulation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** As {@link RandomCollectivesTest}, with large calls on every number of ranks. */
@Tag("slow")
class RandomCollectivesIT {
  @Test
  void inTheSimulator() {
    Simulation.seeds(RandomCollectivesTest.MAX_RANKS)
        .forEach(
            seed ->
                new Simulation(seed, RandomCollectivesTest.size(seed))
                    .run(world -> RandomCollectivesTest.run(world, -1 - seed, true)));
  }

  @OnEveryFabric
  void onRealLinks(Fabric fabric) {
    RandomCollectivesTest.runSeeds(fabric, _ -> true);
  }
}
