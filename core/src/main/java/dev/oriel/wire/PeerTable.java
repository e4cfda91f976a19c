package dev.oriel.wire;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something for each peer, in memory that grows with the peers in use. See {@link PeerIds}. */
public final class PeerTable<T> {
  private record Slot<T>(int peer, T value) {}

  private @Nullable Slot<T>[] slots = slots(4);
  private int count;

  public @Nullable T get(int peer) {
    Slot<T> slot = slots[indexOf(peer)];
    return slot == null ? null : slot.value;
  }

  /** Adds a peer that is not in the table, and returns its value. */
  public T add(int peer, T value) {
    if (2 * ++count > slots.length) {
      @Nullable Slot<T>[] old = slots;
      slots = slots(2 * old.length);
      for (Slot<T> slot : old) {
        if (slot != null) {
          slots[indexOf(slot.peer)] = slot;
        }
      }
    }
    slots[indexOf(peer)] = new Slot<>(peer, value);
    return value;
  }

  public void remove(int peer) {
    int index = indexOf(peer);
    if (slots[index] == null) {
      return;
    }
    slots[index] = null;
    count--;
    // Those behind it may have been placed there only because this slot was taken.
    int mask = slots.length - 1;
    for (int at = (index + 1) & mask; slots[at] != null; at = (at + 1) & mask) {
      Slot<T> slot = Objects.requireNonNull(slots[at]);
      slots[at] = null;
      slots[indexOf(slot.peer)] = slot;
    }
  }

  /** Returns a copy, in the order of the ids. */
  public List<T> values() {
    return Arrays.stream(slots)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparingInt(Slot::peer))
        .map(Slot::value)
        .toList();
  }

  public void clear() {
    slots = slots(4);
    count = 0;
  }

  private int indexOf(int peer) {
    int index = peer & (slots.length - 1);
    for (Slot<T> slot; (slot = slots[index]) != null && slot.peer != peer; ) {
      index = (index + 1) & (slots.length - 1);
    }
    return index;
  }

  @SuppressWarnings("unchecked")
  private static <T> @Nullable Slot<T>[] slots(int length) {
    return (@Nullable Slot<T>[]) new Slot<?>[length];
  }
}
