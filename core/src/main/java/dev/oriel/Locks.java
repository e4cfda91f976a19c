package dev.oriel;

import java.time.Duration;
import java.util.Optional;

/**
 * The calls of a {@link WindowAccess} that lock parts and complete operations. They need no call by
 * the target.
 *
 * <p>Epochs belong to the window or handle, not to a thread (N2). Locks on different ranks may
 * overlap. A call outside the rules throws {@link ErrorClass#RMA_SYNC} and changes nothing (E1 to
 * E12).
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Locks {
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
}
