package dev.oriel.progress;

import dev.oriel.wire.Fault;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's lock, and whether the rank still runs. The lock guards all protocol state and all I/O
 * on links. The program's code never runs under it.
 */
public final class Engine {
  /** How long the call that holds the lock has waited. A call that lets go keeps this itself. */
  long waitedNanos;

  /** Whether a parked thread's condition may have come true. */
  public boolean changed;

  Runnable beforeUnlock = () -> {};

  private final EngineLock lock;
  private boolean onHold;
  private volatile boolean closed;
  private volatile @Nullable Fault stopped;

  public Engine(EngineLock lock) {
    this.lock = lock;
  }

  /** Takes the lock for a call that has not waited yet. See {@link Call} for one that has. */
  public void lock() {
    lock.lock();
    waitedNanos = 0;
  }

  public void unlock() {
    beforeUnlock.run();
    lock.unlock();
  }

  /** Takes the lock for one action. */
  public void locked(Runnable action) {
    lock();
    try {
      action.run();
    } finally {
      unlock();
    }
  }

  /** Takes the lock to work something out. */
  public <T> T get(Supplier<T> action) {
    lock();
    try {
      return action.get();
    } finally {
      unlock();
    }
  }

  /** Lets go of the lock for one action, after which the caller's checks are stale. */
  public void unlocked(Runnable action) {
    long waited = waitedNanos;
    unlock();
    try {
      action.run();
    } finally {
      lock.lock();
      waitedNanos = waited;
    }
  }

  public boolean isHeld() {
    return lock.isHeldByCaller();
  }

  /** Has the parked threads' conditions tested before the lock is released. */
  public void changed() {
    assert isHeld();
    changed = true;
  }

  /** Makes calls that synchronise wait, or lets them go on: this rank may have been expelled. */
  public void setOnHold(boolean held) {
    onHold = held;
    changed();
  }

  boolean isOnHold() {
    return onHold;
  }

  /** Refuses the program's further calls. The rank goes on serving the others. */
  public void close() {
    closed = true;
  }

  /** Makes all calls throw, those that are waiting too. */
  public void stop(Fault fault) {
    stopped = fault;
    onHold = false;
    changed();
  }

  /** Needs no lock, like the next two. */
  public boolean isStopped() {
    return stopped != null;
  }

  public void checkRunning() {
    Fault.throwIfAny(stopped);
  }

  public void checkOpen() {
    Fault.throwIfAny(closed ? Fault.CLOSED : stopped);
  }
}
