package dev.oriel.it.global;

import dev.oriel.global.GlobalQueue;
import dev.oriel.it.global.Linearizability.Call;
import dev.oriel.it.global.Linearizability.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Random calls on a short queue, and what a plain one would answer. 0 stands for null. */
final class QueueCalls {
  static final int CAPACITY = 3;
  static final int ITEM_BYTES = 512;

  private static final long KEY = -1;

  static final int OFFER = 0;
  static final int POLL = 1;
  private static final int OFFER_TWO = 2;
  private static final int POLL_TWO = 3;
  private static final int SIZE = 4;

  private static final Duration MOMENT = Duration.ofNanos(200_000);

  private QueueCalls() {}

  static void one(GlobalQueue<Long> queue, RandomGenerator random, Recorder log) {
    int kind = random.nextInt(SIZE + 1);
    long first = 1L + random.nextInt(1 << 30);
    long second = 1L + random.nextInt(1 << 30);
    boolean waits = random.nextInt(8) == 0;
    log.record(
        kind,
        KEY,
        first,
        second,
        () ->
            switch (kind) {
              case OFFER -> (waits ? queue.offer(first, MOMENT) : queue.offer(first)) ? 1 : 0;
              case POLL -> plain(waits ? queue.poll(MOMENT) : queue.poll());
              case OFFER_TWO -> queue.offerAll(List.of(first, second));
              case POLL_TWO -> packed(queue.drain(2));
              default -> queue.size();
            });
  }

  /** Empties the queue, so that an item which it has lost or made up shows. */
  static void drain(GlobalQueue<Long> queue, Recorder log) {
    while (log.record(POLL, KEY, 0, 0, () -> plain(queue.poll())) != 0) {}
  }

  private static long plain(@Nullable Long item) {
    return item == null ? 0 : item;
  }

  private static long packed(List<Long> items) {
    return items.stream().reduce(0L, (all, item) -> all << 31 | item);
  }

  static boolean areLinearizable(List<Call> history) {
    return Linearizability.holds(history, List.<Long>of(), QueueCalls::apply);
  }

  private static Outcome<List<Long>> apply(List<Long> items, Call call) {
    int most = call.kind() >= OFFER_TWO ? 2 : 1;
    return switch (call.kind()) {
      case OFFER, OFFER_TWO -> {
        int added = Math.min(most, CAPACITY - items.size());
        var offered = Stream.of(call.first(), call.second()).limit(added);
        yield new Outcome<>(Stream.concat(items.stream(), offered).toList(), added);
      }
      case POLL, POLL_TWO -> {
        int taken = Math.min(most, items.size());
        yield new Outcome<>(
            List.copyOf(items.subList(taken, items.size())), packed(items.subList(0, taken)));
      }
      default -> new Outcome<>(items, items.size());
    };
  }
}
