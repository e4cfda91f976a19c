package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Window;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Records that arrive in odd pieces, on links that are often full, for callers and for agents. */
class SimulatedTlsTest {
  private static final int BYTES = 100_000;

  @Test
  void nothingIsLeftBehindInALink() {
    Simulation.seeds(10).forEach(SimulatedTlsTest::exchange);
  }

  private static void exchange(long seed) {
    var simulation = new Simulation(seed, 3).set("ORIEL_ENCRYPTION", "always");
    simulation.run(
        world -> {
          var random = new Random(3 * seed + world.rank());
          int target = (world.rank() + 1) % world.size();
          try (Window window = world.allocateWindow(BYTES)) {
            for (int round = 0; round < 6; round++) {
              byte[] sent = new byte[1 + random.nextInt(BYTES >> random.nextInt(8))];
              byte[] back = new byte[sent.length];
              random.nextBytes(sent);
              simulation.sleep(Duration.ofMillis(random.nextInt(50)));
              Duration start = simulation.now();
              try (Epoch _ = window.lock(LockType.EXCLUSIVE, target)) {
                window.put(target, 0, sent);
                window.flush(target);
                window.get(target, 0, back);
              }
              assertThat(back).isEqualTo(sent);
              // Bytes that a link had kept would move only with the next heartbeat.
              assertThat(simulation.now().minus(start)).isLessThan(Duration.ofMillis(500));
            }
          }
        });
  }
}
