package dev.oriel.it.conformance;

import static dev.oriel.Datatype.INT;
import static dev.oriel.Datatype.LONG;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.ints;
import static dev.oriel.it.conformance.Fixtures.intsOf;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.seeded;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** What concurrent operations on one location may and may not do. */
class AtomicityTest {
  @OnEveryFabric
  @Tag("P1")
  @Tag("A1")
  @Tag("A2")
  void bulkAndSingleUpdatesShareOneMechanism(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          Window window = world.allocateWindow(4096);
          int[] ones = IntStream.generate(() -> 1).limit(1024).toArray();
          try (Epoch _ = window.lockAll()) {
            for (int i = 0; i < 1000; i++) {
              window.accumulate((world.rank() + 3) % 4, 0, ones, Op.SUM);
              window.fetchAndOpInt((world.rank() + 1) % 4, 0, 1, Op.SUM);
              window.flushAll();
            }
          }
          world.barrier();
          assertThat(intsOf(window))
              .containsExactly(IntStream.range(0, 1024).map(i -> i == 0 ? 2000 : 1000).toArray());
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("A1")
  @Tag("A2")
  @Tag("A6")
  void anyMixOfOpsFromOwnAndRemoteRanksLosesNothing(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          for (Backing backing :
              List.of(Backing.ALLOCATED, Backing.HEAP, Backing.ATTACHED_NATIVE)) {
            Backing.Exposed exposed = backing.expose(world, 8192);
            Window window = exposed.window();
            // The element straddles a cache line and a page.
            long at = exposed.at(0, 4093);
            long taken = 0;
            try (Epoch _ = window.lock(SHARED, 0)) {
              for (int i = 0; i < 50; i++) {
                window.accumulate(0, at - 8, new long[] {1, 1, 1}, Op.SUM);
                long seen = window.fetchAndAdd(0, at, 1) + 1;
                taken -= window.compareAndSwap(0, at, seen, seen + 1) == seen ? 1 : 0;
                taken += window.fetchAndOp(0, at, 0, Op.REPLACE);
              }
            }
            assertThat(world.allReduce(taken, Op.SUM)).isEqualTo(300);
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("A3")
  void oneOriginsUpdatesTakeEffectInProgramOrder(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int count = 40_000;
          for (Backing backing : List.of(Backing.ALLOCATED, Backing.ATTACHED_HEAP)) {
            Backing.Exposed exposed = backing.expose(world, 8L * count);
            Window window = exposed.window();
            long last = exposed.at(1, 8L * (count - 1));
            for (int origin = 0; origin < 2; origin++) {
              onRank(
                  world,
                  origin,
                  () -> {
                    long[] fives = LongStream.generate(() -> 5).limit(count).toArray();
                    long[] read = new long[count];
                    locked(
                        window,
                        1,
                        () -> {
                          window.accumulate(1, exposed.at(1, 0), fives, Op.REPLACE);
                          window.accumulateLong(1, last, 3, Op.PROD);
                          window.getAccumulate(1, exposed.at(1, 0), null, read, Op.NO_OP);
                          assertThat(window.compareAndSwap(1, last, 15, 1)).isEqualTo(15);
                          assertThat(window.fetchAndAdd(1, last, 1)).isEqualTo(1);
                        });
                    fives[count - 1] = 15;
                    assertBytes(longs(read), longs(fives));
                  });
            }
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("A4")
  @Tag("A5")
  @Tag("V17")
  void conflictingPutsRaiseNothingAndSpareTheirNeighbours(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(8);
          byte own = (byte) (world.rank() + 1);
          try (Epoch _ = window.lockAll()) {
            for (int i = 0; i < 100; i++) {
              window.put(0, 0, new byte[] {own});
              window.get(0, 0, new byte[1]);
              window.accumulate(0, 0, new byte[] {own}, Op.REPLACE);
              window.put(0, own, new byte[] {own});
            }
          }
          world.barrier();
          if (world.rank() == 0) {
            window.sync();
            assertThat(window.memory().asSlice(1).toArray(JAVA_BYTE))
                .containsExactly(1, 2, 3, 0, 0, 0, 0);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P14")
  @Tag("A1")
  @Tag("T2")
  void anAtomicReadNeverSeesHalfAPair(Fabric fabric) {
    int last = 2000;
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(8);
          try (Epoch _ = window.lock(SHARED, 0)) {
            world.barrier();
            if (world.rank() == 2) {
              for (int k = 1; k <= last; k++) {
                window.accumulate(0, 0, ints(k, k), Datatype.INT_INT, Op.REPLACE);
                if (k % 10 == 0) {
                  window.flush(0);
                }
              }
            } else if (world.rank() == 1) {
              int[] pair = {0, 0};
              while (pair[0] != last) {
                window.getAccumulate(
                    0, 0, Datatype.INT_INT, null, null, ints(pair), Datatype.INT_INT, Op.NO_OP);
                window.flush(0);
                assertThat(pair[1]).isEqualTo(pair[0]);
                assertThat(Thread.currentThread().isInterrupted()).isFalse();
              }
            }
          }
          window.free();
        });
  }

  /** Runs of one kind of scalar call may travel together, and must still apply one by one. */
  @OnEveryFabric
  @Tag("A3")
  @Tag("A6")
  void runsOfScalarUpdatesKeepTheirOrderAcrossWindows(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          List<Backing.Exposed> windows =
              Stream.of(Backing.ALLOCATED, Backing.HEAP, Backing.ATTACHED_NATIVE)
                  .map(backing -> backing.expose(world, 64))
                  .toList();
          onRank(
              world,
              0,
              () -> {
                SplittableRandom random = seeded();
                List<MemorySegment> models = Stream.generate(() -> zeros(64)).limit(3).toList();
                windows.forEach(exposed -> exposed.window().lock(SHARED, 1));
                for (int run = 0; run < 200; run++) {
                  int chosen = random.nextInt(3);
                  Backing.Exposed exposed = windows.get(chosen);
                  Op op = List.of(Op.SUM, Op.BXOR, Op.REPLACE).get(random.nextInt(3));
                  Datatype type = random.nextBoolean() ? INT : LONG;
                  Scalar scalar =
                      Scalar.ALL.stream().filter(one -> one.type() == type).findAny().orElseThrow();
                  for (int i = random.nextInt(40); i >= 0; i--) {
                    int offset = random.nextInt(57);
                    long value = random.nextLong();
                    if (type == INT) {
                      exposed.window().accumulateInt(1, exposed.at(1, offset), (int) value, op);
                    } else {
                      exposed.window().accumulateLong(1, exposed.at(1, offset), value, op);
                    }
                    scalar.apply(
                        op,
                        models.get(chosen).asSlice(offset),
                        type == INT ? ints((int) value) : longs(value));
                  }
                }
                for (int i = 0; i < 3; i++) {
                  MemorySegment back = zeros(64);
                  windows
                      .get(i)
                      .window()
                      .getAccumulate(1, windows.get(i).at(1, 0), null, back, LONG, Op.NO_OP);
                  windows.get(i).window().unlock(1);
                  assertBytes(back, models.get(i));
                }
              });
          windows.forEach(exposed -> exposed.window().free());
        });
  }
}
