package dev.oriel.it.conformance;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Datatype.DOUBLE;
import static dev.oriel.Datatype.INT;
import static dev.oriel.Datatype.LONG;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.ints;
import static dev.oriel.it.conformance.Fixtures.intsOf;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.lockedBy;
import static dev.oriel.it.conformance.Fixtures.lockedByEach;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.setLong;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.until;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.OptionalInt;
import org.junit.jupiter.api.Tag;

/** Requests, empty operations and ranges. */
class OperationsTest {
  @OnEveryFabric
  @Tag("C7")
  @Tag("C11")
  @Tag("Q3")
  void aCompletedRequestFreesItsSource(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(600_000);
          lockedBy(
              world,
              0,
              window,
              1,
              () -> {
                MemorySegment source = Arena.ofAuto().allocate(300_000);
                window.rput(1, 0, source.fill((byte) 1)).await();
                window.raccumulate(1, 300_000, source.fill((byte) 2), INT, Op.SUM).await();
                source.fill((byte) 3);
              });
          if (world.rank() == 1) {
            assertBytes(window.memory().asSlice(0, 300_000), zeros(300_000).fill((byte) 1));
            assertBytes(window.memory().asSlice(300_000), zeros(300_000).fill((byte) 2));
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("C8")
  @Tag("P12")
  void aCompletedRequestHasItsDataInPlaceWhateverTheLayouts(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(16);
          window.memory().copyFrom(ints(1, 2, 3, 4));
          window.sync();
          Datatype strided = INT.vector(2, 1, 2);
          Datatype dense = INT.contiguous(2);
          onRank(
              world,
              0,
              () -> {
                try (Epoch _ = window.lockAll()) {
                  for (int target = 0; target < 2; target++) {
                    assertThat(fetched(window, target, dense, strided)).containsExactly(1, 0, 2);
                    assertThat(fetched(window, target, strided, dense)).containsExactly(1, 3, 0);
                    assertThat(fetched(window, target, strided, strided)).containsExactly(1, 0, 3);
                    int[] old = new int[2];
                    window.rgetAccumulate(target, 8, ints(10, 10), ints(old), INT, Op.SUM).await();
                    assertThat(old).containsExactly(3, 4);
                  }
                }
              });
          assertThat(intsOf(window)).containsExactly(1, 2, 13, 14);
          window.free();
        });
  }

  private static int[] fetched(Window window, int rank, Datatype there, Datatype here) {
    int[] back = new int[3];
    window.rget(rank, 0, there, ints(back), here).await();
    return back;
  }

