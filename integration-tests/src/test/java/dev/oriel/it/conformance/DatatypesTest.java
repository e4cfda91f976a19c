package dev.oriel.it.conformance;

import static dev.oriel.Datatype.BYTE;
import static dev.oriel.Datatype.INT;
import static dev.oriel.Datatype.LONG;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.heapCopy;
import static dev.oriel.it.conformance.Fixtures.ints;
import static dev.oriel.it.conformance.Fixtures.intsOf;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.lockedBy;
import static dev.oriel.it.conformance.Fixtures.lockedByEach;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.seeded;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Derived datatypes, against {@link Shape}. */
class DatatypesTest {
  private static final int PART = 4096;

  private final SplittableRandom random = seeded();

  private Shape anyShape() {
    return Shape.random(
        random,
        random.nextInt(1, 4),
        () -> Shape.of(Scalar.ALL.get(random.nextInt(Scalar.ALL.size()))));
  }

  @Test
  @Tag("D2")
  @Tag("D3")
  void everyConstructorGivesTheModelsSizeAndBounds() {
    for (int i = 0; i < 1500; i++) {
      Shape shape = anyShape();
      Datatype type = shape.type();
      assertThat(
              new long[] {
                type.size(),
                type.lowerBound(),
                type.extent(),
                type.trueLowerBound(),
                type.trueExtent()
              })
          .as(shape.recipe())
          .containsExactly(
              shape.bytes().size(),
              shape.lowerBound(),
              shape.extent(),
              shape.trueLow(),
              shape.trueHigh() - shape.trueLow());
    }
  }

