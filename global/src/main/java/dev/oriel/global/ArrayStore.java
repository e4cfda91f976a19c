package dev.oriel.global;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.global.support.Lockstep;
import java.lang.foreign.MemorySegment;

/** An array's window, with the epoch that lasts as long, and what is needed to find its way. */
record ArrayStore(Window window, Grid grid, ArrayType type, Communicator ranks) {
  /** No lock guards an array, so poison would only keep those who come later from all of it. */
  private static final Info HINTS = Info.of("oriel_no_poison", "true");

  static ArrayStore create(
      Communicator ranks, ArrayType type, Distribution distribution, long[] shape) {
    var steps = new Lockstep(ranks, "making an array");
    Grid grid = steps.each(() -> new Grid(shape, distribution, ranks.size()));
    steps.requireSame("array", type + " elements, " + grid);
    Window window =
        ranks.allocateWindow(grid.block(ranks.rank()).size() * Long.BYTES, Long.BYTES, HINTS);
    try {
      var _ = window.lockAll(Assertion.NO_CHECK);
    } catch (RmaException e) {
      window.close();
      throw e;
    }
    return new ArrayStore(window, grid, type, ranks);
  }

  Grid.Block block() {
    return grid.block(ranks.rank());
  }

  MemorySegment memory() {
    return window.memory().asSlice(0, block().size() * Long.BYTES);
  }

  void sync() {
    window.flushAll();
    window.sync();
    ranks.barrier();
    window.sync();
  }
}
