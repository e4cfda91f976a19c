package dev.oriel.global.array;

import dev.oriel.WindowAccess;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Fills one block's ghost cells, corners included, from the blocks that own them. */
final class Ghosts {
  /** Consecutive indexes in one dimension, and where this block's memory has the first. */
  private record Run(long from, long length, long local, boolean ghostly) {}

  private final WindowAccess window;
  private final Patches patches;
  private final Grid.Block block;
  private final List<List<Run>> runs = new ArrayList<>();
  private final long[] from;
  private final long[] to;

  Ghosts(WindowAccess window, Patches patches, Grid grid, Grid.Block block) {
    this.window = window;
    this.patches = patches;
    this.block = block;
    from = new long[grid.shape.length];
    to = new long[from.length];
    for (int d = 0; d < from.length && block.size() > 0; d++) {
      long start = block.from()[d];
      long end = block.to()[d];
      long width = grid.ghosts[d];
      var line = new ArrayList<>(List.of(new Run(start, end - start, width, false)));
      addSide(line, grid, d, start - width, 0);
      addSide(line, grid, d, end, width + end - start);
      runs.add(line);
    }
  }

  private static void addSide(List<Run> line, Grid grid, int d, long first, long local) {
    long length = grid.shape[d];
    long end = first + grid.ghosts[d];
    for (long at = first; at < end; ) {
      long wrapped = Math.floorMod(at, length);
      long count = Math.min(end - at, length - wrapped);
      if (grid.periodic[d] || wrapped == at) {
        line.add(new Run(wrapped, count, local + at - first, true));
      }
      at += count;
    }
  }

  void fill(MemorySegment memory) {
    var owners = new Owners(window);
    owners.run(() -> fill(owners, memory, 0, false));
  }

  /** Takes every choice of one run for each dimension, but for the block itself. */
  private void fill(Owners owners, MemorySegment memory, int d, boolean ghostly) {
    if (d < runs.size()) {
      for (Run run : runs.get(d)) {
        from[d] = run.from;
        to[d] = run.from + run.length;
        long skipped = run.local * block.strides()[d];
        fill(owners, memory.asSlice(skipped * Long.BYTES), d + 1, ghostly || run.ghostly);
      }
    } else if (ghostly) {
      patches.split(owners, from, to, memory, block.strides(), window::get);
    }
  }
}
