package dev.oriel.check;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.Span;
import java.lang.foreign.MemorySegment;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A buffer of the program's, for as long as an operation owns it (C11). */
public final class Loan {
  private static final int CHUNK_BYTES = 1 << 14;

  private final Span buffer;
  private final long length;
  private final long checksum;
  private final Site site = Site.current();

  /** Where a result waits. It starts as the buffer is, so that a failed get changes nothing. */
  private final @Nullable Span standIn;

  private Loan(Span buffer, long length, @Nullable Span standIn) {
    this.buffer = buffer;
    this.length = length;
    this.standIn = standIn;
    checksum = checksum();
  }

  public static Loan ofSource(Span buffer, long length) {
    return new Loan(buffer, length, null);
  }

  /** Lends a result's buffer, which is filled from {@code standIn} when the loan ends. */
  public static Loan ofResult(Span buffer, long length, MemorySegment standIn) {
    buffer.read(0, standIn, 0, length);
    return new Loan(buffer, length, Span.from(0, standIn));
  }

  /** Returns memory for {@link #ofResult}. */
  public static MemorySegment standIn(long length) {
    try {
      var words = new long[Math.toIntExact(Math.ceilDiv(length, Long.BYTES))];
      return MemorySegment.ofArray(words).asSlice(0, length);
    } catch (OutOfMemoryError | ArithmeticException e) {
      throw new RmaException(
          ErrorClass.NO_MEM,
          "the heap has no room to hold back a result of %d bytes; see Cluster.Builder.lateResults"
              .formatted(length),
          e);
    }
  }

  private long checksum() {
    var sum = new CRC32C();
    byte[] chunk = new byte[(int) Math.min(length, CHUNK_BYTES)];
    for (long position = 0; position < length; position += chunk.length) {
      int piece = (int) Math.min(chunk.length, length - position);
      buffer.read(position, MemorySegment.ofArray(chunk), 0, piece);
      sum.update(chunk, 0, piece);
    }
    return sum.getValue();
  }

  boolean isResult() {
    return standIn != null;
  }

  /** Returns the error to throw if the program has not left the buffer alone. */
  @Nullable RmaException misuse() {
    try {
      return checksum() == checksum ? null : misuse("was changed");
    } catch (IllegalStateException _) {
      return misuse("had its arena closed");
    }
  }

  private RmaException misuse(String how) {
    return new RmaException(
        ErrorClass.BUFFER, this + " " + how + " before that operation was complete");
  }

  void fill() {
    try {
      if (standIn != null) {
        standIn.copyTo(buffer, length);
      }
    } catch (IllegalStateException _) {
      // The arena is closed, which misuse() reports.
    }
  }

  /** Returns whether one is written where the other lies. Buffers with gaps are not compared. */
  boolean clashesWith(Loan other) {
    if (!isResult() && !other.isResult()) {
      return false;
    }
    MemorySegment mine = buffer.slice(0, length);
    MemorySegment theirs = other.buffer.slice(0, other.length);
    return mine != null && theirs != null && mine.asOverlappingSlice(theirs).isPresent();
  }

  @Override
  public String toString() {
    return (isResult() ? "the result buffer of " : "the source of ") + site;
  }
}
