package dev.oriel.it.conformance;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.setLong;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Atomics;
import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Signals;
import dev.oriel.Status;
import dev.oriel.Synchronization;
import dev.oriel.Transfers;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.platform.commons.support.ReflectionSupport;

/** PROC_NULL in each call that takes a rank, on windows whose sizes and units differ by rank. */
class ProcNullTest {
  private static final long[] SIZES = {0, 40, 72};
  private static final int[] UNITS = {2, 8, 12};

  /** Found by reflection, so that no new call is left out. Each one's first int is its rank. */
  private static final List<Method> CALLS =
      Stream.of(Transfers.class, Atomics.class, Signals.class, Synchronization.class)
          .flatMap(type -> Arrays.stream(type.getMethods()))
          .filter(call -> List.of(call.getParameterTypes()).contains(int.class))
          .filter(call -> !call.getName().equals("awaitSignal"))
          .toList();

  @OnEveryFabric
  @Tag("C12")
  @Tag("L8")
  @Tag("S1")
  void operationsAndLocksChangeNothingInAnyEpoch(Fabric fabric) {
    assertThat(CALLS).hasSizeGreaterThan(70);
    fabric.run(
        3,
        world -> {
          long size = SIZES[world.rank()];
          int unit = UNITS[world.rank()];
          for (Window window :
              List.of(
                  world.allocateWindow(size, unit, Info.EMPTY),
                  world.allocateSharedWindow(size, unit, Info.EMPTY),
                  world.createWindow(zeros(size), unit, Info.EMPTY),
                  world.createDynamicWindow())) {
            MemorySegment before = noise(window.memory().byteSize(), 1);
            window.memory().copyFrom(before);
            callAll(window);
            try (Epoch _ = window.lockAll()) {
              callAll(window);
              window.flushAll();
            }
            window.fence();
            callAll(window);
            // Refused if one of those calls has counted as an operation, or left a lock open.
            window.lock(EXCLUSIVE, world.rank()).close();
            window.setInfo(Info.of("no_locks", "true"));
            callAll(window);
            world.barrier();
            assertBytes(window.memory(), before);
            window.free();
            CALLS.forEach(call -> refused(ErrorClass.WIN, () -> invoke(call, window, PROC_NULL)));
          }
        });
  }

