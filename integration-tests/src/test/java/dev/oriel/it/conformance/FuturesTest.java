package dev.oriel.it.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.createLongs;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.holdUntilTold;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.repeats;
import static dev.oriel.it.conformance.Fixtures.setLong;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.stream.LongStream;

/** {@link Request#future}. A rank that waits for a future makes no call of Oriel's meanwhile. */
class FuturesTest {
  private static final int LARGE = 1 << 20;

  private static void assertFails(ErrorClass expected, CompletableFuture<?> future) {
    refused(
        expected,
        () -> {
          try {
            future.get();
          } catch (ExecutionException e) {
            throw e.getCause();
          }
        });
  }

  private static void awaitAll(List<? extends CompletableFuture<?>> futures) throws Exception {
    for (CompletableFuture<?> future : futures) {
      future.get();
    }
  }

  @OnEveryFabric
  void everyKindOfOperationCompletesByItself(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (Window window :
              List.of(world.allocateWindow(LARGE), createLongs(world, LARGE / 8))) {
            if (world.rank() == 0) {
              try (Epoch _ = window.lock(EXCLUSIVE, 1)) {
                window.rput(1, 0, noise(LARGE, 1)).future().get();
                window.flush(1);
                MemorySegment back = Arena.ofAuto().allocate(LARGE);
                window.rget(1, 0, back).future().get();
                assertBytes(back, noise(LARGE, 1));
                window.raccumulate(1, 0, longs(5), Datatype.LONG, Op.REPLACE).future().get();
                MemorySegment old = longs(0);
                window.rgetAccumulate(1, 0, longs(1), old, Datatype.LONG, Op.SUM).future().get();
                assertBytes(old, longs(5));
              }
            }
            window.free();
          }
        });
  }

  @OnEveryFabric
  void messagesOfAnySizeCompleteInTheOrderOfTheirTraffic(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          if (world.rank() == 0) {
            MemorySegment large = zeros(LARGE);
            Request last = world.ireceive(1, 1, longs(0));
            Request first = world.ireceive(1, 2, large);
            CompletableFuture<Void> lastFuture = last.future();
            CompletableFuture<Void> tooShort = world.ireceive(1, 3, zeros(0)).future();
            CompletableFuture<Void> firstFuture = first.future();
            tell(world, 1);
            firstFuture.get();
            assertBytes(large, noise(LARGE, 2));
            assertThat(first.status()).contains(new Status(1, 2, LARGE));
            assertFails(ErrorClass.TRUNCATE, tooShort);
            assertThat(lastFuture).isNotDone();
            tell(world, 1);
            lastFuture.get();
          } else {
            hear(world, 0);
            world.isend(0, 2, noise(LARGE, 2)).future().get();
            world.isend(0, 3, noise(LARGE, 3)).future().get();
            hear(world, 0);
            world.isend(0, 1, longs(1)).future().get();
          }
        });
  }

  @OnEveryFabric
  void aFutureOnlyObservesItsRequest(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Request completed = world.ireceive(0, 0, longs(0));
          assertThat(completed.future()).isSameAs(completed.future());
          MemorySegment buffer = longs(0);
          Request cancelled = world.ireceive(0, 1, buffer);
          assertThat(cancelled.future().cancel(true)).isTrue();
          world.send(0, 0, longs(1));
          completed.future().get();
          assertThat(Request.awaitSome(completed, cancelled)).containsExactly(0);
          world.send(0, 1, longs(2));
          cancelled.await();
          assertBytes(buffer, longs(2));

          Request awaited = world.ireceive(0, 0, zeros(1));
          world.send(0, 0, longs(1));
          refused(ErrorClass.TRUNCATE, awaited::await);
          assertFails(ErrorClass.TRUNCATE, awaited.future());
        });
  }

  @OnEveryFabric
  @RanksOnly("an error handler")
  void aFailureIsStillThrownByACallAndOnlyThatRunsTheHandler(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.createDynamicWindow();
          var handled = new CopyOnWriteArrayList<RmaException>();
          window.setErrorHandler((_, error) -> handled.add(error));
          onRank(
              world,
              0,
              () -> {
                window.lock(SHARED, 1);
                assertFails(ErrorClass.RMA_RANGE, window.rget(1, 64, longs(0)).future());
                assertThat(handled).isEmpty();
                refused(ErrorClass.RMA_RANGE, () -> window.flush(1));
                Request request = window.rget(1, 64, longs(0));
                assertFails(ErrorClass.RMA_RANGE, request.future());
                refused(ErrorClass.RMA_RANGE, request::await);
                window.unlock(1);
                assertThat(handled).hasSize(2);
              });
          window.free();
        });
  }

  @OnEveryFabric
  void aConfinedReceiveHasNoFutureButOtherConfinedRequestsDo(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          try (Arena arena = Arena.ofConfined();
              Window window = world.allocateWindow(LARGE)) {
            MemorySegment buffer = arena.allocate(LARGE);
            Request receive = world.ireceive(0, 0, buffer);
            assertThat(refused(ErrorClass.BUFFER, receive::future))
                .hasMessageContaining("confined");
            world.isend(0, 0, arena.allocate(LARGE).copyFrom(noise(LARGE, 4))).future().get();
            receive.await();
            assertBytes(buffer, noise(LARGE, 4));
            window.lock(SHARED, 0);
            window.rget(0, 0, buffer).future().get();
            assertBytes(buffer, zeros(LARGE));
          }
        });
  }

  @OnEveryFabric
  void callbacksMayAllBlockAtOnceAndCallOriel(Fabric fabric) {
    int count = 200;
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 1) {
            holdUntilTold(world, window, 1);
          } else {
            hear(world, 1);
            var allInside = new CountDownLatch(count);
            var tickets = new ArrayList<CompletableFuture<Long>>();
            // On a thread of its own, because a thread awaits its lock before it sends a message.
            Thread.ofPlatform().start(() -> window.lockLazily(SHARED, 1)).join();
            for (int i = 0; i < count; i++) {
              CompletableFuture<Void> future = window.rget(1, 0, longs(0)).future();
              tickets.add(future.thenApply(_ -> drawTogether(allInside, window)));
              assertThat(future).isNotDone();
            }
            tell(world, 1);
            awaitAll(tickets);
            assertThat(tickets.stream().map(CompletableFuture::join).sorted())
                .isEqualTo(LongStream.range(0, count).boxed().toList());
            window.unlock(1);
          }
          window.free();
        });
  }

  private static long drawTogether(CountDownLatch allInside, Window window) {
    assertThat(Thread.currentThread()).matches(Thread::isVirtual).matches(Thread::isDaemon);
    allInside.countDown();
    try {
      allInside.await();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    return window.fetchAndAdd(1, 0, 1);
  }

  @OnEveryFabric
  void closingTheWindowFailsAnOperationThatStillAwaitsItsLock(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          if (world.rank() == 1) {
            holdUntilTold(world, window, 1);
          } else {
            hear(world, 1);
            window.lockLazily(EXCLUSIVE, 1);
            CompletableFuture<Void> future = window.rget(1, 0, longs(0)).future();
            refused(ErrorClass.RMA_SYNC, window::close);
            assertFails(ErrorClass.RMA_SYNC, future);
            tell(world, 1);
          }
          window.close();
        });
  }

  @OnEveryFabric
  void closingTheClusterFailsMessagesOnBothSides(Fabric fabric) {
    var failedAtRankOne = new CompletableFuture<Void>();
    fabric.join(
        2,
        cluster -> {
          Communicator world = cluster.world();
          int other = 1 - world.rank();
          var futures =
              List.of(
                  world.ireceive(other, 1, longs(0)).future(),
                  world.ireceive(Communicator.ANY_SOURCE, 1, longs(0)).future(),
                  world.isend(other, 2, zeros(LARGE)).future());
          world.barrier();
          if (world.rank() == 0) {
            cluster.close();
            futures.forEach(future -> assertFails(ErrorClass.COMM, future));
            failedAtRankOne.join();
          } else {
            try {
              futures.forEach(future -> assertFails(ErrorClass.PROC_FAILED, future));
            } finally {
              failedAtRankOne.complete(null);
            }
          }
        });
  }

  @OnEveryFabric
  void aSendBlamesItsOwnCloseAndNotTheReceiverThatLeftAfterwards(Fabric fabric) {
    var checked = new CompletableFuture<Void>();
    fabric.join(
        3,
        cluster -> {
          Communicator world = cluster.world();
          switch (world.rank()) {
            case 0 -> {
              try {
                Request send = world.isend(1, 2, zeros(LARGE));
                cluster.close();
                refused(ErrorClass.COMM, send::await);
              } finally {
                checked.complete(null);
              }
            }
            case 1 -> refused(ErrorClass.PROC_FAILED, () -> hear(world, 0));
            // While one rank stays, the job is not over, and rank 0 does not stop.
            default -> checked.join();
          }
        });
  }

  @OnEveryFabric
  void aHundredThousandFuturesMayBeOutstanding(Fabric fabric) {
    int count = repeats(100_000);
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          setLong(window, 0, 7);
          world.barrier();
          if (world.rank() == 0) {
            MemorySegment results = Arena.ofAuto().allocate(JAVA_LONG, 2L * count);
            var futures = new ArrayList<CompletableFuture<Void>>();
            for (int i = 0; i < count; i++) {
              futures.add(world.ireceive(1, i, results.asSlice(8L * i, 8)).future());
            }
            try (Epoch _ = window.lock(SHARED, 1)) {
              for (int i = count; i < 2 * count; i++) {
                futures.add(window.rget(1, 0, results.asSlice(8L * i, 8)).future());
              }
              awaitAll(futures.subList(count, 2 * count));
            }
            world.barrier();
            awaitAll(futures);
            assertThat(LongStream.of(results.toArray(JAVA_LONG)).sum()).isEqualTo(8L * count);
          } else {
            world.barrier();
            for (int i = 0; i < count; i++) {
              world.send(0, i, longs(1));
            }
          }
          window.free();
        });
  }

  @OnEveryFabric
  void interceptorsSeeTheProgramsCallsAndNoneOfTheFutures(Fabric fabric) {
    var seen = new CopyOnWriteArrayList<String>();
    fabric
        .tracing(seen)
        .run(
            1,
            world -> {
              Request request = world.ireceive(0, 0, longs(0));
              CompletableFuture<Void> future = request.future();
              world.send(0, 0, longs(1));
              future.get();
              assertThat(Request.awaitAny(request)).hasValue(0);
            });
    assertThat(seen).containsExactly("ireceive", "future", "send", "awaitAny");
  }
}
