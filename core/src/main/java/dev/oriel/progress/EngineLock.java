package dev.oriel.progress;

import dev.oriel.support.Platform;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The lock around all of one rank's protocol state. It records its owner, is not reentrant, and is
 * never held while sleeping.
 *
 * <p>It is taken for every operation, so its release is a plain store: with no queue to wake, it
 * costs half of a {@code ReentrantLock}. Contenders spin, yield, and then nap. The CAS that takes
 * it reads what that store released, so each holder sees all that the last one did.
 */
public final class EngineLock {
  private static final int SPINS = 64;
  private static final int YIELDS = 256;
  private static final long NAP_NANOS = 50_000;

  private final Platform platform;
  private final AtomicLong owner = new AtomicLong();
  private final AtomicInteger contenders = new AtomicInteger();

  public EngineLock(Platform platform) {
    this.platform = platform;
  }

  void lock() {
    long caller = Thread.currentThread().threadId();
    if (!owner.compareAndSet(0, caller)) {
      contend(caller);
    }
  }

  boolean isHeldByCaller() {
    return owner.get() == Thread.currentThread().threadId();
  }

  void unlock() {
    assert isHeldByCaller();
    owner.setRelease(0);
  }

  /** Returns whether another thread is waiting for the lock. */
  boolean isWanted() {
    return contenders.get() > 0;
  }

  /** Takes the lock again after any contender, which a thread that polls would otherwise starve. */
  void relock() {
    for (int i = 0; i < SPINS + 2 && contenders.get() > 0 && owner.get() == 0; i++) {
      pause(i);
    }
    lock();
  }

  private void contend(long caller) {
    if (isHeldByCaller()) {
      throw new IllegalMonitorStateException("this thread holds the engine lock already");
    }
    contenders.incrementAndGet();
    for (int i = 0;
        owner.get() != 0 || !owner.compareAndSet(0, caller);
        i = Math.min(i + 1, SPINS + YIELDS)) {
      pause(i);
    }
    contenders.decrementAndGet();
  }

  private void pause(int attempt) {
    if (attempt < SPINS) {
      Thread.onSpinWait();
    } else if (attempt < SPINS + YIELDS || Thread.currentThread().isInterrupted()) {
      platform.giveWay();
    } else {
      platform.park(NAP_NANOS);
    }
  }
}
