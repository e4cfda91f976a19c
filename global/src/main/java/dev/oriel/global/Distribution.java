package dev.oriel.global;

import static dev.oriel.global.support.Arguments.given;

import dev.oriel.global.array.Cuts;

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
  public static final Distribution BLOCKS = new Distribution(new Cuts(null, null, new int[0]));

  private final Cuts cuts;

  private Distribution(Cuts cuts) {
    this.cuts = cuts;
  }

  static Cuts cutsOf(Distribution distribution) {
    return given(distribution, "distribution").cuts;
  }

  /**
   * Sets the number of blocks along each dimension. Their product must be the number of ranks,
   * which take the blocks by rows.
   */
  public Distribution withGrid(int... blocks) {
    return new Distribution(
        new Cuts(given(blocks, "grid").clone(), cuts.ghosts(), cuts.periodic()));
  }

  /** Sets, for each dimension, how many ghost cells lie on either side of a block. */
  public Distribution withGhosts(long... widths) {
    long[] ghosts = given(widths, "list of widths").clone();
    return new Distribution(new Cuts(cuts.counts(), ghosts, cuts.periodic()));
  }

  /** Sets the dimensions in which the ghost cells beyond one edge copy those at the other. */
  public Distribution withPeriodic(int... dimensions) {
    int[] periodic = given(dimensions, "list of dimensions").clone();
    return new Distribution(new Cuts(cuts.counts(), cuts.ghosts(), periodic));
  }
}