  @OnEveryFabric
  @Tag("C9")
  @RanksOnly("a communicator")
  void requestsMixWithMessagesInEveryFormOfWait(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 0) {
            window.lock(SHARED, 1);
            Request[] requests = {
              world.ireceive(1, 0, longs(0)),
              window.rget(1, 0, longs(0)),
              window.rget(1, 0, longs(0))
            };
            assertThat(Request.testAll(requests)).isFalse();
            int first = Request.awaitAny(requests).orElseThrow();
            assertThat(first).isIn(1, 2);
            assertThat(Request.awaitSome(requests)).containsExactly(3 - first);
            assertThat(Request.testAny(requests)).isEmpty();
            assertThat(Request.testSome(requests)).isEmpty();
            assertThat(requests[1].status()).isEmpty();
            tell(world, 1);
            until(() -> Request.testAny(requests).equals(OptionalInt.of(0)));
            assertThat(Request.awaitAny(requests)).isEmpty();
            Request.awaitAll(requests);
            Request polled = window.rget(1, 0, longs(0));
            until(polled::test);
            refused(ErrorClass.REQUEST, () -> Request.awaitAll(polled, null));
            window.unlock(1);
          } else {
            hear(world, 0);
            world.send(0, 0, longs(1));
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("C9")
  @Tag("V14")
  void requestsWorkInEveryEpochAndInNoOtherPlace(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int other = 1 - world.rank();
          int large = 100_000;
          Window window = world.allocateWindow(8L * large);
          refused(ErrorClass.RMA_SYNC, () -> window.rput(other, 0, longs(1)));
          refused(ErrorClass.RMA_SYNC, () -> window.rget(other, 0, longs(1)));
          long[] old = new long[1];
          long[] all = new long[large];
          window.fence();
          window.rput(other, 0, longs(5)).await();
          window.fence();
          window.raccumulate(other, 0, longs(2), LONG, Op.SUM).await();
          window.rgetAccumulate(other, 0, longs(1), longs(old), LONG, Op.SUM).await();
          assertThat(old[0]).isEqualTo(7);
          window.fence();
          Request late = window.rget(other, 0, longs(all));
          window.fence();
          assertThat(late.test()).isTrue();
          assertThat(all[0]).isEqualTo(8);

          window.post(window.group());
          try (Epoch _ = window.start(window.group())) {
            window.rget(other, 0, longs(old)).await();
            assertThat(old[0]).isEqualTo(8);
            late = window.rput(other, 8, longs(all).asSlice(8).fill((byte) -1));
          }
          assertThat(late.test()).isTrue();
          window.await();
          assertThat(longAt(window, large - 1)).isEqualTo(-1);
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("C10")
  @Tag("C11")
  void flushAndUnlockCompleteRequestsWhichThenWriteNothing(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          setLong(window, 0, 6);
          onRank(
              world,
              0,
              () -> {
                long[] flushed = {0};
                long[] unlocked = {0};
                window.lock(SHARED, 1);
                Request first = window.rget(1, 0, longs(flushed));
                window.flushLocal(1);
                assertThat(flushed).containsExactly(6);
                Request second = window.rget(1, 0, longs(unlocked));
                window.unlock(1);
                assertThat(unlocked).containsExactly(6);
                flushed[0] = -1;
                unlocked[0] = -1;
                assertThat(first.test()).isTrue();
                second.await();
                assertThat(flushed[0] + unlocked[0]).isEqualTo(-2);
              });
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("C12")
  @Tag("L8")
  void procNullNeedsNoEpochAndMovesNothing(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(8);
          long[] result = {7};
          window.put(PROC_NULL, 99, LONG, null, LONG);
          window.get(PROC_NULL, 0, result);
          window.getAccumulate(PROC_NULL, 0, new long[1], result, Op.SUM);
          window.compareAndSwap(PROC_NULL, 0, null, null, longs(result), LONG);
          assertThat(window.rget(PROC_NULL, 0, longs(result)).test()).isTrue();
          assertThat(result).containsExactly(7);
          refused(ErrorClass.OP, () -> window.accumulate(PROC_NULL, 0, new double[1], Op.BAND));
          refused(ErrorClass.TYPE, () -> window.put(PROC_NULL, 0, null, longs(1), LONG));
          window.unlock(PROC_NULL);
          window.flush(PROC_NULL);
          window.flushLocal(PROC_NULL);
          window.lock(EXCLUSIVE, PROC_NULL);
          refused(ErrorClass.RMA_SYNC, () -> window.flushAll());
          window.fence();
          window.putLong(PROC_NULL, 0, 1);
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("C13")
  void zeroBytesCheckTheEpochButNotTheRange(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(0);
          Datatype nothing = INT.contiguous(0);
          for (int rank : new int[] {0, 1}) {
            refused(ErrorClass.RMA_SYNC, () -> window.put(rank, 0, new int[0]));
            locked(
                window,
                rank,
                () -> {
                  window.put(rank, 99, new int[0]);
                  window.get(rank, 99, nothing, null, DOUBLE.contiguous(0));
                  window.accumulate(rank, 99, nothing, null, DOUBLE.contiguous(0), Op.BAND);
                  window.getAccumulate(rank, 99, nothing, null, nothing, null, nothing, Op.MAXLOC);
                  assertThat(window.rget(rank, 99, MemorySegment.NULL).test()).isTrue();
                });
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("C14")
  @Tag("V9")
  void theRangeIsThatOfTheBytesReallyTouched(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(16, 4, Info.EMPTY);
          Datatype before = INT.hindexedBlock(1, new long[] {-4});
          lockedByEach(
              world,
              window,
              1,
              () -> {
                window.put(1, 1, INT.resized(-100, 1000), ints(2), INT);
                window.put(1, 4, before, ints(4), INT);
                refused(ErrorClass.RMA_RANGE, () -> window.put(1, 0, before, ints(9), INT));
                refused(
                    ErrorClass.RMA_RANGE,
                    () -> window.put(1, 3, LONG.resized(0, 1), longs(9), LONG));
                refused(
                    ErrorClass.RMA_RANGE,
                    () -> window.put(1, 0, INT.vector(2, 1, 4), ints(9, 9), INT.contiguous(2)));
                for (long far :
                    new long[] {4, 1L << 30, 1L << 62, Long.MAX_VALUE / 4, Long.MAX_VALUE}) {
                  refused(ErrorClass.RMA_RANGE, () -> window.putInt(1, far, 9));
                }
                assertThat(refused(ErrorClass.RMA_RANGE, () -> window.get(1, 0, new byte[17])))
                    .hasMessageContainingAll("get", "17", "16");
              });
          if (world.rank() == 1) {
            assertThat(intsOf(window)).containsExactly(0, 2, 0, 4);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P2")
  @Tag("C6")
  @Tag("C14")
  void compareAndSwapReachesTheLastElement(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(4);
          window.memory().set(JAVA_INT, 0, 5);
          window.sync();
          onRank(
              world,
              0,
              () -> {
                int[] old = {0};
                locked(
                    window, 1, () -> window.compareAndSwap(1, 0, ints(5), ints(9), ints(old), INT));
                assertThat(old).containsExactly(5);
                locked(
                    window, 1, () -> assertThat(window.compareAndSwapInt(1, 0, 5, 1)).isEqualTo(9));
              });
          assertThat(intsOf(window)).containsExactly(world.rank() == 1 ? 9 : 5);
          window.free();
        });
  }
}