  @OnEveryFabric
  @Tag("V5")
  void noOtherNegativeRankStandsForNobody(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          try (Window window = world.allocateWindow(64, 4, Info.EMPTY)) {
            for (int rank : new int[] {-3, -1, 1}) {
              CALLS.forEach(call -> refused(ErrorClass.RANK, () -> invoke(call, window, rank)));
              refused(ErrorClass.RANK, () -> window.byteSize(rank));
              refused(ErrorClass.RANK, () -> window.displacementUnit(rank));
              refused(ErrorClass.RANK, () -> window.sharedQuery(rank));
            }
          }
        });
  }

  @OnEveryFabric
  @Tag("W4")
  void theUnitIsThatOfThePartThatSharedQueryGives(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          long size = SIZES[world.rank()];
          int unit = UNITS[world.rank()];
          try (Window shared = world.allocateSharedWindow(size, unit, Info.EMPTY);
              Window created = world.createWindow(zeros(size), unit, Info.EMPTY);
              Window dynamic = world.createDynamicWindow()) {
            assertThat(shared.sharedQuery(PROC_NULL)).isEqualTo(shared.sharedQuery(1));
            assertThat(shared.sharedQuery(PROC_NULL).byteSize()).isEqualTo(SIZES[1]);
            assertThat(shared.displacementUnit(PROC_NULL)).isEqualTo(UNITS[1]);
            assertThat(shared.byteSize(PROC_NULL)).isZero();

            assertThat(created.sharedQuery(PROC_NULL).byteSize()).isEqualTo(size);
            assertThat(created.displacementUnit(PROC_NULL)).isEqualTo(size == 0 ? 1 : unit);

            refused(ErrorClass.RMA_FLAVOR, () -> dynamic.sharedQuery(PROC_NULL));
            assertThat(dynamic.displacementUnit(PROC_NULL)).isEqualTo(1);
          }
        });
  }

  @OnEveryFabric
  void awaitSignalReadsTheCounterInTheCallersOwnUnit(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          try (Window window = world.allocateWindow(64, 8 << world.rank(), Info.EMPTY)) {
            setLong(window, 2 << world.rank(), 7);
            assertThat(window.awaitSignal(PROC_NULL, 2, 100)).isEqualTo(7);
            refused(ErrorClass.RMA_RANGE, () -> window.awaitSignal(PROC_NULL, 8, 0));
          }
        });
  }

  @OnEveryFabric
  @Tag("M3")
  void messagesAreOverAtOnceAndMoveNothing(Fabric fabric) {
    var fromNobody = new Status(PROC_NULL, ANY_TAG, 0);
    fabric.run(
        2,
        world -> {
          try (Arena arena = Arena.ofConfined()) {
            MemorySegment large = arena.allocate(1 << 20).copyFrom(noise(1 << 20, 1));
            world.send(PROC_NULL, 5, large);
            assertThat(world.isend(PROC_NULL, 5, large).test()).isTrue();
            assertThat(world.receive(PROC_NULL, 5, large)).isEqualTo(fromNobody);
            Request receive = world.ireceive(PROC_NULL, 5, large);
            assertThat(receive.test()).isTrue();
            assertThat(receive.status()).contains(fromNobody);
            assertThat(world.probe(PROC_NULL, 5)).isEqualTo(fromNobody);
            assertThat(world.iprobe(PROC_NULL, 5)).contains(fromNobody);
            world.barrier();
            assertThat(world.iprobe(ANY_SOURCE, ANY_TAG)).isEmpty();
            assertBytes(large, noise(1 << 20, 1));
          }
        });
  }

  @OnEveryFabric
  @Tag("M1")
  void itIsNoRootAndNoMember(Fabric fabric) {
    fabric.join(
        1,
        cluster -> {
          var world = cluster.world();
          refused(ErrorClass.ROOT, () -> world.broadcast(PROC_NULL, 1));
          refused(ErrorClass.ROOT, () -> world.gather(PROC_NULL, longs(1), longs(0)));
          refused(ErrorClass.ROOT, () -> world.scatter(PROC_NULL, longs(1), longs(0)));
          refused(
              ErrorClass.ROOT,
              () -> world.reduce(PROC_NULL, longs(1), longs(0), Datatype.LONG, Op.SUM));
          refused(ErrorClass.RANK, () -> world.group().worldRank(PROC_NULL));
          refused(ErrorClass.RANK, () -> world.group().include(PROC_NULL));
          refused(ErrorClass.RANK, () -> cluster.transportTo(PROC_NULL));
          refused(ErrorClass.RANK, () -> cluster.whyNotRdma(PROC_NULL));
          assertThat(world.group().rankOf(PROC_NULL)).isEmpty();
        });
  }

  private static void callAll(Window window) {
    for (Method call : CALLS) {
      switch (invoke(call, window, PROC_NULL)) {
        case null -> {}
        case Epoch epoch -> epoch.close();
        case Optional<?> epoch -> ((Epoch) epoch.orElseThrow()).close();
        case Request request -> assertThat(request.future()).as("%s", call).isCompleted();
        case Object value -> assertThat(((Number) value).doubleValue()).as("%s", call).isZero();
      }
    }
  }

  /** Makes a call far outside every part, and checks that its buffers stay as they were. */
  private static Object invoke(Method call, Window window, int rank) {
    Object[] arguments = arguments(call);
    arguments[List.of(call.getParameterTypes()).indexOf(int.class)] = rank;
    Object result = ReflectionSupport.invokeMethod(call, window, arguments);
    Object[] fresh = arguments(call);
    for (int i = 0; i < arguments.length; i++) {
      if (arguments[i] instanceof MemorySegment buffer) {
        assertBytes(call.toString(), buffer, (MemorySegment) fresh[i]);
      } else if (arguments[i].getClass().isArray()) {
        assertThat(arguments[i]).as("%s", call).isEqualTo(fresh[i]);
      }
    }
    return result;
  }

  private static Object[] arguments(Method call) {
    return Arrays.stream(call.getParameterTypes()).map(ProcNullTest::argument).toArray();
  }

  private static Object argument(Class<?> type) {
    if (type.isArray() && type.componentType().isPrimitive()) {
      Object array = Array.newInstance(type.componentType(), 3);
      Array.set(array, 0, type == char[].class ? (Object) 'x' : (Object) (byte) 9);
      return array;
    }
    return Map.<Class<?>, Object>of(
            int.class,
            5,
            long.class,
            1000L,
            double.class,
            0.5,
            MemorySegment.class,
            longs(9),
            Datatype.class,
            Datatype.LONG,
            Op.class,
            Op.REPLACE,
            LockType.class,
            EXCLUSIVE,
            Duration.class,
            Duration.ZERO,
            Assertion[].class,
            new Assertion[] {Assertion.NO_CHECK})
        .get(type);
  }
}
