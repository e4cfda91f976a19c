package dev.oriel.runtime;

import dev.oriel.Request;
import dev.oriel.Status;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request: some work, and whether its completion has been reported. */
final class PendingRequest implements Request {
  /** The work behind a request. */
  interface Work {
    /** Returns whether it has succeeded or failed. The caller holds the engine lock. */
    boolean isOver();

    /** Settles it once it is over, and throws if it failed. The caller holds the engine lock. */
    default @Nullable Status finish() {
      return null;
    }

    /** Returns the world rank that it waits for, if there is one. */
    default int awaited() {
      return Engine.ANYBODY;
    }
  }

  /** The window or communicator whose error handler sees a failure. */
  interface Owner {
    Patience patience();

    RuntimeException failure(String call, RuntimeException e);
  }

  static final Work DONE = () -> true;

  final Engine engine;
  final Work work;

  final Owner owner;
  private volatile boolean active = true;
  private volatile @Nullable Status status;

  PendingRequest(Engine engine, Owner owner, Work work) {
    this.engine = engine;
    this.owner = owner;
    this.work = work;
  }

  @Override
  public boolean isActive() {
    return active;
  }

  @Override
  public void await() {
    RequestSet.of(new Request[] {this}).awaitAll();
  }

  @Override
  public boolean test() {
    return RequestSet.of(new Request[] {this}).testAll();
  }

  @Override
  public Optional<Status> status() {
    return Optional.ofNullable(status);
  }

  /** Reports the completion of work that is over. The caller does not hold the lock. */
  void report() {
    try {
      engine.locked(
          () -> {
            if (active) {
              // A message may have matched since a crash made its receive look hopeless.
              engine.await(_ -> work.isOver(), 0, work.awaited());
              active = false;
              status = work.finish();
            }
          });
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  RuntimeException failure(RuntimeException e) {
    return owner.failure("a request", e);
  }
}
