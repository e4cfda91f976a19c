package dev.oriel.facade;

import dev.oriel.Assertion;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.check.Loans;
import dev.oriel.epoch.Access;
import dev.oriel.progress.TimeLimit;

/**
 * A window that gives buffers back as late as the rules allow, and throws if one was changed
 * meanwhile. It is a class of its own so that other windows pay nothing for it.
 */
class LateWindow extends WindowImpl {
  /** What a call does to the operations that it covers. */
  enum Reach {
    /** Completes them at the origin. */
    ORIGIN,
    /** Completes them at the target too. */
    TARGET,
    /** Completes them at both, and ends their lock epoch even if it fails. */
    UNLOCK,
    /** Completes them at the origin, and ends their epoch. */
    COMPLETE,
    /** Ends their epoch, and lets other ranks go on before it returns. */
    FENCE
  }

  private final Loans loans;

  LateWindow(Parts parts, Loans loans) {
    super(parts);
    this.loans = loans;
    operations.holdBuffers(loans, this::awaitResults);
  }

  @Override
  public final void flush(int rank) {
    completing("flush", rank, Reach.TARGET, () -> super.flush(rank));
  }

  @Override
  public final void flushAll() {
    completing("flushAll", Loans.ALL, Reach.TARGET, super::flushAll);
  }

  @Override
  public final void flushLocal(int rank) {
    completing("flushLocal", rank, Reach.ORIGIN, () -> super.flushLocal(rank));
  }

  @Override
  public final void flushLocalAll() {
    completing("flushLocalAll", Loans.ALL, Reach.ORIGIN, super::flushLocalAll);
  }

  @Override
  public final void unlock(int rank) {
    completing("unlock", rank, Reach.UNLOCK, () -> super.unlock(rank));
  }

  @Override
  public final void unlockAll() {
    completing("unlockAll", Loans.ALL, Reach.UNLOCK, super::unlockAll);
  }

  @Override
  public final void complete() {
    completing("complete", Loans.ALL, Reach.COMPLETE, super::complete);
  }

  @Override
  public final void fence(Assertion... assertions) {
    completing("fence", Loans.ALL, Reach.FENCE, () -> super.fence(assertions));
  }

  @Override
  public void close() {
    completing("close", Loans.ALL, Reach.UNLOCK, super::close);
  }

  /** Makes a call that completes the operations on a rank, or on {@link Loans#ALL}. */
  void completing(String call, int rank, Reach reach, Runnable body) {
    Loans.Batch batch = loans.completing(rank);
    // In any other epoch the fence is refused.
    if (reach == Reach.FENCE && engine.get(() -> state.origin.epochs.isFenced())) {
      run(call, () -> batch.endEarly(this::awaitResults));
    }
    try {
      body.run();
    } catch (RmaException e) {
      boolean flushing = reach == Reach.ORIGIN || reach == Reach.TARGET;
      if (!isRefusal(e) && !(flushing && TimeLimit.gaveUp(e))) {
        batch.end();
      }
      throw e;
    }
    batch.end();
    try {
      batch.throwMisuse();
    } catch (RmaException e) {
      throw failure(call, e);
    }
  }

  /** Returns whether a synchronising call has changed nothing. */
  static boolean isRefusal(RmaException e) {
    return e.errorClass() == ErrorClass.RMA_SYNC
        || e.errorClass() == ErrorClass.ASSERT
        || e.errorClass() == ErrorClass.RANK;
  }

  private void awaitResults(int rank) {
    engine.locked(
        () -> {
          Access access = state.origin.accessLocked(rank);
          state.origin.timeLimit.await(access, access.pipeline().flushLocal());
        });
  }
}
