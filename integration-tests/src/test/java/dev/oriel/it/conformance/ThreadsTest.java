package dev.oriel.it.conformance;

import static dev.oriel.Assertion.NO_SUCCEED;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.createLongs;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.holdUntilTold;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.lockedBy;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.repeats;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.until;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Several threads in one rank, platform and virtual, and their interruption. */
class ThreadsTest {
  @OnEveryFabric
  @Tag("P15")
  @Tag("N3")
  @Tag("N1")
  void threadsThatFlushOneTargetEachGetTheirOwnValues(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(64);
          onRank(
              world,
              0,
              () -> {
                try (Epoch _ = window.lockAll()) {
                  IntStream.range(0, 8)
                      .mapToObj(
                          slot ->
                              Task.start(
                                  Task.KINDS.get(slot % 2).get(),
                                  () -> {
                                    long[] back = {0};
                                    for (long i = 1; i <= repeats(1000); i++) {
                                      window.putLong(1, 8L * slot, 8 * i + slot);
                                      window.flush(1);
                                      window.get(1, 8L * slot, back);
                                      window.flush(1);
                                      assertThat(back[0]).isEqualTo(8 * i + slot);
                                    }
                                  }))
                      .toList()
                      .forEach(Task::join);
                }
              });
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("N2")
  @Tag("N3")
  void oneThreadOpensOthersOperateAndAnotherCloses(Fabric fabric) {
    MemorySegment target = longs(0);
    fabric.run(
        2,
        world -> {
          Window window = world.createWindow(world.rank() == 1 ? target : MemorySegment.NULL);
          onRank(
              world,
              0,
              () -> {
                for (Supplier<Thread.Builder> kind : Task.KINDS) {
                  long next = target.get(JAVA_LONG, 0) + 1;
                  Task.start(kind.get(), () -> window.lock(EXCLUSIVE, 1)).join();
                  refused(ErrorClass.RMA_SYNC, () -> window.lock(SHARED, 1));
                  Task.start(kind.get(), () -> window.putLong(1, 0, next)).join();
                  window.flush(1);
                  assertThat(target.get(JAVA_LONG, 0)).isEqualTo(next);
                  Task.start(kind.get(), () -> window.unlock(1)).join();
                }
              });
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("N3")
  void aFlushReturnsWhileAnotherThreadKeepsIssuing(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          lockedBy(
              world,
              0,
              window,
              1,
              () -> {
                var stop = new AtomicBoolean();
                var issued = new AtomicLong();
                Task busy =
                    Task.start(
                        () -> {
                          while (!stop.get()) {
                            window.accumulateLong(1, 0, 1, Op.SUM);
                            issued.incrementAndGet();
                          }
                        });
                try {
                  until(() -> issued.get() > 0);
                  window.flush(1);
                } finally {
                  stop.set(true);
                }
                busy.join();
                assertThat(window.fetchAndAdd(1, 0, 0)).isEqualTo(issued.get());
              });
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("N1")
  void aBlockedCallBlocksOnlyItsOwnThread(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(8);
          for (Supplier<Thread.Builder> kind : Task.KINDS) {
            if (world.rank() == 1) {
              holdUntilTold(world, window, 1);
            } else if (world.rank() == 0) {
              hear(world, 1);
              Task waiter =
                  Task.start(kind.get(), () -> locked(window, 1, () -> window.fetchAndAdd(1, 0, 1)))
                      .awaitParked();
              locked(window, 2, () -> window.fetchAndAdd(2, 0, 1));
              tell(world, 1);
              waiter.join();
            }
            world.barrier();
          }
          assertThat(longAt(window, 0)).isEqualTo(world.rank() == 0 ? 0 : 2);
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("N1")
  @Tag("N4")
  void threadsRunCollectivesOnDifferentWindowsAtOnce(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Stream.generate(() -> world.allocateWindow(8)).limit(4).toList().stream()
              .map(
                  window ->
                      Task.start(
                          Thread.ofVirtual(),
                          () -> {
                            window.fence();
                            for (int i = 0; i < 20; i++) {
                              window.accumulateLong(1 - world.rank(), 0, 1, Op.SUM);
                              window.fence();
                            }
                            assertThat(longAt(window, 0)).isEqualTo(20);
                            window.free();
                          }))
              .toList()
              .forEach(Task::join);
        });
  }

  private static void interrupt(Runnable call) {
    for (Supplier<Thread.Builder> kind : Task.KINDS) {
      Task.start(
              kind.get(),
              () -> {
                refused(ErrorClass.INTERRUPTED, () -> call.run());
                assertThat(Thread.interrupted()).isTrue();
              })
          .awaitParked()
          .interrupt()
          .join();
    }
  }

  @OnEveryFabric
  @Tag("N1")
  void anInterruptedLockLeavesNoEpochAndNoWaiter(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 1) {
            holdUntilTold(world, window, 0);
          } else {
            hear(world, 1);
            interrupt(() -> window.lock(EXCLUSIVE, 0));
            interrupt(window::lockAll);
            refused(ErrorClass.RMA_SYNC, () -> window.flushAll());
            tell(world, 1);
          }
          locked(window, 0, () -> window.fetchAndAdd(0, 0, 1));
          world.barrier();
          assertThat(longAt(window, 0)).isEqualTo(world.rank() == 0 ? 2 : 0);
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("N1")
  void anInterruptedFlushLosesNoOperation(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 1) {
            holdUntilTold(world, window, 1);
          } else {
            hear(world, 1);
            Task.start(() -> window.lockLazily(EXCLUSIVE, 1)).join();
            window.accumulateLong(1, 0, 1, Op.SUM);
            interrupt(() -> window.flush(1));
            interrupt(() -> window.getLong(1, 0));
            tell(world, 1);
            assertThat(window.fetchAndAdd(1, 0, 0)).isEqualTo(1);
            window.unlock(1);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("N1")
  @Tag("L3")
  @Tag("C11")
  void anInterruptedUnlockEndsTheEpochAndFreesItsBuffers(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          long[] destination = {-1};
          if (world.rank() == 1) {
            holdUntilTold(world, window, 1);
          } else {
            hear(world, 1);
            interrupt(() -> locked(window, 1, () -> window.get(1, 0, destination)));
            refused(ErrorClass.RMA_SYNC, () -> window.unlock(1));
            tell(world, 1);
          }
          locked(window, 1, () -> assertThat(window.getLong(1, 0)).isZero());
          window.free();
          assertThat(destination).containsExactly(-1);
        });
  }

  @OnEveryFabric
  @Tag("N1")
  void interruptedWaitsForAnotherRankCanBeMadeAgain(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          Communicator side = world.dup();
          int peer = 1 - world.rank();
          List<Runnable> calls =
              List.of(world::barrier, window::fence, () -> window.fence(NO_SUCCEED));
          for (Runnable call : calls) {
            if (world.rank() == 0) {
              interrupt(call);
              tell(side, 1);
            } else {
              hear(side, 0);
            }
            call.run();
          }
          window.lock(SHARED, peer).close();
          if (world.rank() == 0) {
            window.post(Group.of(1));
            interrupt(() -> window.start(Group.of(1)));
            interrupt(window::await);
            interrupt(() -> hear(world, 1));
            interrupt(() -> world.probe(1, 0));
            tell(side, 1);
            hear(world, 1);
          } else {
            hear(side, 0);
            window.post(Group.of(0));
            tell(world, 0);
          }
          try (Epoch _ = window.start(Group.of(peer))) {
            window.putLong(peer, 0, 3);
          }
          window.await();
          assertThat(longAt(window, 0)).isEqualTo(3);
          window.free();
        });
  }
}
