package dev.oriel.runtime;

import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.origin.Access;
import dev.oriel.wire.Fault;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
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

  /** An operation in a pipeline. Those of one access are over in the order of their tickets. */
  interface Ticketed extends Work {
    Access access();

    long ticket();

    /** Returns the failure that {@link #finish} would throw, and leaves it for a call to throw. */
    @Nullable Fault fault();
  }

  /** A send or a receive, which must be finished only once. */
  interface Message extends Work {
    /** Has a listener run, under the engine lock, when traffic may have completed the message. */
    void onProgress(Runnable listener);

    /** Lets go of the buffer, in place of {@link #finish}. */
    void abandon();

    /** Returns whether only the thread that started it can finish it. */
    default boolean isConfined() {
      return false;
    }
  }

  /** The window or communicator whose error handler sees a failure. */
  interface Owner {
    TimeLimit timeLimit();

    RuntimeException failure(String call, RuntimeException e);
  }

  static final Work DONE = () -> true;

  final Engine engine;
  final Work work;

  final Owner owner;
  private volatile boolean active = true;
  private volatile @Nullable Status status;

  // Guarded by the engine lock.
  private boolean settled;
  private @Nullable RuntimeException failure;
  private @Nullable CompletableFuture<Void> future;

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

  @Override
  public CompletableFuture<Void> future() {
    if (work instanceof Message message && message.isConfined()) {
      throw owner.failure(
          "future",
          new RmaException(
              ErrorClass.BUFFER,
              "the buffer is confined to a thread, so only await or test can finish the receive;"
                  + " take it from a shared or automatic arena"));
    }
    try {
      return promise();
    } catch (RmaException e) {
      throw owner.failure("future", e);
    }
  }

  private CompletableFuture<Void> promise() {
    engine.lock();
    try {
      if (future == null) {
        boolean over = isOver();
        if (!over) {
          engine.futures.add(this);
        }
        future = new CompletableFuture<>();
        if (over) {
          // Nobody has had the future yet, so this runs no callback.
          completion().run();
        }
      }
      return requireNonNull(future);
    } finally {
      engine.unlock();
    }
  }

  /** The caller holds the engine lock. */
  boolean isOver() {
    return settled || work.isOver();
  }

  /** Fails a request that is not over. The caller holds the engine lock. */
  void abandon(RmaException why) {
    settled = true;
    failure = why;
    if (work instanceof Message message) {
      message.abandon();
    }
  }

  /**
   * Returns the step that completes the future of a request that is over. The caller holds the
   * engine lock, which the step does not need.
   */
  Runnable completion() {
    CompletableFuture<Void> promised = requireNonNull(future);
    RuntimeException cause;
    if (!settled && work instanceof Ticketed ticketed) {
      // Otherwise it would be a race whether the flush or unlock throws too.
      Fault fault = ticketed.fault();
      cause = fault == null ? null : fault.exception();
    } else {
      cause = settle();
    }
    return cause == null
        ? () -> promised.complete(null)
        : () -> promised.completeExceptionally(Checks.inCall("a request", owner, cause));
  }

  /** Finishes the work unless that is done, and returns its failure. */
  private @Nullable RuntimeException settle() {
    if (!settled) {
      settled = true;
      try {
        status = work.finish();
      } catch (RmaException | IllegalStateException e) {
        failure = e;
      }
    }
    return failure;
  }

  /** Reports the completion of work that is over. The caller does not hold the lock. */
  void report() {
    try {
      engine.locked(
          () -> {
            if (active) {
              // A message may have matched since a crash made its receive look hopeless.
              engine.await(_ -> isOver(), 0, work.awaited());
              active = false;
              RuntimeException cause = settle();
              if (cause != null) {
                throw cause;
              }
            }
          });
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  RuntimeException failure(RuntimeException e) {
    return owner.failure("a request", e);
  }

  @Override
  public String toString() {
    int awaited = work.awaited();
    return "a request"
        + (awaited == Engine.ANYBODY ? "" : " to world rank " + awaited)
        + " on "
        + owner;
  }
}
