package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.WaiterCount;
import dev.oriel.origin.Access;
import dev.oriel.spi.Log;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The waits of one window or communicator. All those of one call together keep to its time limit,
 * and a call that has waited long logs what for. The caller holds the engine lock.
 */
final class TimeLimit {
  private static final long COMPLAIN_NANOS = 30_000_000_000L;

  /** A shorter wait for a lock is not worth an event, nor the test for a recording. */
  private static final long NOTICE_NANOS = 10_000_000;

  /** How long the target gets to say who holds its lock. */
  private static final long INQUIRY_NANOS = 1_000_000_000;

  private final Engine engine;
  private final @Nullable WaiterCount waiterCount;
  private volatile Object owner = "a window";
  private volatile long limitNanos = Waiter.FOREVER;

  TimeLimit(Engine engine) {
    this(engine, null);
  }

  /** For a window, with the sleepers of this rank's part. */
  TimeLimit(Engine engine, @Nullable WaiterCount waiterCount) {
    this.engine = engine;
    this.waiterCount = waiterCount;
  }

  /** Returns whether a wait ended by its caller's choice, so that the call may be made again. */
  static boolean gaveUp(RmaException e) {
    return e.errorClass() == ErrorClass.INTERRUPTED || e.errorClass() == ErrorClass.TIMEOUT;
  }

  /** Says of a call that gave up what it has left behind. Any other failure stays as it is. */
  static RmaException inDoubt(RmaException e, String left) {
    return gaveUp(e) && !e.isInDoubt()
        ? new RmaException(e.errorClass(), e.getMessage() + "; " + left, null, true)
        : e;
  }

