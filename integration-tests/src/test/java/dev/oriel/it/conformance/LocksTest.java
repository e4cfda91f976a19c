package dev.oriel.it.conformance;

import static dev.oriel.Assertion.NO_CHECK;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.createLongs;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.repeats;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Who gets a lock, and when. */
class LocksTest {
  private final Blocking blocking = new Blocking();

  @OnEveryFabric
  @Tag("L1")
  @Tag("L3")
  @Tag("Q3")
  void anExclusiveHolderSeesAllThatThePreviousOneDid(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          for (Backing backing :
              List.of(Backing.ALLOCATED, Backing.HEAP, Backing.ATTACHED_NATIVE)) {
            Backing.Exposed exposed = backing.expose(world, 8);
            Window window = exposed.window();
            long at = exposed.at(0, 0);
            for (int i = 0; i < 25; i++) {
              locked(window, 0, () -> window.putLong(0, at, window.getLong(0, at) + 1));
            }
            world.barrier();
            locked(window, 0, () -> assertThat(window.getLong(0, at)).isEqualTo(100));
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("L1")
  @Tag("L4")
  void sharedHoldersCoexistAndKeepAnExclusiveOneWaiting(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 3) {
            world.barrier();
            blocking.run(
                () -> locked(window, 0, () -> assertThat(window.getLong(0, 0)).isEqualTo(3)));
          } else {
            try (Epoch _ = world.rank() == 2 ? window.lockAll() : window.lock(SHARED, 0)) {
              window.getLong(0, 0);
              world.barrier();
              blocking.awaitParked();
              window.accumulateLong(0, 0, 1, Op.SUM);
            }
          }
          window.free();
        });
  }

  /**
   * Joins rank 0's queue and appends a digit there once granted. The request is another thread's,
   * so that this one's message can follow it on the link without waiting for the grant.
   */
  private static void queueAndAppend(Communicator world, Window window, LockType type) {
    Task.start(
            () -> {
              window.lockLazily(type, 0);
              window.accumulateLong(0, 0, 10, Op.PROD);
              window.accumulateLong(0, 0, world.rank(), Op.SUM);
            })
        .join();
    tell(world, 0);
    window.unlock(0);
  }

  @OnEveryFabric
  @Tag("L1")
  @RanksOnly("messages on the same link")
  void locksAreGrantedInTheOrderOfAsking(Fabric fabric) {
    fabric.run(
        5,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(SHARED, 0)) {
              for (int rank : new int[] {3, 1, 4, 2}) {
                tell(world, rank);
                hear(world, rank);
              }
              assertThat(longAt(window, 0))
                  .as("a shared request waits behind an exclusive one")
                  .isZero();
            }
            locked(window, 0, () -> assertThat(longAt(window, 0)).isEqualTo(3142));
          } else {
            hear(world, 0);
            queueAndAppend(world, window, world.rank() == 1 ? SHARED : EXCLUSIVE);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("L1")
  @Tag("L4")
  void lockAllWaitsInRankOrderAndHoldsNoLaterPartMeanwhile(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 0) {
            world.barrier();
            blocking.run(window::lockAll);
            assertThat(window.getLong(3, 0) + window.getLong(2, 0)).isEqualTo(2);
            window.unlockAll();
          } else if (world.rank() == 1) {
            try (Epoch _ = window.lock(EXCLUSIVE, 2)) {
              world.barrier();
              blocking.awaitParked();
              locked(window, 3, () -> window.putLong(3, 0, 1));
              window.putLong(2, 0, 1);
            }
          } else {
            world.barrier();
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("L1")
  void aLockOnAPartThatIsNotMappedWaitsForItsGrant(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(EXCLUSIVE, 0)) {
              tell(world, 1);
              blocking.awaitParked();
            }
          } else {
            hear(world, 0);
            blocking.run(() -> window.lock(SHARED, 0));
            window.unlock(0);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("L2")
  @Tag("U1")
  @RanksOnly("a part of its own")
  void aLockOnTheCallersOwnPartWaitsForItsGrant(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 1) {
            locked(
                window,
                0,
                () -> {
                  tell(world, 0);
                  blocking.awaitParked();
                  window.putLong(0, 0, 4);
                });
          } else {
            hear(world, 1);
            blocking.run(() -> window.lockLazily(SHARED, 0));
            assertThat(window.memory().get(JAVA_LONG, 0)).isEqualTo(4);
            window.unlock(0);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("L2")
  @RanksOnly("a communicator")
  void aLazyGrantIsAwaitedBeforeTheThreadsNextLockFlushOrMessage(Fabric fabric) {
    List<Blocking> steps = Stream.generate(Blocking::new).limit(4).toList();
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          Window other = createLongs(world, 1);
          Communicator alone = world.split(world.rank(), 0);
          List<Runnable> nextCalls =
              List.of(
                  () -> other.lock(SHARED, 1).close(),
                  () -> window.flushLocal(0),
                  () -> world.send(1, 0, MemorySegment.NULL),
                  alone::barrier);
          for (int i = 0; i < steps.size(); i++) {
            if (world.rank() == 0) {
              try (Epoch _ = window.lock(EXCLUSIVE, 0)) {
                tell(world, 1);
                steps.get(i).awaitParked();
              }
            } else {
              hear(world, 0);
              try (Epoch _ = window.lockLazily(SHARED, 0)) {
                steps.get(i).run(nextCalls.get(i));
              }
            }
            world.barrier();
          }
          window.free();
          other.free();
        });
  }

  @OnEveryFabric
  @Tag("L2")
  @Tag("L3")
  @Tag("A3")
  void moreThanCanBeParkedWaitsBehindAContendedLockAndThenArrives(Fabric fabric) {
    List<Blocking> origins = List.of(new Blocking(), new Blocking());
    fabric.run(
        3,
        world -> {
          Window window = createLongs(world, 40_000);
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(EXCLUSIVE, 0)) {
              world.barrier();
              origins.forEach(Blocking::awaitParked);
              assertBytes(window.memory(), zeros(320_000));
              window.memory().fill((byte) 1);
            }
          } else {
            world.barrier();
            byte[] ones = new byte[320_000];
            byte[] old = new byte[320_000];
            Arrays.fill(ones, (byte) 1);
            origins
                .get(world.rank() - 1)
                .run(
                    () -> {
                      try (Epoch _ = window.lockLazily(EXCLUSIVE, 0)) {
                        for (int at = 0; at < ones.length; at += 100) {
                          window.accumulate(0, at, Arrays.copyOf(ones, 100), Op.SUM);
                        }
                        window.getAccumulate(0, 0, ones, old, Op.SUM);
                      }
                    });
            assertThat(old[0]).isIn((byte) 2, (byte) 4);
            assertBytes(MemorySegment.ofArray(old), zeros(320_000).fill(old[0]));
          }
          world.barrier();
          if (world.rank() == 0) {
            window.sync();
            assertBytes(window.memory(), zeros(320_000).fill((byte) 5));
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("L3")
  @Tag("C11")
  void aLargeGetIsNotTornByTheNextHolder(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = createLongs(world, 1 << 18);
          if (world.rank() == 1) {
            MemorySegment back = noise(2 << 20, 1);
            locked(
                window,
                0,
                () -> {
                  tell(world, 2);
                  window.get(0, 0, back);
                });
            assertBytes(back, zeros(2 << 20));
          } else if (world.rank() == 2) {
            hear(world, 1);
            locked(window, 0, () -> window.putLong(0, (2 << 20) - 8, -1));
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("X6")
  @Tag("X7")
  void aLockWithNoCheckCompletesAndLeavesTheLockFree(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          for (int origin = 0; origin < 2; origin++) {
            onRank(
                world,
                origin,
                () -> {
                  try (Epoch _ = window.lock(EXCLUSIVE, 1, NO_CHECK)) {
                    window.accumulateLong(1, 0, 1, Op.SUM);
                  }
                  try (Epoch _ = window.lockAll(NO_CHECK)) {
                    window.accumulateLong(1, 0, 1, Op.SUM);
                  }
                });
          }
          locked(window, 1, () -> assertThat(window.getLong(1, 0)).isEqualTo(4));
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P8")
  @Tag("L1")
  @Tag("L4")
  void anExclusiveReleaseMeetsALockAll(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (long round = 1; round <= repeats(1000); round++) {
            Window window = world.allocateWindow(8);
            if (world.rank() == 1) {
              window.lock(EXCLUSIVE, 0);
              window.putLong(0, 0, round);
              window.flush(0);
            }
            world.barrier();
            if (world.rank() == 1) {
              window.unlock(0);
            }
            try (Epoch _ = window.lockAll()) {
              assertThat(window.getLong(0, 0)).isEqualTo(round);
            }
            window.free();
          }
        });
  }
}
