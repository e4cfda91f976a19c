package dev.oriel.it.conformance;

import static dev.oriel.Datatype.LONG;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.createLongs;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.holdUntilTold;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.setLong;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.until;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.AttributeKey;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Freeing and closing windows, leaving a cluster, and memory that goes away too early. */
class EndingTest {
  private final Blocking blocking = new Blocking();

  @OnEveryFabric
  @Tag("W8")
  @Tag("E11")
  void freeWaitsForEveryRankAndServesThemMeanwhile(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          MemorySegment memory = longs(0);
          Window window = world.createWindow(memory);
          if (world.rank() == 0) {
            blocking.run(window::free);
            assertThat(memory.get(JAVA_LONG, 0)).isEqualTo(8);
          } else {
            blocking.awaitParked();
            locked(window, 0, () -> window.putLong(0, 0, 8));
            window.free();
          }
          refused(ErrorClass.WIN, () -> window.free());
          window.close();
        });
  }

  @OnEveryFabric
  @Tag("W8")
  void closeDoesNotWaitAndAllocatedMemoryStaysExposed(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          setLong(window, 0, 6);
          onRank(world, 0, window::close);
          if (world.rank() == 1) {
            locked(window, 0, () -> assertThat(window.fetchAndAdd(0, 0, 1)).isEqualTo(6));
            window.free();
          }
          refused(ErrorClass.WIN, () -> window.sync());
        });
  }

  @OnEveryFabric
  @Tag("W8")
  @Tag("V9")
  void closeWithdrawsTheCallersMemoryAtOnce(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (Backing backing : EnumSet.complementOf(EnumSet.of(Backing.ALLOCATED))) {
            Backing.Exposed exposed = backing.expose(world, 300_000);
            Window window = exposed.window();
            onRank(world, 0, window::close);
            onRank(
                world,
                1,
                () -> {
                  assertThat(
                          refused(
                              ErrorClass.RMA_RANGE,
                              () ->
                                  locked(window, 0, () -> window.putLong(0, exposed.at(0, 0), 1))))
                      .hasMessageContaining("free()");
                  refused(
                      ErrorClass.RMA_RANGE,
                      () ->
                          locked(
                              window, 0, () -> window.put(0, exposed.at(0, 0), noise(300_000, 1))));
                  refused(
                      ErrorClass.RMA_RANGE,
                      () ->
                          locked(window, 0, () -> window.get(0, exposed.at(0, 0), zeros(300_000))));
                  window.free();
                });
            assertBytes(exposed.memory(), zeros(300_000));
          }
        });
  }

  @OnEveryFabric
  @Tag("W8")
  @Tag("K3")
  void closeEndsOpenEpochsAndRunsCallbacks(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          onRank(
              world,
              0,
              () -> {
                var deleted = new ArrayList<Integer>();
                window.setAttribute(
                    AttributeKey.<Integer>create("k", (_, _, value) -> deleted.add(value)), 1);
                window.lock(EXCLUSIVE, 1);
                window.flush(1);
                window.putLong(1, 0, 5);
                window.close();
                assertThat(deleted).containsExactly(1);
              });
          if (world.rank() == 1) {
            locked(window, 1, () -> assertThat(longAt(window, 0)).isEqualTo(5));
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("W8")
  void closeGivesUpALockThatItIsStillQueuedFor(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 1) {
            holdUntilTold(world, window, 1);
            locked(window, 1, () -> assertThat(longAt(window, 0)).isZero());
            window.free();
          } else {
            hear(world, 1);
            window.lockLazily(EXCLUSIVE, 1);
            window.putLong(1, 0, 5);
            refused(ErrorClass.RMA_SYNC, window::close);
            refused(ErrorClass.WIN, window::sync);
            tell(world, 1);
          }
        });
  }

  @OnEveryFabric
  @Tag("W8")
  @Tag("G1")
  @Tag("G4")
  void waitsForARankThatHasClosedTheWindowFail(Fabric fabric) {
    fabric.run(
        6,
        world -> {
          List<Consumer<Window>> waits =
              List.of(
                  Window::fence,
                  window -> window.start(Group.of(0)),
                  window -> {
                    window.post(Group.of(0));
                    window.await();
                  });
          for (Consumer<Window> wait : waits) {
            try (Window window = world.allocateWindow(8)) {
              if (world.rank() > 0) {
                refused(ErrorClass.PROC_FAILED, () -> wait.accept(window));
              }
            }
            world.barrier();
          }
        });
  }

  @OnEveryFabric
  @Tag("L2")
  void closingAnUnusedLazyLockDoesNotWaitForItsGrant(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 1) {
            holdUntilTold(world, window, 1);
          } else {
            hear(world, 1);
            window.lockLazily(EXCLUSIVE, 1).close();
            tell(world, 1);
          }
          locked(window, 1, () -> window.fetchAndAdd(1, 0, 1));
          world.barrier();
          assertThat(longAt(window, 0)).isEqualTo(2L * world.rank());
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("W8")
  void anExceptionIsNotHiddenBehindClose(Fabric fabric) {
    var boom = new IllegalStateException("boom");
    assertThatThrownBy(
            () ->
                fabric.run(
                    2,
                    world -> {
                      try (Window window = world.allocateWindow(8)) {
                        if (world.rank() == 0) {
                          blocking.awaitParked();
                          throw boom;
                        }
                        blocking.run(window::fence);
                      }
                    }))
        .isSameAs(boom);
  }

  @OnEveryFabric
  @Tag("W8")
  void aCauseIsThrownEvenIfItsEffectOnAnotherRankComesFirst(Fabric fabric) {
    var boom = new IllegalStateException("boom");
    assertThatThrownBy(
            () ->
                fabric.run(
                    2,
                    world -> {
                      Window window = world.allocateWindow(8);
                      if (world.rank() == 1) {
                        window.fence();
                      }
                      window.close();
                      // The interrupt comes once the other rank's exception is known.
                      assertThatThrownBy(new CountDownLatch(1)::await)
                          .isInstanceOf(InterruptedException.class);
                      throw boom;
                    }))
        .isSameAs(boom);
  }

  @OnEveryFabric
  @Tag("W8")
  @Tag("V2")
  void leavingTheClusterFailsTheWaitsThatNeedTheRankButNotItsMemory(Fabric fabric) {
    fabric.join(
        2,
        cluster -> {
          Communicator world = cluster.world();
          Window table = world.allocateWindow(8);
          Window fenced = world.allocateWindow(8);
          Window started = world.allocateWindow(8);
          Window posted = world.allocateWindow(8);
          if (world.rank() == 0) {
            setLong(table, 0, 6);
            hear(world, 1);
            cluster.close();
            refused(ErrorClass.COMM, () -> world.barrier());
            refused(ErrorClass.WIN, () -> table.sync());
          } else {
            posted.post(Group.of(0));
            List<Task> waits =
                Stream.<Runnable>of(
                        world::barrier,
                        fenced::fence,
                        posted::await,
                        () -> started.start(Group.of(0)),
                        () -> hear(world, 0),
                        () -> world.probe(ANY_SOURCE, ANY_TAG))
                    .map(
                        call ->
                            Task.start(() -> refused(ErrorClass.PROC_FAILED, () -> call.run()))
                                .awaitParked())
                    .toList();
            tell(world, 0);
            waits.forEach(Task::join);

            locked(table, 0, () -> assertThat(table.getLong(0, 0)).isEqualTo(6));
            table.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("C11")
  @Tag("V8")
  void aBufferWhoseArenaClosesInMidFlightFailsItsEpochAlone(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 40_000);
          List<Consumer<MemorySegment>> operations =
              List.of(
                  buffer -> window.put(1, 0, buffer),
                  buffer -> window.get(1, 0, buffer),
                  buffer -> window.get(1, 0, buffer.asSlice(0, 8)),
                  buffer -> window.accumulate(1, 0, buffer, LONG, Op.SUM),
                  buffer -> window.getAccumulate(1, 0, null, buffer, LONG, Op.NO_OP));
          for (Consumer<MemorySegment> operation : operations) {
            // The target's own lock keeps the operation in flight until the arena is closed.
            if (world.rank() == 1) {
              holdUntilTold(world, window, 1);
            } else {
              hear(world, 1);
              Task.start(
                      () -> {
                        try (Arena arena = Arena.ofShared()) {
                          window.lockLazily(SHARED, 1);
                          operation.accept(arena.allocate(320_000));
                        }
                      })
                  .join();
              tell(world, 1);
              refused(ErrorClass.BUFFER, () -> window.unlock(1));
              locked(window, 1, () -> assertThat(window.getLong(1, 0)).isZero());
            }
            world.barrier();
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("W1")
  @Tag("H5")
  void windowMemoryWhoseArenaClosesFailsAtTheOriginAlone(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window;
          try (Arena arena = Arena.ofShared()) {
            window = world.createWindow(arena.allocate(300_000));
            world.barrier();
          }
          onRank(
              world,
              0,
              () -> {
                for (int bytes : new int[] {8, 300_000}) {
                  List<Runnable> operations =
                      List.of(
                          () -> window.put(1, 0, zeros(bytes)),
                          () -> window.get(1, 0, zeros(bytes)),
                          () -> window.accumulate(1, 0, zeros(bytes), LONG, Op.SUM));
                  for (Runnable operation : operations) {
                    assertThat(refused(ErrorClass.RMA_RANGE, () -> locked(window, 1, operation)))
                        .hasMessageContaining("closed");
                  }
                }
              });
          window.free();
        });
  }

  @OnEveryFabric
  void memoryThatIsInNativeCodeAtTheEndIsFreedAfterwards(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          MemorySegment memory = window.memory();
          Pipe pipe = Pipe.open();
          try (var _ = pipe.source()) {
            var read = new FutureTask<>(() -> pipe.source().read(memory.asByteBuffer()));
            Thread reader = Thread.ofPlatform().daemon().start(read);
            try (var _ = pipe.sink()) {
              until(
                  () ->
                      Stream.of(reader.getStackTrace())
                          .anyMatch(top -> top.getMethodName().equals("read0")));
              window.free();
              assertThat(memory.scope().isAlive()).isTrue();
            }
            assertThat(read.get()).isEqualTo(-1);
          }
          until(() -> !memory.scope().isAlive());
        });
  }
}
