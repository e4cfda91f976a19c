package dev.oriel.global.array;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Info;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.global.support.Lockstep;
import java.lang.foreign.MemorySegment;

/** An array as a rank has it, with the calls that need a block or a communicator. */
public record ArrayStore(Window window, Grid grid, ArrayType type, Communicator ranks)
    implements ArrayAccess {
  /** No lock guards an array, so poison would only keep those who come later from all of it. */
  private static final Info HINTS = Info.of("oriel_no_poison", "true");

  public static ArrayStore create(Communicator ranks, ArrayType type, Cuts cuts, long[] shape) {
    var steps = new Lockstep(ranks, "making an array");
    Grid grid = steps.each(() -> new Grid(shape, cuts, ranks.size()));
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

  public Grid.Block block() {
    return grid.block(ranks.rank());
  }

  public MemorySegment memory() {
    return window.memory().asSlice(0, block().size() * Long.BYTES);
  }

  public void updateGhosts(Patches patches) {
    sync();
    new Ghosts(window, patches, grid, block()).fill(memory());
    sync();
  }

  public void sync() {
    window.flushAll();
    window.sync();
    ranks.barrier();
    window.sync();
  }
}
