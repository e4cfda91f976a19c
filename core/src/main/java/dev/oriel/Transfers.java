package dev.oriel;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a {@link WindowAccess} that copy data to and from a rank's part.
 *
 * <p>Each needs an open access epoch that covers the rank, which may be the caller or {@link
 * Communicator#PROC_NULL}. The data starts {@code displacement} times the <em>target's</em> unit
 * into the target's part. These calls are not atomic, and are ordered with nothing (A4).
 *
 * <p>A call returns before it is complete. Until a flush, the end of the epoch or its request
 * completes it, do not change its source or touch its destination (C11). The exceptions are the
 * calls that return a value, and a buffer that is confined to its thread: those wait.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Transfers {
  /** Copies all of {@code source} to the target (C1). */
  void put(int rank, long displacement, MemorySegment source);

  /**
   * Copies the bytes that {@code sourceType} lists in {@code source} to the places that {@code
   * targetType} lists at the target. A shorter source fills only the leading places (D5).
   */
  void put(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType);

  /** Copies an array to the target. */
  default void put(int rank, long displacement, byte[] source) {
    put(rank, displacement, Segments.of(source));
  }

  /** Copies an array to the target. */
  default void put(int rank, long displacement, short[] source) {
    put(rank, displacement, Segments.of(source));
  }

  /** Copies an array to the target. */
  default void put(int rank, long displacement, char[] source) {
    put(rank, displacement, Segments.of(source));
  }

  /** Copies an array to the target. */
  default void put(int rank, long displacement, int[] source) {
    put(rank, displacement, Segments.of(source));
  }

  /** Copies an array to the target. */
  default void put(int rank, long displacement, long[] source) {
    put(rank, displacement, Segments.of(source));
  }

  /** Copies an array to the target. */
  default void put(int rank, long displacement, float[] source) {
    put(rank, displacement, Segments.of(source));
  }

  /** Copies an array to the target. */
  default void put(int rank, long displacement, double[] source) {
    put(rank, displacement, Segments.of(source));
  }

  /** Stores one {@code int} at the target. */
  void putInt(int rank, long displacement, int value);

  /** Stores one {@code long} at the target. */
  void putLong(int rank, long displacement, long value);

  /** Stores one {@code double} at the target. */
  void putDouble(int rank, long displacement, double value);

  /** Fills all of {@code destination} from the target (C2). */
  void get(int rank, long displacement, MemorySegment destination);

  /**
   * Copies the bytes that {@code targetType} lists at the target to the places that {@code
   * destinationType} lists in {@code destination}.
   */
  void get(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment destination,
      Datatype destinationType);

  /** Fills an array from the target. */
  default void get(int rank, long displacement, byte[] destination) {
    get(rank, displacement, Segments.of(destination));
  }

  /** Fills an array from the target. */
  default void get(int rank, long displacement, short[] destination) {
    get(rank, displacement, Segments.of(destination));
  }

  /** Fills an array from the target. */
  default void get(int rank, long displacement, char[] destination) {
    get(rank, displacement, Segments.of(destination));
  }

  /** Fills an array from the target. */
  default void get(int rank, long displacement, int[] destination) {
    get(rank, displacement, Segments.of(destination));
  }

  /** Fills an array from the target. */
  default void get(int rank, long displacement, long[] destination) {
    get(rank, displacement, Segments.of(destination));
  }

  /** Fills an array from the target. */
  default void get(int rank, long displacement, float[] destination) {
    get(rank, displacement, Segments.of(destination));
  }

  /** Fills an array from the target. */
  default void get(int rank, long displacement, double[] destination) {
    get(rank, displacement, Segments.of(destination));
  }

  /** Reads one {@code int} from the target, and waits for it. */
  int getInt(int rank, long displacement);

  /** Reads one {@code long} from the target, and waits for it. */
  long getLong(int rank, long displacement);

  /** Reads one {@code double} from the target, and waits for it. */
  double getDouble(int rank, long displacement);

  /** As {@link #put(int, long, MemorySegment)}, with a request (C7, C9). */
  Request rput(int rank, long displacement, MemorySegment source);

  /** As the {@code put} with datatypes, with a request. Needs a lock epoch. */
  Request rput(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType);

  /** As {@link #get(int, long, MemorySegment)}, with a request (C8, C9). */
  Request rget(int rank, long displacement, MemorySegment destination);

  /** As the {@code get} with datatypes, with a request. Needs a lock epoch. */
  Request rget(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment destination,
      Datatype destinationType);
}
