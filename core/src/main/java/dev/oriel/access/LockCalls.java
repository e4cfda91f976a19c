package dev.oriel.access;

import dev.oriel.Assertion;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Locks;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Owner;
import dev.oriel.sync.PassiveCalls;
import dev.oriel.window.WindowOrigin;
import java.time.Duration;
import java.util.Optional;

/**
 * The entry points of the lock calls, for windows and handles alike. Each only forwards, and hands
 * a failure to {@link #failure} under its own name. Those that can do without an allocation spell
 * out their try blocks, since {@link #call} would cost each a lambda.
 */
public abstract class LockCalls extends Owner implements Locks {
  protected final WindowOrigin origin;
  private final PassiveCalls passive;

  @SuppressWarnings("this-escape") // It is only stored.
  LockCalls(Engine engine, WindowOrigin origin) {
    this.origin = origin;
    passive = new PassiveCalls(engine, origin, this);
  }

  @Override
  public Epoch lock(LockType type, int rank) {
    try {
      return passive.lock(type, rank, false);
    } catch (RuntimeException e) {
      throw failure("lock", e);
    }
  }

  @Override
  public Epoch lock(LockType type, int rank, Assertion... assertions) {
    try {
      return passive.lock(type, rank, assertions, false);
    } catch (RuntimeException e) {
      throw failure("lock", e);
    }
  }

  @Override
  public Epoch lockLazily(LockType type, int rank) {
    try {
      return passive.lock(type, rank, true);
    } catch (RuntimeException e) {
      throw failure("lockLazily", e);
    }
  }

  @Override
  public Optional<Epoch> tryLock(LockType type, int rank, Duration timeout) {
    return call("tryLock", () -> passive.tryLock(type, rank, timeout));
  }

  @Override
  public Epoch lockForRecovery(int rank) {
    return call("lockForRecovery", () -> passive.lockForRecovery(rank));
  }

  @Override
  public final void markRepaired(int rank) {
    run("markRepaired", () -> passive.markRepaired(rank));
  }

  @Override
  public void unlock(int rank) {
    try {
      passive.unlock(rank);
    } catch (RuntimeException e) {
      throw failure("unlock", e);
    }
  }

  @Override
  public Epoch lockAll(Assertion... assertions) {
    return call("lockAll", () -> passive.lockAll(assertions));
  }

  @Override
  public void unlockAll() {
    run("unlockAll", () -> passive.unlockAll());
  }

  @Override
  public void flush(int rank) {
    flush("flush", rank, true);
  }

  @Override
  public void flushAll() {
    flushAll("flushAll", true);
  }

  @Override
  public void flushLocal(int rank) {
    flush("flushLocal", rank, false);
  }

  @Override
  public void flushLocalAll() {
    flushAll("flushLocalAll", false);
  }

  @Override
  protected final TimeLimit timeLimit() {
    return origin.timeLimit;
  }

  private void flush(String call, int rank, boolean atTarget) {
    try {
      passive.flush(rank, atTarget);
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }

  private void flushAll(String call, boolean atTarget) {
    try {
      passive.flushAll(atTarget);
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }

  @Override
  protected final void checkUsable() {
    origin.checkLive();
  }
}
