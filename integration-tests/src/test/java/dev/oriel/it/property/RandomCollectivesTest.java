package dev.oriel.it.property;

import dev.oriel.Communicator;
import dev.oriel.it.conformance.Fabric;
import dev.oriel.it.conformance.OnEveryFabric;
import dev.oriel.it.property.RandomCollective.Kind;
import dev.oriel.runtime.Simulation;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Tag;

/** Every collective, in every form, gives what a sequential model does, on 1 to 9 ranks. */
@SuppressWarnings("EnumOrdinal")
class RandomCollectivesTest {
  static final int MAX_RANKS = 9;
  private static final int SMALL_ROUNDS = 3;

  @OnEveryFabric
  @Tag("M1")
  @Tag("M4")
  @Tag("M5")
  @Tag("M6")
  void onRealLinks(Fabric fabric) {
    runSeeds(fabric, size -> size == 3);
  }

  static void runSeeds(Fabric fabric, IntPredicate largeAtSize) {
    Simulation.seeds(MAX_RANKS)
        .forEach(
            seed -> {
              System.out.println("oriel.seed=" + seed);
              fabric.run(
                  size(seed),
                  world ->
                      run(
                          world,
                          seed + 1000L * fabric.name().hashCode(),
                          largeAtSize.test(world.size())));
            });
  }

  static int size(long seed) {
    return 1 + (int) (seed % MAX_RANKS);
  }

  /** A round makes each kind of call before it awaits any. */
  static void run(Communicator world, long seed, boolean large) {
    var dice = new Dice(seed);
    for (int round = large ? 0 : 1; round <= SMALL_ROUNDS; round++) {
      try (Arena confined = Arena.ofConfined()) {
        var calls = new ArrayList<RandomCollective>();
        for (int kind : dice.shuffled(Kind.values().length)) {
          calls.add(
              new RandomCollective(
                  world, Kind.values()[kind], dice.between(0, 1 << 30), round == 0, confined));
          calls.getLast().start();
        }
        calls.reversed().forEach(RandomCollective::check);
      }
    }
  }
}
