package dev.oriel.runtime;

import dev.oriel.Assertion;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Synchronization;
import dev.oriel.origin.Access;
import dev.oriel.origin.Epochs;
import dev.oriel.origin.Pipeline;
import dev.oriel.wire.Control.Signal;
import dev.oriel.wire.Fault;
import java.lang.invoke.VarHandle;
import java.util.List;

/** Locks, unlocks and flushes: the waiting between the steps that {@link Epochs} allows. */
final class PassiveCalls {
  private static final Epoch NO_EPOCH = () -> {};
  private static final int ACCEPTED = Checks.bits(Assertion.NO_CHECK);

  private final WindowState window;
  private final Engine engine;
  private final Epochs epochs;
  private final Synchronization calls;

  /** An {@link Epoch} ends itself through {@code calls}, which runs the error handler. */
  PassiveCalls(WindowState window, Synchronization calls) {
    this.window = window;
    this.engine = window.engine;
    this.epochs = window.epochs;
    this.calls = calls;
  }

  Epoch lock(LockType type, int rank, Assertion[] assertions) {
    window.checkLive();
    Checks.given(type, ErrorClass.LOCKTYPE, "lock type");
    boolean real = Checks.target(rank, window.size);
    Checks.assertions(assertions, ACCEPTED);
    if (!real) {
      return NO_EPOCH;
    }
    checkLocksAllowed();
    Access access = window.access(rank);
    return new LockEpoch(
        access,
        lock(access, type == LockType.EXCLUSIVE ? Signal.LOCK_EXCLUSIVE : Signal.LOCK_SHARED));
  }

