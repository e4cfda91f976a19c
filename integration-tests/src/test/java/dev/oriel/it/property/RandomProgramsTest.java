package dev.oriel.it.property;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.conformance.Fabric;
import dev.oriel.it.conformance.OnEveryFabric;
import dev.oriel.runtime.Simulation;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random legal programs behave as the sequential model says, in one JVM. */
class RandomProgramsTest {
  static LongStream simulatedSeeds() {
    return Simulation.seeds(72);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("simulatedSeeds")
  void inTheSimulator(long seed) {
    new RandomProgram(seed).check(program -> new Simulation(seed, program.size()).run(program));
  }

  /** A job that hangs is interrupted at the time limit, and then reports its seed too. */
  @OnEveryFabric
  void onRealLinks(Fabric fabric) {
    Simulation.seeds(18)
        .mapToObj(RandomProgram::new)
        .forEach(each -> each.check(program -> fabric.run(program.size(), program)));
  }

  @Test
  void aSeedAlwaysGivesTheSameProgram() {
    assertThat(new RandomProgram(5).toString())
        .isEqualTo(new RandomProgram(5).toString())
        .isNotEqualTo(new RandomProgram(5 + RandomProgram.MAX_RANKS).toString());
  }
}
