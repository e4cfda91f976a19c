package dev.oriel;

import java.time.Duration;
import java.util.Optional;

/**
 * The calls of a {@link Window} that open and close epochs and complete operations.
 *
 * <p>Epochs belong to the process, not to a thread (N2). Only locks on different ranks may overlap,
 * and one exposure epoch beside an access epoch. A call outside these rules throws {@link
 * ErrorClass#RMA_SYNC} and changes nothing (E1 to E12).
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Synchronization {
  /**
   * Waits for the lock on one rank's part, and opens an access epoch there. Locks are granted first
   * come, first served, and the target need not call anything (L1). When this returns the lock is
   * held, so it can guard anything: a file too.
   */
  Epoch lock(LockType type, int rank);

  /**
   * As {@link #lock(LockType, int)}. Accepts {@link Assertion#NO_CHECK}, with which it does not
   * wait for an answer from the target.
   */
  Epoch lock(LockType type, int rank, Assertion... assertions);

  /**
   * Opens an access epoch under a lock that <b>guards the window's data only</b>: no operation is
   * applied before the grant, but the lock may not be held yet when this returns. The request
   * travels with the first operations, so a lock, a put and an unlock take one round trip, not two.
   *
   * <p>If the caller can load and store the part, this waits for the lock. Otherwise the grant is
   * awaited before this thread next locks, flushes, unlocks, sends a message or enters a collective
   * (L2).
   */
  Epoch lockLazily(LockType type, int rank);

  /**
   * As {@link #lock(LockType, int)}, but waits for no longer than the timeout. That includes the
   * wait for this thread's lazy locks (L2). A target that does not answer adds up to a second.
   *
   * @return the epoch, or nothing if the lock was not to be had, which changes nothing
   */
  Optional<Epoch> tryLock(LockType type, int rank, Duration timeout);

  /**
   * Waits for an exclusive lock, even on a part that is {@linkplain ErrorClass#LOCK_POISONED
   * poisoned}. Repair the data and call {@link #markRepaired} before the unlock.
   */
  Epoch lockForRecovery(int rank);

  /** Makes the unlock of a {@link #lockForRecovery} epoch clear the part's poison mark. */
  void markRepaired(int rank);

  /**
   * Completes the epoch's operations on this rank, at the origin and at the target, and then
   * releases the lock (L3). The epoch ends even if this throws. An interrupt withdraws a lazy lock
   * that is still queued, with all its operations; otherwise the call finishes and keeps the
   * interrupt status. If the time limit runs out, the buffers are free at once, and {@link
   * RmaException#isInDoubt} tells whether the operations may take effect.
   */
  void unlock(int rank);

  /**
   * Waits for a shared lock on every rank, and opens an access epoch there (L4). Not collective. It
   * waits in rank order, so it cannot deadlock with ranks that lock in that order. Accepts {@link
   * Assertion#NO_CHECK}, with which it sends nothing to the ranks that the epoch does not use.
   */
  Epoch lockAll(Assertion... assertions);

  /** Completes all operations of the {@link #lockAll} epoch and releases its locks. */
  void unlockAll();

  /** Completes the earlier operations on a locked rank, at the origin and at the target (L5). */
  void flush(int rank);

  /** As {@link #flush}, for every locked rank. */
  void flushAll();

  /** Completes the earlier operations on a locked rank at the origin: buffers free, results in. */
  void flushLocal(int rank);

  /** As {@link #flushLocal}, for every locked rank. */
  void flushLocalAll();

  /** Orders the caller's own loads and stores against the window. Allowed anywhere (L6). */
  void sync();

  /**
   * Ends one epoch and begins the next on all ranks. Collective. On return the caller's earlier
   * operations are complete, and so are all those aimed at it (F1).
   */
  void fence();

  /** As {@link #fence()}. Accepts every assertion but {@link Assertion#NO_CHECK}. */
  void fence(Assertion... assertions);

  /**
   * Exposes this rank's part to the given origins, without waiting (G1).
   *
   * <p>There is no {@link Epoch} to close: ending this one waits for calls by other ranks, which
   * could hide an exception for ever.
   */
  void post(Group origins);

  /**
   * As {@link #post(Group)}. Accepts {@link Assertion#NO_CHECK}, {@link Assertion#NO_STORE} and
   * {@link Assertion#NO_PUT}.
   */
  void post(Group origins, Assertion... assertions);

  /** Opens an access epoch on the given targets, once each has posted (G1). */
  Epoch start(Group targets);

  /** As {@link #start(Group)}. Accepts {@link Assertion#NO_CHECK}. */
  Epoch start(Group targets, Assertion... assertions);

  /**
   * Ends the {@link #start(Group)} epoch: completes its operations at the origin, tells the
   * targets.
   */
  void complete();

  /** Ends the {@link #post(Group)} epoch, once all its origins have completed (G4): MPI's wait. */
  void await();

  /** Acts as {@link #await} and returns true if that need not wait. Otherwise returns false. */
  boolean test();
}
