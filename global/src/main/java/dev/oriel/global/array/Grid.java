package dev.oriel.global.array;

import static dev.oriel.global.support.Arguments.given;
import static java.util.Objects.requireNonNullElseGet;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.ArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Which rank holds which elements of an array, and where in its part. Units are elements. */
public final class Grid {
  /** As in NumPy. */
  private static final int MAX_DIMENSIONS = 64;

  /** Keeps every count of bytes within a {@code long}. */
  private static final long MAX_ELEMENTS = 1L << 59;

  /**
   * One rank's elements.
   *
   * @param shape the lengths of its memory, ghost cells included
   * @param origin the place that index 0 would have in that memory
   * @param size the elements in that memory
   */
  @SuppressWarnings("ArrayRecordComponent") // Blocks are never compared.
  public record Block(
      int rank, long[] from, long[] to, long[] shape, long[] strides, long origin, long size) {
    /** Returns the place of the index that starts at {@code indexes[at]}. */
    long placeOf(long[] indexes, int at) {
      long place = origin;
      for (int d = 0; d < strides.length; d++) {
        place += indexes[at + d] * strides[d];
      }
      return place;
    }
  }

  final long[] shape;
  final int[] counts;
  final long[] ghosts;
  final boolean[] periodic;
  private final Axis[] axes;

  /** Made at first use. They are immutable, so threads may race to make one. */
  private final @Nullable Block[] blocks;

  Grid(long[] shape, Cuts cuts, int ranks) {
    this.shape = given(shape, "shape").clone();

    ghosts = requireNonNullElseGet(cuts.ghosts(), () -> new long[shape.length]);
    ArrayChecks.dimensions(ghosts.length, shape, "list of ghost widths");
    checkSize(this.shape, ghosts);
    counts = requireNonNullElseGet(cuts.counts(), () -> nearCubes(shape, ranks));
    checkCounts(ranks);
    periodic = new boolean[shape.length];
    for (int d : cuts.periodic()) {
      if (d < 0 || d >= shape.length) {
        throw new RmaException(
            ErrorClass.ARG,
            "the shape %s has no dimension %d to be periodic".formatted(Arrays.toString(shape), d));
      }
      periodic[d] = true;
    }
    axes = new Axis[shape.length];
    Arrays.setAll(axes, d -> new Axis(shape[d], counts[d]));
    blocks = new Block[ranks];
  }

  private static void checkSize(long[] shape, long[] ghosts) {
    if (shape.length > MAX_DIMENSIONS) {
      throw new RmaException(
          ErrorClass.SIZE,
          "the shape has %d dimensions, and the limit is %d"
              .formatted(shape.length, MAX_DIMENSIONS));
    }
    double elements = 1;
    for (int d = 0; d < shape.length; d++) {
      if (shape[d] < 0 || ghosts[d] < 0) {
        throw new RmaException(
            ErrorClass.SIZE,
            "dimension %d has the length %d and %d ghost cells, but neither may be negative"
                .formatted(d, shape[d], ghosts[d]));
      }
      elements *= Math.max(1, shape[d] + 2.0 * ghosts[d]);
    }
    if (elements > (double) MAX_ELEMENTS) {
      throw new RmaException(
          ErrorClass.SIZE,
          "the shape %s is too large: with its ghost cells, the limit is %d elements"
              .formatted(Arrays.toString(shape), MAX_ELEMENTS));
    }
  }

  private void checkCounts(int ranks) {
    ArrayChecks.dimensions(counts.length, shape, "grid");
    double product = 1;
    for (int count : counts) {
      product *= Math.max(count, 0);
    }
    if (counts.length > 0 && product != ranks) {
      throw new RmaException(
          ErrorClass.ARG,
          "the grid %s does not have one block for each of the %d ranks"
              .formatted(Arrays.toString(counts), ranks));
    }
  }

  /** Cuts whichever dimension has the longest blocks by each prime factor, the largest first. */
  private static int[] nearCubes(long[] shape, int ranks) {
    var factors = new ArrayList<Integer>();
    for (int left = ranks, factor = 2; left > 1 && shape.length > 0; factor++) {
      for (; left % factor == 0; left /= factor) {
        factors.addFirst(factor);
      }
    }
    int[] counts = new int[shape.length];
    Arrays.fill(counts, 1);
    for (int factor : factors) {
      int longest = 0;
      for (int d = 1; d < shape.length; d++) {
        if ((double) shape[d] / counts[d] > (double) shape[longest] / counts[longest]) {
          longest = d;
        }
      }
      counts[longest] *= factor;
    }
    return counts;
  }

