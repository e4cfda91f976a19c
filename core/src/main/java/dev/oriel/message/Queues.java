package dev.oriel.message;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A queue for each source and tag, from which any entry can be removed in constant time. The items
 * bring their own entries, so nothing is allocated but the table.
 */
@SuppressWarnings("ReferenceEquality")
final class Queues<T> {
  private static final int MIN_BUCKETS = 8;

  /** An item's place in a ring. The first of each ring is also in a bucket's chain. */
  static final class Entry<T> {
    private final T item;
    private int source;
    private long tag;
    private boolean queued;
    private Entry<T> previous = this;
    private Entry<T> next = this;
    private @Nullable Entry<T> chained;

    Entry(T item) {
      this.item = item;
    }
  }

  private @Nullable Entry<T>[] buckets = buckets(MIN_BUCKETS);
  private int rings;

  boolean isEmpty() {
    return rings == 0;
  }

  void clear() {
    for (Entry<T> first : buckets) {
      for (; first != null; first = first.chained) {
        for (Entry<T> entry = first; entry.queued; entry = entry.next) {
          entry.queued = false;
        }
      }
    }
    buckets = buckets(MIN_BUCKETS);
    rings = 0;
  }

  @Nullable T first(int source, long tag) {
    Entry<T> first = rings == 0 ? null : find(source, tag);
    return first == null ? null : first.item;
  }

  void forEach(int source, long tag, Consumer<T> action) {
    Entry<T> first = find(source, tag);
    for (Entry<T> entry = first; entry != null; entry = entry.next == first ? null : entry.next) {
      action.accept(entry.item);
    }
  }

  void add(Entry<T> entry, int source, long tag) {
    entry.source = source;
    entry.tag = tag;
    entry.queued = true;
    Entry<T> first = find(source, tag);
    if (first != null) {
      entry.previous = first.previous;
      entry.next = first;
      first.previous.next = entry;
      first.previous = entry;
    } else {
      chain(entry);
      if (++rings > buckets.length) {
        resize(4 * buckets.length);
      }
    }
  }

  /** Returns whether the entry was queued. */
  boolean remove(Entry<T> entry) {
    if (!entry.queued) {
      return false;
    }
    entry.queued = false;
    Entry<T> next = entry.next;
    boolean wasFirst = unchain(entry);
    if (next != entry) {
      entry.previous.next = next;
      next.previous = entry.previous;
      entry.previous = entry.next = entry;
      if (wasFirst) {
        chain(next);
      }
    } else if (--rings == 0 && buckets.length > 16 * MIN_BUCKETS) {
      buckets = buckets(MIN_BUCKETS);
    }
    return true;
  }

  private @Nullable Entry<T> find(int source, long tag) {
    Entry<T> first = buckets[bucket(source, tag)];
    while (first != null && (first.tag != tag || first.source != source)) {
      first = first.chained;
    }
    return first;
  }

  private void chain(Entry<T> first) {
    int bucket = bucket(first.source, first.tag);
    first.chained = buckets[bucket];
    buckets[bucket] = first;
  }

  private boolean unchain(Entry<T> entry) {
    int bucket = bucket(entry.source, entry.tag);
    Entry<T> before = null;
    for (Entry<T> first = buckets[bucket]; first != null; first = first.chained) {
      if (first == entry) {
        if (before == null) {
          buckets[bucket] = entry.chained;
        } else {
          before.chained = entry.chained;
        }
        entry.chained = null;
        return true;
      }
      before = first;
    }
    return false;
  }

  private void resize(int length) {
    @Nullable Entry<T>[] old = buckets;
    buckets = buckets(length);
    for (Entry<T> first : old) {
      while (first != null) {
        Entry<T> following = first.chained;
        chain(first);
        first = following;
      }
    }
  }

  /**
   * Programs count their tags up, so neighbouring tags get neighbouring buckets. A long backlog
   * then has no chains, and is read in the order of its memory, in which the collector also keeps
   * it. Only the rest of the key is scattered, which spreads tags with a stride.
   */
  private int bucket(int source, long tag) {
    int bits = Integer.numberOfTrailingZeros(buckets.length);
    long scattered = ((tag >>> bits) + ((long) source << 32)) * 0x9E3779B97F4A7C15L;
    return (int) (tag + (scattered >>> -bits)) & (buckets.length - 1);
  }

  @SuppressWarnings("unchecked")
  private static <T> @Nullable Entry<T>[] buckets(int length) {
    return (@Nullable Entry<T>[]) new Entry<?>[length];
  }
}
