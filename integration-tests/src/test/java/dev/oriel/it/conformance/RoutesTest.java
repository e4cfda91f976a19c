package dev.oriel.it.conformance;

import static dev.oriel.Datatype.INT;
import static dev.oriel.Datatype.LONG;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.lockedByEach;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Tag;

/** The same operations by every route: kind of window, kind of buffer, own or remote, and size. */
class RoutesTest {
  private static final int GUARD = 11;
  private static final int OVER_A_FRAME = 66_000;
  private static final int OVER_THE_FETCH_LIMIT = (4 << 20) + 4104;

  @OnEveryFabric
  @Tag("C1")
  @Tag("C2")
  @Tag("C3")
  @Tag("C4")
  @Tag("A6")
  void contiguousDataTakesEveryRoute(Fabric fabric) {
    everyRoute(fabric, 1, 1, 5, 1500, OVER_A_FRAME);
  }

  @OnEveryFabric
  @Tag("C1")
  @Tag("C2")
  @Tag("C3")
  @Tag("C4")
  @Tag("D1")
  void stridedDataTakesEveryRoute(Fabric fabric) {
    everyRoute(fabric, 2, 5, OVER_A_FRAME);
  }

  private static void everyRoute(Fabric fabric, int stride, int... counts) {
    fabric.run(
        2,
        world -> {
          for (Backing backing : Backing.values()) {
            Backing.Exposed exposed = backing.expose(world, 4L * stride * OVER_A_FRAME + 2 * GUARD);
            for (int count : counts) {
              for (int origin = 0; origin < 2; origin++) {
                String route = "%d ints from rank %d in %s".formatted(count, origin, backing);
                onRank(
                    world,
                    origin,
                    () -> {
                      for (Storage storage : Storage.values()) {
                        // Each kind of window meets the large size with two kinds of buffer;
                        // allocated, with all.
                        if (count < OVER_A_FRAME
                            || backing == Backing.ALLOCATED
                            || storage == Storage.CONFINED
                            || storage == Storage.NATIVE) {
                          exercise(route + " by " + storage, exposed, storage, count, stride);
                        }
                      }
                    });
              }
            }
            exposed.window().free();
          }
        });
  }

  /** Puts, accumulates, fetches and gets on rank 1, at an odd offset and between guard bytes. */
  private static void exercise(
      String route, Backing.Exposed exposed, Storage storage, int count, int stride) {
    Window window = exposed.window();
    Datatype type = INT.vector(count, 1, stride);
    long bytes = type.extent();
    long at = exposed.at(1, GUARD);
    MemorySegment data = noise(bytes, route.hashCode());
    MemorySegment expected = zeros(bytes + 2 * GUARD);
    try (Arena arena = Arena.ofConfined();
        Epoch _ = window.lock(EXCLUSIVE, 1)) {
      MemorySegment source = storage.hold(data, arena);
      MemorySegment result = storage.hold(zeros(bytes), arena);
      MemorySegment back = storage.hold(expected, arena);
      window.get(1, exposed.at(1, 0), expected);
      window.flush(1);
      if (stride == 1) {
        window.put(1, at, source);
      } else {
        window.put(1, at, type, source, type);
      }
      window.flush(1);
      window.accumulate(1, at, type, source, type, Op.SUM);
      window.getAccumulate(1, at, type, source, type, result, type, Op.SUM);
      window.flush(1);
      window.get(1, exposed.at(1, 0), back);
      window.flush(1);
      MemorySegment doubled = zeros(bytes);
      for (long offset = 0; offset < bytes; offset += 4L * stride) {
        int value = data.get(JAVA_INT_UNALIGNED, offset);
        doubled.set(JAVA_INT_UNALIGNED, offset, 2 * value);
        expected.set(JAVA_INT_UNALIGNED, GUARD + offset, 3 * value);
      }
      assertBytes("the source of " + route, source, data);
      assertBytes("the result of " + route, result, doubled);
      assertBytes("the target of " + route, back, expected);
    }
  }

