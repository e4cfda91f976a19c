package dev.oriel.sync;

import dev.oriel.Assertion;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.Locks;
import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.epoch.Accesses;
import dev.oriel.epoch.Epochs;
import dev.oriel.jit.Outlined;
import dev.oriel.origin.Pipeline;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Checks;
import dev.oriel.window.WindowOrigin;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The calls of lock epochs: the waiting between the steps that {@link Epochs} allows. */
public final class PassiveCalls {
  private static final Epoch NO_EPOCH = () -> {};
  private static final int ACCEPTED = Checks.bits(Assertion.NO_CHECK);

  private final WindowOrigin window;
  private final Engine engine;
  private final TimeLimit timeLimit;
  private final Accesses accesses;
  private final Epochs epochs;
  private final Locks calls;
  private final Acquirer acquirer;
  private final QuickLocks quick;

  /** An {@link Epoch} ends itself through {@code calls}, which runs the error handler. */
  public PassiveCalls(Engine engine, WindowOrigin window, Locks calls) {
    this.window = window;
    this.engine = engine;
    this.timeLimit = window.timeLimit;
    this.accesses = window.accesses;
    this.epochs = window.epochs;
    this.calls = calls;
    this.quick = new QuickLocks(engine, window);
    this.acquirer = new Acquirer(engine, window);
  }

  public Epoch lock(LockType type, int rank, boolean lazily) {
    Access access = type == null ? null : accesses.existing(rank);
    if (access != null && quick.lock(access, type == LockType.EXCLUSIVE)) {
      return new LockEpoch(access, access.lockCount());
    }
    return lock(type, rank, Checks.NO_ASSERTIONS, lazily);
  }

  public Epoch lock(LockType type, int rank, Assertion[] assertions, boolean lazily) {
    window.checkLive();
    Simple mode = mode(type);
    boolean real = Checks.target(rank, window.size);
    boolean checked = Checks.assertions(assertions, ACCEPTED) == 0;
    if (!real) {
      return NO_EPOCH;
    }
    Access access = window.access(rank);
    long wait = !checked ? Acquirer.UNCHECKED : lazily ? Acquirer.LAZY : Acquirer.UNTIMED;
    return new LockEpoch(access, acquirer.lock(access, mode, wait));
  }

  public Optional<Epoch> tryLock(LockType type, int rank, Duration timeout) {
    window.checkLive();
    Simple mode = mode(type);
    boolean real = Checks.target(rank, window.size);
    long nanos = Checks.nanos(timeout);
    if (!real) {
      return Optional.of(NO_EPOCH);
    }
    Access access = window.access(rank);
    long count = acquirer.lock(access, mode, nanos);
    return count == Acquirer.NOT_LOCKED
        ? Optional.empty()
        : Optional.of(new LockEpoch(access, count));
  }

  public Epoch lockForRecovery(int rank) {
    if (!window.checkTarget(rank)) {
      return NO_EPOCH;
    }
    Access access = window.access(rank);
    return new LockEpoch(access, acquirer.lock(access, Simple.LOCK_RECOVERY, Acquirer.UNTIMED));
  }

  public void markRepaired(int rank) {
    if (window.checkTarget(rank)) {
      engine.locked(
          () -> {
            epochs.checkUnlock(window.accessLocked(rank));
            window.accessLocked(rank).markRepaired();
          });
    }
  }

  private static Simple mode(LockType type) {
    return Checks.given(type, ErrorClass.LOCKTYPE, "lock type") == LockType.EXCLUSIVE
        ? Simple.LOCK_EXCLUSIVE
        : Simple.LOCK_SHARED;
  }

  public void unlock(int rank) {
    Access access = accesses.existing(rank);
    if (access == null || !quick.unlock(access)) {
      unlockByTable(rank);
    }
  }

