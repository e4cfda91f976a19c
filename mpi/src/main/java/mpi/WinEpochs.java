package mpi;

import dev.oriel.Assertion;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a {@link Win} that open and close epochs. Here and in its subclasses the hot calls
 * spell out their try blocks, since {@link #run} would cost each a lambda.
 */
abstract class WinEpochs extends Guarded {
  /** In the order of the {@code MODE_} bits. */
  private static final Assertion[] BY_BIT = {
    Assertion.NO_CHECK,
    Assertion.NO_PRECEDE,
    Assertion.NO_PUT,
    Assertion.NO_STORE,
    Assertion.NO_SUCCEED
  };

  private static final Assertion[][] BY_MODE =
      IntStream.range(0, 1 << BY_BIT.length)
          .mapToObj(WinEpochs::decode)
          .toArray(Assertion[][]::new);

  /** Null in a null handle. */
  volatile @Nullable Window window;

  WinEpochs(@Nullable Window window) {
    this.window = window;
  }

  /** Ends one epoch and begins the next, on all ranks (F1). */
  public void fence(int assertion) throws MPIException {
    try {
      live().fence(assertions(assertion));
    } catch (RmaException e) {
      throw fail(e, assertion);
    }
  }

  /** Opens an access epoch on a group of targets (G1). */
  public void start(Group group, int assertion) throws MPIException {
    try {
      var _ = live().start(Group.of(group), assertions(assertion));
    } catch (RmaException e) {
      throw fail(e, assertion);
    }
  }

  /** Ends the epoch that {@code start} opened (G3). */
  public void complete() throws MPIException {
    try {
      live().complete();
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  /** Exposes this rank's part to a group of origins (G1). */
  public void post(Group group, int assertion) throws MPIException {
    try {
      live().post(Group.of(group), assertions(assertion));
    } catch (RmaException e) {
      throw fail(e, assertion);
    }
  }

  /** Ends the epoch that {@code post} opened, once its origins have completed (G4). */
  public void waitFor() throws MPIException {
    try {
      live().await();
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  /** Acts as {@code waitFor} and returns true if that need not wait. Otherwise returns false. */
  public boolean test() throws MPIException {
    try {
      return live().test();
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  /**
   * Opens an access epoch on one rank's part, under a lock of a {@code LOCK_} type. As MPI allows,
   * this may return before the grant (L2).
   */
  public void lock(int type, int rank, int assertion) throws MPIException {
    try {
      Window window = live();
      LockType mode = lockType(type);
      var _ =
          assertion != 0
              ? window.lock(mode, rank, assertions(assertion))
              : Profiling.isOff()
                  ? window.lockLazily(mode, rank)
                  : Profiling.once("lock", window, () -> window.lockLazily(mode, rank), mode, rank);
    } catch (RmaException e) {
      throw fail(
          explained(e, ErrorClass.LOCKTYPE, type + " is neither LOCK_EXCLUSIVE nor LOCK_SHARED"),
          assertion);
    }
  }

  /** Completes the operations on a rank, at the origin and there, and releases its lock (S1). */
  public void unlock(int rank) throws MPIException {
    try {
      live().unlock(rank);
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  /** Opens an access epoch under a shared lock on every rank. Not collective (L4). */
  public void lockAll(int assertion) throws MPIException {
    try {
      var _ = live().lockAll(assertions(assertion));
    } catch (RmaException e) {
      throw fail(e, assertion);
    }
  }

  /** Completes all operations, and ends the epoch that {@code lockAll} opened. */
  public void unlockAll() throws MPIException {
    try {
      live().unlockAll();
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  /** Completes the operations on a locked rank, at the origin and there (L5). */
  public void flush(int rank) throws MPIException {
    try {
      live().flush(rank);
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  /** As {@code flush}, for every locked rank. */
  public void flushAll() throws MPIException {
    try {
      live().flushAll();
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  /** Completes the operations on a locked rank at the origin: buffers free, results in. */
  public void flushLocal(int rank) throws MPIException {
    try {
      live().flushLocal(rank);
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  /** As {@code flushLocal}, for every locked rank. */
  public void flushLocalAll() throws MPIException {
    try {
      live().flushLocalAll();
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  /** Orders the caller's own loads and stores against the window (L6). */
  public void sync() throws MPIException {
    try {
      live().sync();
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  @Override
  final Window live() {
    Session.check();
    Window live = window;
    if (live == null) {
      throw new RmaException(
          ErrorClass.WIN, "the window is WIN_NULL, freed, or from an unknown handle");
    }
    return live;
  }

  /** Ends whatever access epoch is open, so that no other rank waits for this one's locks. */
  final void abandonEpochs() {
    Window live = window;
    if (live != null) {
      attempt(live::unlockAll);
      attempt(live::complete);
      attempt(
          () ->
              IntStream.range(0, live.group().size())
                  .forEach(rank -> attempt(() -> live.unlock(rank))));
    }
  }

  private static void attempt(Runnable call) {
    try {
      call.run();
    } catch (RmaException _) {
      // Most often there is no such epoch. If there is, it has ended all the same.
    }
  }

  @SuppressWarnings("NullAway") // See explained.
  private static LockType lockType(int type) {
    return type == MPI.LOCK_EXCLUSIVE
        ? LockType.EXCLUSIVE
        : type == MPI.LOCK_SHARED ? LockType.SHARED : null;
  }

  @SuppressWarnings("NullAway") // See explained.
  private static Assertion[] assertions(int mode) {
    return isMode(mode) ? BY_MODE[mode] : null;
  }

  private static boolean isMode(int mode) {
    return mode >= 0 && mode < BY_MODE.length;
  }

  private static Assertion[] decode(int mode) {
    return IntStream.range(0, BY_BIT.length)
        .filter(bit -> (mode >> bit & 1) != 0)
        .mapToObj(bit -> BY_BIT[bit])
        .toArray(Assertion[]::new);
  }

  private MPIException fail(RmaException e, int mode) {
    return fail(
        explained(
            e,
            ErrorClass.ASSERT,
            isMode(mode)
                ? null
                : "the assertion " + mode + " has bits that are no MODE_ constant"));
  }
}
