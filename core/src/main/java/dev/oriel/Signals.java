package dev.oriel;

import java.lang.foreign.MemorySegment;

/**
 * The calls of a {@link Window} that tell a target that data has arrived, with no flush and no
 * barrier. They are not part of MPI.
 *
 * <p>A <em>counter</em> is any {@code long} in the target's part that is aligned to 8 bytes. The
 * origin needs an access epoch that covers the target, usually one {@link Window#lockAll} for the
 * whole exchange. The target needs none.
 *
 * {@snippet :
 * window.putWithSignal(consumer, SLOT, item, FILLED); // on the producer
 *
 * window.awaitSignal(producer, FILLED, 1); // on the consumer, whose memory then holds the item
 * }
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Signals {
  /**
   * Puts all of {@code source} and then {@linkplain #signal signals}. The source is free again on
   * return.
   */
  void putWithSignal(int rank, long displacement, MemorySegment source, long counter);

  /** Puts an array and then signals. */
  default void putWithSignal(int rank, long displacement, byte[] source, long counter) {
    putWithSignal(rank, displacement, Segments.of(source), counter);
  }

  /** Puts an array and then signals. */
  default void putWithSignal(int rank, long displacement, short[] source, long counter) {
    putWithSignal(rank, displacement, Segments.of(source), counter);
  }

  /** Puts an array and then signals. */
  default void putWithSignal(int rank, long displacement, char[] source, long counter) {
    putWithSignal(rank, displacement, Segments.of(source), counter);
  }

  /** Puts an array and then signals. */
  default void putWithSignal(int rank, long displacement, int[] source, long counter) {
    putWithSignal(rank, displacement, Segments.of(source), counter);
  }

  /** Puts an array and then signals. */
  default void putWithSignal(int rank, long displacement, long[] source, long counter) {
    putWithSignal(rank, displacement, Segments.of(source), counter);
  }

  /** Puts an array and then signals. */
  default void putWithSignal(int rank, long displacement, float[] source, long counter) {
    putWithSignal(rank, displacement, Segments.of(source), counter);
  }

  /** Puts an array and then signals. */
  default void putWithSignal(int rank, long displacement, double[] source, long counter) {
    putWithSignal(rank, displacement, Segments.of(source), counter);
  }

  /**
   * Adds 1 to the counter at a displacement, atomically, after the caller's earlier operations on
   * that rank have taken effect. They all leave at once, and their buffers are free on return. The
   * call first waits for gets, for large puts, and in a dynamic window for all of them. If it
   * throws, it has not signalled.
   */
  void signal(int rank, long counter);

  /**
   * Waits until the counter at a displacement into the caller's own part is at least some value.
   * The data of the signals that it counts is then in {@link Window#memory}. Only a signal is sure
   * to end the wait, and not another change to the counter.
   *
   * @param source the rank that signals, or {@link Messages#ANY_SOURCE}. If that rank, or for any
   *     source some rank, fails first, this throws {@link ErrorClass#PROC_FAILED}. So it does once
   *     all that could signal have closed the window. {@link Communicator#PROC_NULL} never waits.
   * @return the counter's value
   */
  long awaitSignal(int source, long counter, long atLeast);
}