  /** Returns the steps between neighbours in each dimension, for elements that lie by rows. */
  static long[] strides(long[] lengths) {
    long[] strides = new long[lengths.length];
    long stride = 1;
    for (int d = lengths.length - 1; d >= 0; d--) {
      strides[d] = stride;
      stride *= lengths[d];
    }
    return strides;
  }

  static long[] lengths(long[] from, long[] to) {
    long[] lengths = new long[from.length];
    for (int d = 0; d < lengths.length; d++) {
      lengths[d] = to[d] - from[d];
    }
    return lengths;
  }

  static long product(long[] lengths) {
    long product = 1;
    for (long length : lengths) {
      product *= length;
    }
    return product;
  }

  public long[] shape() {
    return shape.clone();
  }

  public Block block(int rank) {
    if (rank < 0 || rank >= blocks.length) {
      throw new RmaException(
          ErrorClass.RANK,
          "rank %d is not one of the array's %d ranks".formatted(rank, blocks.length));
    }
    Block block = blocks[rank];
    if (block == null) {
      block = cut(rank);
      blocks[rank] = block;
    }
    return block;
  }

  private Block cut(int rank) {
    long[] from = new long[shape.length];
    long[] to = new long[shape.length];
    int left = rank;
    for (int d = shape.length - 1; d >= 0; left /= counts[d--]) {
      from[d] = axes[d].start(left % counts[d]);
      to[d] = axes[d].start(left % counts[d] + 1);
    }
    long[] lengths = lengths(from, to);
    // With no dimensions there is one element, which is rank 0's.
    if (product(lengths) == 0 || left > 0) {
      return new Block(rank, from, to, lengths, strides(lengths), 0, 0);
    }
    Arrays.setAll(lengths, d -> lengths[d] + 2 * ghosts[d]);
    long[] strides = strides(lengths);
    long origin = 0;
    for (int d = 0; d < shape.length; d++) {
      origin += (ghosts[d] - from[d]) * strides[d];
    }
    return new Block(rank, from, to, lengths, strides, origin, product(lengths));
  }

  /** Returns the block with the index that starts at {@code indexes[at]}, which it checks. */
  Block blockOf(long[] indexes, int at) {
    int rank = 0;
    for (int d = 0; d < shape.length; d++) {
      long index = indexes[at + d];
      if (index < 0 || index >= shape[d]) {
        throw new RmaException(
            ErrorClass.RMA_RANGE,
            "the index %s is outside the shape %s"
                .formatted(
                    Arrays.toString(Arrays.copyOfRange(indexes, at, at + shape.length)),
                    Arrays.toString(shape)));
      }
      rank = rank * counts[d] + axes[d].blockOf(index);
    }
    return block(rank);
  }

  public Block blockOf(long[] index) {
    ArrayChecks.dimensions(given(index, "index").length, shape, "index");
    return blockOf(index, 0);
  }

  /** Returns the place in a block's memory of an element or a ghost cell, which it checks. */
  public long placeIn(Block block, long[] index) {
    ArrayChecks.dimensions(given(index, "index").length, shape, "index");
    boolean inside = block.size > 0;
    for (int d = 0; d < index.length; d++) {
      inside &= index[d] >= block.from[d] - ghosts[d] && index[d] < block.to[d] + ghosts[d];
    }
    if (!inside) {
      throw new RmaException(
          ErrorClass.RMA_RANGE,
          "the index %s is outside rank %d's block, from %s up to %s with ghost widths %s"
              .formatted(
                  Arrays.toString(index),
                  block.rank,
                  Arrays.toString(block.from),
                  Arrays.toString(block.to),
                  Arrays.toString(ghosts)));
    }
    return block.placeOf(index, 0);
  }

  /** Checks a patch, and returns the number of its elements. */
  public long count(long[] from, long[] to) {
    return product(patch(from, to));
  }

  /** Checks a patch, and returns its lengths. */
  long[] patch(long[] from, long[] to) {
    ArrayChecks.dimensions(given(from, "patch's start").length, shape, "patch's start");
    ArrayChecks.dimensions(given(to, "patch's end").length, shape, "patch's end");
    for (int d = 0; d < shape.length; d++) {
      if (from[d] < 0 || from[d] > to[d] || to[d] > shape[d]) {
        throw new RmaException(
            ErrorClass.RMA_RANGE,
            "from %s up to %s is not a patch of the shape %s"
                .formatted(Arrays.toString(from), Arrays.toString(to), Arrays.toString(shape)));
      }
    }
    return lengths(from, to);
  }

  @Override
  public String toString() {
    return "shape %s, grid %s, ghosts %s, periodic %s"
        .formatted(
            Arrays.toString(shape),
            Arrays.toString(counts),
            Arrays.toString(ghosts),
            Arrays.toString(periodic));
  }
}
