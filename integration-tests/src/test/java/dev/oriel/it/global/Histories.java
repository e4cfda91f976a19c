package dev.oriel.it.global;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Client;
import dev.oriel.Communicator;
import dev.oriel.global.Codec;
import dev.oriel.global.GlobalMap;
import dev.oriel.global.GlobalQueue;
import dev.oriel.it.global.Linearizability.Call;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/**
 * Two maps and a queue for threads to race on. One history holds the calls on all three: the
 * queue's have a negative key.
 */
record Histories(
    GlobalMap<Long, Long> numbers, GlobalMap<Long, Long> padded, GlobalQueue<Long> queue) {
  static long seed() {
    long seed = Long.getLong("oriel.seed", System.nanoTime());
    System.out.println("oriel.seed=" + seed);
    return seed;
  }

  static Histories create(Communicator world) {
    return new Histories(
        GlobalMap.create(world, Codec.LONG, Codec.LONG, 100),
        GlobalMap.create(world, Codec.LONG, MapCalls.PADDED, 60_000),
        GlobalQueue.create(
            world, MapCalls.SHORT_PADDED, QueueCalls.CAPACITY, QueueCalls.ITEM_BYTES));
  }

  void publish() {
    numbers.publish("numbers");
    padded.publish("padded");
    queue.publish("queue");
  }

  static Histories open(Client client) {
    return new Histories(
        GlobalMap.open(client, "numbers", Codec.LONG, Codec.LONG),
        GlobalMap.open(client, "padded", Codec.LONG, MapCalls.PADDED),
        GlobalQueue.open(client, "queue", MapCalls.SHORT_PADDED));
  }

  /** Returns two keys of a map from a number on, which do not lie with the rank that will die. */
  private static long[] keys(GlobalMap<Long, Long> map, long from, int victim) {
    return LongStream.iterate(from, key -> key + 1)
        .filter(key -> map.ownerOf(key) != victim)
        .limit(2)
        .toArray();
  }

  /** Makes a random call. */
  void call(int victim, RandomGenerator random, Recorder log) {
    switch (random.nextInt(3)) {
      case 0 -> MapCalls.one(numbers, keys(numbers, 0, victim), true, random, log);
      case 1 -> MapCalls.one(padded, keys(padded, 1000, victim), false, random, log);
      default -> QueueCalls.one(queue, random, log);
    }
  }

  /** Reads all that is there, so that a call that was cut short shows what it has done. */
  void readAll(int victim, Recorder log) {
    for (long key : keys(numbers, 0, victim)) {
      MapCalls.get(numbers, key, log);
    }
    for (long key : keys(padded, 1000, victim)) {
      MapCalls.get(padded, key, log);
    }
    QueueCalls.drain(queue, log);
  }

  static void assertLinearizable(List<Recorder> logs) {
    List<Call> all = logs.stream().flatMap(log -> log.calls().stream()).toList();
    assertThat(all).hasSizeGreaterThan(100);
    assertThat(MapCalls.areLinearizable(all.stream().filter(call -> call.key() >= 0).toList()))
        .as("the maps' calls are linearizable")
        .isTrue();
    assertThat(QueueCalls.areLinearizable(all.stream().filter(call -> call.key() < 0).toList()))
        .as("the queue's calls are linearizable")
        .isTrue();
  }
}
