package dev.oriel;

/**
 * The calls of a {@link Window} that open and close epochs and complete operations.
 *
 * <p>Epochs belong to the process, not to a thread (N2). Only locks on different ranks may overlap,
 * and one exposure epoch beside an access epoch. A call outside these rules throws {@link
 * ErrorClass#RMA_SYNC} and changes nothing (E1 to E12).
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Synchronization extends Locks {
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
