package dev.oriel.sync;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.epoch.Epochs;
import dev.oriel.jit.Outlined;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.window.WindowOrigin;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;

/** Takes a window's locks: by one CAS where that works, and else in the target's queue. */
@Outlined
final class Acquirer {
  /** As a timeout: none but the window's own. */
  static final long UNTIMED = -1;

  /** As a timeout: the grant for a part that is not mapped is left to later calls (L2). */
  static final long LAZY = -2;

  /** As a timeout: that grant is sure to come, and nobody waits for it (X6). */
  static final long UNCHECKED = -3;

  static final long NOT_LOCKED = -1;

  private static final long OUTWAIT_NANOS = 20_000_000;

  /** How long a target gets to say whether a cancelled lock had been granted. */
  private static final long CANCEL_NANOS = 1_000_000_000;

  private final WindowOrigin window;
  private final Engine engine;
  private final TimeLimit timeLimit;
  private final Epochs epochs;

  Acquirer(Engine engine, WindowOrigin window) {
    this.engine = engine;
    this.window = window;
    this.timeLimit = window.timeLimit;
    this.epochs = window.epochs;
  }

  /** Returns the epoch's {@link Access#lockCount}, or {@link #NOT_LOCKED} if the time ran out. */
  long lock(Access access, Simple mode, long timeoutNanos) {
    window.checkLocksAllowed();
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkLock(access);
      } while (timeoutNanos < 0 && timeLimit.awaitGrants(null));
      if (timeoutNanos >= 0) {
        if (!timeLimit.tryAwaitGrants(timeoutNanos)) {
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

  /** Takes every part, or unchecked the mapped ones, and returns the epoch's number. */
  long lockAll(boolean checked) {
    window.checkLocksAllowed();
    engine.lock();
    try {
      window.check(Epochs::checkLockAll);
      epochs.beginLockAll();
      try {
        if (checked) {
          for (int rank = lockFreeParts(); rank < window.size; rank++) {
            lockUnderAll(window.accessLocked(rank));
          }
        } else {
          for (int rank : window.localRanks) {
            lockUnderAll(window.accessLocked(rank));
          }
        }
      } catch (RmaException e) {
        epochs.abandon();
        timeLimit.flush();
        throw e;
      }
      return epochs.opened();
    } finally {
      engine.unlock();
    }
  }

  /**
   * Asks all parts at once, and queues at none. It keeps those before the first that is not to be
   * had, whose rank it returns: to hold a later one while waiting for that could deadlock.
   */
  private int lockFreeParts() {
    int asked = 0;
    // Behind another thread's request, even a cancelled one would wait for the holder.
    while (asked < window.size && !window.accessLocked(asked).isQueued()) {
      Access access = window.accessLocked(asked++);
      epochs.addTarget(access);
      if (!access.tryLockWord(Simple.LOCK_SHARED)) {
        access.requestLock(Simple.LOCK_SHARED);
        access.completion().awaitLock(access.lockTicket());
        access.cancelLock(access.lockTicket());
      }
    }
    int held = 0;
    while (held < asked && keepsOrSkips(window.accessLocked(held))) {
      held++;
    }
    for (int rank = held; rank < asked; rank++) {
      epochs.abandonLock(window.accessLocked(rank));
    }
    return held;
  }

  private boolean keepsOrSkips(Access access) {
    try {
      if (access.tookWord()) {
        return true;
      }
      timeLimit.await(access, access.lockTicket());
      return wasGranted(access, true);
    } catch (RmaException e) {
      skipOrThrow(access, e);
      return true;
    }
  }

  private void lockUnderAll(Access access) {
    epochs.addTarget(access);
    try {
      if (!access.tryLockWord(Simple.LOCK_SHARED)) {
        acquire(access, Simple.LOCK_SHARED, UNTIMED);
      }
    } catch (RmaException e) {
      skipOrThrow(access, e);
    }
  }

  private void skipOrThrow(Access access, RmaException e) {
    if (!window.isLive()
        || (e.errorClass() != ErrorClass.PROC_FAILED
            && e.errorClass() != ErrorClass.LOCK_POISONED)) {
      throw e;
    }
    epochs.skip(access, new Fault(e.errorClass(), String.valueOf(e.getMessage())));
  }

  /** Gets a lock that is not free for the taking. If it does not, the attempt leaves no trace. */
  private boolean acquire(Access access, Simple mode, long timeoutNanos) {
    boolean held = false;
    try {
      held =
          (access.mayGetWord(mode) && outwait(access, mode, timeoutNanos))
              || queue(access, mode, timeoutNanos);
      return held;
    } finally {
      if (!held) {
        epochs.abandonLock(access);
        timeLimit.flush();
      }
    }
  }

  /**
   * Lets the holder and the queue run, and tries again. Whoever joins the queue sends all who come
   * later there too, and each hand-over then costs messages and wake-ups: hundreds of times a CAS.
   */
  private boolean outwait(Access access, Simple mode, long timeoutNanos) {
    Condition overOrTaken =
        _ -> {
          epochs.checkStillOpening(access);
          return !access.mayGetWord(mode) || access.tryLockWord(mode);
        };
    long left = timeoutNanos < 0 ? timeLimit.left() : timeLimit.left(timeoutNanos);
    return timeLimit.retryFor(overOrTaken, 0, Math.min(OUTWAIT_NANOS, left)) && access.tookWord();
  }

  private boolean queue(Access access, Simple mode, long timeoutNanos) {
    access.requestLock(mode);
    long ticket = access.lockTicket();
    if (timeoutNanos >= 0) {
      access.completion().awaitLock(ticket);
      return timeLimit.tryAwait(access, ticket, timeoutNanos)
          ? wasGranted(access, false)
          : cancel(access, ticket) && wasGranted(access, true);
    } else if (timeoutNanos == UNTIMED || access.part() != null || access.rank() == window.self) {
      access.completion().awaitLock(ticket);
      timeLimit.await(access, ticket);
      return wasGranted(access, false);
    } else if (timeoutNanos == LAZY) {
      access.deferGrant(Thread.currentThread().threadId());
    }
    return true;
  }

  /** Withdraws a lock request unless it has been granted, and returns whether the answer came. */
  boolean cancel(Access access, long ticket) {
    access.cancelLock(ticket);
    TimeLimit.despiteInterrupts(() -> timeLimit.awaitFor(access, ticket, CANCEL_NANOS));
    return access.completion().hasPassed(ticket);
  }

  /** Reads the answer to a request, and throws any refusal but that of a cancelled one. */
  private boolean wasGranted(Access access, boolean cancelled) {
    epochs.checkStillOpening(access);
    Fault fault = access.completion().takeLockFault();
    if (cancelled && fault != null && fault.errorClass() == ErrorClass.RMA_SYNC) {
      return false;
    }
    Fault.throwIfAny(fault);
    access.completion().checkAlive();
    return true;
  }
}
