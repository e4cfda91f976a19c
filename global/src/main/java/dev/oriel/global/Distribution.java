package dev.oriel.global;

import org.jspecify.annotations.Nullable;

/**
 * How an array is cut into blocks, one for each rank, and which ghost cells surround them.
 * Immutable.
 *
 * {@snippet :
 * Distribution.BLOCKS.withGrid(world.size(), 1).withGhosts(1, 0) // whole rows, and one more each way
 * }
 */
public final class Distribution {
  /** Blocks as near to cubes as the number of ranks allows, with no ghost cells. */
  public static final Distribution BLOCKS = new Distribution(null, null, new int[0]);

  final int @Nullable [] grid;
  final long @Nullable [] ghosts;
  final int[] periodic;

  private Distribution(int @Nullable [] grid, long @Nullable [] ghosts, int[] periodic) {
    this.grid = grid;
    this.ghosts = ghosts;
    this.periodic = periodic;
  }

  /**
   * Sets the number of blocks along each dimension. Their product must be the number of ranks,
   * which take the blocks by rows.
   */
  public Distribution withGrid(int... blocks) {
    return new Distribution(ArrayChecks.given(blocks, "grid").clone(), ghosts, periodic);
  }

  /** Sets, for each dimension, how many ghost cells lie on either side of a block. */
  public Distribution withGhosts(long... widths) {
    return new Distribution(grid, ArrayChecks.given(widths, "list of widths").clone(), periodic);
  }

  /** Sets the dimensions in which the ghost cells beyond one edge copy those at the other. */
  public Distribution withPeriodic(int... dimensions) {
    return new Distribution(
        grid, ghosts, ArrayChecks.given(dimensions, "list of dimensions").clone());
  }
}
