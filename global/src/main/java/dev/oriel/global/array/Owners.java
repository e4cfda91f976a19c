package dev.oriel.global.array;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.WindowAccess;
import java.util.BitSet;

/** The ranks that one call of an array has given operations to, and its one wait for them all. */
final class Owners {
  private final WindowAccess window;
  private final BitSet ranks = new BitSet();

  Owners(WindowAccess window) {
    this.window = window;
  }

  void issue(int rank, Runnable operation) {
    despiteInterrupts(operation);
    ranks.set(rank);
  }

  /** Runs the steps that issue. If one throws, the operations before it still leave the buffer. */
  void start(Runnable steps) {
    try {
      steps.run();
    } catch (RmaException e) {
      try {
        await();
      } catch (RmaException later) {
        e.addSuppressed(later);
      }
      throw e;
    }
  }

  /** As {@link #start}, and completes the operations at their owners. */
  void run(Runnable steps) {
    start(steps);
    await();
  }

  private void await() {
    if (ranks.cardinality() > 1) {
      try {
        despiteInterrupts(window::flushAll);
      } catch (RmaException e) {
        // The failed rank may be another call's. If it is this one's, its own flush says so.
        if (e.errorClass() != ErrorClass.PROC_FAILED) {
          throw e;
        }
      }
    }
    for (int next = ranks.nextSetBit(0); next >= 0; next = ranks.nextSetBit(next + 1)) {
      int rank = next;
      despiteInterrupts(() -> window.flush(rank));
    }
  }

  /** To give up half-way would leave half an update, or a buffer that is still being filled. */
  private static void despiteInterrupts(Runnable call) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          call.run();
          return;
        } catch (RmaException e) {
          if (e.errorClass() != ErrorClass.INTERRUPTED || e.isInDoubt()) {
            throw e;
          }
          interrupted |= Thread.interrupted();
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
