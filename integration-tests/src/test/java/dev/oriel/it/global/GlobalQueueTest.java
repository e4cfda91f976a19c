package dev.oriel.it.global;

import static dev.oriel.it.global.ArrayFixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.Cluster;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.global.Codec;
import dev.oriel.global.GlobalQueue;
import dev.oriel.global.UndecodedItemsException;
import dev.oriel.it.conformance.Fabric;
import dev.oriel.it.conformance.OnEveryFabric;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A queue's waits, batches and limits. {@link HistoriesTest} has short calls that race. */
class GlobalQueueTest {
  @OnEveryFabric
  void everyItemPassesOnceAndInItsProducersOrder(Fabric fabric) {
    int each = 100;
    fabric.run(
        3,
        world -> {
          try (var queue = GlobalQueue.create(world, Codec.LONG, 7, 8, 1)) {
            List<Long> items =
                LongStream.range(0, each).map(i -> 3 * i + world.rank()).boxed().toList();
            var producer =
                CompletableFuture.runAsync(
                    () -> {
                      items.subList(0, each / 2).forEach(queue::put);
                      queue.putAll(items.subList(each / 2, each));
                    },
                    Thread.ofVirtual()::start);
            var taken = new ArrayList<Long>();
            while (taken.size() < each) {
              taken.add(queue.take());
              taken.addAll(queue.drain(Math.min(5, each - taken.size()), Duration.ofDays(1)));
            }
            producer.get();
            long[] times = new long[3 * each];
            long[] last = {-1, -1, -1};
            for (long item : taken) {
              assertThat(item).isGreaterThan(last[(int) item % 3]);
              last[(int) item % 3] = item;
              times[(int) item]++;
            }
            world.allReduce(times, times, Datatype.LONG, Op.SUM);
            assertThat(times).containsOnly(1);
          }
        });
  }

  @OnEveryFabric
  void batchesAndItemsMayExceedATransactionOrFillIt(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          try (var many = GlobalQueue.create(world, Codec.LONG, 3000, 8);
              var large = GlobalQueue.create(world, Codec.STRING, 3, 60_000)) {
            if (world.rank() == 1) {
              List<Long> items = LongStream.range(0, 3500).boxed().toList();
              assertThat(many.offerAll(items)).isEqualTo(3000).isEqualTo(many.size());
              assertThat(many.offer(1L, Duration.ofMillis(1))).isFalse();
              assertThat(many.drain(Integer.MAX_VALUE)).isEqualTo(items.subList(0, 3000));
              assertThat(many.poll(Duration.ofMillis(1))).isNull();
              List<String> texts = List.of("a".repeat(60_000), "", "b".repeat(59_999));
              large.putAll(texts);
              assertThat(large.drain(4)).isEqualTo(texts);
            }
          }
        });
  }

  @Test
  void anItemThatCannotBeDecodedLosesNothing() {
    Codec<Integer> picky = Codec.of(item -> new byte[item], bytes -> 4 / bytes.length);
    Cluster.runLocal(
        1,
        world -> {
          try (var queue = GlobalQueue.create(world, picky, 3, 8)) {
            queue.putAll(List.of(1, 0, 2));
            var thrown = assertThrows(UndecodedItemsException.class, () -> queue.drain(3));
            assertThat(thrown).hasMessageContaining("1 of the 3");
            assertThat(thrown).hasRootCauseInstanceOf(ArithmeticException.class);
            assertThat(thrown.decoded()).isEqualTo(List.of(4, 2));
            assertThat(thrown.undecoded()).containsExactly(new byte[0]);
          }
        });
  }

  @Test
  void misuseAndInterruptsAreNamed() {
    Cluster.runLocal(
        2,
        world -> {
          Codec<String> text = Codec.STRING;
          refused(
              ErrorClass.NOT_SAME,
              "owner",
              () -> GlobalQueue.create(world, text, 1, 1, world.rank()));
          refused(ErrorClass.SIZE, "not 0", () -> GlobalQueue.create(world, text, 0, 1));
          refused(ErrorClass.SIZE, "60001", () -> GlobalQueue.create(world, text, 1, 60_001));
          refused(ErrorClass.RANK, "owner 2", () -> GlobalQueue.create(world, text, 1, 1, 2));
          var queue = GlobalQueue.create(world, text, 2, 3);
          if (world.rank() == 1) {
            refused(ErrorClass.SIZE, "4 bytes", () -> queue.putAll(List.of("a", "abcd")));
            refused(ErrorClass.ARG, "null", () -> queue.put(null));
            refused(ErrorClass.ARG, "negative", () -> queue.offer("a", Duration.ofSeconds(-1)));
            refused(ErrorClass.COUNT, "-1", () -> queue.drain(-1));
            Thread.currentThread().interrupt();
            refused(ErrorClass.INTERRUPTED, "interrupted", queue::take);
            RmaException cut =
                assertThrows(RmaException.class, () -> queue.putAll(List.of("a", "b", "c")));
            assertThat(cut).hasMessageContaining("2 of 3").matches(_ -> cut.isInDoubt());
            assertThat(Thread.interrupted()).isTrue();
            assertThat(queue.drain(9)).containsExactly("a", "b");
          }
          queue.close();
          refused(ErrorClass.WIN, "closed", queue::poll);
        });
  }

  @Test
  void aClientWaitsForARankAndTheReverse() {
    var service = new Service();
    service
        .builder()
        .runLocal(
            2,
            world -> {
              try (var queue = GlobalQueue.create(world, Codec.LONG, 1, 8, 1)) {
                queue.publish("jobs");
                if (world.rank() == 0) {
                  LongStream.range(0, 50).forEach(queue::put);
                } else {
                  try (var client = service.connect();
                      var jobs = GlobalQueue.open(client, "jobs", Codec.LONG)) {
                    LongStream.range(0, 50)
                        .forEach(item -> assertThat(jobs.take()).isEqualTo(item));
                  }
                }
              }
            });
  }
}