  /**
   * Runs a wait to its end, and keeps the interrupt status. This is for what cannot be withdrawn,
   * and needs only other ranks' agents, so that the failure timeout bounds it.
   */
  static void despiteInterrupts(Runnable wait) {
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
  void setOwner(Object newOwner) {
    owner = newOwner;
  }

  void setLimit(long nanos) {
    limitNanos = nanos;
  }

  /** Waits for something that a world rank, or {@link Engine#ANYBODY}, brings about. */
  void await(LongPredicate ready, int worldRank, Supplier<String> what) {
    await(ready, 0, worldRank, what);
  }

  /** As the other form, for a condition that takes a ticket. */
  void await(LongPredicate ready, long ticket, int worldRank, Supplier<String> what) {
    long limit = limitNanos;
    if (!engine.await(ready, ticket, worldRank, left(quietUntil(limit)), waiterCount)
        && !awaitLonger(ready, ticket, worldRank, limit, what)) {
      throw timeout(limit, what.get());
    }
  }

  /** Waits until an access's operations up to a ticket are complete, or its target has failed. */
  void await(Access access, long ticket) {
    long limit = limitNanos;
    if (!await(access, ticket, limit)) {
      throw timeout(limit, awaitedOf(access));
    }
  }

  /** As {@link #await(Access, long)}, but sends all batches even if it need not wait. */
  void settle(Access access, long ticket) {
    if (access.completion().test(ticket)) {
      engine.links.flush();
    } else {
      await(access, ticket);
    }
  }

  /** As {@link #await(Access, long)} with its own limit, and returns whether that was enough. */
  boolean await(Access access, long ticket, long limit) {
    LongPredicate ready = access.completion();
    if (ready.test(ticket)) {
      return true;
    }
    long until = quietUntil(limit);
    return engine.await(ready, ticket, access.worldRank(), Math.min(left(until), NOTICE_NANOS))
        || (left(limit) > 0 && awaitNoticed(access, ticket, until, limit));
  }

  private boolean awaitNoticed(Access access, long ticket, long until, long limit) {
    LongPredicate ready = access.completion();
    long waitedBefore = engine.waits.waitedNanos;
    LockWaitEvent event = access.isQueued() && Recordings.mayRun() ? beginEvent(access) : null;
    try {
      return engine.await(ready, ticket, access.worldRank(), left(until))
          || awaitLonger(ready, ticket, access.worldRank(), limit, () -> inquire(access));
    } finally {
      if (event != null) {
        event.finish(access, NOTICE_NANOS + engine.waits.waitedNanos - waitedBefore);
      }
    }
  }

  private LockWaitEvent beginEvent(Access access) {
    // The recorder rewrites the event's class when it is loaded, which the agent must not wait for.
    long waited = engine.suspend();
    try {
      return LockWaitEvent.start(engine.settings.rank(), owner.toString(), access.worldRank());
    } finally {
      engine.resume(waited);
    }
  }

  /**
   * Waits for the lazy locks that this thread has asked for, so that they are in order (L2).
   *
   * @param except one that the caller's own request will follow on the same stream anyway
   * @return whether it waited, in which case the caller's checks are stale
   */
  boolean awaitGrants(@Nullable Access except) {
    return engine.origin.hasUngrantedBeside(except)
        && awaitGrantsUnless(access -> access == except);
  }

  /** Waits for all of this thread's lazy locks, and returns whether the limit was enough. */
  boolean awaitGrantsWithin(long limit) {
    long thread = Thread.currentThread().threadId();
    Access access = engine.origin.ungranted(thread, _ -> false);
    while (access != null && await(access, access.lockTicket(), limit)) {
      access = engine.origin.ungranted(thread, _ -> false);
    }
    return access == null;
  }

  boolean awaitGrantsUnless(Predicate<Access> except) {
    long thread = Thread.currentThread().threadId();
    boolean waited = false;
    for (Access access = engine.origin.ungranted(thread, except);
        access != null;
        access = engine.origin.ungranted(thread, except)) {
      await(access, access.lockTicket());
      waited = true;
    }
    return waited;
  }

  /**
   * Keeps a call that polls shared memory to the same rules, as the time that it has waited goes
   * from one value to the next. The caller does not hold the lock.
   */
  void check(long waitedBefore, long waitedNow, Supplier<String> what) {
    long limit = limitNanos;
    if (waitedNow > limit) {
      throw timeout(limit, what.get());
    } else if (waitedBefore < COMPLAIN_NANOS && waitedNow >= COMPLAIN_NANOS) {
      complain(what.get());
    }
  }

  /** Returns the call's limit, or the time for its one complaint if that comes first. */
  private long quietUntil(long limit) {
    return engine.waits.waitedNanos < COMPLAIN_NANOS ? Math.min(limit, COMPLAIN_NANOS) : limit;
  }

  private boolean awaitLonger(
      LongPredicate ready, long ticket, int worldRank, long limit, Supplier<String> what) {
    if (left(limit) == 0) {
      return false;
    }
    String awaited = what.get();
    long waited = engine.suspend();
    try {
      complain(awaited);
    } finally {
      engine.resume(waited);
    }
    return engine.await(ready, ticket, worldRank, left(limit), waiterCount);
  }

  /** Returns how much longer the call may wait. */
  long left() {
    return left(limitNanos);
  }

  private long left(long limit) {
    return limit == Waiter.FOREVER ? limit : Math.max(0, limit - engine.waits.waitedNanos);
  }

  private void complain(String awaited) {
    Log.warnNow("a call on %s has waited 30 s for %s".formatted(owner, awaited));
  }

  private String inquire(Access access) {
    String awaited = awaitedOf(access);
    if (!access.isQueued()) {
      return awaited;
    }
    access.inquire();
    engine.await(_ -> access.report() != null, 0, access.worldRank(), INQUIRY_NANOS);
    return awaited
        + ": "
        + (access.report() != null ? access.report() : "that rank does not answer");
  }

  private static String awaitedOf(Access access) {
    return (access.isQueued() ? "the lock on rank " : "an answer from rank ") + access.rank();
  }

  private static RmaException timeout(long limit, String what) {
    return new RmaException(
        ErrorClass.TIMEOUT,
        "the time limit of %s s ran out while waiting for %s".formatted(limit / 1e9, what));
  }
}
