package dev.oriel.global;

import static dev.oriel.global.support.Arguments.given;

import dev.oriel.Client;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.global.map.ClientHome;
import dev.oriel.global.map.MapCall;
import dev.oriel.global.map.MapCall.Kind;
import dev.oriel.global.map.MapHome;
import dev.oriel.global.map.RankHome;
import dev.oriel.global.support.Lockstep;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A hash map whose entries are spread over the ranks. Any thread of any rank or client may use it,
 * and a key's owner makes no call for that.
 *
 * {@snippet :
 * try (var counts = GlobalMap.create(world, Codec.STRING, Codec.LONG, 100_000)) {
 *   counts.add("oriel", 1L);
 *   world.barrier();
 *   IO.println(counts.get("oriel"));
 * }
 * }
 *
 * <p>The calls on one key are linearizable: each takes effect at one moment between its start and
 * its return. A batch does so for each of its keys, and not for all at once. A process that dies in
 * a call leaves the old value or the new one, and holds nobody up. Calls finish in spite of an
 * interrupt, and keep the interrupt status.
 *
 * <p>Keys and values are never null, and are equal if their {@linkplain Codec bytes} are. A call
 * that finds no room throws {@link MapFullException}. One on a key whose owner has failed throws
 * {@link ErrorClass#PROC_FAILED}, and a batch does so once its other keys are done.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class GlobalMap<K, V> implements AutoCloseable {
  private static final int KEY_BYTES = 31;
  private static final int VALUE_BYTES = 16;

  private final MapHome home;
  private final Codec<K> keys;
  private final Codec<V> values;

  private GlobalMap(MapHome home, Codec<K> keys, Codec<V> values) {
    this.home = home;
    this.keys = keys;
    this.values = values;
  }

  /** As the other form, for keys of up to 31 bytes and values of up to 16. */
  public static <K, V> GlobalMap<K, V> create(
      Communicator ranks, Codec<K> keys, Codec<V> values, long capacity) {
    return create(ranks, keys, values, capacity, KEY_BYTES, VALUE_BYTES);
  }

  /**
   * Makes an empty map with room for {@code capacity} entries, on all ranks together. Collective.
   *
   * <p>Each entry has a cell for a key and a value of these sizes, and most calls on it take one
   * round trip. Larger entries, of any size, take several cells and several round trips.
   *
   * @param keyBytes up to 254
   * @param valueBytes up to 4,096
   */
  public static <K, V> GlobalMap<K, V> create(
      Communicator ranks,
      Codec<K> keys,
      Codec<V> values,
      long capacity,
      int keyBytes,
      int valueBytes) {
    var lockstep = new Lockstep(ranks, "GlobalMap.create");
    List<String> codecs = lockstep.each(() -> List.of(Codecs.nameOf(keys), Codecs.nameOf(values)));
    lockstep.requireSame(
        "codecs and sizes", List.of(codecs, capacity, keyBytes, valueBytes).toString());
    var home = RankHome.create(ranks, codecs.get(0), codecs.get(1), capacity, keyBytes, valueBytes);
    return new GlobalMap<>(home, keys, values);
  }

  /** Opens a map that a job has {@linkplain #publish published}. It stays usable as that grows. */
  public static <K, V> GlobalMap<K, V> open(
      Client client, String name, Codec<K> keys, Codec<V> values) {
    var home = ClientHome.open(client, name, Codecs.nameOf(keys), Codecs.nameOf(values));
    return new GlobalMap<>(home, keys, values);
  }

  /** Returns a key's value, or null. */
  public @Nullable V get(K key) {
    return decode(run(key, call(Kind.GET, key, null, true)).old());
  }

  /** Returns whether a key has a value. */
  public boolean containsKey(K key) {
    return run(key, call(Kind.GET, key, null, false)).found();
  }

  /** Gives a key a value, and returns its old one, or null. */
  public @Nullable V put(K key, V value) {
    return decode(run(key, call(Kind.SET, key, encode(value), true)).old());
  }

  /** Gives a key a value and returns null, unless it has one, which it then returns. */
  public @Nullable V putIfAbsent(K key, V value) {
    return decode(run(key, call(Kind.SET_IF_ABSENT, key, encode(value), true)).old());
  }

  /** Removes a key's value and returns it, or null. Its room can be used again at once. */
  public @Nullable V remove(K key) {
    return decode(run(key, call(Kind.SET, key, null, true)).old());
  }

  /**
   * Gives a key a value if it has the expected one, and returns whether it had. Null stands for no
   * value on either side.
   */
  public boolean compareAndSet(K key, @Nullable V expected, @Nullable V value) {
    byte[] next = value == null ? null : encode(value);
    if (expected == null) {
      return !run(key, call(next == null ? Kind.GET : Kind.SET_IF_ABSENT, key, next, false))
          .found();
    }
    return run(key, call(Kind.SET_IF_EQUAL, key, next, true).expecting(encode(expected))).changed();
  }

  /**
   * Adds to a key's value, or to zero if it has none, and returns the sum. The values must have
   * {@link Codec#LONG}, {@link Codec#INTEGER} or {@link Codec#DOUBLE}. Integers wrap.
   */
  public V add(K key, V delta) {
    Codecs.Numeric<V> number = number();
    V old = decode(run(key, addition(number, encodeKey(key), encode(delta), true)).old());
    return old == null ? delta : number.sum(old, delta);
  }

  /** Returns the values of some keys in their order, with null for each key that has none. */
  public List<@Nullable V> getAll(Collection<? extends K> wanted) {
    var order = new ArrayList<K>(given(wanted, "collection of keys"));
    var found = new ArrayList<@Nullable V>(order.size());
    for (MapCall call : home.make(order.size(), i -> call(Kind.GET, order.get(i), null, true))) {
      found.add(decode(call.old()));
    }
    return found;
  }

  /** Puts many entries. */
  public void putAll(Map<? extends K, ? extends V> entries) {
    storeEach(entries, (key, value) -> home.call(Kind.SET, key, value, false));
  }

  /** Adds to many values, as {@link #add} does. */
  public void addAll(Map<? extends K, ? extends V> deltas) {
    Codecs.Numeric<V> number = number();
    storeEach(deltas, (key, delta) -> addition(number, key, delta, false));
  }

  /** Removes many keys, and returns how many had a value. */
  public int removeAll(Collection<? extends K> unwanted) {
    List<byte[]> all = given(unwanted, "collection of keys").stream().map(this::encodeKey).toList();
    MapCall[] calls = home.make(all.size(), i -> home.call(Kind.SET, all.get(i), null, false));
    return (int) Stream.of(calls).filter(MapCall::changed).count();
  }

  /**
   * Gives an action each entry that this rank owns, in no order. It sees every key that stays in
   * the map meanwhile, and none twice. The action may use the map. A client owns nothing, and gets
   * {@link ErrorClass#RMA_FLAVOR}.
   */
  public void forEachLocal(BiConsumer<? super K, ? super V> action) {
    given(action, "action");
    atRank("forEachLocal")
        .forEachLocal(
            (key, value) ->
                action.accept(
                    keys.decode(key, 0, key.length), values.decode(value, 0, value.length)));
  }

  /** Returns the number of entries. It is exact if nobody adds or removes any meanwhile. */
  public long size() {
    return home.size();
  }

  /** Returns the capacity that it was made with, or has grown to as far as this process knows. */
  public long capacity() {
    return home.capacity();
  }

  /** Returns the rank that holds a key. That never changes, but differs from map to map. */
  public int ownerOf(K key) {
    return call(Kind.GET, key, null, false).owner();
  }

  /**
   * Makes room for {@code capacity} entries, unless there is already. It is collective, on the
   * communicator that made the map. Other threads' and clients' calls wait meanwhile. Each rank
   * needs the old memory and the new for a moment; if one lacks that, all throw and nothing
   * changes. Once all ranks have agreed on the capacity, it finishes in spite of an interrupt. If a
   * rank fails after the entries have begun to move, clients lose the map.
   */
  public void grow(long capacity) {
    atRank("grow").grow(capacity);
  }

  /** Lets clients {@link #open} it by a name, until it is closed. Collective. */
  public void publish(String name) {
    atRank("publish").publish(name, false);
  }

  /** As {@link #publish}, but a client's updates throw {@link ErrorClass#ACCESS}. */
  public void publishReadOnly(String name) {
    atRank("publishReadOnly").publish(name, true);
  }

  /**
   * Ends this process's use of the map, once its threads' calls have returned. It waits for no
   * other rank, and this rank's entries stay in reach until all ranks have closed.
   */
  @Override
  public void close() {
    home.close();
  }

  private MapCall call(Kind kind, K key, byte @Nullable [] operand, boolean answers) {
    return home.call(kind, encodeKey(key), operand, answers);
  }

  private byte[] encodeKey(K key) {
    return Codecs.encode(keys, key, "key");
  }

  private MapCall addition(Codecs.Numeric<V> number, byte[] key, byte[] delta, boolean answers) {
    Kind kind = number instanceof Codecs.OfLong ? Kind.ADD_LONG : Kind.ADD;
    return home.call(kind, key, delta, answers).adding(number);
  }

  private byte[] encode(V value) {
    return Codecs.encode(values, value, "value");
  }

  private @Nullable V decode(byte @Nullable [] bytes) {
    return bytes == null ? null : values.decode(bytes, 0, bytes.length);
  }

  private MapCall run(K key, MapCall call) {
    if (home.make(1, _ -> call)[0].wasRefused()) {
      throw full(call, List.of(key));
    }
    return call;
  }

  /** Encodes all before it stores any, so that a bad one changes nothing. */
  private void storeEach(
      Map<? extends K, ? extends V> entries, BiFunction<byte[], byte[], MapCall> callOf) {
    var order = new ArrayList<K>(given(entries, "map of entries").size());
    var bytes = new ArrayList<byte[]>(2 * entries.size());
    entries.forEach(
        (key, value) -> {
          order.add(key);
          bytes.add(encodeKey(key));
          bytes.add(encode(value));
        });
    MapCall[] calls =
        home.make(order.size(), i -> callOf.apply(bytes.get(2 * i), bytes.get(2 * i + 1)));
    int[] refused = IntStream.range(0, calls.length).filter(i -> calls[i].wasRefused()).toArray();
    if (refused.length > 0) {
      throw full(calls[refused[0]], IntStream.of(refused).mapToObj(order::get).toList());
    }
  }

  private MapFullException full(MapCall first, List<K> refusedKeys) {
    return new MapFullException(
        ("the map is full: %s, and %d of this call's were not stored; remove some, or grow it"
                + " beyond its capacity of %d")
            .formatted(home.describeFull(first.owner()), refusedKeys.size(), capacity()),
        refusedKeys);
  }

  private Codecs.Numeric<V> number() {
    if (values instanceof Codecs.Numeric<V> number) {
      return number;
    }
    throw new RmaException(
        ErrorClass.TYPE, "only values with Codec.LONG, INTEGER or DOUBLE can be added to");
  }

  private RankHome atRank(String call) {
    if (home instanceof RankHome rank) {
      return rank;
    }
    throw new RmaException(ErrorClass.RMA_FLAVOR, call + " is for a map's ranks, not its clients");
  }
}
