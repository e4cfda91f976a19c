package dev.oriel.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Long series of operations on single words, under seeded delays and interleavings. */
class SimulatedSeriesTest {
  private static final int STREAK = 16;

  /** Shorter than the agent's slow timer, which would otherwise hide a lost wake-up. */
  private static final Duration SOON = Duration.ofMillis(100);

  private static void add(Window window, int target, int times) {
    for (int i = 0; i < times; i++) {
      window.accumulateLong(target, 0, 1, Op.SUM);
    }
  }

  @Test
  void aSeriesLeavesWithoutAnotherCall() {
    Simulation.seeds(20)
        .forEach(
            seed -> {
              var simulation = new Simulation(seed, 2);
              var random = new SplittableRandom(seed);
              MemorySegment counter = MemorySegment.ofArray(new long[1]);
              simulation.run(
                  world -> {
                    Window window =
                        world.createWindow(world.rank() == 1 ? counter : MemorySegment.NULL);
                    if (world.rank() == 0) {
                      try (Epoch _ = window.lock(LockType.SHARED, 1)) {
                        window.flush(1);
                        long total = 0;
                        for (int round = 0; round < 6; round++) {
                          // The first part earns the draft, and the agent finds the rest at any
                          // stage of dozing off.
                          int times = random.nextInt(3 * STREAK);
                          add(window, 1, 2 * STREAK);
                          simulation.sleep(Duration.ofMillis(random.nextInt(30)));
                          add(window, 1, times);
                          total += 2 * STREAK + times;
                          simulation.sleep(SOON);
                          assertThat(counter.get(JAVA_LONG, 0))
                              .as("seed %d", seed)
                              .isEqualTo(total);
                        }
                      }
                    }
                    window.free();
                  });
            });
  }

  @Test
  void threadsThatTakeTurnsOnSlowLinksLoseNothing() {
    Simulation.seeds(20)
        .forEach(
            seed -> {
              var simulation = new Simulation(seed, 3).limitRate(5_000_000);
              long[] totals = new long[3];
              simulation.run(
                  world -> {
                    Window window = world.allocateWindow(Long.BYTES);
                    if (world.rank() == 0) {
                      try (Epoch _ = window.lockAll()) {
                        takeTurns(simulation, window, new SplittableRandom(seed), totals);
                      }
                    }
                    world.barrier();
                    assertThat(window.memory().get(JAVA_LONG, 0))
                        .as("seed %d", seed)
                        .isEqualTo(totals[world.rank()]);
                    window.free();
                  });
            });
  }

  private static void takeTurns(
      Simulation simulation, Window window, SplittableRandom random, long[] totals) {
    var running = new AtomicInteger(3);
    for (int thread = 0; thread < 3; thread++) {
      simulation.spawn(
          0,
          () -> {
            for (int turn = 0; turn < 8; turn++) {
              int target = 1 + random.nextInt(2);
              int times = random.nextInt(1 << random.nextInt(16));
              add(window, target, times);
              totals[target] += times;
              simulation.sleep(Duration.ofNanos(random.nextInt(2_000_000)));
            }
            running.decrementAndGet();
          });
    }
    while (running.get() > 0) {
      simulation.sleep(SOON);
    }
  }
}
