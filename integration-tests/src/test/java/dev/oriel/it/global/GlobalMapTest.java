package dev.oriel.it.global;

import static dev.oriel.it.global.ArrayFixtures.refused;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Transport;
import dev.oriel.global.Codec;
import dev.oriel.global.GlobalMap;
import dev.oriel.global.GlobalQueue;
import dev.oriel.global.MapFullException;
import dev.oriel.it.conformance.Fabric;
import dev.oriel.it.conformance.OnEveryFabric;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A map's calls, its room and its clients. {@link HistoriesTest} has calls that race. */
class GlobalMapTest {
  private static final ThreadLocal<Thread> GROWER = new InheritableThreadLocal<>();

  private static Map<Long, Long> entries(long from, long to) {
    return LongStream.range(from, to).boxed().collect(toMap(key -> key, key -> -key));
  }

  /** Sizes lie around the ends of a cell, of a short chain and of a transaction. */
  private static String text(SplittableRandom random) {
    int around = new int[] {4, 16, 16, 31, 40, 254, 7160, 70_000}[random.nextInt(8)];
    return Character.toString('a' + random.nextInt(2)).repeat(around + random.nextInt(-4, 5));
  }

  @OnEveryFabric
  void entriesOfAnySizeBehaveAsInAPlainMap(Fabric fabric) {
    long seed = Histories.seed();
    fabric.run(
        3,
        world -> {
          var shared = new SplittableRandom(seed);
          int[] cell = new int[][] {{31, 16}, {0, 0}, {254, 300}}[shared.nextInt(3)];
          try (var map =
              GlobalMap.create(world, Codec.STRING, Codec.STRING, 40_000, cell[0], cell[1])) {
            var random = new SplittableRandom(seed + world.rank());
            var model = new HashMap<String, String>();
            List<String> keys =
                IntStream.range(0, 8)
                    .mapToObj(_ -> world.rank() + text(random))
                    .distinct()
                    .toList();
            for (int step = 0; step < 150; step++) {
              String key = keys.get(random.nextInt(keys.size()));
              String value = text(random);
              switch (random.nextInt(8)) {
                case 0, 1 -> assertThat(map.put(key, value)).isEqualTo(model.put(key, value));
                case 2 ->
                    assertThat(map.putIfAbsent(key, value))
                        .isEqualTo(model.putIfAbsent(key, value));
                case 3 -> assertThat(map.remove(key)).isEqualTo(model.remove(key));
                case 4 -> {
                  String expected = random.nextBoolean() ? model.get(key) : text(random);
                  String next = random.nextInt(4) == 0 ? null : value;
                  boolean same = Objects.equals(expected, model.get(key));
                  assertThat(map.compareAndSet(key, expected, next)).isEqualTo(same);
                  model.compute(key, (_, old) -> same ? next : old);
                }
                case 5 -> {
                  map.putAll(Map.of(key, value));
                  model.put(key, value);
                }
                case 6 ->
                    assertThat(map.removeAll(List.of(key, key)))
                        .isEqualTo(model.remove(key) == null ? 0 : 1);
                default -> assertThat(map.containsKey(key)).isEqualTo(model.containsKey(key));
              }
              assertThat(map.get(key)).isEqualTo(model.get(key));
            }
            map.grow(50_000);
            assertThat(map.getAll(keys)).isEqualTo(keys.stream().map(model::get).toList());
            var local = new HashMap<String, String>();
            map.forEachLocal((key, value) -> assertThat(local.put(key, value)).isNull());
            assertThat(local.keySet()).allMatch(key -> map.ownerOf(key) == world.rank());
            assertThat(world.allReduce((long) local.hashCode() - model.hashCode(), Op.SUM) << 32)
                .isZero();
            assertThat(map.size()).isEqualTo(world.allReduce((long) model.size(), Op.SUM));
          }
        });
  }

