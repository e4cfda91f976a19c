package dev.oriel.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Lock epochs under seeded delays and interleavings. */
class SimulatedLocksTest {
  /** Sizes in longs: a scalar, a batch, more than may be parked, and several borrowed frames. */
  private static final int[] LENGTHS = {1, 1, 40, 9_000, 80_000};

  /** Shorter than the agent's slow timer, which would otherwise hide a lost wake-up. */
  private static final Duration LONGEST_STALL = Duration.ofMillis(150);

  @Test
  void exclusiveEpochsNeverOverlapAndAreCompleteAtUnlock() {
    Simulation.seeds(100)
        .forEach(
            seed -> {
              var simulation = new Simulation(seed, 2 + (int) (seed % 4));
              simulation.run(new Versions(seed)::run);
              assertThat(simulation.longestStall()).as("seed %d", seed).isLessThan(LONGEST_STALL);
            });
  }

  /** Writers stamp a whole part with its next version, so a reader can tell a torn one. */
  private static final class Versions {
    private final long seed;
    private final int length;
    private final MemorySegment[] parts = new MemorySegment[8];
    private final long[] completed = new long[8];

    Versions(long seed) {
      this.seed = seed;
      this.length = LENGTHS[(int) (seed % LENGTHS.length)];
    }

    void run(Communicator world) {
      var random = new SplittableRandom(seed * 31 + world.rank());
      Window window = world.allocateWindow((long) length * Long.BYTES);
      parts[world.rank()] = window.memory();
      world.barrier();
      for (int i = 0; i < 8; i++) {
        int target = random.nextInt(2);
        MemorySegment buffer =
            random.nextBoolean()
                ? MemorySegment.ofArray(new long[length])
                : Arena.ofAuto().allocate(JAVA_LONG, length);
        switch (random.nextInt(4)) {
          case 0 -> write(window, target, buffer);
          case 1 -> increment(window, target);
          default -> read(window, target, buffer, random.nextBoolean());
        }
      }
      world.barrier();
      assertThat(window.memory().toArray(JAVA_LONG)).isEqualTo(filled(completed[world.rank()]));
      window.free();
    }

    private void write(Window window, int target, MemorySegment buffer) {
      try (Epoch _ = window.lock(LockType.EXCLUSIVE, target)) {
        window.put(
            target,
            0,
            buffer.copyFrom(MemorySegment.ofArray(filled(window.getLong(target, 0) + 1))));
      }
      checkComplete(target);
    }

    /** Everything goes out ahead of the grant. */
    private void increment(Window window, int target) {
      try (Epoch _ = window.lockLazily(LockType.EXCLUSIVE, target)) {
        window.accumulate(target, 0, filled(1), Op.SUM);
      }
      checkComplete(target);
    }

    private void checkComplete(int target) {
      completed[target]++;
      assertThat(parts[target].getAtIndex(JAVA_LONG, length - 1))
          .isGreaterThanOrEqualTo(completed[target]);
    }

    private void read(Window window, int target, MemorySegment buffer, boolean all) {
      long before = completed[target];
      try (Epoch _ = all ? window.lockAll() : window.lock(LockType.SHARED, target)) {
        window.get(target, 0, buffer);
      }
      long version = buffer.get(JAVA_LONG, 0);
      assertThat(version).isGreaterThanOrEqualTo(before);
      assertThat(buffer.mismatch(MemorySegment.ofArray(filled(version)))).isEqualTo(-1);
    }

    private long[] filled(long value) {
      long[] values = new long[length];
      Arrays.fill(values, value);
      return values;
    }
  }

  @Test
  void waitersAreServedInOrderOfArrival() {
    Simulation.seeds(20)
        .forEach(
            seed -> {
              var simulation = new Simulation(seed, 5);
              List<Integer> order = new ArrayList<>();
              simulation.run(
                  world -> {
                    try (Window window = world.allocateWindow(8)) {
                      int rank = world.rank();
                      simulation.sleep(Duration.ofSeconds(1 + rank).minus(simulation.now()));
                      // The shared lockers, 2 and 4, must not pass the exclusive ones before them.
                      try (Epoch _ =
                          window.lock(rank % 2 == 1 ? LockType.EXCLUSIVE : LockType.SHARED, 0)) {
                        order.add(rank);
                        simulation.sleep(Duration.ofSeconds(rank == 0 ? 10 : 1));
                      }
                    }
                  });
              assertThat(order).as("seed %d", seed).containsExactly(0, 1, 2, 3, 4);
            });
  }

  @Test
  void aLockThatHasReturnedGuardsWhatIsOutsideTheWindow() {
    Simulation.seeds(20)
        .forEach(
            seed -> {
              int[] readersAndWriters = new int[2];
              Story.tell(
                  new Simulation(seed, 4),
                  story -> {
                    var random = new SplittableRandom(seed * 31 + story.rank());
                    Window window = story.window();
                    for (int i = 0; i < 6; i++) {
                      int writes = random.nextInt(2);
                      try (Epoch _ =
                          writes == 1
                              ? window.lock(LockType.EXCLUSIVE, 0)
                              : random.nextBoolean()
                                  ? window.lockAll()
                                  : window.lock(LockType.SHARED, 0)) {
                        assertThat(readersAndWriters[1] + writes * readersAndWriters[0]).isZero();
                        readersAndWriters[writes]++;
                        story.simulation().sleep(Duration.ofMillis(1));
                        readersAndWriters[writes]--;
                      }
                    }
                  });
            });
  }

