package dev.oriel.it.global;

import dev.oriel.global.Codec;
import dev.oriel.global.GlobalMap;
import dev.oriel.it.global.Linearizability.Call;
import dev.oriel.it.global.Linearizability.Outcome;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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

  static final int KEYS = 6;

  /** Repeats a number from 1 to 64 times, so that entries move, and a torn value shows. */
  static final Codec<Long> PADDED =
      Codec.of(
          MapCalls::padded,
          bytes -> {
            long value = Codec.LONG.decode(bytes, 0, Long.BYTES);
            if (!Arrays.equals(bytes, padded(value))) {
              throw new AssertionError("a torn value: " + Arrays.toString(bytes));
            }
            return value;
          });

  private MapCalls() {}

  private static byte[] padded(long value) {
    byte[] one = Codec.LONG.encode(value);
    byte[] all = new byte[Long.BYTES * (1 + (int) (value & 63))];
    for (int i = 0; i < all.length; i++) {
      all[i] = one[i % Long.BYTES];
    }
    return all;
  }

  /** Makes one call. It {@code adds} only to a map of plain numbers. */
  static void one(GlobalMap<Long, Long> map, boolean adds, RandomGenerator random, Recorder log) {
    int kind = random.nextInt(adds ? ADD + 1 : ADD);
    long key = random.nextInt(KEYS);
    long value = 1 + random.nextInt(1 << 30);
    long expected = kind == COMPARE_AND_SET ? record(log, map, GET, key, 0, 0) : 0;
    record(log, map, kind, key, value, expected);
  }

  static long record(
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
              case GET_ALL -> plain(map.getAll(List.of(key + KEYS, key)).get(1));
              case PUT_ALL -> {
                map.putAll(Map.of(key, value, key + KEYS, value));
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
