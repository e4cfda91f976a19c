package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Transaction;
import dev.oriel.Window;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Transactions under every interleaving that a seed finds, with deaths between any two stores. */
class SimulatedTransactionsTest {
  private static final Duration FOREVER = ChronoUnit.FOREVER.getDuration();
  private static final int COPIES = 6;

  @ParameterizedTest
  @EnumSource(Fabric.class)
  void aWriterThatDiesLeavesAllOfItsStoresOrNone(Fabric fabric) {
    Simulation.seeds(25).forEach(seed -> killWriter(seed, fabric));
  }

  private static void killWriter(long seed, Fabric fabric) {
    var simulation = new Simulation(seed, 3, fabric);
    int[] confirmed = new int[3];
    int[] stepsLeft = {new SplittableRandom(seed).nextInt(60)};
    simulation.atEachStep(
        _ -> {
          if (confirmed[2] > 0 && stepsLeft[0]-- == 0) {
            simulation.crash(2);
          }
        });
    simulation.run(
        world -> {
          int rank = world.rank();
          try (Window window = world.allocateWindow(COPIES * Long.BYTES)) {
            Transaction count = window.newTransaction().get(0, COPIES);
            for (int place = 0; place < COPIES; place++) {
              count.add(place, 1L << (20 * rank));
            }
            long[] seen = new long[COPIES];
            for (int after = 0; after < 3; after += simulation.hasCrashed(2) ? 1 : 0) {
              window.transact(0, count).next(seen, 0, COPIES);
              assertThat(seen).containsOnly(seen[0]);
              assertThat((seen[0] >> (20 * rank)) & 0xFFFFF).isEqualTo(confirmed[rank]++);
            }
            assertThat(seen[0] >> 40).isBetween((long) confirmed[2], confirmed[2] + 1L);
          }
        });
  }

  @ParameterizedTest
  @EnumSource(Fabric.class)
  void noUpdateIsMissedByThoseWhoSleep(Fabric fabric) {
    for (long seed : Simulation.seeds(15).toArray()) {
      var simulation = new Simulation(seed, 3, fabric);
      simulation.run(
          world -> {
            try (Window window = world.allocateWindow(Long.BYTES)) {
              for (int turn = world.rank(); turn < 12; turn += 3) {
                Transaction pass = window.newTransaction().expect(0, turn).add(0, 1);
                assertThat(window.transact(0, pass, FOREVER).isComplete()).isTrue();
              }
              assertThat(simulation.now()).isLessThan(Duration.ofSeconds(1));
            }
          });
    }
  }

  @Test
  void aSleepSendsNothingAndDoesNotUseUpTheTimeLimit() {
    var simulation = new Simulation(1, 2);
    simulation.run(
        world -> {
          try (Window window = world.allocateWindow(Long.BYTES)) {
            if (world.rank() == 0) {
              simulation.sleep(Duration.ofSeconds(5));
              window.transact(0, window.newTransaction().put(0, 1));
            } else {
              window.setTimeLimit(Duration.ofSeconds(1));
              long before = simulation.bytesWritten(1);
              Transaction take = window.newTransaction().expect(0, 1).put(0, 0);
              assertThat(window.transact(0, take, Duration.ofSeconds(2)).isComplete()).isFalse();
              assertThat(simulation.now()).isBetween(Duration.ofSeconds(2), Duration.ofSeconds(3));
              assertThat(window.transact(0, take, FOREVER).isComplete()).isTrue();
              // Three tries, and the heartbeats.
              assertThat(simulation.bytesWritten(1) - before).isLessThan(1000);
            }
          }
        });
  }
}
