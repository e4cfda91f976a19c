package dev.oriel.message;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue for each source and tag, from which any entry can be removed in constant time. */
final class Queues<T> {
  private record Key(int source, long tag) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && key.source == source && key.tag == tag;
    }

    @Override
    public int hashCode() {
      return source * 0x9E3779B1 + Long.hashCode(tag);
    }
  }

  /** A link in a ring. Each ring has one without an item, which stands before its first. */
  static final class Entry<T> {
    private final Key key;
    private final @Nullable T item;
    private Entry<T> previous = this;
    private Entry<T> next = this;

    private Entry(Key key, @Nullable T item) {
      this.key = key;
      this.item = item;
    }
  }

  private final Map<Key, Entry<T>> rings = new HashMap<>();

  boolean isEmpty() {
    return rings.isEmpty();
  }

  void clear() {
    rings.clear();
  }

  @Nullable T first(int source, long tag) {
    Entry<T> ring = rings.isEmpty() ? null : rings.get(new Key(source, tag));
    return ring == null ? null : ring.next.item;
  }

  Entry<T> add(int source, long tag, T item) {
    Entry<T> ring = rings.computeIfAbsent(new Key(source, tag), key -> new Entry<>(key, null));
    var entry = new Entry<>(ring.key, item);
    entry.previous = ring.previous;
    entry.next = ring;
    ring.previous.next = entry;
    ring.previous = entry;
    return entry;
  }

  @SuppressWarnings("ReferenceEquality")
  void remove(Entry<T> entry) {
    entry.previous.next = entry.next;
    entry.next.previous = entry.previous;
    if (entry.previous == entry.next) {
      rings.remove(entry.key);
    }
    // Whoever keeps the entry must not keep the rest of the queue alive.
    entry.previous = entry.next = entry;
  }
}