  @Outlined
  private void unlockByTable(int rank) {
    if (!window.checkTarget(rank)) {
      return;
    }
    Access access = window.access(rank);
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkUnlock(access);
      } while (awaitGrantsBeforeUnlock(access));
      release(access);
      access.completion().throwFault();
    } finally {
      engine.unlock();
    }
  }

  private boolean awaitGrantsBeforeUnlock(Access access) {
    try {
      return timeLimit.awaitGrants(access);
    } catch (RmaException e) {
      // Nobody calls unlock a second time, so the epoch must end all the same.
      if (epochs.holdsLock(access)) {
        release(access);
      }
      throw TimeLimit.inDoubt(e, Completions.ENDED);
    }
  }

  /** Ends a lock epoch. A lock that is still queued when the wait gives up is withdrawn whole. */
  private void release(Access access) {
    long lockTicket = access.lockTicket();
    long ticket = epochs.unlock(access);
    try {
      timeLimit.await(access, ticket);
    } catch (RmaException e) {
      var completions = Completions.of(access, ticket, lockTicket);
      if (TimeLimit.gaveUp(e)
          && acquirer.cancel(access, lockTicket)
          && access.completion().wasLockRefused()) {
        completions.giveUp(timeLimit);
        throw e;
      }
      completions.finish(timeLimit);
    }
  }

  public Epoch lockAll(Assertion[] assertions) {
    window.checkLive();
    long epoch = acquirer.lockAll(Checks.assertions(assertions, ACCEPTED) == 0);
    return () -> {
      if (engine.get(() -> !window.hasEnded() && epochs.isOpen(epoch))) {
        calls.unlockAll();
      }
    };
  }

  public void unlockAll() {
    engine.lock();
    try {
      window.checkLive();
      long epoch = epochs.checkUnlockAll();
      try {
        timeLimit.awaitGrants(null);
      } catch (RmaException e) {
        if (epochs.isOpen(epoch)) {
          releaseAll().finish(timeLimit);
        }
        throw TimeLimit.inDoubt(e, Completions.ENDED);
      }
      window.checkLive();
      epochs.checkUnlockAll();
      Completions completions = releaseAll();
      completions.finish(timeLimit);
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

  public void flush(int rank, boolean atTarget) {
    if (!window.checkTarget(rank)) {
      return;
    }
    Access access = window.access(rank);
    if (access.part() != null && access.isLocked() && !accesses.lazyLocks().any()) {
      // Operations on a mapped part are complete when they return, once they are visible.
      VarHandle.fullFence();
    } else {
      flushPipeline(access, atTarget);
    }
  }

  @Outlined
  private void flushPipeline(Access access, boolean atTarget) {
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkFlush(access);
      } while (timeLimit.awaitGrants(access));
      timeLimit.await(
          access,
          atTarget
              ? access.pipeline().flush()
              : Math.max(access.pipeline().flushLocal(), access.lockTicket()));
      access.completion().throwFault();
    } finally {
      engine.unlock();
    }
  }

  public void flushAll(boolean atTarget) {
    engine.lock();
    try {
      do {
        window.checkLive();
        epochs.checkFlushAll();
      } while (accesses.lazyLocks().any() && timeLimit.awaitGrantsUnless(accesses::owns));
      // A part that another thread is still waiting to lock has no operations to complete.
      List<Access> locked = epochs.usable();
      var completions = Completions.of(locked, atTarget ? Pipeline::flush : Pipeline::flushLocal);
      completions.await(timeLimit);
      timeLimit.awaitGrants(null);
      Fault.throwIfAny(completions.takeFault());
    } finally {
      engine.unlock();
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
            !window.hasEnded() && epochs.holdsLock(access) && access.lockCount() == lockCount;
        if (open && access.isUnusedLazyLock()) {
          // An exception may be on its way out, which must not wait behind another rank's lock.
          epochs.withdraw(access);
          timeLimit.flush();
          return false;
        }
        return open;
      } finally {
        engine.unlock();
      }
    }
  }
}
