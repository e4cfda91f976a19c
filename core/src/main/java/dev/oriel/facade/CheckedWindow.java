package dev.oriel.facade;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.Group;
import dev.oriel.Info;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.check.Checker;
import dev.oriel.check.Conflicts;
import dev.oriel.check.Loans;
import dev.oriel.check.Use;
import java.time.Duration;
import java.util.Optional;

/** A window that also tells {@link Conflicts} of every call that orders operations. */
final class CheckedWindow extends LateWindow {
  private final Checker checker;
  private final Conflicts conflicts;

  /** The window that holds the ledgers, which the program never sees. */
  private final Window books;

  CheckedWindow(Parts parts, Checker checker, Conflicts conflicts, Window books) {
    super(parts, new Loans(true));
    this.checker = checker;
    this.conflicts = conflicts;
    this.books = books;
    operations.refuseConflicts(conflicts);
  }

  @Override
  public Epoch lock(LockType type, int rank) {
    return locked(super.lock(type, rank), type, rank);
  }

  @Override
  public Epoch lock(LockType type, int rank, Assertion... assertions) {
    return locked(super.lock(type, rank, assertions), type, rank);
  }

  /** An operation enters the ledger when it is issued, so the lock must be held by then. */
  @Override
  public Epoch lockLazily(LockType type, int rank) {
    return lock(type, rank);
  }

  @Override
  public Optional<Epoch> tryLock(LockType type, int rank, Duration timeout) {
    return super.tryLock(type, rank, timeout).map(epoch -> locked(epoch, type, rank));
  }

  @Override
  public Epoch lockForRecovery(int rank) {
    return locked(super.lockForRecovery(rank), LockType.EXCLUSIVE, rank);
  }

  @Override
  public Epoch lockAll(Assertion... assertions) {
    return locked(super.lockAll(assertions), LockType.SHARED, Loans.ALL);
  }

  private Epoch locked(Epoch epoch, LockType type, int rank) {
    if (rank != Communicator.PROC_NULL) {
      conflicts.locked(rank, type == LockType.EXCLUSIVE);
    }
    return epoch;
  }

  @Override
  void completing(String call, int rank, Reach reach, Runnable body) {
    if (reach == Reach.FENCE) {
      super.completing(call, rank, reach, () -> ending(body, conflicts::fenced));
      return;
    }
    boolean atTarget = reach == Reach.TARGET || reach == Reach.UNLOCK;
    // What complete ends stays open for other origins until the target's await.
    boolean results =
        reach == Reach.COMPLETE || conflicts.completing(rank, atTarget ? Use.ALL : Use.WITH_RESULT);
    if (reach == Reach.UNLOCK) {
      conflicts.unlocking(rank);
    }
    super.completing(call, rank, reach, body);
    conflicts.completed(results);
  }

  /** A call that fails may have ended its epoch all the same, here or at other ranks. */
  private static void ending(Runnable call, Runnable ended) {
    try {
      call.run();
    } catch (RmaException e) {
      if (!isRefusal(e)) {
        ended.run();
      }
      throw e;
    }
    ended.run();
  }

  @Override
  public Epoch start(Group targets, Assertion... assertions) {
    Epoch epoch = super.start(targets, assertions);
    conflicts.started();
    return epoch;
  }

  @Override
  public void await() {
    ending(super::await, conflicts::awaited);
  }

  @Override
  public boolean test() {
    boolean over = super.test();
    if (over) {
      conflicts.awaited();
    }
    return over;
  }

  @Override
  public long awaitSignal(int source, long counter, long atLeast) {
    long value = super.awaitSignal(source, counter, atLeast);
    checker.learn();
    return value;
  }

  @Override
  public void sync() {
    super.sync();
    checker.learn();
  }

  @Override
  public void setInfo(Info info) {
    super.setInfo(info);
    checker.learn();
  }

  @Override
  public void setTimeLimit(Duration limit) {
    super.setTimeLimit(limit);
    books.setTimeLimit(limit);
  }

  @Override
  public void free() {
    try {
      super.free();
    } finally {
      checker.learn();
      if (state.origin.hasEnded()) {
        books.close();
      }
    }
  }

  @Override
  public void close() {
    try (books) {
      super.close();
    }
  }
}
