package dev.oriel.message;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A queue for each source and tag, from which any entry can be removed in constant time. */
final class Queues<T> {
  /** A link in a ring. Each ring has one without an item, which is also its key. */
  static final class Entry<T> {
    private final int source;
    private final long tag;
    private final @Nullable T item;

    /** The same item's place in another queue. */
    private final @Nullable Entry<T> sibling;

    private Entry<T> previous = this;
    private Entry<T> next = this;

    private Entry(int source, long tag, @Nullable T item, @Nullable Entry<T> sibling) {
      this.source = source;
      this.tag = tag;
      this.item = item;
      this.sibling = sibling;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Entry<?> key && key.source == source && key.tag == tag;
    }

    @Override
    public int hashCode() {
      return source * 0x9E3779B1 + Long.hashCode(tag);
    }
  }

  private final Map<Entry<T>, Entry<T>> rings = new HashMap<>();

  boolean isEmpty() {
    return rings.isEmpty();
  }

  void clear() {
    rings.clear();
  }

  @Nullable T first(int source, long tag) {
    Entry<T> ring = rings.isEmpty() ? null : rings.get(new Entry<T>(source, tag, null, null));
    return ring == null ? null : ring.next.item;
  }

  void forEach(int source, long tag, Consumer<T> action) {
    Entry<T> entry = rings.get(new Entry<T>(source, tag, null, null));
    while (entry != null && (entry = entry.next).item != null) {
      action.accept(entry.item);
    }
  }

  Entry<T> add(int source, long tag, T item, @Nullable Entry<T> sibling) {
    Entry<T> ring = rings.computeIfAbsent(new Entry<>(source, tag, null, null), key -> key);
    var entry = new Entry<>(source, tag, item, sibling);
    entry.previous = ring.previous;
    entry.next = ring;
    ring.previous.next = entry;
    ring.previous = entry;
    return entry;
  }

  /** Removes an entry and its siblings. */
  @SuppressWarnings("ReferenceEquality")
  void remove(@Nullable Entry<T> first) {
    for (Entry<T> entry = first; entry != null; entry = entry.sibling) {
      entry.previous.next = entry.next;
      entry.next.previous = entry.previous;
      if (entry.previous == entry.next) {
        rings.remove(entry.next);
      }
    }
  }
}
