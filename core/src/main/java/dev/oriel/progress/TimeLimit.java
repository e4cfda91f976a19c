package dev.oriel.progress;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.epoch.LazyLocks;
import dev.oriel.memory.WaiterCount;
import dev.oriel.spi.Log;
import dev.oriel.support.LockWaitEvent;
import dev.oriel.support.Platform;
import dev.oriel.support.Recordings;
import dev.oriel.wire.Condition;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The waits of one window or communicator. All those of one call together keep to its time limit,
 * and a call that has waited long logs what for.
 */
public final class TimeLimit {
  private static final long COMPLAIN_NANOS = 30_000_000_000L;

  /** A shorter wait for a lock is not worth an event, nor the test for a recording. */
  private static final long NOTICE_NANOS = 10_000_000;

  /** How long the target gets to say who holds its lock. */
  private static final long INQUIRY_NANOS = 1_000_000_000;

  private final Engine engine;
  private final Waiter waiter;
  private final LazyLocks lazyLocks;
  private final int worldRank;
  private final @Nullable WaiterCount waiterCount;
  private volatile Object owner = "a window";
  private volatile long limitNanos = Platform.FOREVER;

  /** For a window, {@code waiterCount} is that of this rank's part. */
  public TimeLimit(
      Engine engine,
      Waiter waiter,
      LazyLocks lazyLocks,
      int worldRank,
      @Nullable WaiterCount waiterCount) {
    this.engine = engine;
    this.waiter = waiter;
    this.lazyLocks = lazyLocks;
    this.worldRank = worldRank;
    this.waiterCount = waiterCount;
  }

  /** Returns whether a wait ended by its caller's choice, so that the call may be made again. */
  public static boolean gaveUp(RmaException e) {
    return e.errorClass() == ErrorClass.INTERRUPTED || e.errorClass() == ErrorClass.TIMEOUT;
  }

  /** Says of a call that gave up what it has left behind. Any other failure stays as it is. */
  public static RmaException inDoubt(RmaException e, String left) {
    return gaveUp(e) && !e.isInDoubt()
        ? new RmaException(e.errorClass(), e.getMessage() + "; " + left, null, true)
        : e;
  }

