package dev.oriel.it.conformance;

import static dev.oriel.Assertion.NO_CHECK;
import static dev.oriel.Assertion.NO_PRECEDE;
import static dev.oriel.Assertion.NO_PUT;
import static dev.oriel.Assertion.NO_STORE;
import static dev.oriel.Assertion.NO_SUCCEED;
import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.Datatype.DOUBLE;
import static dev.oriel.Datatype.LONG;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.ints;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.longsOf;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Assertion;
import dev.oriel.AttributeKey;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Info;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;

/** Each misuse gives its error class and changes nothing, and checks come in the stated order. */
class MisuseTest {
  private static final Datatype TWICE = LONG.vector(2, 1, 0);
  private static final Datatype TWO = LONG.contiguous(2);

  private interface Misuse {
    void commit(Window window, int rank, MemorySegment buffer);
  }

  /**
   * Commits the misuses under a lock, on the own and on a remote rank. Neither part nor the buffer
   * may change, and the epoch must go on working.
   */
  private static void changesNothing(Fabric fabric, Misuse misuse) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(32);
          window.memory().copyFrom(longs(1, 2, 3, 4));
          window.sync();
          onRank(
              world,
              0,
              () -> {
                for (int rank : new int[] {0, 1}) {
                  MemorySegment buffer = longs(8, 9);
                  locked(
                      window,
                      rank,
                      () -> {
                        misuse.commit(window, rank, buffer);
                        assertThat(window.fetchAndAdd(rank, 24, 1)).isEqualTo(4);
                      });
                  assertBytes(buffer, longs(8, 9));
                }
              });
          assertThat(longsOf(window)).containsExactly(1, 2, 3, 5);
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("V1")
  @Tag("S1")
  @Tag("S3")
  void everyCallOnAnEndedWindowIsRefusedBeforeItsArgumentsAreRead(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          for (Consumer<Window> end : List.<Consumer<Window>>of(Window::free, Window::close)) {
            Window window = world.allocateWindow(8);
            end.accept(window);
            for (var method : Window.class.getMethods()) {
              if (!method.getName().equals("close")) {
                Object[] arguments =
                    Arrays.stream(method.getParameterTypes())
                        .map(type -> type.isPrimitive() ? -9 : null)
                        .toArray();
                assertThatThrownBy(() -> method.invoke(window, arguments), "%s", method)
                    .cause()
                    .as("%s", method)
                    .hasFieldOrPropertyWithValue("errorClass", ErrorClass.WIN);
              }
            }
          }
        });
  }

  @OnEveryFabric
  @Tag("V2")
  void badCommunicatorsInfoAndGroupsAreRefused(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Communicator alone = world.split(world.rank(), 0);
          Window window = alone.allocateWindow(8);
          Group outsider = Group.of(1 - world.rank());
          refused(ErrorClass.GROUP, () -> window.post(outsider));
          refused(ErrorClass.GROUP, () -> window.start(outsider));
          refused(ErrorClass.GROUP, () -> window.post(null));
          refused(ErrorClass.GROUP, () -> window.start(null));
          refused(ErrorClass.GROUP, () -> alone.create(outsider));
          refused(ErrorClass.INFO, () -> window.setInfo(null));
          refused(ErrorClass.INFO, () -> Info.of("", "x"));
          refused(ErrorClass.INFO, () -> Info.of("x", null));
          window.free();
          refused(ErrorClass.INFO, () -> alone.allocateWindow(-1, 0, null));
          refused(ErrorClass.SIZE, () -> alone.allocateWindow(-1, 0, Info.EMPTY));
          alone.close();
          refused(ErrorClass.COMM, () -> alone.allocateWindow(-1, 0, null));
        });
  }

  @OnEveryFabric
  @Tag("V3")
  @Tag("V5")
  @Tag("V9")
  void badCountsRanksAndDisplacementsChangeNothing(Fabric fabric) {
    changesNothing(
        fabric,
        (window, rank, buffer) -> {
          refused(ErrorClass.COUNT, () -> window.put(rank, 0, LONG.contiguous(-1), buffer, LONG));
          refused(ErrorClass.COUNT, () -> LONG.vector(1, -1, 1));
          refused(ErrorClass.COUNT, () -> LONG.indexed(new long[] {-1}, new long[1]));
          for (int bad : new int[] {-1, -3, 2, Integer.MIN_VALUE}) {
            everyOperation(window, bad, 0, buffer)
                .forEach(call -> refused(ErrorClass.RANK, () -> call.run()));
            refused(ErrorClass.RANK, () -> window.lock(SHARED, bad));
            refused(ErrorClass.RANK, () -> window.unlock(bad));
            refused(ErrorClass.RANK, () -> window.flush(bad));
            refused(ErrorClass.RANK, () -> window.flushLocal(bad));
          }
          everyOperation(window, rank, -1, buffer)
              .forEach(call -> refused(ErrorClass.DISP, () -> call.run()));
          everyOperation(window, rank, 25, buffer)
              .forEach(call -> refused(ErrorClass.RMA_RANGE, () -> call.run()));
          everyOperation(window, 1 - rank, 0, buffer)
              .forEach(call -> refused(ErrorClass.RMA_SYNC, () -> call.run()));
        });
  }

  private static List<Runnable> everyOperation(
      Window window, int rank, long at, MemorySegment buffer) {
    return List.of(
        () -> window.put(rank, at, buffer),
        () -> window.put(rank, at, TWO, buffer, TWO),
        () -> window.putLong(rank, at, 7),
        () -> window.rput(rank, at, buffer),
        () -> window.get(rank, at, buffer),
        () -> window.get(rank, at, TWO, buffer, TWO),
        () -> window.getLong(rank, at),
        () -> window.rget(rank, at, buffer),
        () -> window.accumulate(rank, at, buffer, LONG, Op.SUM),
        () -> window.accumulateLong(rank, at, 7, Op.SUM),
        () -> window.raccumulate(rank, at, buffer, LONG, Op.SUM),
        () -> window.getAccumulate(rank, at, longs(7, 7), buffer, LONG, Op.SUM),
        () -> window.rgetAccumulate(rank, at, longs(7, 7), buffer, LONG, Op.SUM),
        () -> window.fetchAndOp(rank, at, longs(7), buffer, LONG, Op.SUM),
        () -> window.fetchAndAdd(rank, at, 7),
        () -> window.compareAndSwap(rank, at, longs(1), longs(7), buffer, LONG),
        () -> window.compareAndSwap(rank, at, 1, 7));
  }

  @OnEveryFabric
  @Tag("V6")
  @Tag("D6")
  @Tag("D7")
  void badTypesChangeNothing(Fabric fabric) {
    Datatype mixed = Datatype.struct(new long[] {1, 1}, new long[] {0, 8}, LONG, DOUBLE);
    changesNothing(
        fabric,
        (window, rank, buffer) -> {
          refused(ErrorClass.TYPE, () -> window.put(rank, 0, null, buffer, LONG));
          refused(ErrorClass.TYPE, () -> window.put(rank, 0, LONG, buffer, null));
          refused(ErrorClass.TYPE, () -> window.put(rank, 0, TWICE, buffer, TWO));
          refused(ErrorClass.TYPE, () -> window.get(rank, 0, TWO, buffer, TWICE));
          refused(
              ErrorClass.TYPE,
              () -> window.getAccumulate(rank, 0, TWICE, null, null, buffer, TWO, Op.NO_OP));
          refused(
              ErrorClass.TYPE, () -> window.accumulate(rank, 0, LONG, buffer, DOUBLE, Op.REPLACE));
          refused(
              ErrorClass.TYPE, () -> window.accumulate(rank, 0, mixed, buffer, mixed, Op.REPLACE));
          refused(
              ErrorClass.TYPE,
              () -> window.getAccumulate(rank, 0, LONG, null, null, buffer, DOUBLE, Op.NO_OP));
          refused(
              ErrorClass.TYPE,
              () -> window.fetchAndOp(rank, 0, longs(7), buffer, LONG.contiguous(1), Op.SUM));
          refused(
              ErrorClass.TYPE,
              () -> window.compareAndSwap(rank, 0, longs(1), longs(7), buffer, LONG.contiguous(1)));
          refused(
              ErrorClass.TYPE,
              () -> window.compareAndSwap(rank, 0, longs(1), longs(7), buffer, DOUBLE));
          refused(ErrorClass.TYPE, () -> LONG.contiguous(Long.MAX_VALUE));
        });
  }

  @OnEveryFabric
  @Tag("V7")
  @Tag("C3")
  void badOpsChangeNothing(Fabric fabric) {
    changesNothing(
        fabric,
        (window, rank, buffer) -> {
          refused(ErrorClass.OP, () -> window.accumulate(rank, 0, buffer, LONG, null));
          refused(ErrorClass.OP, () -> window.fetchAndOp(rank, 0, 7, null));
          refused(ErrorClass.OP, () -> window.accumulate(rank, 0, buffer, LONG, Op.NO_OP));
          refused(ErrorClass.OP, () -> window.raccumulate(rank, 0, buffer, LONG, Op.NO_OP));
          refused(ErrorClass.OP, () -> window.accumulateLong(rank, 0, 7, Op.NO_OP));
          refused(ErrorClass.OP, () -> window.accumulateDouble(rank, 0, 7, Op.BXOR));
          refused(ErrorClass.OP, () -> window.accumulate(rank, 0, TWO, buffer, TWO, Op.MAXLOC));
        });
  }

  @OnEveryFabric
  @Tag("V8")
  @Tag("D5")
  void badBuffersChangeNothing(Fabric fabric) {
    MemorySegment closed;
    try (Arena arena = Arena.ofShared()) {
      closed = arena.allocate(16);
    }
    try (Arena testThreads = Arena.ofConfined()) {
      MemorySegment foreign = testThreads.allocate(16);
      changesNothing(
          fabric,
          (window, rank, buffer) -> {
            for (MemorySegment bad : Arrays.asList(null, closed, foreign)) {
              refused(ErrorClass.BUFFER, () -> window.put(rank, 0, bad));
              refused(ErrorClass.BUFFER, () -> window.get(rank, 0, bad));
              refused(ErrorClass.BUFFER, () -> window.accumulate(rank, 0, bad, LONG, Op.SUM));
              refused(
                  ErrorClass.BUFFER,
                  () -> window.getAccumulate(rank, 0, buffer, bad, LONG, Op.SUM));
              refused(
                  ErrorClass.BUFFER,
                  () -> window.compareAndSwap(rank, 0, longs(1), longs(7), bad, LONG));
            }
            refused(ErrorClass.BUFFER, () -> window.put(rank, 0, (long[]) null));
            refused(ErrorClass.BUFFER, () -> window.get(rank, 0, buffer.asReadOnly()));
            refused(
                ErrorClass.BUFFER, () -> window.put(rank, 0, TWO, buffer, LONG.vector(2, 1, 2)));
            refused(
                ErrorClass.BUFFER, () -> window.get(rank, 0, TWO, buffer, LONG.vector(2, 1, -1)));
            refused(
                ErrorClass.BUFFER,
                () -> window.accumulate(rank, 0, buffer.asSlice(0, 12), LONG, Op.SUM));
            refused(
                ErrorClass.BUFFER, () -> window.fetchAndOp(rank, 0, buffer, ints(0), LONG, Op.SUM));
            refused(ErrorClass.TRUNCATE, () -> window.put(rank, 0, LONG, buffer, TWO));
            refused(ErrorClass.TRUNCATE, () -> window.get(rank, 0, TWO, buffer, LONG));
            refused(
                ErrorClass.TRUNCATE, () -> window.accumulate(rank, 0, LONG, buffer, TWO, Op.SUM));
            refused(
                ErrorClass.TRUNCATE,
                () -> window.getAccumulate(rank, 0, TWO, longs(7, 7), TWO, buffer, LONG, Op.SUM));
          });
    }
  }

  @OnEveryFabric
  @Tag("V10")
  @Tag("V15")
  void wrongFlavorsAndNullArgumentsChangeNothing(Fabric fabric) {
    changesNothing(
        fabric,
        (window, _, buffer) -> {
          refused(ErrorClass.RMA_FLAVOR, () -> window.attach(buffer));
          refused(ErrorClass.RMA_FLAVOR, () -> window.detach(buffer));
          refused(ErrorClass.ERRHANDLER, () -> window.setErrorHandler(null));
          refused(ErrorClass.ARG, () -> window.setName(null));
          refused(ErrorClass.ARG, () -> window.callErrorHandler(null));
          refused(ErrorClass.ARG, () -> AttributeKey.create("k", null));
          assertThat(window.name()).isEmpty();
          assertThat(window.errorHandler()).isNotNull();
        });
  }

  @OnEveryFabric
  @Tag("V12")
  @Tag("X1")
  @Tag("X2")
  @Tag("X3")
  @Tag("X4")
  @Tag("X5")
  @Tag("X6")
  void eachCallRefusesTheAssertionsOfTheOthers(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(8);
          refused(ErrorClass.LOCKTYPE, () -> window.lock(null, 0));
          refused(ErrorClass.ASSERT, () -> window.fence(NO_STORE, NO_CHECK));
          refused(ErrorClass.ASSERT, () -> window.fence((Assertion) null));
          for (Assertion bad : List.of(NO_PRECEDE, NO_SUCCEED)) {
            refused(ErrorClass.ASSERT, () -> window.post(Group.EMPTY, bad));
          }
          for (Assertion bad : List.of(NO_STORE, NO_PUT, NO_PRECEDE, NO_SUCCEED)) {
            refused(ErrorClass.ASSERT, () -> window.start(Group.EMPTY, bad));
            refused(ErrorClass.ASSERT, () -> window.lock(SHARED, 0, bad));
            refused(ErrorClass.ASSERT, () -> window.lockAll(bad));
          }
          refused(ErrorClass.RMA_SYNC, () -> window.putLong(0, 0, 1));
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("V5")
  @Tag("V6")
  @Tag("V7")
  @Tag("V8")
  @Tag("V9")
  @Tag("V14")
  @Tag("C12")
  @Tag("C13")
  void anOperationReportsItsFirstFaultInTheStatedOrder(Fabric fabric) {
    changesNothing(
        fabric,
        (window, rank, buffer) -> {
          int unlocked = 1 - rank;
          Datatype none = LONG.contiguous(0);
          refused(ErrorClass.RANK, () -> window.accumulate(9, -1, null, null, DOUBLE, null));
          refused(
              ErrorClass.OP, () -> window.accumulate(unlocked, -1, null, null, DOUBLE, Op.NO_OP));
          refused(
              ErrorClass.DISP,
              () -> window.accumulate(unlocked, -1, null, null, DOUBLE, Op.MAXLOC));
          refused(
              ErrorClass.TYPE,
              () -> window.accumulate(unlocked, 99, null, null, DOUBLE, Op.MAXLOC));
          refused(
              ErrorClass.TYPE,
              () -> window.accumulate(unlocked, 99, LONG, null, DOUBLE, Op.MAXLOC));
          refused(
              ErrorClass.OP, () -> window.accumulate(PROC_NULL, 99, LONG, null, LONG, Op.MAXLOC));
          window.accumulate(PROC_NULL, 99, LONG, null, LONG, Op.SUM);
          refused(
              ErrorClass.BUFFER, () -> window.accumulate(unlocked, 99, LONG, null, LONG, Op.SUM));
          refused(
              ErrorClass.RMA_SYNC, () -> window.accumulate(unlocked, 99, none, null, none, Op.SUM));
          refused(
              ErrorClass.RMA_SYNC,
              () -> window.accumulate(unlocked, 99, LONG, buffer, LONG, Op.SUM));
          window.accumulate(rank, 99, none, null, none, Op.SUM);
          refused(
              ErrorClass.RMA_RANGE, () -> window.accumulate(rank, 99, LONG, buffer, LONG, Op.SUM));
        });
  }

  @OnEveryFabric
  @Tag("V12")
  @Tag("V14")
  @Tag("S1")
  @Tag("L8")
  @RanksOnly("hints")
  void lockAndUnlockReportTheirFirstFaultInTheStatedOrder(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(8, 1, Info.of("no_locks", "true"));
          window.start(Group.EMPTY);
          refused(ErrorClass.LOCKTYPE, () -> window.lock(null, 9, NO_PUT));
          refused(ErrorClass.RANK, () -> window.lock(SHARED, 9, NO_PUT));
          refused(ErrorClass.ASSERT, () -> window.lock(SHARED, PROC_NULL, NO_PUT));
          window.lock(SHARED, PROC_NULL).close();
          assertThat(refused(ErrorClass.RMA_SYNC, () -> window.lock(SHARED, 0)))
              .hasMessageContaining("no_locks");
          refused(ErrorClass.RANK, () -> window.unlock(1));
          refused(ErrorClass.RANK, () -> window.unlock(-1));
          window.unlock(PROC_NULL);
          refused(ErrorClass.RMA_SYNC, () -> window.unlock(0));
          window.complete();
          assertThat(refused(ErrorClass.RMA_SYNC, () -> window.lockAll()))
              .hasMessageContaining("no_locks");
          window.setInfo(Info.of("no_locks", "false"));
          window.lockAll().close();
          window.free();
          refused(ErrorClass.WIN, () -> window.unlock(PROC_NULL));
        });
  }
}