  @Test
  void lockAllKeepsToTheOrderOfRanks() {
    Simulation.seeds(40)
        .forEach(
            seed ->
                Story.tell(
                    new Simulation(seed, 5),
                    story -> {
                      var random = new SplittableRandom(seed * 31 + story.rank());
                      Window window = story.window();
                      for (int i = 0; i < 6; i++) {
                        if (random.nextBoolean()) {
                          try (Epoch _ = window.lockAll()) {
                            assertThat(
                                    IntStream.of(4, 3, 2, 1, 0)
                                        .mapToLong(rank -> window.getLong(rank, 0))
                                        .sum())
                                .isZero();
                          }
                          continue;
                        }
                        int from = random.nextInt(5);
                        int to = random.nextInt(5);
                        try (Epoch _ =
                            Epoch.inRankOrder(
                                rank -> window.lock(LockType.EXCLUSIVE, rank), from, to)) {
                          window.fetchAndAdd(from, 0, -1);
                          window.fetchAndAdd(to, 0, 1);
                        }
                      }
                    }));
  }

  @Test
  void lockAllBehindAnotherThreadsQueuedRequestHoldsNoLaterPart() {
    Story.tell(
        2,
        story -> {
          Window window = story.window();
          if (story.rank() == 0) {
            try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
              story.at(3);
              window.tryLock(LockType.EXCLUSIVE, 1, Duration.ofSeconds(1)).orElseThrow().close();
            }
            return;
          }
          story.at(1);
          story
              .simulation()
              .spawn(
                  1,
                  () -> {
                    window.lockLazily(LockType.SHARED, 0);
                    window.unlock(0);
                  });
          story.at(2);
          window.lockAll().close();
          assertThat(story.seconds()).isBetween(3.0, 3.1);
          story.at(4);
        });
  }

  @Test
  void overlappingLockAllEpochsDoNotStarveAnExclusiveLocker() {
    Story.tell(
        4,
        story -> {
          story.at(1);
          if (story.rank() == 3) {
            story.at(2);
            story.window().lock(LockType.EXCLUSIVE, 2).close();
            assertThat(story.seconds()).isLessThan(2.5);
            return;
          }
          story.simulation().sleep(Duration.ofMillis(100L * story.rank()));
          while (story.seconds() < 5) {
            try (Epoch _ = story.window().lockAll()) {
              story.window().getLong(2, 0);
              story.simulation().sleep(Duration.ofMillis(300));
            }
          }
        });
  }

  @Test
  void locksWithNoCheckWaitForNoAnswer() {
    Story.tell(
        3,
        story -> {
          Window window = story.window();
          story.at(1);
          if (story.rank() == 0) {
            story.simulation().pause(1, Duration.ofSeconds(3));
            try (Epoch _ = window.lockAll(Assertion.NO_CHECK)) {
              window.putLong(2, 0, 42);
            }
            try (Epoch _ = window.lock(LockType.EXCLUSIVE, 1, Assertion.NO_CHECK);
                Epoch _ = window.lock(LockType.EXCLUSIVE, 2, Assertion.NO_CHECK)) {
              assertThat(window.getLong(2, 0)).isEqualTo(42);
              assertThat(story.seconds()).isLessThan(2);
            }
          }
        });
  }

  @Test
  void aRankThatFailsUnusedDoesNotFailALockAllEpoch() {
    Story.tell(
        3,
        story -> {
          story.at(1);
          if (story.rank() == 0) {
            try (Epoch _ = story.window().lockAll()) {
              story.simulation().crash(1);
              story.window().putLong(2, 0, 42);
            }
            assertThat(story.read(2)).isEqualTo(42);
          } else {
            story.at(2);
          }
        });
  }

  @Test
  void aSeedReplaysExactly() {
    var first = new Simulation(7, 4);
    var second = new Simulation(7, 4);
    first.run(new Versions(7)::run);
    second.run(new Versions(7)::run);
    assertThat(second.steps()).isEqualTo(first.steps());
    assertThat(second.now()).isEqualTo(first.now());
  }

  @Test
  void aDeadlockIsReportedWithItsSeed() {
    assertThatThrownBy(
            () ->
                new Simulation(3, 2)
                    .run(
                        world -> {
                          Window window = world.allocateWindow(8);
                          window.lock(LockType.EXCLUSIVE, world.rank());
                          world.barrier();
                          window.lock(LockType.EXCLUSIVE, 1 - world.rank());
                          window.flushAll();
                        }))
        .hasMessageContaining("seed 3")
        .hasMessageContaining("does not finish");
  }

  @Test
  void aThousandRanksMakeAWindowFenceAndLockOnLogarithmicLinks() {
    int size = 1024;
    var simulation = new Simulation(1, size);
    simulation.run(
        world -> {
          int next = (world.rank() + 1) % size;
          Window window = world.allocateWindow(8);
          window.fence();
          window.putLong(next, 0, world.rank());
          window.fence();
          try (Epoch _ = window.lock(LockType.EXCLUSIVE, next)) {
            assertThat(window.getLong(next, 0)).isEqualTo(world.rank());
          }
          window.free();
          // One link for each power of two in each direction.
          assertThat(simulation.linkCount(world.rank())).isLessThanOrEqualTo(2 * 10);
        });
  }
}