  /**
   * Runs a wait to its end, and keeps the interrupt status. This is for what cannot be withdrawn,
   * and needs only other ranks' agents, so that the failure timeout bounds it.
   */
  public static void despiteInterrupts(Runnable wait) {
    boolean interrupted = Thread.interrupted();
    try {
      while (true) {
        try {
          wait.run();
          return;
        } catch (RmaException e) {
          if (e.errorClass() != ErrorClass.INTERRUPTED) {
            throw e;
          }
          interrupted |= Thread.interrupted();
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Sets what the log names as waiting. */
  public void setOwner(Object newOwner) {
    owner = newOwner;
  }

  public void set(long nanos) {
    limitNanos = nanos;
  }

  /** Returns how much longer the call may wait. */
  public long left() {
    return left(limitNanos);
  }

  /** Returns how much longer a call may wait whose own limit is this. */
  public long left(long limit) {
    return limit == Platform.FOREVER ? limit : Math.max(0, limit - engine.waitedNanos);
  }

  /** Waits as {@link Waiter#await} does, or throws TIMEOUT. */
  public void await(Condition condition, long ticket) {
    throwUnless(await(condition, ticket, limitNanos, false), condition, ticket);
  }

  /** As the other form, for a rare wait that may allocate. */
  public void await(int peer, BooleanSupplier met, Supplier<String> what) {
    await(Condition.of(peer, met, what), 0);
  }

  /** As {@link #await(Condition, long)} with the call's own limit. Returns if that was enough. */
  public boolean tryAwait(Condition condition, long ticket, long limit) {
    return await(condition, ticket, limit, false);
  }

  /** Waits for so long whatever the limit, and returns whether that was enough. */
  public boolean awaitFor(Condition condition, long ticket, long nanos) {
    return waiter.await(condition, ticket, nanos, waiterCount);
  }

  /** Tries as {@link Waiter#retry} does, or throws TIMEOUT. */
  public void retry(Condition attempt, long ticket) {
    throwUnless(await(attempt, ticket, limitNanos, true), attempt, ticket);
  }

  /** Tries for so long at most, with no nap, and returns whether that was enough. */
  public boolean retryFor(Condition attempt, long ticket, long nanos) {
    return waiter.retry(attempt, ticket, nanos, false);
  }

  public long nanoTime() {
    return waiter.nanoTime();
  }

  /** Sends all batches, as every wait does first. */
  public void flush() {
    waiter.flush();
  }

  public void poll() {
    waiter.poll();
  }

  /**
   * Waits for the lazy locks that this thread has asked for, so that they are in order (L2), and
   * after a long pause for the word that this rank is still in the job (R1).
   *
   * @param except one that the caller's own request will follow on the same stream anyway
   * @return whether it waited, in which case the caller's checks are stale
   */
  public boolean awaitGrants(@Nullable Access except) {
    if (engine.isOnHold()) {
      await(confirmation(), 0);
      var _ = awaitGrantsUnless(access -> access == except);
      return true;
    }
    return lazyLocks.anyBeside(except) && awaitGrantsUnless(access -> access == except);
  }

  private Condition confirmation() {
    return Condition.of(
        Condition.ANYBODY, () -> !engine.isOnHold(), () -> "a majority to confirm this rank");
  }

  public boolean awaitGrantsUnless(Predicate<Access> except) {
    long thread = Thread.currentThread().threadId();
    boolean waited = false;
    for (Access access; (access = lazyLocks.of(thread, except)) != null; waited = true) {
      await(access, access.lockTicket());
    }
    return waited;
  }

  /** Waits for all of this thread's lazy locks, and returns whether the limit was enough. */
  public boolean tryAwaitGrants(long limit) {
    if (engine.isOnHold() && !tryAwait(confirmation(), 0, limit)) {
      return false;
    }
    long thread = Thread.currentThread().threadId();
    Access access;
    do {
      access = lazyLocks.of(thread, _ -> false);
    } while (access != null && tryAwait(access, access.lockTicket(), limit));
    return access == null;
  }

  private boolean await(Condition condition, long ticket, long limit, boolean retries) {
    long before = engine.waitedNanos;
    long quiet = before < COMPLAIN_NANOS ? Math.min(limit, COMPLAIN_NANOS) : limit;
    if (step(condition, ticket, Math.min(left(quiet), NOTICE_NANOS), retries)) {
      return true;
    }
    // A thread that has lost its core may have used up the whole limit in that step.
    return (left(limit) > 0 || engine.waitedNanos - before > NOTICE_NANOS)
        && awaitNoticed(condition, ticket, before, quiet, limit, retries);
  }

  private boolean step(Condition condition, long ticket, long nanos, boolean retries) {
    return retries
        ? waiter.retry(condition, ticket, nanos, true)
        : awaitFor(condition, ticket, nanos);
  }

  private boolean awaitNoticed(
      Condition condition,
      long ticket,
      long waitedBefore,
      long quiet,
      long limit,
      boolean retries) {
    Access queued = condition instanceof Access access && access.isQueued() ? access : null;
    LockWaitEvent event = queued != null && Recordings.mayRun() ? beginEvent(queued) : null;
    try {
      if (step(condition, ticket, left(quiet), retries)) {
        return true;
      } else if (left(limit) == 0) {
        return false;
      }
      String awaited = condition.describe(ticket) + inquire(queued);
      engine.unlocked(
          () -> Log.warnNow("a call on %s has waited 30 s for %s".formatted(owner, awaited)));
      return step(condition, ticket, left(limit), retries);
    } finally {
      if (event != null && queued != null) {
        var answers = queued.completion();
        boolean granted = !queued.isQueued() && !answers.isDead() && answers.peekFault() == null;
        event.finish(granted, engine.waitedNanos - waitedBefore);
      }
    }
  }

  private LockWaitEvent beginEvent(Access access) {
    // The recorder rewrites the event's class when it is loaded, which the agent must not wait for.
    engine.unlocked(() -> LockWaitEvent.load());
    return LockWaitEvent.start(worldRank, owner.toString(), access.worldRank());
  }

  private String inquire(@Nullable Access access) {
    if (access == null || !access.isQueued()) {
      return "";
    }
    access.inquire();
    awaitFor(_ -> access.report() != null, 0, INQUIRY_NANOS);
    return ": " + Objects.requireNonNullElse(access.report(), "that rank does not answer");
  }

  private void throwUnless(boolean met, Condition condition, long ticket) {
    if (!met) {
      throw new RmaException(
          ErrorClass.TIMEOUT,
          "the time limit of %s s ran out while waiting for %s"
              .formatted(limitNanos / 1e9, condition.describe(ticket)));
    }
  }
}
