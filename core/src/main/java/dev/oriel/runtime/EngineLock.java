package dev.oriel.runtime;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * The lock around all of one rank's protocol state. Not reentrant, and never held while sleeping.
 *
 * <p>It is taken for every operation, so its release is a plain store: with no queue to wake, it
 * costs half of a {@code ReentrantLock}. Contenders spin, yield, and then nap.
 */
final class EngineLock {
  private static final int SPINS = 64;
  private static final int YIELDS = 256;
  private static final long NAP_NANOS = 50_000;

  private final AtomicInteger held = new AtomicInteger();
  private final AtomicInteger contenders = new AtomicInteger();

  void lock() {
    if (!held.compareAndSet(0, 1)) {
      contend();
    }
  }

  void unlock() {
    held.setRelease(0);
  }

  /** Returns whether another thread is waiting for the lock. */
  boolean isWanted() {
    return contenders.get() > 0;
  }

  /** Takes the lock again after any contender, which a thread that polls would otherwise starve. */
  void relock() {
    for (int i = 0; i < SPINS + 2 && contenders.get() > 0 && held.get() == 0; i++) {
      pause(i);
    }
    lock();
  }

  private void contend() {
    contenders.incrementAndGet();
    for (int i = 0;
        held.get() != 0 || !held.compareAndSet(0, 1);
        i = Math.min(i + 1, SPINS + YIELDS)) {
      pause(i);
    }
    contenders.decrementAndGet();
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private static void pause(int attempt) {
    if (attempt < SPINS) {
      Thread.onSpinWait();
    } else if (attempt < SPINS + YIELDS || Thread.currentThread().isInterrupted()) {
      Thread.yield();
    } else {
      LockSupport.parkNanos(NAP_NANOS);
    }
  }
}
