package dev.oriel.global.map;

import static dev.oriel.Transaction.HERE;
import static dev.oriel.Transaction.LINK;
import static dev.oriel.global.map.MapLayout.FORM;
import static dev.oriel.global.map.MapLayout.FREE;
import static dev.oriel.global.map.MapLayout.KEY;
import static dev.oriel.global.map.MapLayout.LOOSE;

import dev.oriel.Transaction;
import dev.oriel.global.map.MapTask.Progress;
import dev.oriel.global.support.Longs;
import java.util.concurrent.ThreadLocalRandom;

/**
 * An entry that does not fit its cell, on its way into the map. Its chain holds a long with two
 * lengths, the key if that is stored as a digest, and the value. A chain never changes while a
 * bucket has its entry, so the id tells a reader that the pieces it has read belong together.
 *
 * <p>A short chain is written by the transaction that adds the entry. A long one is written first,
 * as a <em>draft</em> in the loose list, where others can {@linkplain LooseSpills free} it if its
 * writer dies.
 */
final class Spill {
  private static final int MAX_SHORT_CELLS = 128;
  private static final int MAX_SHORT_LONGS = 3000;

  /** What the steps for a piece of a draft take beside its cells. */
  private static final int STEP_LONGS = 24;

  private final MapLayout layout;
  private final long[] identity;
  private final long[] data;
  private final int cells;
  private long id = newId();
  private boolean drafted;

  Spill(MapLayout layout, long[] identity, byte[] key, byte[] value) {
    this.layout = layout;
    this.identity = identity;
    byte[] longKey = MapLayout.isDigest(identity) ? key : new byte[0];
    cells =
        Math.ceilDiv(
            1 + Longs.needed(longKey.length) + Longs.needed(value.length), layout.dataLongs());
    data = new long[Math.multiplyExact(cells, layout.dataLongs())];
    data[0] = (long) longKey.length << 32 | value.length;
    Longs.pack(value, 0, data, Longs.pack(longKey, 0, data, 1));
  }

  private static long newId() {
    return ThreadLocalRandom.current().nextLong() | MapLayout.SPILLS;
  }

  static byte[] keyIn(long[] data) {
    return Longs.unpack(data, 1, (int) (data[0] >>> 32));
  }

  static byte[] valueIn(long[] data) {
    return Longs.unpack(data, 1 + Longs.needed((int) (data[0] >>> 32)), (int) data[0]);
  }

  /** Returns the most cells of a chain that one block writes, reads or frees. */
  static int shortCells(MapLayout layout) {
    return Math.min(MAX_SHORT_CELLS, MAX_SHORT_LONGS / (layout.cellLongs() + 1));
  }

  boolean isDrafted() {
    return drafted;
  }

  boolean needsDraft() {
    return !drafted && cells > shortCells(layout);
  }

  /** Returns the longs that its chain takes in the block that adds it. */
  int longsInBlock() {
    return cells > shortCells(layout) ? 0 : cells * (layout.cellLongs() + 1);
  }

  /** Returns the free cells that {@link #insert} takes. */
  int cellsToInsert() {
    return drafted ? 0 : 1 + cells;
  }

  /** Tests that {@link #insert} will work, once so many cells have been freed. */
  void testRoom(Transaction steps, long freed) {
    if (drafted) {
      steps.search(LOOSE, FORM, id).expect(HERE + layout.count(), cells);
    } else if (freed < 1 + cells) {
      steps.move(FREE, FREE, (int) (1 + cells - freed));
    }
  }

  void insert(Transaction steps, long bucket) {
    if (drafted) {
      steps.search(LOOSE, FORM, id).move(LINK, bucket, 1);
    } else {
      prepend(head(steps, bucket), 0, cells);
    }
  }

  /** Writes the draft, from its end. Returns AGAIN, or else why nothing is left of it. */
  Progress draft(MapTable table, int owner) {
    id = newId();
    Transaction steps = head(table.begin().block(), LOOSE);
    for (int end = cells; end > 0; steps = MapTable.begin(steps).block().search(LOOSE, FORM, id)) {
      // A smaller count means that another has begun to free it.
      steps.expect(HERE + layout.count(), cells - end);
      int start = Math.max(0, end - (steps.room() - STEP_LONGS) / (layout.cellLongs() + 1));
      prepend(steps, start, end).block().follow(LOOSE).get(HERE, 2);
      Transaction.Outcome outcome = table.transact(owner, steps);
      if (!outcome.isComplete()) {
        LooseSpills.free(table, owner, id);
        return ranOutAlone(outcome, end == cells) ? Progress.FULL : Progress.CROWDED;
      }
      end = start;
    }
    drafted = true;
    return Progress.AGAIN;
  }

  /** Returns whether a piece of the draft failed for room, with no other spill loose just then. */
  private boolean ranOutAlone(Transaction.Outcome outcome, boolean firstPiece) {
    boolean freedByAnother = outcome.next() == 0 ? !firstPiece : outcome.next() == 0;
    outcome.nextBlock();
    return !freedByAnother
        && (outcome.next() == 0 || (outcome.next() == 0 && outcome.next() == id));
  }

  /** Gives up the draft, if there is one. */
  void discard(MapTable table, int owner) {
    if (drafted) {
      drafted = false;
      LooseSpills.free(table, owner, id);
    }
  }

  private Transaction head(Transaction steps, long list) {
    return steps
        .move(FREE, list, 1)
        .put(HERE + FORM, id)
        .put(HERE + KEY, identity)
        .put(HERE + layout.chain(), 0, 0);
  }

  /** Puts some of the cells before the chain of the entry at the cursor. */
  private Transaction prepend(Transaction steps, int start, int end) {
    steps.move(FREE, HERE + layout.chain(), end - start).add(LINK + 1, end - start);
    for (int cell = start; cell < end; cell++) {
      if (cell > start) {
        steps.follow(HERE);
      }
      steps.put(HERE + 1, data, cell * layout.dataLongs(), layout.dataLongs());
    }
    return steps;
  }
}
