package dev.oriel.cli.demo;

import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * The counts that a rank has not yet added to the map. A word that occurs a million times thus
 * crosses the network once.
 *
 * <p>The {@linkplain Entry entries} follow one another in one array. A slot is 0, or 32 bits of a
 * word's hash above the index of its entry. At least half of the slots stay empty.
 */
final class Tally implements Iterable<Entry> {
  static final int GROUP_WORDS = 128;

  private static final int FIRST_ENTRY = 1;

  private final long[] tags = new long[GROUP_WORDS];
  private long[] slots = new long[1024];
  private long[] entries = new long[1024];
  private int end = FIRST_ENTRY;
  private int size;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads.
  private long touched;

  static long tagOf(long hashOrSlot) {
    return hashOrSlot >>> 32;
  }

  /**
   * Counts up to {@link #GROUP_WORDS} words. In a large tally each costs two cache misses, and the
   * middle loop has no branch on what it loads, so the processor waits for many of them at once.
   */
  void add(Word[] words, int count) {
    for (int i = 0; i < count; i++) {
      tags[i] = tagOf(words[i].hash());
    }
    for (int i = 0; i < count; i++) {
      touched += entries[(int) slots[(int) tags[i] & (slots.length - 1)]];
    }
    for (int i = 0; i < count; i++) {
      add(words[i], tags[i]);
    }
  }

  /** Returns the number of distinct words. */
  int size() {
    return size;
  }

  /** Returns the bytes in use. Up to as many again are allocated. */
  long byteSize() {
    return (2L * size + end) * Long.BYTES;
  }

  @Override
  public Iterator<Entry> iterator() {
    return new Iterator<>() {
      private int index = FIRST_ENTRY;

      @Override
      public boolean hasNext() {
        return index < end;
      }

      @Override
      public Entry next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        Entry entry = Entry.at(entries, index);
        index += entry.length();
        return entry;
      }
    };
  }

  private void add(Word word, long tag) {
    int mask = slots.length - 1;
    int at = (int) tag & mask;
    for (long slot; (slot = slots[at]) != 0; at = (at + 1) & mask) {
      if (tagOf(slot) == tag && spells((int) slot, word)) {
        entries[(int) slot]++;
        return;
      }
    }
    slots[at] = tag << 32 | append(word);
    if (2 * ++size > slots.length) {
      doubleSlots();
    }
  }

  // A shorter spelling differs in its last long at the latest, so this never reads past one.
  private boolean spells(int index, Word word) {
    for (int i = 0; i < word.length(); i++) {
      if (entries[index + 1 + i] != word.packed(i)) {
        return false;
      }
    }
    return true;
  }

  private int append(Word word) {
    int index = end;
    end = Math.addExact(end, 1 + word.length());
    if (end > entries.length) {
      entries = Arrays.copyOf(entries, Math.max(end, 2 * index));
    }
    entries[index] = 1;
    for (int i = 0; i < word.length(); i++) {
      entries[index + 1 + i] = word.packed(i);
    }
    return index;
  }

  private void doubleSlots() {
    long[] old = slots;
    slots = new long[2 * old.length];
    int mask = slots.length - 1;
    for (long slot : old) {
      if (slot != 0) {
        int at = (int) tagOf(slot) & mask;
        while (slots[at] != 0) {
          at = (at + 1) & mask;
        }
        slots[at] = slot;
      }
    }
  }
}
