package dev.oriel.global.map;

import static dev.oriel.Transaction.HERE;
import static dev.oriel.Transaction.LINK;
import static dev.oriel.global.map.MapLayout.FORM;
import static dev.oriel.global.map.MapLayout.FREE;
import static dev.oriel.global.map.MapLayout.LOOSE;

import dev.oriel.Transaction;

/**
 * Frees long chains that no bucket has: drafts, and entries that have been replaced. That takes
 * several transactions, and anybody may go on with it. So nobody needs to know whether a writer is
 * dead: one that was only slow finds its draft gone, and starts again.
 */
final class LooseSpills {
  private static final long STALL_NANOS = 1_000_000_000;
  private static final int MAX_AWAITED = 64;
  private static final long GONE = -1;

  private LooseSpills() {}

  static void free(MapTable table, int owner, long id) {
    MapLayout layout = table.layout();
    for (long count; (count = countOf(table, owner, id)) != GONE; ) {
      int piece = (int) Math.min(count, Transaction.MAX_LONGS);
      Transaction steps = table.begin().block().search(LOOSE, FORM, id);
      steps.expect(HERE + layout.count(), count);
      if (piece > 0) {
        steps.add(HERE + layout.count(), -piece).move(HERE + layout.chain(), FREE, piece);
      }
      if (piece == count) {
        steps.search(LOOSE, FORM, id).move(LINK, FREE, 1);
      }
      if (table.transact(owner, steps).isComplete() && piece == count) {
        return;
      }
    }
  }

  /**
   * Waits for the loose spills of a full part to go, and frees those that stand still for a second.
   */
  static void reclaim(MapTable table, int owner) {
    for (int awaited = 0; awaited < MAX_AWAITED; awaited++) {
      var first = table.transact(owner, table.begin().block().follow(LOOSE).get(HERE + FORM, 1));
      if (first.next() == 0) {
        return;
      }
      long id = first.next();
      var pause = new Pause();
      for (long seen = GONE, count; (count = countOf(table, owner, id)) != GONE; seen = count) {
        if (count != seen) {
          pause.extend();
        } else if (pause.hasLasted(STALL_NANOS)) {
          free(table, owner, id);
        }
        pause.sleep();
      }
    }
  }

  private static long countOf(MapTable table, int owner, long id) {
    Transaction steps = table.begin().block().search(LOOSE, FORM, id);
    var outcome = table.transact(owner, steps.get(HERE + table.layout().count(), 1));
    return outcome.next() == 0 ? GONE : outcome.next();
  }
}
