package dev.oriel;

import java.time.Duration;

/**
 * One origin's way to the parts of a window: what a {@link Window} and a {@link RemoteWindow} have
 * in common. Code that is written against it runs in a rank and in a {@link Client} alike.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface WindowAccess extends Locks, Transfers, Atomics, Transactions, AutoCloseable {
  /** Returns the number of parts. Calls name a part by its owner's rank in the window, from 0. */
  int partCount();

  /** Returns the size in bytes of a rank's part. It is 0 in a dynamic window. */
  long byteSize(int rank);

  /** Returns the bytes in one step of a displacement into a rank's part. */
  int displacementUnit(int rank);

  /**
   * Limits how long one of this object's calls waits in all. When the time runs out the call throws
   * {@link ErrorClass#TIMEOUT}, and leaves what an interrupt would. At first there is no limit.
   * {@link #close} has none, since it waits for no other rank's call.
   */
  void setTimeLimit(Duration limit);

  /**
   * Returns a new handle on the same window, which is an origin of its own: its locks exclude those
   * of this object and of every other handle (J1). Local, and waits for nothing. A rank's handles
   * are closed with their {@link Window}, and a client's with their {@link Client}.
   */
  RemoteWindow open();

  /** Ends this object's epochs, and refuses its further calls. Does nothing the second time. */
  @Override
  void close();
}
