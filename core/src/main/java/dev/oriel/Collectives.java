package dev.oriel;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The calls that all ranks of a {@link Communicator} make together, in the same order and with
 * buffers of matching sizes. Each takes O(log n) steps. A source and a result may overlap.
 *
 * <p>A call that is refused for its arguments has not begun, and an interrupted barrier goes on
 * when it is called again. Any other call that fails part-way fails on the ranks that wait for it,
 * and so do all later collective calls on that communicator.
 *
 * <p>Calls that differ in kind, root, op, type or size are {@link ErrorClass#NOT_SAME}, which names
 * both. No rank gets another call's data. A rank whose share is only to send, such as the root of a
 * small broadcast, does not wait for the others, and learns of it in a later collective call.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Collectives {
  /** Returns once every rank has called it. */
  void barrier();

  /** Copies the root's {@code data} to every other rank's. */
  void broadcast(int root, MemorySegment data);

  /** Returns the root's {@code value} on every rank. */
  long broadcast(int root, long value);

  /** Lines up every rank's {@code source} in the root's {@code result}, which others may omit. */
  void gather(int root, MemorySegment source, @Nullable MemorySegment result);

  /** Deals the root's {@code source}, which others may omit, into every rank's {@code result}. */
  void scatter(int root, @Nullable MemorySegment source, MemorySegment result);

  /** Lines up every rank's {@code source}, in rank order, in every rank's {@code result}. */
  void allGather(MemorySegment source, MemorySegment result);

  /** Returns every rank's {@code value}, in rank order. */
  long[] allGather(long value);

  /**
   * Combines every rank's {@code source}, element by element of a predefined {@code type}, into the
   * root's {@code result}, which others may omit.
   */
  void reduce(int root, MemorySegment source, @Nullable MemorySegment result, Datatype type, Op op);

  /** As {@link #reduce}, with the same result, bit for bit, on every rank. */
  void allReduce(MemorySegment source, MemorySegment result, Datatype type, Op op);

  /** Returns every rank's {@code value}, combined. */
  long allReduce(long value, Op op);

  /** Returns every rank's {@code value}, combined. */
  double allReduce(double value, Op op);
}
