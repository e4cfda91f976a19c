package dev.oriel.it.property;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.it.process.Command;
import dev.oriel.runtime.Simulation;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random legal programs behave as the sequential model says, between processes. */
class RandomProgramsIT {
  static Stream<String> transports() {
    return Stream.of("tcp", "shm", "auto,auto,tcp");
  }

  @ParameterizedTest
  @MethodSource("transports")
  @Tag("slow")
  void onUpToSixRanks(String transport) {
    List<Long> seeds = Simulation.seeds(24).boxed().toList();
    int size = seeds.stream().mapToInt(RandomProgram::sizeOf).max().orElseThrow();
    String[] arguments = seeds.stream().map(String::valueOf).toArray(String[]::new);
    assertThat(
            Command.ranks(size, Ranks.class, arguments)
                .env("ORIEL_TRANSPORT", transport)
                .run()
                .assertSuccess()
                .outLines())
        .containsExactly(arguments);
  }

  /** Runs each seed on as many ranks as it needs, and prints it once they all have passed. */
  static final class Ranks {
    public static void main(String[] seeds) {
      try (Cluster cluster = Cluster.join()) {
        Communicator world = cluster.world();
        for (String seed : seeds) {
          boolean takesPart = world.rank() < RandomProgram.sizeOf(Long.parseLong(seed));
          try (Communicator team = world.split(takesPart ? 0 : 1, world.rank())) {
            if (takesPart) {
              new RandomProgram(Long.parseLong(seed)).check(program -> program.run(team));
            }
          }
          world.barrier();
          if (world.rank() == 0) {
            System.out.println(seed);
          }
        }
      }
    }
  }
}