  @OnEveryFabric
  @Tag("C2")
  @Tag("C4")
  void aGetLargerThanTheFetchLimitArrivesWhole(Fabric fabric) {
    MemorySegment data = noise(OVER_THE_FETCH_LIMIT, 1);
    fabric.run(
        2,
        world -> {
          for (Backing backing :
              List.of(Backing.ALLOCATED, Backing.HEAP, Backing.ATTACHED_NATIVE)) {
            Backing.Exposed exposed = backing.expose(world, world.rank() * data.byteSize());
            Window window = exposed.window();
            exposed.memory().copyFrom(data.asSlice(0, exposed.memory().byteSize()));
            window.sync();
            onRank(
                world,
                0,
                () -> {
                  try (Arena arena = Arena.ofConfined()) {
                    Storage storage =
                        switch (backing) {
                          case ALLOCATED -> Storage.NATIVE;
                          case HEAP -> Storage.CONFINED;
                          default -> Storage.LONG_ARRAY;
                        };
                    MemorySegment back = storage.hold(zeros(data.byteSize()), arena);
                    locked(window, 1, () -> window.get(1, exposed.at(1, 0), back));
                    assertBytes(backing.name(), back, data);
                    if (backing == Backing.ALLOCATED) {
                      locked(
                          window,
                          1,
                          () ->
                              window.getAccumulate(
                                  1, 0, null, back.fill((byte) 0), LONG, Op.NO_OP));
                      assertBytes("an atomic read", back, data);
                    }
                  }
                });
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("C1")
  @Tag("C2")
  @Tag("C3")
  @Tag("C4")
  void everyKindOfArrayAndScalarKeepsItsValues(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(128);
          lockedByEach(
              world,
              window,
              1,
              () -> {
                window.put(1, 0, new byte[] {-1});
                window.put(1, 1, new short[] {-2});
                window.put(1, 3, new char[] {'a'});
                window.putInt(1, 5, -4);
                window.putLong(1, 9, -5);
                window.put(1, 17, new float[] {1.5f});
                window.putDouble(1, 21, 2.5);
                window.flush(1);
                window.accumulate(1, 0, new byte[] {1}, Op.MAX);
                window.accumulate(1, 1, new short[] {1}, Op.SUM);
                window.accumulate(1, 3, new char[] {0xffff}, Op.MAX);
                window.accumulateInt(1, 5, 1, Op.SUM);
                window.accumulateLong(1, 9, 2, Op.PROD);
                window.accumulate(1, 17, new float[] {2}, Op.PROD);
                window.accumulateDouble(1, 21, 1, Op.SUM);
                byte[] bytes = {0};
                short[] shorts = {0};
                char[] chars = {0};
                float[] floats = {0};
                window.getAccumulate(1, 0, null, bytes, Op.NO_OP);
                window.getAccumulate(1, 1, null, shorts, Op.NO_OP);
                window.getAccumulate(1, 3, null, chars, Op.NO_OP);
                window.getAccumulate(1, 17, null, floats, Op.NO_OP);
                window.flush(1);
                assertThat(
                        List.<Object>of(
                            bytes[0],
                            shorts[0],
                            chars[0],
                            window.getInt(1, 5),
                            window.getLong(1, 9),
                            floats[0],
                            window.getDouble(1, 21)))
                    .containsExactly((byte) 1, (short) -1, (char) 0xffff, -3, -10L, 3f, 3.5);
                assertThat(window.fetchAndOpInt(1, 5, 7, Op.REPLACE)).isEqualTo(-3);
                assertThat(window.fetchAndOpDouble(1, 21, 9, Op.MAX)).isEqualTo(3.5);
                assertThat(window.getInt(1, 5) + window.getDouble(1, 21)).isEqualTo(16);
                int[] ints = {0};
                double[] doubles = {0};
                window.getAccumulate(1, 5, new int[] {1}, ints, Op.SUM);
                window.getAccumulate(1, 21, new double[] {1}, doubles, Op.SUM);
                window.flush(1);
                assertThat(List.<Object>of(ints[0], doubles[0])).containsExactly(7, 9.0);
                shorts[0] = 0;
                chars[0] = 0;
                floats[0] = 0;
                window.get(1, 1, shorts);
                window.get(1, 3, chars);
                window.get(1, 5, ints);
                window.get(1, 17, floats);
                window.get(1, 21, doubles);
                window.flush(1);
                assertThat(List.<Object>of(shorts[0], chars[0], ints[0], floats[0], doubles[0]))
                    .containsExactly((short) -1, (char) 0xffff, 8, 3f, 10.0);
              });
          window.free();
        });
  }

  /** Words take a short way, in place or by joining the frame of the word before. */
  @OnEveryFabric
  void aRunOfWordsIsCheckedLikeItsFirst(Fabric fabric) {
    int words = 10_000;
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8L * words + 7, Long.BYTES);
          int other = 1 - world.rank();
          window.fence();
          for (int i = 0; i < words; i++) {
            window.putLong(other, i, i);
          }
          for (long outside : new long[] {words, 1L << 61, Long.MAX_VALUE}) {
            refused(ErrorClass.RMA_RANGE, () -> window.putLong(other, outside, 1));
          }
          refused(ErrorClass.DISP, () -> window.putLong(other, -1, 1));
          window.fence();
          for (int i = 0; i < words; i++) {
            window.accumulateLong(other, i, i, Op.SUM);
          }
          refused(ErrorClass.RMA_RANGE, () -> window.accumulateLong(other, words, 1, Op.SUM));
          window.fence(Assertion.NO_SUCCEED);
          refused(ErrorClass.RMA_SYNC, () -> window.accumulateLong(other, 0, 1, Op.SUM));
          for (int i = 0; i < words; i++) {
            assertThat(longAt(window, i)).isEqualTo(2L * i);
          }
          assertBytes(window.memory().asSlice(8L * words), zeros(7));
          window.free();
        });
  }
}