  /** There are more types than a target remembers for one origin. */
  @OnEveryFabric
  @Tag("D1")
  @Tag("D3")
  @Tag("D4")
  @Tag("D6")
  void everyConstructorMovesTheModelsBytesInListOrder(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(PART);
          onRank(
              world,
              0,
              () -> {
                try (Epoch _ = window.lockAll()) {
                  for (int done = 0; done < 600; ) {
                    Shape shape = anyShape();
                    if (fits(shape)) {
                      move(window, done++ % 6 == 0 ? 0 : 1, shape);
                    }
                  }
                }
              });
          window.free();
        });
  }

  private void move(Window window, int rank, Shape shape) {
    long at = -shape.trueLow();
    int size = shape.bytes().size();
    Datatype dense = BYTE.contiguous(size);
    // The same list, moved so that it starts at a buffer's first byte.
    Datatype local = shape.type().hindexedBlock(1, new long[] {at});
    MemorySegment part = noise(shape.trueHigh() + at, random.nextLong());
    MemorySegment listed = zeros(size);
    MemorySegment incoming = noise(part.byteSize(), random.nextLong());
    MemorySegment expected = heapCopy(part);
    MemorySegment scattered = zeros(part.byteSize());
    for (int i = 0; i < size; i++) {
      long offset = at + shape.bytes().get(i);
      listed.set(JAVA_BYTE, i, part.get(JAVA_BYTE, offset));
      scattered.set(JAVA_BYTE, offset, part.get(JAVA_BYTE, offset));
      expected.set(JAVA_BYTE, offset, incoming.get(JAVA_BYTE, offset));
    }
    MemorySegment packed = zeros(size);
    MemorySegment back = zeros(part.byteSize());
    window.put(rank, 0, part);
    window.flush(rank);
    window.get(rank, at, shape.type(), packed, dense);
    if (shape.overlaps()) {
      refused(ErrorClass.TYPE, () -> window.put(rank, at, shape.type(), packed, dense));
      refused(ErrorClass.TYPE, () -> window.get(rank, at, shape.type(), back, local));
      window.flush(rank);
    } else {
      window.get(rank, at, shape.type(), back, local);
      window.flush(rank);
      assertBytes("a get into " + shape.recipe(), back, scattered);
      window.put(rank, at, shape.type(), incoming, local);
      window.flush(rank);
      window.get(rank, 0, back);
      window.flush(rank);
      assertBytes("a put of " + shape.recipe(), back, expected);
    }
    assertBytes("a get of " + shape.recipe(), packed, listed);
  }

  @OnEveryFabric
  @Tag("D4")
  @Tag("W5")
  void aTargetTypeMayHoldAbsoluteAddresses(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.createDynamicWindow();
          long[] first = {0};
          long[] second = {0};
          long[] addresses = {
            world.broadcast(1, window.attach(Arena.ofAuto().allocate(8))),
            world.broadcast(1, window.attach(longs(first))),
            world.broadcast(1, window.attach(longs(second)))
          };
          lockedBy(
              world,
              0,
              window,
              1,
              () -> {
                window.put(
                    1, 0, LONG.hindexedBlock(1, addresses), longs(1, 2, 3), LONG.contiguous(3));
                window.flush(1);
                assertThat(window.getLong(1, addresses[0])).isEqualTo(1);
              });
          if (world.rank() == 1) {
            assertThat(List.of(first[0], second[0])).containsExactly(2L, 3L);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("D5")
  @Tag("D7")
  void aShorterSourceFillsOnlyTheLeadingElements(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(24);
          lockedByEach(
              world,
              window,
              1,
              () -> {
                Datatype three = INT.vector(3, 1, 2);
                window.put(1, 0, INT.contiguous(6), ints(0, 0, 0, 0, 5, 0), BYTE.contiguous(24));
                window.flush(1);
                window.put(1, 0, three, ints(1, 2), LONG);
                window.flush(1);
                window.accumulate(1, 0, three, ints(10), INT, Op.SUM);
                int[] old = {-1, -1, -1, -1};
                window.getAccumulate(
                    1,
                    0,
                    three,
                    ints(100, 100),
                    INT.contiguous(2),
                    ints(old),
                    INT.contiguous(4),
                    Op.SUM);
                window.flush(1);
                assertThat(old).containsExactly(11, 2, 5, -1);
                int[] back = {-1, -1, -1, -1};
                window.get(1, 0, three, ints(back), INT.contiguous(4));
                window.flush(1);
                assertThat(back).containsExactly(111, 102, 5, -1);
              });
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P11")
  @Tag("D2")
  @Tag("C4")
  void typesThatLookContiguousKeepTheirOffsets(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          window.memory().copyFrom(ints(0, 8));
          window.sync();
          onRank(
              world,
              0,
              () -> {
                for (int rank : new int[] {0, 1}) {
                  int[] result = {-1, -1, -1};
                  locked(
                      window,
                      rank,
                      () -> {
                        window.accumulate(
                            rank,
                            0,
                            INT,
                            ints(-2, 7),
                            INT.hindexedBlock(1, new long[] {4}),
                            Op.REPLACE);
                        window.getAccumulate(
                            rank,
                            0,
                            INT.contiguous(2),
                            null,
                            null,
                            ints(result),
                            INT.vector(2, 1, 2),
                            Op.NO_OP);
                      });
                  assertThat(result).containsExactly(7, -1, 8);
                }
              });
          assertThat(intsOf(window)).containsExactly(7, 8);
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P13")
  @Tag("D4")
  void aTypeDescriptionMayBeLargerThanAFrame(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (int blocks : new int[] {8192, 131_072}) {
            Window window = world.allocateWindow(12L * blocks);
            long[] lengths = new long[blocks];
            long[] offsets = new long[blocks];
            int[] expected = new int[3 * blocks];
            // Uneven gaps keep the description from shrinking to a stride.
            var gaps = new SplittableRandom(blocks);
            Arrays.fill(expected, -1);
            for (int i = 0; i < blocks; i += 2) {
              int offset = 3 * i + gaps.nextInt(4);
              lengths[i] = 2;
              offsets[i] = offset;
              offsets[i + 1] = offset + 2L;
              expected[offset] = i;
              expected[offset + 1] = i + 1;
            }
            window.memory().fill((byte) -1);
            window.fence();
            if (world.rank() == 0) {
              window.accumulate(
                  1,
                  0,
                  INT.indexed(lengths, offsets),
                  ints(IntStream.range(0, blocks).toArray()),
                  INT.contiguous(blocks),
                  Op.REPLACE);
            }
            window.fence();
            if (world.rank() == 1) {
              assertBytes(window.memory(), ints(expected));
            }
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("D1")
  @Tag("D7")
  @Tag("C4")
  void everyConstructorAccumulatesInListOrder(Fabric fabric) {
    Scalar element =
        Scalar.ALL.stream().filter(scalar -> scalar.type() == INT).findAny().orElseThrow();
    fabric.run(
        2,
        world -> {
          for (Backing backing : List.of(Backing.ALLOCATED, Backing.ATTACHED_NATIVE)) {
            Backing.Exposed exposed = backing.expose(world, PART);
            onRank(
                world,
                0,
                () -> {
                  try (Epoch _ = exposed.window().lockAll()) {
                    for (int done = 0; done < 100; ) {
                      Shape shape =
                          Shape.random(random, random.nextInt(1, 4), () -> Shape.of(element));
                      if (fits(shape) && !shape.overlaps()) {
                        accumulate(exposed, done++ % 2, shape);
                      }
                    }
                  }
                });
            exposed.window().free();
          }
        });
  }

  private static boolean fits(Shape shape) {
    return !shape.bytes().isEmpty()
        && shape.trueHigh() - shape.trueLow() <= PART
        && shape.trueLow() <= 0;
  }

  private void accumulate(Backing.Exposed exposed, int rank, Shape shape) {
    Window window = exposed.window();
    int count = shape.bytes().size() / 4;
    Datatype dense = INT.contiguous(count);
    MemorySegment part = noise(shape.trueHigh() - shape.trueLow(), random.nextLong());
    MemorySegment expected = heapCopy(part);
    int[] added = random.ints(count).toArray();
    int[] old = new int[count];
    int[] fetched = new int[count];
    for (int i = 0; i < count; i++) {
      long offset = shape.bytes().get(4 * i) - shape.trueLow();
      old[i] = part.get(JAVA_INT_UNALIGNED, offset);
      expected.set(JAVA_INT_UNALIGNED, offset, old[i] + added[i]);
    }
    window.put(rank, exposed.at(rank, 0), part);
    window.flush(rank);
    window.getAccumulate(
        rank,
        exposed.at(rank, -shape.trueLow()),
        shape.type(),
        ints(added),
        dense,
        ints(fetched),
        dense,
        Op.SUM);
    window.flush(rank);
    window.get(rank, exposed.at(rank, 0), part);
    window.flush(rank);
    assertThat(fetched).as(shape.recipe()).isEqualTo(old);
    assertBytes(shape.recipe(), part, expected);
  }
}
