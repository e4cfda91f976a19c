package dev.oriel.it.property;

import dev.oriel.Communicator;
import dev.oriel.it.conformance.Fabric;
import dev.oriel.it.conformance.OnEveryFabric;
import dev.oriel.it.property.RandomCollective.Kind;
import dev.oriel.runtime.Simulation;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every collective, in every form, gives what a sequential model does, on 1 to 9 ranks. */
class RandomCollectivesTest {
  private static final int MAX_RANKS = 9;
  private static final int ROUNDS = 5;

  @Test
  @Tag("M1")
  void inTheSimulator() {
    Simulation.seeds(MAX_RANKS)
        .forEach(seed -> new Simulation(seed, size(seed)).run(world -> run(world, -1 - seed)));
  }

  @OnEveryFabric
  @Tag("M1")
  @Tag("M4")
  @Tag("M5")
  @Tag("M6")
  void onRealLinks(Fabric fabric) {
    Simulation.seeds(MAX_RANKS)
        .forEach(
            seed -> {
              System.out.println("oriel.seed=" + seed);
              fabric.run(size(seed), world -> run(world, seed + 1000L * fabric.name().hashCode()));
            });
  }

  private static int size(long seed) {
    return 1 + (int) (seed % MAX_RANKS);
  }

  /** A round makes each kind of call before it awaits any. The last round's are large. */
  private static void run(Communicator world, long seed) {
    var dice = new Dice(seed);
    for (int round = 1; round <= ROUNDS; round++) {
      try (Arena confined = Arena.ofConfined()) {
        var calls = new ArrayList<RandomCollective>();
        for (int kind : dice.shuffled(Kind.values().length)) {
          calls.add(
              new RandomCollective(
                  world, Kind.values()[kind], dice.between(0, 1 << 30), round == ROUNDS, confined));
          calls.getLast().start();
        }
        calls.reversed().forEach(RandomCollective::check);
      }
    }
  }
}
