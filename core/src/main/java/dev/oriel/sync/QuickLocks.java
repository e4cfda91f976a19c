package dev.oriel.sync;

import dev.oriel.epoch.Access;
import dev.oriel.epoch.Epochs;
import dev.oriel.epoch.LazyLocks;
import dev.oriel.memory.Interleavings;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.window.WindowOrigin;

/**
 * Locks and unlocks a mapped part with one CAS each, and without the engine lock.
 *
 * <p>It may do so while the epoch table has {@linkplain Epochs#allowsQuickLocks said} that any such
 * lock is legal. This rank's bit in the lock word is then the only record of the epoch. Before the
 * table decides anything else, it withdraws its permission and then adopts the locks whose bits it
 * finds set. A call here changes the bit and then checks the permission. Both sides write before
 * they read, so a call that may have raced with the table always finds out, and sets things right.
 */
final class QuickLocks {
  private final Engine engine;
  private final TimeLimit timeLimit;
  private final LazyLocks lazyLocks;
  private final Epochs epochs;

  QuickLocks(Engine engine, WindowOrigin window) {
    this.engine = engine;
    this.timeLimit = window.timeLimit;
    this.lazyLocks = window.accesses.lazyLocks();
    this.epochs = window.epochs;
  }

  /** Returns false, with nothing changed, if the lock must be taken the ordinary way. */
  boolean lock(Access access, boolean exclusive) {
    if (!epochs.allowsQuickLocks() || lazyLocks.any() || !access.takeWordQuickly(exclusive)) {
      return false;
    }
    assert Interleavings.point();
    access.openQuickly();
    assert Interleavings.point();
    return epochs.allowsQuickLocks() || engine.get(() -> settleLock(access));
  }

  /** Returns false, with nothing changed, if the lock must be released the ordinary way. */
  boolean unlock(Access access) {
    if (!epochs.allowsQuickLocks() || lazyLocks.any() || !access.isLocked()) {
      return false;
    }
    boolean waiters = access.releaseQuickly();
    assert Interleavings.point();
    if (waiters || !epochs.allowsQuickLocks()) {
      engine.locked(() -> settleUnlock(access, waiters));
    }
    return true;
  }

  private boolean settleLock(Access access) {
    boolean adopted = epochs.holdsLock(access) && access.isAdopted();
    access.resetGate();
    if (!adopted) {
      access.releaseWord();
    }
    return adopted;
  }

  private void settleUnlock(Access access, boolean waiters) {
    if (waiters) {
      access.nudge();
      timeLimit.flush();
    }
    if (access.isAdopted() && !access.holdsWord()) {
      access.disown();
      epochs.unlock(access);
    }
  }
}