  @OnEveryFabric
  void additionsOfAllRanksCount(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          try (var longs = GlobalMap.create(world, Codec.STRING, Codec.LONG, 10_000);
              var doubles = GlobalMap.create(world, Codec.INTEGER, Codec.DOUBLE, 10);
              var integers = GlobalMap.create(world, Codec.BYTES, Codec.INTEGER, 10)) {
            List<String> keys = List.of("", "k".repeat(100), "k".repeat(10_000));
            for (int i = 0; i < 10; i++) {
              longs.addAll(keys.stream().collect(toMap(key -> key, _ -> 2L)));
              assertThat(doubles.add(7, 0.5)).isGreaterThan(0.5 * i);
              integers.add(new byte[] {1}, -1);
            }
            world.barrier();
            assertThat(longs.getAll(keys)).containsExactly(60L, 60L, 60L);
            assertThat(doubles.get(7)).isEqualTo(15);
            assertThat(integers.get(new byte[] {1})).isEqualTo(-30);
          }
        });
  }

  @OnEveryFabric
  void aFullMapSaysSoLosesNothingAndGrows(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          try (var map = GlobalMap.create(world, Codec.LONG, Codec.LONG, 3000)) {
            long first = 1_000_000L * world.rank();
            map.putAll(entries(first, first + 1000));
            world.barrier();
            Map<Long, Long> more = entries(first + 1000, first + 3000);
            MapFullException full = assertThrows(MapFullException.class, () -> map.putAll(more));
            assertThat(full).hasMessageContaining("capacity of 3000");
            more.keySet().retainAll(List.copyOf(full.keys()));
            assertThat(map.getAll(more.keySet())).containsOnlyNulls();
            long lacking = world.allReduce((long) more.size(), Op.SUM);
            assertThat(map.size()).isEqualTo(9000 - lacking);
            assertThrows(MapFullException.class, () -> map.add(-1L, 1L));
            assertThat(map.put(first, -first)).isEqualTo(-first);
            map.grow(9000);
            map.putAll(more);
            Map<Long, Long> all = entries(first, first + 3000);
            assertThat(map.getAll(all.keySet())).isEqualTo(List.copyOf(all.values()));
          }
        });
  }

  @Test
  void everyCellComesBack() {
    var random = new SplittableRandom(Histories.seed());
    Cluster.runLocal(
        1,
        world -> {
          try (var map = GlobalMap.create(world, Codec.LONG, Codec.STRING, 2000)) {
            var model = new HashMap<Long, String>();
            int refusals = 0;
            for (int step = 0; step < 1000; step++) {
              long key = random.nextInt(8);
              String value = text(random);
              try {
                assertThat(map.put(key, value)).isEqualTo(model.put(key, value));
              } catch (MapFullException _) {
                refusals++;
                assertThat(map.remove(key)).isEqualTo(model.remove(key));
              }
            }
            assertThat(refusals).isBetween(1, 500);
            map.removeAll(model.keySet());
            var tooMany = LongStream.range(0, 2001).boxed().collect(toMap(key -> key, _ -> ""));
            assertThat(assertThrows(MapFullException.class, () -> map.putAll(tooMany)).keys())
                .hasSize(1);
          }
        });
  }

  @Test
  void aLongValueShrinksInAFullMap() {
    Cluster.runLocal(
        1,
        world -> {
          try (var map = GlobalMap.create(world, Codec.LONG, Codec.STRING, 500)) {
            var tooMany = LongStream.range(0, 501).boxed().collect(toMap(key -> key, _ -> ""));
            for (int bytes : new int[] {10, 100, 7000}) {
              map.put(-1L, "v".repeat(8200));
              assertThrows(MapFullException.class, () -> map.putAll(tooMany));
              assertThat(map.put(-1L, "w".repeat(bytes))).hasSize(8200);
              assertThat(map.remove(-1L)).isEqualTo("w".repeat(bytes));
              assertThat(assertThrows(MapFullException.class, () -> map.putAll(tooMany)).keys())
                  .hasSize(1);
              map.removeAll(tooMany.keySet());
            }
          }
        });
  }

  /** Stops a thread before one of its calls to transact. */
  private static final class Gate {
    final CompletableFuture<Void> reached = new CompletableFuture<>();
    final CompletableFuture<Void> opened = new CompletableFuture<>();
    int callsLeft;

    Gate(int call) {
      callsLeft = call;
    }

    void pass() {
      if (--callsLeft == 0) {
        reached.complete(null);
        opened.join();
      }
    }
  }

  /** The first writer stops after a piece of its draft, and goes on once the other is refused. */
  @Test
  void roomThatADraftHeldForAMomentIsFound() {
    var gates = ThreadLocal.withInitial(() -> new Gate(0));
    Cluster.builder()
        .interceptor(
            call -> {
              if (call.name().equals("transact")) {
                gates.get().pass();
              }
              return call.proceed();
            })
        .runLocal(
            1,
            world -> {
              for (int bytes : new int[] {7000, 20_000}) {
                try (var map = GlobalMap.create(world, Codec.LONG, Codec.STRING, 950)) {
                  var oversized = new Gate(2);
                  var fitting = new Gate(bytes == 7000 ? 1 : 2);
                  var first =
                      CompletableFuture.runAsync(
                          () -> {
                            gates.set(oversized);
                            assertThrows(
                                MapFullException.class, () -> map.put(1L, "v".repeat(200_000)));
                          },
                          Thread.ofPlatform()::start);
                  oversized.reached.get();
                  var second =
                      CompletableFuture.runAsync(
                          () -> {
                            gates.set(fitting);
                            map.put(2L, "w".repeat(bytes));
                          },
                          Thread.ofPlatform()::start);
                  CompletableFuture.anyOf(fitting.reached, second).get();
                  oversized.opened.complete(null);
                  first.get();
                  assertThat(second).isNotDone();
                  fitting.opened.complete(null);
                  second.get();
                  assertThat(map.get(2L)).hasSize(bytes);
                }
              }
              try (var map = GlobalMap.create(world, Codec.LONG, Codec.STRING, 2000)) {
                var slow = new Gate(2);
                var writer =
                    CompletableFuture.runAsync(
                        () -> {
                          gates.set(slow);
                          map.put(1L, "v".repeat(100_000));
                        },
                        Thread.ofPlatform()::start);
                slow.reached.get();
                // This takes the slow writer for dead, and frees its draft.
                map.put(2L, "w".repeat(100_000));
                map.remove(2L);
                slow.opened.complete(null);
                writer.get();
                assertThat(map.get(1L)).hasSize(100_000);
              }
            });
  }

  @Test
  void draftsThatEachFitAloneTakeTurns() {
    Cluster.runLocal(
        3,
        world -> {
          try (var map = GlobalMap.create(world, Codec.LONG, Codec.STRING, 30_000)) {
            // A part has room for this entry and one draft, but not for two.
            String value = "v".repeat(250_000);
            for (int round = 0; round < 20; round++) {
              world.barrier();
              map.putAll(Map.of(1L, value));
            }
            assertThat(map.get(1L)).isEqualTo(value);
          }
        });
  }

  @Test
  void growthFinishesAndAClientFollowsInSpiteOfAnInterrupt() {
    var service = new Service();
    service
        .builder()
        .interceptor(
            call -> {
              if (call.name().equals("free")) {
                GROWER.get().interrupt();
              }
              return call.proceed();
            })
        .runLocal(
            2,
            world -> {
              try (var map = GlobalMap.create(world, Codec.LONG, Codec.LONG, 100)) {
                map.publish("map");
                map.putAll(entries(0, 50));
                try (Client client = service.connect();
                    var remote = GlobalMap.open(client, "map", Codec.LONG, Codec.LONG)) {
                  GROWER.set(Thread.currentThread());
                  map.grow(200);
                  assertThat(Thread.currentThread().isInterrupted()).isTrue();
                  assertThat(remote.size()).isEqualTo(50);
                  assertThat(Thread.interrupted()).isTrue();
                  world.barrier();
                }
              }
            });
  }

  @Test
  void aBatchMayHaveManyLongValues() {
    Cluster.runLocal(
        1,
        world -> {
          try (var map = GlobalMap.create(world, Codec.LONG, Codec.STRING, 150_000)) {
            String value = "v".repeat(7500);
            Map<Long, String> all =
                LongStream.range(0, 1000).boxed().collect(toMap(key -> key, _ -> value));
            map.putAll(all);
            map.putAll(all);
            assertThat(map.getAll(all.keySet())).containsOnly(value);
          }
        });
  }

  @Test
  void theRoomOfAValueWhoseWriterDiedIsUsedAgain() {
    var callsLeft = ThreadLocal.withInitial(() -> new AtomicInteger(-1));
    Cluster.builder()
        .interceptor(
            call -> {
              if (call.name().equals("transact") && callsLeft.get().decrementAndGet() == 0) {
                Cluster.crash();
              }
              return call.proceed();
            })
        .runLocal(
            2,
            world -> {
              try (var map = GlobalMap.create(world, Codec.LONG, Codec.STRING, 10_000)) {
                long key =
                    LongStream.iterate(0, k -> k + 1)
                        .filter(k -> map.ownerOf(k) == 0)
                        .findFirst()
                        .orElseThrow();
                String large = "v".repeat(200_000);
                if (world.rank() == 1) {
                  map.put(key, "old");
                  callsLeft.get().set(4);
                  map.put(key, large);
                }
                refused(ErrorClass.PROC_FAILED, "1", () -> world.receive(1, 0, new byte[0]));
                assertThat(map.put(key, large)).isEqualTo("old");
                assertThat(map.remove(key)).isEqualTo(large);
              }
            });
  }

  @OnEveryFabric
  void keysOfAFailedRankThrowAndTheOthersGoOn(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          try (var map = GlobalMap.create(world, Codec.LONG, Codec.LONG, 1000)) {
            if (world.rank() == 1) {
              world.receive(0, 0, new byte[0]);
              world.receive(2, 0, new byte[0]);
              Cluster.crash();
            }
            world.send(1, 0, new byte[0]);
            refused(ErrorClass.PROC_FAILED, "1", () -> world.receive(1, 0, new byte[0]));
            refused(ErrorClass.PROC_FAILED, "1", () -> map.putAll(entries(0, 100)));
            refused(ErrorClass.PROC_FAILED, "1", () -> map.grow(2000));
            for (long key : entries(0, 100).keySet()) {
              if (map.ownerOf(key) == 1) {
                refused(ErrorClass.PROC_FAILED, "1", () -> map.get(key));
              } else {
                assertThat(map.get(key)).isEqualTo(-key);
              }
            }
          }
        });
  }

  @Test
  void aCallIsOneTransactionAndABatchOneForEachOwner() {
    var calls = ThreadLocal.withInitial(() -> new ArrayList<String>());
    Cluster.builder()
        .transport(Transport.TCP)
        .interceptor(
            call -> {
              calls.get().add(call.name());
              return call.proceed();
            })
        .runLocal(
            2,
            world -> {
              try (var map = GlobalMap.create(world, Codec.LONG, Codec.LONG, 1000)) {
                long key = world.rank() - 5L;
                calls.get().clear();
                map.putIfAbsent(key, 1L);
                map.put(key, 2L);
                map.compareAndSet(key, 2L, 3L);
                assertThat(map.add(key, 1L)).isEqualTo(map.get(key)).isEqualTo(map.remove(key));
                map.putAll(entries(0, 200));
                assertThat(calls.get())
                    .filteredOn(call -> !call.equals("newTransaction"))
                    .isEqualTo(Collections.nCopies(6 + 2, "submit"));
              }
            });
  }

  @Test
  void misuseIsNamedAndChangesNothing() {
    Cluster.runLocal(
        2,
        world -> {
          Codec<String> text = Codec.STRING;
          refused(
              ErrorClass.NOT_SAME,
              "11",
              () -> GlobalMap.create(world, text, text, 10 + world.rank()));
          refused(
              ErrorClass.ARG,
              "codec",
              () -> GlobalMap.create(world, world.rank() == 0 ? text : null, text, 1));
          refused(ErrorClass.SIZE, "capacity 0", () -> GlobalMap.create(world, text, text, 0));
          refused(
              ErrorClass.SIZE,
              "capacity",
              () -> GlobalMap.create(world, text, text, Long.MAX_VALUE));
          refused(ErrorClass.SIZE, "255", () -> GlobalMap.create(world, text, text, 1, 255, 0));
          var map = GlobalMap.create(world, text, text, 10);
          refused(ErrorClass.ARG, "key is null", () -> map.get(null));
          refused(ErrorClass.ARG, "value is null", () -> map.put("k", null));
          refused(ErrorClass.ARG, "surrogate", () -> map.putAll(Map.of("k", "v", "\uD800", "v")));
          refused(ErrorClass.TYPE, "Codec.LONG", () -> map.add("k", "v"));
          refused(ErrorClass.NOT_SAME, "capacity", () -> map.grow(20 + world.rank()));
          refused(ErrorClass.NO_MEM, "", () -> map.grow(200_000_000_000L));
          assertThat(map.size()).isZero();
          world.barrier();
          map.put("\uD83D\uDE00", "");
          map.forEachLocal((_, _) -> refused(ErrorClass.RMA_SYNC, "forEachLocal", map::close));
          map.close();
          map.close();
          refused(ErrorClass.WIN, "closed", () -> map.get("k"));
        });
  }

  @Test
  void aClientLosesNothingWhileTheMapGrows() {
    var service = new Service();
    service
        .builder()
        .runLocal(
            2,
            world -> {
              try (var map = GlobalMap.create(world, Codec.LONG, Codec.LONG, 100);
                  var fixed = GlobalMap.create(world, Codec.LONG, Codec.LONG, 100)) {
                map.publish("map");
                fixed.publishReadOnly("fixed");
                try (Client client = service.connect();
                    var remote = GlobalMap.open(client, "map", Codec.LONG, Codec.LONG);
                    var reader = GlobalMap.open(client, "fixed", Codec.LONG, Codec.LONG)) {
                  refused(
                      ErrorClass.TYPE,
                      "Codec.LONG",
                      () -> GlobalMap.open(client, "map", Codec.STRING, Codec.LONG));
                  refused(
                      ErrorClass.TYPE, "queue", () -> GlobalQueue.open(client, "map", Codec.LONG));
                  refused(ErrorClass.RMA_FLAVOR, "grow", () -> remote.grow(200));
                  refused(ErrorClass.ACCESS, "read-only", () -> reader.put(1L, 1L));
                  assertThat(reader.get(1L)).isNull();
                  var growing = new AtomicBoolean(true);
                  var ones = LongStream.range(0, 20).boxed().collect(toMap(key -> key, _ -> 1L));
                  var rounds =
                      CompletableFuture.supplyAsync(
                          () -> {
                            long done = 0;
                            for (; growing.get(); done++) {
                              remote.addAll(ones);
                            }
                            return done;
                          },
                          Thread.ofPlatform()::start);
                  for (int capacity = 200; capacity <= 1000; capacity += 100) {
                    map.grow(capacity);
                  }
                  growing.set(false);
                  long total = world.allReduce(rounds.get(), Op.SUM);
                  assertThat(remote.getAll(ones.keySet())).containsOnly(total);
                  assertThat(remote.capacity()).isEqualTo(1000);
                  world.barrier();
                }
              }
            });
  }
}
