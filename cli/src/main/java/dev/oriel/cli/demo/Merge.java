package dev.oriel.cli.demo;

import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * Adds a private {@link Table} to the one in an owner's window, while other ranks do the same. The
 * owner's program takes no part.
 *
 * <p>All entries go over in one put. Then a compare-and-swap tries to link each from its slot. If
 * the slot is taken by the same word, the count is added there instead; if by another, the next
 * slot is tried. A word is in place before it is linked, so no rank ever waits for another.
 *
 * <p>A round trip costs as much as hundreds of operations. So each step is issued for a whole batch
 * of words, and one flush then brings in all the results.
 */
final class Merge {
  private static final int BATCH_WORDS = 2048;
  private static final MemorySegment EMPTY = MemorySegment.ofArray(new long[] {Table.EMPTY});
  private static final long[] NOT_FETCHED = {};

  private final Table source;
  private final Window window;
  private final int owner;
  private final long slots;
  private final List<Probe> batch = new ArrayList<>();
  private long sourceSlot = 1;

  /** Prepares a merge into a part that has {@code slots} slots, and room for all of the source. */
  Merge(Table source, Window window, int owner, long slots) {
    this.source = source;
    this.window = window;
    this.owner = owner;
    this.slots = slots;
  }

  void run() {
    if (source.added().words() == 0) {
      return;
    }
    // The lock is shared: it is the atomic operations that keep concurrent merges apart.
    try (Epoch _ = window.lock(LockType.SHARED, owner)) {
      long start = window.fetchAndAdd(owner, Table.END, source.added().longs());
      window.put(owner, start, source.entries());
      // A put is ordered with nothing. Without this flush, a link could arrive before its entry.
      window.flush(owner);

      while (refillBatch(start - source.firstEntry())) {
        batch.forEach(Probe::claimSlot);
        window.flush(owner);
        batch.forEach(Probe::fetchRival);
        window.flush(owner);
        batch.removeIf(Probe::settle);
      }
    }
  }

  /** Adds fresh words to those that need another try. Returns false when none is left. */
  private boolean refillBatch(long entriesMovedBy) {
    while (batch.size() < BATCH_WORDS && sourceSlot < source.firstEntry()) {
      long link = source.get(sourceSlot++);
      if (link != Table.EMPTY) {
        batch.add(new Probe(source.entry(link), link + entriesMovedBy));
      }
    }
    return !batch.isEmpty();
  }

  /** One word's search for its slot. Its arrays belong to Oriel from a call until the flush. */
  private final class Probe {
    private final Entry entry;
    private final long[] link;
    private final long[] found = new long[1];
    private long[] rivalSpelling = NOT_FETCHED;
    private long slot;

    Probe(Entry entry, long link) {
      this.entry = entry;
      this.link = new long[] {link};
      this.slot = Table.firstSlot(link, slots);
    }

    void claimSlot() {
      window.compareAndSwap(
          owner,
          slot,
          EMPTY,
          MemorySegment.ofArray(link),
          MemorySegment.ofArray(found),
          Datatype.LONG);
    }

    /** Equal tags make it likely that the slot holds this word; only the spelling proves it. */
    void fetchRival() {
      if (found[0] != Table.EMPTY && Table.sameTag(found[0], link[0])) {
        long start = Table.indexOf(found[0]) + 1;
        // A shorter rival may lie at the very end of the part.
        long available = window.byteSize(owner) / Long.BYTES - start;
        rivalSpelling = new long[(int) Math.min(entry.length() - 1, available)];
        window.get(owner, start, rivalSpelling);
      }
    }

    /** Returns true if the word is now counted. Otherwise moves on to the next slot. */
    boolean settle() {
      if (found[0] == Table.EMPTY) {
        return true;
      }
      if (entry.isSpelled(rivalSpelling)) {
        window.accumulateLong(owner, Table.indexOf(found[0]), entry.count(), Op.SUM);
        return true;
      }
      slot = Table.nextSlot(slot, slots);
      return false;
    }
  }
}