  private long lock(Access access, Signal mode) {
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkLock(access);
      } while (engine.awaitGrants(null));
      access.completion().checkAlive();
      epochs.beginLock(access);
      if (!access.tryLockWord(mode)) {
        queueFor(access, mode);
      }
      epochs.locked(access);
      return access.lockCount();
    } finally {
      engine.unlock();
    }
  }

  private void queueFor(Access access, Signal mode) {
    try {
      access.requestLock(mode, Thread.currentThread().threadId());
      if (access.part() != null || access.rank() == window.team.rank()) {
        engine.await(access, access.lockTicket());
        epochs.checkStillOpening(access);
        throwFault(access);
      }
    } catch (RuntimeException e) {
      epochs.abandonLock(access);
      engine.links.flush();
      throw e;
    }
  }

  void unlock(int rank) {
    window.checkLive();
    if (!Checks.target(rank, window.size)) {
      return;
    }
    Access access = window.access(rank);
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkUnlock(access);
      } while (awaitGrantsBeforeUnlock(access));
      long ticket = epochs.unlock(access);
      try {
        settle(access, ticket);
      } catch (RmaException e) {
        giveUp(access);
        throw e;
      }
      throwFault(access);
    } finally {
      engine.unlock();
    }
  }

  private boolean awaitGrantsBeforeUnlock(Access access) {
    try {
      return engine.awaitGrants(access);
    } catch (RmaException e) {
      // Nobody calls unlock a second time, so the epoch must end all the same.
      drop(access);
      throw e;
    }
  }

  /** Ends a lock epoch without any wait. */
  private void drop(Access access) {
    if (epochs.holdsLock(access)) {
      epochs.unlock(access);
      giveUp(access);
    }
  }

  private void giveUp(Access access) {
    access.giveUp();
    engine.links.flush();
  }

  Epoch lockAll(Assertion[] assertions) {
    window.checkLive();
    Checks.assertions(assertions, ACCEPTED);
    checkLocksAllowed();
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkLockAll();
      } while (engine.awaitGrants(null));
      epochs.beginLockAll();
      lockLocalParts();
      long epoch = epochs.opened();
      return () -> {
        if (engine.check(() -> window.isLive() && epochs.isOpen(epoch))) {
          calls.unlockAll();
        }
      };
    } finally {
      engine.unlock();
    }
  }

  private void lockLocalParts() {
    try {
      for (int rank : window.localRanks) {
        Access access = window.accessLocked(rank);
        Signal mode = epochs.open().isEmpty() ? Signal.LOCK_SHARED : Signal.LOCK_PASSING;
        epochs.addTarget(access);
        if (!access.tryLockWord(mode)) {
          queueFor(access, mode);
        }
      }
    } catch (RuntimeException e) {
      epochs.abandon();
      engine.links.flush();
      throw e;
    }
  }

  void unlockAll() {
    engine.lock();
    try {
      window.checkLive();
      long epoch = epochs.checkUnlockAll();
      try {
        engine.awaitGrantsUnless(epochs::owns);
      } catch (RmaException e) {
        if (epochs.isOpen(epoch)) {
          releaseAll().giveUp(engine);
        }
        throw e;
      }
      window.checkLive();
      epochs.checkUnlockAll();
      Completions completions = releaseAll();
      completions.awaitOrGiveUp(engine);
      Fault.throwIfAny(completions.takeFault());
    } finally {
      engine.unlock();
    }
  }

  private Completions releaseAll() {
    List<Access> locked = List.copyOf(epochs.open());
    epochs.unlockAll();
    return Completions.of(locked, Pipeline::flush);
  }

  void flush(int rank, boolean atTarget) {
    window.checkLive();
    if (!Checks.target(rank, window.size)) {
      return;
    }
    Access access = window.access(rank);
    if (access.part() != null && access.isLocked() && !engine.origin.hasUngranted()) {
      // Operations on a mapped part are complete when they return, once they are visible.
      VarHandle.fullFence();
    } else {
      flushPipeline(access, atTarget);
    }
  }

  private void flushPipeline(Access access, boolean atTarget) {
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkFlush(access);
      } while (engine.awaitGrants(access));
      settle(
          access,
          atTarget
              ? access.pipeline().flush()
              : Math.max(access.pipeline().flushLocal(), access.lockTicket()));
      throwFault(access);
    } finally {
      engine.unlock();
    }
  }

  void flushAll(boolean atTarget) {
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkFlushAll();
      } while (engine.awaitGrantsUnless(epochs::owns));
      // A part that another thread is still waiting to lock has no operations to complete.
      List<Access> locked = epochs.open().stream().filter(epochs::isUsable).toList();
      var completions = Completions.of(locked, atTarget ? Pipeline::flush : Pipeline::flushLocal);
      completions.await(engine);
      engine.awaitGrants(null);
      Fault.throwIfAny(completions.takeFault());
    } finally {
      engine.unlock();
    }
  }

  private void settle(Access access, long ticket) {
    if (access.completion().test(ticket)) {
      engine.links.flush();
    } else {
      engine.await(access, ticket);
    }
  }

  private static void throwFault(Access access) {
    Fault.throwIfAny(access.completion().takeFault());
    access.completion().checkAlive();
  }

  private void checkLocksAllowed() {
    if (window.noLocks()) {
      throw new RmaException(ErrorClass.RMA_SYNC, "the window's hints promise no_locks");
    }
  }

  private final class LockEpoch implements Epoch {
    private final Access access;
    private final long lockCount;

    LockEpoch(Access access, long lockCount) {
      this.access = access;
      this.lockCount = lockCount;
    }

    @Override
    public void close() {
      boolean mapped = access.part() != null && access.isLocked();
      if (mapped ? access.lockCount() == lockCount : needsUnlock()) {
        calls.unlock(access.rank());
      }
    }

    private boolean needsUnlock() {
      engine.lock();
      try {
        boolean open =
            window.isLive() && epochs.holdsLock(access) && access.lockCount() == lockCount;
        if (open && access.isUnusedLazyLock()) {
          // An exception may be on its way out, which must not wait behind another rank's lock.
          drop(access);
          return false;
        }
        return open;
      } finally {
        engine.unlock();
      }
    }
  }
}
