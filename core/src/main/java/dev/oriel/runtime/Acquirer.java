package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.origin.Access;
import dev.oriel.origin.Epochs;
import dev.oriel.wire.Control.Signal;
import dev.oriel.wire.Fault;

/** Takes a window's locks: by one CAS where that works, and else in the target's queue. */
final class Acquirer {
  /** As a timeout: none but the window's own, and the lock may be lazy. */
  static final long UNTIMED = -1;

  static final long NOT_LOCKED = -1;

  /** A holder on this host is usually done sooner than a message could reach the queue. */
  private static final int RETRIES = 32;

  private static final int SPINS_PER_RETRY = 4;

  /**
   * With a core to spare these take a third of a millisecond. Otherwise the time may run out first.
   */
  private static final int YIELDS = 64;

  private static final long OUTWAIT_NANOS = 20_000_000;

  /** How long a target gets to say whether a cancelled lock had been granted. */
  private static final long CANCEL_NANOS = 1_000_000_000;

  private final WindowState window;
  private final Engine engine;
  private final Patience patience;
  private final Epochs epochs;

  Acquirer(WindowState window) {
    this.window = window;
    this.engine = window.engine;
    this.patience = window.patience;
    this.epochs = window.epochs;
  }

  /** Returns the epoch's {@link Access#lockCount}, or {@link #NOT_LOCKED} if the time ran out. */
  long lock(Access access, Signal mode, long timeoutNanos) {
    checkAllowed();
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkLock(access);
      } while (timeoutNanos == UNTIMED && patience.awaitGrants(null));
      if (timeoutNanos != UNTIMED) {
        if (!patience.awaitGrantsWithin(timeoutNanos)) {
          return NOT_LOCKED;
        }
        window.checkLive();
        epochs.checkLock(access);
      }
      access.completion().checkAlive();
      epochs.beginLock(access);
      if (!access.tryLockWord(mode) && !acquire(access, mode, timeoutNanos)) {
        return NOT_LOCKED;
      }
      epochs.locked(access);
      return access.lockCount();
    } finally {
      engine.unlock();
    }
  }

  /** Takes the parts that this rank maps, in rank order, and returns the epoch's number. */
  long lockAll() {
    checkAllowed();
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkLockAll();
      } while (patience.awaitGrants(null));
      epochs.beginLockAll();
      for (int rank : window.localRanks) {
        lockUnderAll(window.accessLocked(rank));
      }
      return epochs.opened();
    } finally {
      engine.unlock();
    }
  }

  private void lockUnderAll(Access access) {
    Signal mode = epochs.open().isEmpty() ? Signal.LOCK_SHARED : Signal.LOCK_PASSING;
    epochs.addTarget(access);
    try {
      if (!access.tryLockWord(mode)) {
        acquire(access, mode, UNTIMED);
      }
    } catch (RmaException e) {
      if (window.isLive()
          && (e.errorClass() == ErrorClass.PROC_FAILED
              || e.errorClass() == ErrorClass.LOCK_POISONED)) {
        epochs.skip(access, new Fault(e.errorClass(), String.valueOf(e.getMessage())));
      } else {
        epochs.abandon();
        engine.links.flush();
        throw e;
      }
    }
  }

  /** Gets a lock that is not free for the taking. If it does not, the attempt leaves no trace. */
  private boolean acquire(Access access, Signal mode, long timeoutNanos) {
    boolean held = false;
    try {
      held =
          (access.mayGetWord(mode)
                  && (retryWord(access, mode) || outwait(access, mode, timeoutNanos)))
              || queue(access, mode, timeoutNanos);
      return held;
    } finally {
      if (!held) {
        epochs.abandonLock(access);
        engine.links.flush();
      }
    }
  }

  private boolean retryWord(Access access, Signal mode) {
    for (int i = 0; i < RETRIES && access.mayRetryWord(); i++) {
      long waited = engine.suspend();
      for (int spin = 0; spin < SPINS_PER_RETRY; spin++) {
        Thread.onSpinWait();
      }
      engine.resume(waited);
      epochs.checkStillOpening(access);
      if (access.tryLockWord(mode)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Lets the holder and the queue run, and tries again. Whoever joins the queue sends all who come
   * later there too, and each hand-over then costs messages and wake-ups: hundreds of times a CAS.
   */
  private boolean outwait(Access access, Signal mode, long timeoutNanos) {
    long waitedBefore = engine.waits.waitedNanos;
    long nanos =
        Math.min(
            OUTWAIT_NANOS, timeoutNanos == UNTIMED ? patience.left() : timeoutNanos - waitedBefore);
    long start = engine.platform.nanoTime();
    long spent = 0;
    for (int i = 0; i < YIELDS && spent < nanos && access.mayGetWord(mode); i++) {
      // If the part is this rank's, its queue moves only as the links are read.
      engine.links.poll(null);
      engine.unlock();
      engine.platform.giveWay();
      spent = engine.platform.nanoTime() - start;
      engine.resume(waitedBefore + spent);
      epochs.checkStillOpening(access);
      if (access.tryLockWord(mode) || retryWord(access, mode)) {
        return true;
      }
    }
    return false;
  }

  private boolean queue(Access access, Signal mode, long timeoutNanos) {
    access.requestLock(mode, Thread.currentThread().threadId());
    boolean cancelled = false;
    if (timeoutNanos != UNTIMED) {
      cancelled = !patience.await(access, access.lockTicket(), timeoutNanos);
    } else if (access.part() != null
        || access.rank() == window.team.rank()
        || mode == Signal.LOCK_RECOVERY) {
      patience.await(access, access.lockTicket());
    } else {
      return true;
    }
    if (cancelled) {
      access.cancelLock();
      if (!engine.await(
          access.completion(), access.lockTicket(), access.worldRank(), CANCEL_NANOS)) {
        return false;
      }
    }
    epochs.checkStillOpening(access);
    Fault fault = access.completion().takeFault();
    if (cancelled && fault != null && fault.errorClass() == ErrorClass.RMA_SYNC) {
      return false;
    }
    Fault.throwIfAny(fault);
    access.completion().checkAlive();
    return true;
  }

  private void checkAllowed() {
    if (window.noLocks()) {
      throw new RmaException(ErrorClass.RMA_SYNC, "the window's hints promise no_locks");
    }
  }
}
