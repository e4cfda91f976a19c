package dev.oriel.it.conformance;

import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.heapCopy;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.lockedByEach;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.seeded;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every op on every type, against {@link Scalar}. */
class OpsTest {
  private static final int BULK = 67;
  private static final int SLOT = 16 * BULK + 16;

  private enum Form {
    ACCUMULATE_ONE,
    FETCH_ONE,
    ACCUMULATE_BULK,
    FETCH_BULK
  }

  private final SplittableRandom random = seeded();

  @OnEveryFabric
  @Tag("T1")
  @Tag("T2")
  @Tag("C3")
  @Tag("C4")
  @Tag("C5")
  @Tag("A6")
  void everyOpOnEveryTypeMatchesTheModel(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8 * SLOT);
          onRank(
              world,
              0,
              () -> {
                try (Epoch _ = window.lockAll()) {
                  for (Scalar scalar : Scalar.ALL) {
                    for (Op op : Op.values()) {
                      for (int rank = 0; rank < 2 && scalar.allows(op); rank++) {
                        check(window, rank, scalar, op);
                      }
                    }
                  }
                }
              });
          window.free();
        });
  }

  /** Gives each form an aligned and a misaligned slot, and compares the whole part afterwards. */
  private void check(Window window, int rank, Scalar scalar, Op op) {
    int extent = scalar.extent();
    MemorySegment before = noise(8 * SLOT, random.nextLong());
    MemorySegment sources = noise(8 * SLOT, random.nextLong());
    MemorySegment results = noise(8 * SLOT, random.nextLong());
    MemorySegment expected = heapCopy(before);
    MemorySegment expectedResults = heapCopy(results);
    var calls = new ArrayList<Runnable>();
    for (Form form : Form.values()) {
      boolean fetches = form == Form.FETCH_ONE || form == Form.FETCH_BULK;
      int bytes = form == Form.ACCUMULATE_ONE || form == Form.FETCH_ONE ? extent : BULK * extent;
      for (int skew = 0; skew <= 3 && (fetches || op != Op.NO_OP); skew += 3) {
        int start = calls.size() * SLOT + skew;
        for (int at = start; at < start + bytes; at += extent) {
          scalar.randomize(before.asSlice(at), random);
          scalar.randomize(sources.asSlice(at), random);
          scalar.copy(before.asSlice(at), expected.asSlice(at));
          scalar.apply(op, expected.asSlice(at), sources.asSlice(at));
          if (fetches) {
            scalar.copy(before.asSlice(at), expectedResults.asSlice(at));
          }
        }
        MemorySegment source = sources.asSlice(start, bytes);
        MemorySegment result = results.asSlice(start, bytes);
        calls.add(
            switch (form) {
              case FETCH_ONE ->
                  () -> window.fetchAndOp(rank, start, source, result, scalar.type(), op);
              case FETCH_BULK ->
                  () -> window.getAccumulate(rank, start, source, result, scalar.type(), op);
              default -> () -> window.accumulate(rank, start, source, scalar.type(), op);
            });
      }
    }
    MemorySegment after = zeros(8 * SLOT);
    window.put(rank, 0, before);
    window.flush(rank);
    calls.forEach(Runnable::run);
    window.flush(rank);
    window.get(rank, 0, after);
    window.flush(rank);
    String what = op + " of " + scalar.type() + " on rank " + rank;
    assertBytes("the target of " + what, after, expected);
    assertBytes("the results of " + what, results, expectedResults);
  }

  @OnEveryFabric
  @Tag("T1")
  @Tag("V6")
  @Tag("V7")
  void opsOutsideTheTableAreRefused(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(16);
          locked(
              window,
              0,
              () -> {
                for (Scalar scalar : Scalar.ALL) {
                  MemorySegment one = noise(scalar.extent(), 1);
                  for (Op op : Op.values()) {
                    if (!scalar.allows(op)) {
                      refused(ErrorClass.OP, () -> window.accumulate(0, 0, one, scalar.type(), op));
                      refused(
                          ErrorClass.OP,
                          () -> window.fetchAndOp(0, 0, one, zeros(16), scalar.type(), op));
                    }
                  }
                  if (!scalar.allowsCompareAndSwap()) {
                    refused(
                        ErrorClass.TYPE,
                        () ->
                            window.compareAndSwap(0, 0, zeros(16), one, zeros(16), scalar.type()));
                  }
                }
              });
          assertBytes(window.memory(), zeros(16));
        });
  }

  @OnEveryFabric
  @Tag("C6")
  @Tag("A6")
  void compareAndSwapAlwaysFetchesAndSwapsOnlyOnAMatch(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(16);
          lockedByEach(
              world,
              window,
              1,
              () -> {
                for (Scalar scalar :
                    Scalar.ALL.stream().filter(Scalar::allowsCompareAndSwap).toList()) {
                  MemorySegment part = noise(16, 1);
                  MemorySegment old = part.asSlice(3, scalar.width()).fill((byte) 1);
                  MemorySegment near = heapCopy(old);
                  near.set(JAVA_BYTE, scalar.width() - 1, (byte) 0);
                  MemorySegment missed = zeros(scalar.width());
                  MemorySegment matched = zeros(scalar.width());
                  MemorySegment after = zeros(16);
                  window.put(1, 0, part);
                  window.flush(1);
                  window.compareAndSwap(1, 3, near, zeros(scalar.width()), missed, scalar.type());
                  window.compareAndSwap(1, 3, old, near, matched, scalar.type());
                  window.flush(1);
                  window.get(1, 0, after);
                  window.flush(1);
                  assertBytes(missed, old);
                  assertBytes(matched, old);
                  old.copyFrom(near);
                  assertBytes(scalar.type().toString(), after, part);
                }
              });
          window.free();
        });
  }

  @Test
  @Tag("T2")
  void pairsAreLaidOutLikeCStructs() {
    assertThat(
            Stream.of(
                    Datatype.INT_INT,
                    Datatype.FLOAT_INT,
                    Datatype.DOUBLE_INT,
                    Datatype.LONG_INT,
                    Datatype.SHORT_INT)
                .map(type -> type.size() + "/" + type.extent()))
        .containsExactly("8/8", "8/8", "12/16", "12/16", "6/8");
  }

  /** Twelve bytes of data divide no frame, chunk or lock stripe evenly. */
  @OnEveryFabric
  @Tag("T2")
  @Tag("C4")
  @Tag("A6")
  void pairsStayWholeAcrossFrames(Fabric fabric) {
    Scalar pair = Scalar.ALL.getLast();
    int bytes = 23_000 * pair.extent();
    MemorySegment before = noise(bytes, 1);
    MemorySegment source = noise(bytes, 2);
    MemorySegment expected = heapCopy(before);
    MemorySegment fetched = zeros(bytes);
    for (int at = 0; at < bytes; at += pair.extent()) {
      pair.randomize(before.asSlice(at), random);
      pair.randomize(source.asSlice(at), random);
      pair.copy(before.asSlice(at), expected.asSlice(at));
      pair.copy(before.asSlice(at), fetched.asSlice(at));
      pair.apply(Op.MINLOC, expected.asSlice(at), source.asSlice(at));
    }
    fabric.run(
        2,
        world -> {
          for (Backing backing : List.of(Backing.ALLOCATED, Backing.ATTACHED_HEAP)) {
            Backing.Exposed exposed = backing.expose(world, bytes + 3);
            Window window = exposed.window();
            for (int round = 0; round < 4; round++) {
              Storage storage = round < 2 ? Storage.NATIVE : Storage.CONFINED;
              exposed.memory().asSlice(3).copyFrom(before);
              window.sync();
              onRank(
                  world,
                  round % 2,
                  () -> {
                    try (Arena arena = Arena.ofConfined()) {
                      MemorySegment result = storage.hold(zeros(bytes), arena);
                      locked(
                          window,
                          1,
                          () ->
                              window.getAccumulate(
                                  1,
                                  exposed.at(1, 3),
                                  storage.hold(source, arena),
                                  result,
                                  pair.type(),
                                  Op.MINLOC));
                      assertBytes(result, fetched);
                    }
                  });
              window.sync();
              assertBytes(exposed.memory().asSlice(3), world.rank() == 1 ? expected : before);
            }
            window.free();
          }
        });
  }
}
