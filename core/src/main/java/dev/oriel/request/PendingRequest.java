package dev.oriel.request;

import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.progress.Engine;
import dev.oriel.support.Checks;
import dev.oriel.support.Platform;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A request: some work, and whether its completion has been reported. */
public final class PendingRequest implements Request, Condition {
  final Engine engine;
  final Work work;

  final Owner owner;
  final Futures futures;

  /** Set under the engine lock, after the status, and read without it. */
  private boolean reported;

  private volatile @Nullable Status status;

  // Guarded by the engine lock.
  private @Nullable Runnable onOver;
  private boolean settled;
  private @Nullable RuntimeException failure;
  private @Nullable CompletableFuture<Void> future;

  @SuppressWarnings("ReferenceEquality")
  public PendingRequest(Engine engine, Futures futures, Owner owner, Work work) {
    this.engine = engine;
    this.futures = futures;
    this.owner = owner;
    this.work = work instanceof Work.Watched watched ? watched.work() : work;
    onOver = work instanceof Work.Watched watched ? watched.onOver() : null;
    settled = work == Work.DONE;
  }

  @Override
  public boolean isActive() {
    boolean active = !reported;
    VarHandle.acquireFence();
    return active;
  }

  @Override
  public void await() {
    new RequestSet(this).awaitAll();
  }

  @Override
  public boolean test() {
    return new RequestSet(this).testAll();
  }

  @Override
  public boolean cancel() {
    try {
      return engine.get(
          () -> {
            engine.changed();
            return work.cancel();
          });
    } catch (RmaException e) {
      throw owner.failure("cancel", e);
    }
  }

  @Override
  public Optional<Status> status() {
    return Optional.ofNullable(status);
  }

  @Override
  public CompletableFuture<Void> future() {
    if (work instanceof Combined combined) {
      return combined.future();
    }
    try {
      if (work instanceof Work.Message message && message.isConfined()) {
        throw new RmaException(
            ErrorClass.BUFFER,
            "the buffer is confined to a thread, so only await or test can fill it;"
                + " take it from a shared or automatic arena");
      }
      return engine.get(this::promise);
    } catch (RmaException e) {
      throw owner.failure("future", e);
    }
  }

  private CompletableFuture<Void> promise() {
    if (future == null) {
      boolean over = isOver();
      if (!over) {
        futures.add(this);
      }
      future = new CompletableFuture<>();
      if (over) {
        // Nobody has had the future yet, so this runs no callback.
        completion().run();
      }
    }
    return requireNonNull(future);
  }

  void awaitLocked() {
    if (!reported && !isOver()) {
      owner.timeLimit().await(this, 0);
    }
  }

  @Override
  public boolean isMet(long ticket) {
    return isOver();
  }

  @Override
  public int awaitedPeer(long ticket) {
    return work.awaitedPeer(0);
  }

  @Override
  public String describe(long ticket) {
    return work.describe(0);
  }

  boolean isOver() {
    assert engine.isHeld();
    return settled || work.isMet(0);
  }

  /** Fails a request that is not over. */
  void abandon(RmaException why) {
    settled = true;
    failure = why;
    if (work instanceof Work.Message message) {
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
    if (!settled && work instanceof Work.Operation operation) {
      // Otherwise it would be a race whether the flush or unlock throws too.
      Fault fault =
          operation.access().completion().faultOf(operation.transfer(), operation.ticket());
      tellWatcher();
      cause = fault == null ? failure : fault.exception();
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
      tellWatcher();
      try {
        Status finished = work.finish();
        if (finished != null) {
          status = finished;
        }
      } catch (RmaException | IllegalStateException e) {
        failure = e;
      }
    }
    return failure;
  }

  private void tellWatcher() {
    Runnable once = onOver;
    onOver = null;
    try {
      if (once != null) {
        once.run();
      }
    } catch (RmaException e) {
      failure = e;
    }
  }

  /** Reports the completion of work that is over. The caller does not hold the lock. */
  void report() {
    try {
      engine.locked(this::reportLocked);
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  void reportLocked() {
    if (!reported) {
      // A message may have matched since a crash made its receive look hopeless.
      if (!isOver()) {
        owner.timeLimit().awaitFor(this, 0, Platform.FOREVER);
      }
      RuntimeException cause = settle();
      VarHandle.releaseFence();
      reported = true;
      if (cause != null) {
        throw cause;
      }
    }
  }

  /** Returns what a wait or a test throws. The caller does not hold the lock. */
  RuntimeException failure(RuntimeException e) {
    if (engine.isStopped()) {
      engine.locked(futures.workers::await);
    }
    return owner.failure("a request", e);
  }

  @Override
  public String toString() {
    return work.describe(0) + " on " + owner;
  }
}
