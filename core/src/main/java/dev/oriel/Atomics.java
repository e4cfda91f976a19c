package dev.oriel;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a {@link WindowAccess} that update a rank's part atomically.
 *
 * <p>They are atomic for each element, against one another and in any mix (A1, A2), and those of
 * one origin on one target take effect in program order (A3). Epochs, displacements and buffers
 * follow the rules of {@link Transfers}. The calls that return a value wait for it, and are then
 * complete at the target too. Those without a type in their name work on a {@code long}.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Atomics {
  /**
   * Combines the elements of a predefined {@code type} that fill {@code source} into the target
   * (C3).
   */
  void accumulate(int rank, long displacement, MemorySegment source, Datatype type, Op op);

  /**
   * Combines the elements that {@code sourceType} lists in {@code source} into those that {@code
   * targetType} lists at the target. Both must be built from the same predefined type (D7).
   */
  void accumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType,
      Op op);

  /** Combines an array into the target, as {@link Datatype#INT8}. */
  default void accumulate(int rank, long displacement, byte[] source, Op op) {
    accumulate(rank, displacement, Segments.of(source), Datatype.INT8, op);
  }

  /** Combines an array into the target, as {@link Datatype#SHORT}. */
  default void accumulate(int rank, long displacement, short[] source, Op op) {
    accumulate(rank, displacement, Segments.of(source), Datatype.SHORT, op);
  }

  /** Combines an array into the target, as {@link Datatype#CHAR}. */
  default void accumulate(int rank, long displacement, char[] source, Op op) {
    accumulate(rank, displacement, Segments.of(source), Datatype.CHAR, op);
  }

  /** Combines an array into the target, as {@link Datatype#INT}. */
  default void accumulate(int rank, long displacement, int[] source, Op op) {
    accumulate(rank, displacement, Segments.of(source), Datatype.INT, op);
  }

  /** Combines an array into the target, as {@link Datatype#LONG}. */
  default void accumulate(int rank, long displacement, long[] source, Op op) {
    accumulate(rank, displacement, Segments.of(source), Datatype.LONG, op);
  }

  /** Combines an array into the target, as {@link Datatype#FLOAT}. */
  default void accumulate(int rank, long displacement, float[] source, Op op) {
    accumulate(rank, displacement, Segments.of(source), Datatype.FLOAT, op);
  }

  /** Combines an array into the target, as {@link Datatype#DOUBLE}. */
  default void accumulate(int rank, long displacement, double[] source, Op op) {
    accumulate(rank, displacement, Segments.of(source), Datatype.DOUBLE, op);
  }

  /** Combines one {@code int} into the target. */
  void accumulateInt(int rank, long displacement, int value, Op op);

  /** Combines one {@code long} into the target. */
  void accumulateLong(int rank, long displacement, long value, Op op);

  /** Combines one {@code double} into the target. */
  void accumulateDouble(int rank, long displacement, double value, Op op);

  /**
   * Fills {@code result} with the target's elements of a predefined {@code type}, and combines
   * those of {@code source} into them (C4). With {@link Op#NO_OP} the source is ignored.
   */
  void getAccumulate(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op);

  /**
   * Copies the elements that {@code targetType} lists to {@code result}, and combines those of
   * {@code source} into them. With {@link Op#NO_OP} the source and its type are ignored.
   */
  void getAccumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      @Nullable Datatype sourceType,
      @Nullable MemorySegment result,
      Datatype resultType,
      Op op);

  /** Fetches into one array and combines another into the target, as {@link Datatype#INT8}. */
  default void getAccumulate(
      int rank, long displacement, byte @Nullable [] source, byte[] result, Op op) {
    getAccumulate(rank, displacement, Segments.of(source), Segments.of(result), Datatype.INT8, op);
  }

  /** Fetches into one array and combines another into the target, as {@link Datatype#SHORT}. */
  default void getAccumulate(
      int rank, long displacement, short @Nullable [] source, short[] result, Op op) {
    getAccumulate(rank, displacement, Segments.of(source), Segments.of(result), Datatype.SHORT, op);
  }

  /** Fetches into one array and combines another into the target, as {@link Datatype#CHAR}. */
  default void getAccumulate(
      int rank, long displacement, char @Nullable [] source, char[] result, Op op) {
    getAccumulate(rank, displacement, Segments.of(source), Segments.of(result), Datatype.CHAR, op);
  }

  /** Fetches into one array and combines another into the target, as {@link Datatype#INT}. */
  default void getAccumulate(
      int rank, long displacement, int @Nullable [] source, int[] result, Op op) {
    getAccumulate(rank, displacement, Segments.of(source), Segments.of(result), Datatype.INT, op);
  }

  /** Fetches into one array and combines another into the target, as {@link Datatype#LONG}. */
  default void getAccumulate(
      int rank, long displacement, long @Nullable [] source, long[] result, Op op) {
    getAccumulate(rank, displacement, Segments.of(source), Segments.of(result), Datatype.LONG, op);
  }

  /** Fetches into one array and combines another into the target, as {@link Datatype#FLOAT}. */
  default void getAccumulate(
      int rank, long displacement, float @Nullable [] source, float[] result, Op op) {
    getAccumulate(rank, displacement, Segments.of(source), Segments.of(result), Datatype.FLOAT, op);
  }

  /** Fetches into one array and combines another into the target, as {@link Datatype#DOUBLE}. */
  default void getAccumulate(
      int rank, long displacement, double @Nullable [] source, double[] result, Op op) {
    getAccumulate(
        rank, displacement, Segments.of(source), Segments.of(result), Datatype.DOUBLE, op);
  }

  /** As {@code getAccumulate}, on one element of a predefined {@code type} (C5). */
  void fetchAndOp(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op);

  /** Combines {@code value} into a {@code long} at the target, and returns what was there. */
  long fetchAndOp(int rank, long displacement, long value, Op op);

  /** Combines {@code value} into an {@code int} at the target, and returns what was there. */
  int fetchAndOpInt(int rank, long displacement, int value, Op op);

  /** Combines {@code value} into a {@code double} at the target, and returns what was there. */
  double fetchAndOpDouble(int rank, long displacement, double value, Op op);

  /** Reads a {@code long} at the target atomically, which {@link Transfers#getLong} does not. */
  default long fetch(int rank, long displacement) {
    return fetchAndOp(rank, displacement, 0, Op.NO_OP);
  }

  /** Adds to a {@code long} at the target, and returns what was there. */
  long fetchAndAdd(int rank, long displacement, long value);

  /**
   * Copies one element at the target to {@code result}, and replaces it with {@code value} if it
   * equals {@code expected} (C6). The type is a predefined integer, boolean or raw byte.
   */
  void compareAndSwap(
      int rank,
      long displacement,
      MemorySegment expected,
      MemorySegment value,
      MemorySegment result,
      Datatype type);

  /**
   * Replaces a {@code long} at the target if it equals {@code expected}; returns what was there.
   */
  long compareAndSwap(int rank, long displacement, long expected, long value);

  /**
   * Replaces an {@code int} at the target if it equals {@code expected}; returns what was there.
   */
  int compareAndSwapInt(int rank, long displacement, int expected, int value);

  /** As {@code accumulate}, with a request (C7, C9). */
  Request raccumulate(int rank, long displacement, MemorySegment source, Datatype type, Op op);

  /** As the {@code accumulate} with two datatypes, with a request. Needs a lock epoch. */
  Request raccumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType,
      Op op);

  /** As {@code getAccumulate}, with a request (C8, C9). */
  Request rgetAccumulate(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op);

  /** As the {@code getAccumulate} with three datatypes, with a request. Needs a lock epoch. */
  Request rgetAccumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      @Nullable Datatype sourceType,
      @Nullable MemorySegment result,
      Datatype resultType,
      Op op);
}
