package dev.oriel;

/**
 * A handle on a window, from {@link Client#open} or {@link WindowAccess#open}. It has no part of
 * its own, and is an origin of its own, so threads with a handle each exclude one another:
 *
 * {@snippet :
 * try (RemoteWindow table = client.open("table");
 *     Epoch _ = table.lock(LockType.EXCLUSIVE, 1)) {
 *   table.putLong(1, 0, table.getLong(1, 0) + 1);
 * }
 * }
 *
 * <p>Once a part's owner has gone, the calls on that part throw {@link ErrorClass#PROC_FAILED}, and
 * once the window has, {@link ErrorClass#WIN}. The handle never recovers from either: open another.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface RemoteWindow extends WindowAccess {
  /** Returns the name under which a client opened it. At a rank, it is the window's own name. */
  String name();

  /** Returns what was published with the window. At a rank, it is empty. */
  Info info();

  /**
   * Returns whether this handle can only take shared locks, get, and fetch with {@link Op#NO_OP}.
   * Its other calls then throw {@link ErrorClass#ACCESS}.
   */
  boolean isReadOnly();
}
