package dev.oriel;

import java.util.Arrays;

/**
 * Where each rank's share lies in the buffer of a collective call: so many items of a type, from an
 * offset that counts the type's extents. Immutable.
 *
 * <p>The type may have gaps. A share travels as its bytes of data alone, so the two ends need agree
 * only on how many those are. Shares that are written must not overlap.
 */
public final class Shares {
  private final Datatype type;
  private final long[] counts;
  private final long[] offsets;
  private final long total;

  private Shares(Datatype type, long[] counts, long[] offsets, long total) {
    this.type = type;
    this.counts = counts;
    this.offsets = offsets;
    this.total = total;
  }

  /** Returns shares that follow one another from the start of the buffer, in rank order. */
  public static Shares of(Datatype type, long... counts) {
    if (type == null) {
      throw new RmaException(ErrorClass.TYPE, "the type of the shares is null");
    } else if (counts == null) {
      throw new RmaException(ErrorClass.ARG, "the counts of the shares are null");
    }
    long[] own = counts.clone();
    long[] offsets = new long[own.length];
    long total = 0;
    for (int rank = 0; rank < own.length; rank++) {
      offsets[rank] = total;
      total += own[rank];
      if (own[rank] < 0 || total < 0) {
        throw new RmaException(
            ErrorClass.COUNT,
            "rank %d's count of %d is negative, or takes the total past 64 bits"
                .formatted(rank, own[rank]));
      }
    }
    return new Shares(type, own, offsets, total);
  }

  /** Returns the same shares at other offsets, one for each rank and in any order. */
  public Shares at(long... newOffsets) {
    if (newOffsets == null || newOffsets.length != counts.length) {
      throw new RmaException(
          ErrorClass.ARG,
          "%d shares need as many offsets, not %s"
              .formatted(counts.length, newOffsets == null ? null : newOffsets.length));
    }
    return new Shares(type, counts, newOffsets.clone(), total);
  }

  /** Returns the type of the items. */
  public Datatype type() {
    return type;
  }

  /** Returns the number of shares. */
  public int size() {
    return counts.length;
  }

  /** Returns the number of items in a rank's share. */
  public long count(int rank) {
    return counts[rank];
  }

  /** Returns where a rank's share starts, in extents of the type. */
  public long offset(int rank) {
    return offsets[rank];
  }

  /** Returns the number of items in all the shares. */
  public long total() {
    return total;
  }

  @Override
  public String toString() {
    return Arrays.toString(counts) + " of " + type + " at " + Arrays.toString(offsets);
  }
}
