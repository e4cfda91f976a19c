package dev.oriel.cli.demo;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of words and counts in one run of longs, on the heap or in a window:
 *
 * <pre>
 * | end | slot | slot | ... | count, spelling... | count, spelling... | free |
 * </pre>
 *
 * <p>{@code end} is the index of the first free long. A slot is 0 or a <em>link</em>: 32 bits of a
 * word's hash, its <em>tag</em>, above the index of its {@link Entry}. A link is one long so that
 * one compare-and-swap can add a word. Collisions move on to the next slot, and at least half of
 * the slots stay empty.
 *
 * <p>The methods here use loads and stores. {@link Merge} reaches the same layout from afar.
 */
final class Table {
  static final long END = 0;
  static final long EMPTY = 0;
  private static final long INDEX_MASK = 0xFFFF_FFFFL;

  /** A number of words, and the longs that their entries take. */
  record Size(long words, long longs) {
    static final Size ZERO = new Size(0, 0);

    Size plus(Size other) {
      return new Size(words + other.words, longs + other.longs);
    }

    /** Returns room for these, for {@code more}, and for enough besides to make growth rare. */
    Size grownFor(Size more) {
      return plus(this).plus(more);
    }

    boolean fitsIn(Size capacity) {
      return words <= capacity.words && longs <= capacity.longs;
    }

    long slots() {
      return 2 * words + 1;
    }

    /** Returns the number of longs in a table of this capacity. */
    long tableLength() {
      return 1 + slots() + longs;
    }
  }

  private final MemorySegment memory;

  /** The same memory, if it is on the heap: an array is fast long before the JIT has warmed up. */
  private final long @Nullable [] array;

  private final Size capacity;
  private final long slots;
  private long wordsAdded;

  /** Lays an empty table over zeroed memory. */
  Table(MemorySegment memory, Size capacity) {
    if (capacity.tableLength() > INDEX_MASK) {
      throw new OutOfMemoryError("one rank's part of the table would pass 32 GiB");
    }
    this.memory = memory;
    this.array = (long[]) memory.heapBase().orElse(null);
    this.capacity = capacity;
    this.slots = capacity.slots();
    set(END, 1 + slots);
  }

  static Table onHeap(Size capacity) {
    long[] memory = new long[Math.toIntExact(capacity.tableLength())];
    return new Table(MemorySegment.ofArray(memory), capacity);
  }

  static long link(long hashOrLink, long index) {
    return (hashOrLink & ~INDEX_MASK) | index;
  }

  static long indexOf(long link) {
    return link & INDEX_MASK;
  }

  static boolean sameTag(long link, long hashOrLink) {
    return (link ^ hashOrLink) >>> 32 == 0;
  }

  /** Needs only the tag, so that a word can move to another table without being hashed again. */
  static long firstSlot(long hashOrLink, long slots) {
    return 1 + (((hashOrLink >>> 32) * slots) >>> 32);
  }

  static long nextSlot(long slot, long slots) {
    return slot == slots ? 1 : slot + 1;
  }

  /** Loads the slot and the entry that {@link #add} will look at first. */
  long touch(long hash) {
    return get(indexOf(get(firstSlot(hash, slots))));
  }

  /** Counts a word once. Returns false, and changes nothing, if it is new and has no room. */
  boolean add(Word word, long hash) {
    long slot = firstSlot(hash, slots);
    for (long link; (link = get(slot)) != EMPTY; slot = nextSlot(slot, slots)) {
      if (sameTag(link, hash) && spells(indexOf(link), word)) {
        set(indexOf(link), get(indexOf(link)) + 1);
        return true;
      }
    }
    if (!added().plus(new Size(1, 1L + word.length())).fitsIn(capacity)) {
      return false;
    }
    long index = append(slot, hash, 1L + word.length());
    set(index, 1);
    for (int i = 0; i < word.length(); i++) {
      set(index + 1 + i, word.packed(i));
    }
    return true;
  }

  /** Copies the linked entries to an empty table that has room for them, and returns that. */
  Table copyTo(Table other) {
    for (long from = 1; from <= slots; from++) {
      long link = get(from);
      if (link != EMPTY) {
        long slot = firstSlot(link, other.slots);
        while (other.get(slot) != EMPTY) {
          slot = nextSlot(slot, other.slots);
        }
        long length = Entry.lengthAt(this::get, indexOf(link));
        long index = other.append(slot, link, length);
        for (long i = 0; i < length; i++) {
          other.set(index + i, get(indexOf(link) + i));
        }
      }
    }
    return other;
  }

  /** Returns what this object has added, which leaves out the words that a merge has linked. */
  Size added() {
    return new Size(wordsAdded, get(END) - firstEntry());
  }

  /** Measures the entries that slots link to. */
  Size linked() {
    long words = 0;
    long longs = 0;
    for (long slot = 1; slot <= slots; slot++) {
      if (get(slot) != EMPTY) {
        words++;
        longs += Entry.lengthAt(this::get, indexOf(get(slot)));
      }
    }
    return new Size(words, longs);
  }

  void forEach(Consumer<Entry> action) {
    for (long slot = 1; slot <= slots; slot++) {
      if (get(slot) != EMPTY) {
        action.accept(entry(get(slot)));
      }
    }
  }

  Size capacity() {
    return capacity;
  }

  Entry entry(long link) {
    return new Entry(this::get, indexOf(link));
  }

  long firstEntry() {
    return 1 + slots;
  }

  /** Returns all entries as one block, which starts at {@link #firstEntry}. */
  MemorySegment entries() {
    return memory.asSlice(firstEntry() * Long.BYTES, added().longs() * Long.BYTES);
  }

  long get(long index) {
    return array != null ? array[(int) index] : memory.getAtIndex(JAVA_LONG, index);
  }

  private void set(long index, long value) {
    if (array != null) {
      array[(int) index] = value;
    } else {
      memory.setAtIndex(JAVA_LONG, index, value);
    }
  }

  // A shorter spelling differs in its last long at the latest, so this never reads past one.
  private boolean spells(long index, Word word) {
    for (int i = 0; i < word.length(); i++) {
      if (get(index + 1 + i) != word.packed(i)) {
        return false;
      }
    }
    return true;
  }

  private long append(long slot, long hashOrLink, long length) {
    long index = get(END);
    set(END, index + length);
    set(slot, link(hashOrLink, index));
    wordsAdded++;
    return index;
  }
}
