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
   * Opens an access epoch on one rank's part, under a lock that is granted first come, first served
   * (L1). The target need not call anything.
   *
   * <p>If the caller can load and store that part, this waits for the lock. Otherwise it returns at
   * once, and the request travels with the first operations; the grant is awaited before this
   * thread next locks, flushes, unlocks, sends a message or enters a collective (L2).
   */
  Epoch lock(LockType type, int rank);

  /** As {@link #lock(LockType, int)}. Accepts {@link Assertion#NO_CHECK}. */
  Epoch lock(LockType type, int rank, Assertion... assertions);

  /**
   * As {@link #lock(LockType, int)}, but waits for the grant, and for no longer than the timeout.
   * That includes the wait for this thread's earlier locks (L2). A target that does not answer adds
   * up to a second.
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
   * releases the lock (L3). The epoch ends even if this throws. If it gives up waiting, the buffers
   * are free at once, and the operations may or may not take effect.
   */
  void unlock(int rank);

  /**
   * Opens an access epoch under a shared lock on every rank (L4). Not collective. A part that the
   * caller cannot load and store is locked when an operation first touches it. Accepts {@link
   * Assertion#NO_CHECK}.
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
