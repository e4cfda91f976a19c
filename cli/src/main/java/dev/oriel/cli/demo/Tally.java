package dev.oriel.cli.demo;

import dev.oriel.cli.demo.Table.Size;
import java.util.Arrays;
import java.util.List;

/**
 * The counts that a rank has not yet merged: one private table for each rank that owns words. A
 * word that occurs a million times thus crosses the network once.
 */
final class Tally {
  static final int GROUP_WORDS = 128;

  private final Table[] tables;
  private final long[] hashes = new long[GROUP_WORDS];

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads.
  private long touched;

  Tally(int ranks) {
    tables = new Table[ranks];
    Arrays.setAll(tables, _ -> Table.onHeap(Size.ZERO));
  }

  /**
   * Counts up to {@link #GROUP_WORDS} words. In a large table each costs two cache misses, and the
   * middle loop has no branch on what it loads, so the processor waits for many of them at once.
   */
  void add(List<Word> words) {
    for (int i = 0; i < words.size(); i++) {
      hashes[i] = words.get(i).hash();
    }
    for (int i = 0; i < words.size(); i++) {
      touched += tables[ownerOf(hashes[i])].touch(hashes[i]);
    }
    for (int i = 0; i < words.size(); i++) {
      add(words.get(i), hashes[i]);
    }
  }

  // The upper half of the hash picks the slot, so the owner must come from the lower.
  private int ownerOf(long hash) {
    return (int) (((hash & 0xFFFF_FFFFL) * tables.length) >>> 32);
  }

  private void add(Word word, long hash) {
    int owner = ownerOf(hash);
    while (!tables[owner].add(word, hash)) {
      Table full = tables[owner];
      tables[owner] =
          full.copyTo(Table.onHeap(full.added().grownFor(new Size(1, 1L + word.length()))));
    }
  }

  Table ownedBy(int rank) {
    return tables[rank];
  }

  /** Returns the bytes in use. Up to as many again are allocated. */
  long byteSize() {
    long longs = 0;
    for (Table table : tables) {
      longs += table.added().tableLength();
    }
    return longs * Long.BYTES;
  }
}
