package dev.oriel.it.global;

import static dev.oriel.it.global.ArrayFixtures.at;
import static dev.oriel.it.global.ArrayFixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Transport;
import dev.oriel.global.Distribution;
import dev.oriel.global.GlobalDoubleArray;
import dev.oriel.global.GlobalLongArray;
import dev.oriel.it.conformance.Fabric;
import dev.oriel.it.conformance.OnEveryFabric;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What an array's calls cost, and what they do on misuse, interrupts and failures. */
class ArrayCallsTest {
  @Test
  void misuseIsNamedAndChangesNothing() {
    Cluster.runLocal(
        2,
        world -> {
          GlobalDoubleArray array = GlobalDoubleArray.create(world, 4, 3);
          long[] zero = at(0, 0);
          long[] end = at(4, 3);
          double[] ones = LongStream.range(0, 12).mapToDouble(_ -> 1).toArray();
          refused(ErrorClass.RMA_RANGE, "up to [4, 4]", () -> array.put(at(0, 1), at(4, 4), ones));
          refused(ErrorClass.RMA_RANGE, "from [2, 0]", () -> array.get(at(2, 0), at(1, 3)));
          refused(ErrorClass.ARG, "1 dimensions", () -> array.put(at(0), end, ones));
          refused(ErrorClass.ARG, "null", () -> array.put(null, end, ones));
          refused(ErrorClass.BUFFER, "6 elements", () -> array.put(zero, at(3, 2), ones));
          refused(ErrorClass.BUFFER, "null", () -> array.put(zero, end, (double[]) null));
          refused(
              ErrorClass.BUFFER,
              "read-only",
              () -> array.get(zero, end, MemorySegment.ofArray(ones).asReadOnly()));
          refused(ErrorClass.OP, "BXOR", () -> array.accumulate(zero, end, ones, Op.BXOR));
          refused(
              ErrorClass.RMA_RANGE,
              "[4, 0]",
              () -> array.scatter(at(0, 0, 4, 0), new double[] {1, 1}));
          refused(ErrorClass.ARG, "3 numbers", () -> array.scatter(at(0, 0, 1), new double[] {1}));
          refused(ErrorClass.RMA_RANGE, "[0, -1]", () -> array.fetchAndAdd(at(0, -1), 1));
          refused(
              ErrorClass.RMA_RANGE, "block", () -> array.localIndex(array.from(1 - world.rank())));
          refused(ErrorClass.RANK, "rank 2", () -> array.from(2));
          array.sync();
          assertThat(array.get(zero, end)).containsOnly(0);
          array.close();
          refused(ErrorClass.WIN, "closed", () -> array.get(zero, end));
          refused(ErrorClass.WIN, "closed", () -> array.get(zero, zero));
        });
  }

  @Test
  void aWrongShapeOnOneRankFailsOnAll() {
    Cluster.runLocal(
        2,
        world -> {
          Distribution blocks = Distribution.BLOCKS;
          refused(
              ErrorClass.NOT_SAME, "[5]", () -> GlobalLongArray.create(world, 4L + world.rank()));
          refused(ErrorClass.SIZE, "rank 1", () -> GlobalLongArray.create(world, -world.rank()));
          refused(
              ErrorClass.SIZE,
              "too large",
              () -> GlobalLongArray.create(world, 1L << 32, 1L << 32));
          refused(
              ErrorClass.ARG,
              "2 ranks",
              () -> GlobalLongArray.create(world, blocks.withGrid(3), 9));
          refused(
              ErrorClass.ARG,
              "ghost",
              () -> GlobalLongArray.create(world, blocks.withGhosts(1, 1), 9));
          refused(
              ErrorClass.ARG,
              "periodic",
              () -> GlobalLongArray.create(world, blocks.withPeriodic(1), 9));
        });
  }

