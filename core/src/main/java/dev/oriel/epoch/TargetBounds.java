package dev.oriel.epoch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.Doorbells;
import dev.oriel.memory.Part;
import org.jspecify.annotations.Nullable;

/**
 * Where one target's part of one window is, and which bytes it has. It never changes, so it needs
 * no lock. {@link Access} extends it rather than holding one, which saves each operation a load.
 */
public abstract sealed class TargetBounds permits Access {
  /**
   * Where a target's part is.
   *
   * @param size its bytes, or {@link #DYNAMIC}
   * @param part its memory, if this process maps it; operations then bypass the pipeline
   * @param slot this rank's bit in the lock word, if it maps the part
   */
  public record Destination(
      int worldRank,
      int context,
      long size,
      int unit,
      @Nullable Part part,
      int slot,
      Doorbells doorbells) {}

  public static final long DYNAMIC = -1;

  private final int rank;
  private final int worldRank;
  private final long size;
  private final int unit;
  private final long maxDisplacement;
  final @Nullable Part part;

  /** One more than the last displacement of a whole word. */
  private final long wordLimit;

  TargetBounds(int rank, Destination destination) {
    this.rank = rank;
    worldRank = destination.worldRank();
    size = destination.size();
    unit = destination.unit();
    maxDisplacement = Long.MAX_VALUE / unit;
    part = destination.part();

    wordLimit = size < Long.BYTES ? 0 : (size - Long.BYTES) / unit + 1;
  }

  public final int rank() {
    return rank;
  }

  public final int worldRank() {
    return worldRank;
  }

  public final @Nullable Part part() {
    return part;
  }

  public final int unit() {
    return unit;
  }

  final boolean hasWord(long displacement) {
    return Long.compareUnsigned(displacement, wordLimit) < 0;
  }

  /** Returns an operation's offset, once sure that its bytes are in range (C14). */
  public final long offset(long displacement, long low, long high) {
    long offset = displacement * unit;
    if ((displacement > maxDisplacement || high > size - offset || offset + low < 0)
        && size != DYNAMIC) {
      throw outOfRange(displacement, low, high);
    }
    return offset;
  }

  private RmaException outOfRange(long displacement, long low, long high) {
    String bytes = low == 0 ? high + " bytes at" : "bytes %d up to %d from".formatted(low, high);
    return new RmaException(
        ErrorClass.RMA_RANGE,
        "%s displacement %d%s do not fit rank %d's part of %d bytes"
            .formatted(bytes, displacement, unit == 1 ? "" : " (unit " + unit + ")", rank, size));
  }
}
