package dev.oriel.it.global;

import dev.oriel.global.Codec;
import dev.oriel.global.GlobalMap;
import dev.oriel.it.global.Linearizability.Call;
import dev.oriel.it.global.Linearizability.Outcome;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Random calls on a few keys of a map, and what a plain map would answer. 0 stands for null. */
final class MapCalls {
  static final int GET = 0;
  static final int PUT = 1;
  static final int PUT_IF_ABSENT = 2;
  static final int REMOVE = 3;
  static final int COMPARE_AND_SET = 4;
  static final int GET_ALL = 5;
  static final int PUT_ALL = 6;
  static final int ADD = 7;

  static final Codec<Long> SHORT_PADDED = padded(value -> 1 + (int) (value & 63));

  /** Its values fit a cell, a short chain, a draft, or several transactions. */
  static final Codec<Long> PADDED =
      padded(value -> new int[] {1, 1, 2, 2, 9, 60, 1000, 9000}[(int) (value & 7)]);

  private MapCalls() {}

  /** Repeats a number, so that a torn value shows. */
  private static Codec<Long> padded(LongToIntFunction copies) {
    Function<Long, byte[]> encoder =
        value -> {
          var bytes = ByteBuffer.allocate(Long.BYTES * copies.applyAsInt(value));
          while (bytes.hasRemaining()) {
            bytes.putLong(value);
          }
          return bytes.array();
        };
    return Codec.of(
        encoder,
        bytes -> {
          long value = ByteBuffer.wrap(bytes).getLong();
          if (!Arrays.equals(bytes, encoder.apply(value))) {
            throw new AssertionError("the value " + value + " is torn");
          }
          return value;
        });
  }

  /** Makes one call on one of the keys. It {@code adds} only to a map of plain numbers. */
  static void one(
      GlobalMap<Long, Long> map, long[] keys, boolean adds, RandomGenerator random, Recorder log) {
    int kind = random.nextInt(adds ? ADD + 1 : ADD);
    long key = keys[random.nextInt(keys.length)];
    long value = 1L + random.nextInt(1 << 30);
    long expected = kind == COMPARE_AND_SET ? get(map, key, log) : 0;
    record(log, map, kind, key, value, expected);
  }

  static long get(GlobalMap<Long, Long> map, long key, Recorder log) {
    return record(log, map, GET, key, 0, 0);
  }

  private static long record(
      Recorder log, GlobalMap<Long, Long> map, int kind, long key, long value, long expected) {
    return log.record(
        kind,
        key,
        value,
        expected,
        () ->
            switch (kind) {
              case GET -> plain(map.get(key));
              case PUT -> plain(map.put(key, value));
              case PUT_IF_ABSENT -> plain(map.putIfAbsent(key, value));
              case REMOVE -> plain(map.remove(key));
              case COMPARE_AND_SET ->
                  map.compareAndSet(key, expected == 0 ? null : expected, value) ? 1 : 0;
              case GET_ALL -> plain(map.getAll(List.of(key, key)).get(1));
              case PUT_ALL -> {
                map.putAll(Map.of(key, value));
                yield 0;
              }
              default -> map.add(key, value);
            });
  }

  private static long plain(@Nullable Long value) {
    return value == null ? 0 : value;
  }

  static boolean areLinearizable(List<Call> history) {
    return history.stream().collect(Collectors.groupingBy(Call::key)).values().stream()
        .allMatch(ofKey -> Linearizability.holds(ofKey, 0L, MapCalls::apply));
  }

  private static Outcome<Long> apply(Long old, Call call) {
    long value = call.first();
    return switch (call.kind()) {
      case GET, GET_ALL -> new Outcome<>(old, old);
      case PUT -> new Outcome<>(value, old);
      case PUT_IF_ABSENT -> new Outcome<>(old == 0 ? value : old, old);
      case REMOVE -> new Outcome<>(0L, old);
      case COMPARE_AND_SET ->
          old == call.second() ? new Outcome<>(value, 1) : new Outcome<>(old, 0);
      case PUT_ALL -> new Outcome<>(value, 0);
      default -> new Outcome<>(old + value, old + value);
    };
  }
}