  @Test
  void aPatchIsOneOperationForEachOwnerAndAllLeaveBeforeTheWait() {
    var calls = ThreadLocal.withInitial(() -> new ArrayList<String>());
    Cluster.builder()
        .transport(Transport.TCP)
        .interceptor(
            call -> {
              calls.get().add(call.name());
              return call.proceed();
            })
        .runLocal(
            4,
            world -> {
              try (var array = GlobalLongArray.create(world, 10, 10)) {
                calls.get().clear();
                array.accumulate(at(1, 2), at(9, 8), new long[48], Op.SUM);
                assertThat(calls.get())
                    .startsWith("accumulate", "accumulate", "accumulate", "accumulate", "flushAll")
                    .filteredOn("accumulate"::equals)
                    .hasSize(4);
              }
            });
  }

  /** A piece of this size takes many frames, or is shared with the copy thread. */
  @OnEveryFabric
  void aLargePatchReachesItsRowsAndNothingBetweenThem(Fabric fabric) {
    int rows = 800;
    int columns = 701;
    fabric.run(
        2,
        world -> {
          try (var array = GlobalLongArray.create(world, 2L * rows, columns)) {
            long[] from = at(rows, 2);
            long[] to = at(2L * rows, columns - 1);
            int width = columns - 3;
            if (world.rank() == 0) {
              long[] values = LongStream.range(0, (long) rows * width).toArray();
              array.put(from, to, values);
              array.accumulate(from, to, values, Op.SUM);
              Arrays.setAll(values, i -> 2L * i);
              assertThat(Arrays.mismatch(array.get(from, to), values)).isEqualTo(-1);
            }
            array.sync();
            long[] block = new long[rows * columns];
            for (int i = 0; i < rows * width && world.rank() == 1; i++) {
              block[i / width * columns + 2 + i % width] = 2L * i;
            }
            assertThat(array.local().mismatch(MemorySegment.ofArray(block))).isEqualTo(-1);
          }
        });
  }

  @OnEveryFabric
  void threadsLoseNoUpdateEvenIfInterrupted(Fabric fabric) {
    int each = 20;
    fabric.run(
        3,
        world -> {
          try (var array = GlobalLongArray.create(world, 90, 90);
              var counter = GlobalLongArray.create(world, 1)) {
            var tickets = new CopyOnWriteArrayList<Long>();
            Runnable work =
                () -> {
                  long[] ones = LongStream.generate(() -> 1).limit(90 * 88).toArray();
                  for (int i = 0; i < each; i++) {
                    Thread.currentThread().interrupt();
                    array.accumulate(at(0, 1), at(90, 89), ones, Op.SUM);
                    assertThat(Thread.interrupted()).isTrue();
                    tickets.add(counter.fetchAndAdd(at(0), 1));
                  }
                };
            try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
              var other = threads.submit(work);
              work.run();
              other.get();
            }
            array.sync();
            assertThat(array.get(at(0, 1), at(90, 89))).containsOnly(6L * each);
            long sum = tickets.stream().mapToLong(Long::longValue).sum();
            assertThat(world.allReduce(sum, Op.SUM))
                .isEqualTo(LongStream.range(0, 6L * each).sum());
          }
        });
  }

  @OnEveryFabric
  void theBlocksOfLiveRanksOutliveAFailure(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          try (var array = GlobalLongArray.create(world, 6)) {
            if (world.rank() == 2) {
              world.receive(0, 0, new byte[0]);
              world.receive(1, 0, new byte[0]);
              Cluster.crash();
            }
            array.accumulate(at(0), at(6), at(1, 1, 1, 1, 1, 1), Op.MAX);
            world.send(2, 0, new byte[0]);
            refused(ErrorClass.PROC_FAILED, "2", () -> world.receive(2, 0, new byte[0]));
            refused(ErrorClass.PROC_FAILED, "2", () -> array.get(at(0), at(6)));
            refused(
                ErrorClass.PROC_FAILED, "2", () -> array.rget(at(0), at(6), new long[6]).await());
            refused(ErrorClass.PROC_FAILED, "2", () -> array.scatter(at(5), at(1)));
            refused(ErrorClass.PROC_FAILED, "2", array::sync);
            array.accumulate(at(1), at(3), at(7, 7), Op.MAX);
            assertThat(array.get(at(1), at(3))).containsExactly(7, 7);
          }
        });
  }
}
