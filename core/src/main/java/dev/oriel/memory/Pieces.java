package dev.oriel.memory;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Splits a loop between its caller, which takes pieces from the front, and one helper, which takes
 * them from the back. The caller needs no help: it waits only for a piece that has been begun.
 */
final class Pieces {
  static final long BYTES = 64 << 10;

  /** A helper that takes longer than this has lost its core, and may have the caller's. */
  private static final long SPIN_NANOS = 30_000;

  private static final long NAP_NANOS = 20_000;
  private static final long FRONT = 1L << 32;

  /**
   * The pieces that nobody has taken: the first in the upper half, and the end in the lower. The
   * helper reads the fields below only while it holds a piece, so they cannot change under it.
   */
  private final AtomicLong open = new AtomicLong();

  private final AtomicLong helped = new AtomicLong();

  private @Nullable Loop loop;
  private MemorySegment from = MemorySegment.NULL;
  private MemorySegment to = MemorySegment.NULL;
  private long at;
  private long into;
  private long length;
  private @Nullable Throwable failure;

  /** Returns or throws only once the helper has left the memory. Calls come one at a time. */
  void run(Loop loop, MemorySegment from, long at, MemorySegment to, long into, long length) {
    int count = Math.toIntExact(Math.ceilDiv(length, BYTES));
    this.loop = loop;
    this.from = from;
    this.at = at;
    this.to = to;
    this.into = into;
    this.length = length;
    helped.set(0);
    open.set(count);
    Throwable thrown;
    try {
      for (long was = open.getAndAdd(FRONT); holdsAny(was); was = open.getAndAdd(FRONT)) {
        runPiece(was >>> 32);
      }
    } finally {
      awaitHelper(count - (int) open.getAndSet(0));
      thrown = failure;
      failure = null;
      this.from = this.to = MemorySegment.NULL;
    }
    if (thrown instanceof Error error) {
      throw error;
    } else if (thrown != null) {
      throw (RuntimeException) thrown;
    }
  }

  /** Does the last piece that is open, and returns whether there was one. */
  boolean help() {
    long was;
    do {
      was = open.get();
      if (!holdsAny(was)) {
        return false;
      }
    } while (!open.compareAndSet(was, was - 1));
    try {
      runPiece((int) was - 1);
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      helped.incrementAndGet();
    }
    return true;
  }

  private static boolean holdsAny(long pieces) {
    return pieces >>> 32 < (int) pieces;
  }

  private void runPiece(long index) {
    long start = index * BYTES;
    requireNonNull(loop).run(from, at + start, to, into + start, Math.min(BYTES, length - start));
  }

  private void awaitHelper(int taken) {
    long start = System.nanoTime();
    while (helped.get() < taken) {
      try {
        if (System.nanoTime() - start < SPIN_NANOS) {
          Thread.onSpinWait();
        } else {
          LockSupport.parkNanos(NAP_NANOS);
        }
      } catch (StackOverflowError _) {
        // To leave now would let the helper write after the call is over.
      }
    }
  }
}
