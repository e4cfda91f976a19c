package dev.oriel.epoch;

import java.util.ArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One rank's lazy locks, on all windows, that have been asked for and not yet granted (L2). */
public final class LazyLocks {
  private final ArrayList<Access> ungranted = new ArrayList<>();

  /** Read without the lock. A thread looks only for its own requests, whose writes it sees. */
  private int count;

  /** Returns whether there are any. Needs no lock. */
  public boolean any() {
    return count != 0;
  }

  /** Returns whether there is any but that of this access. */
  public boolean anyBeside(@Nullable Access access) {
    return count > (access != null && access.locker != 0 ? 1 : 0);
  }

  /** Returns one that a thread has asked for. */
  public @Nullable Access of(long thread, Predicate<Access> except) {
    for (int i = 0; i < ungranted.size(); i++) {
      Access access = ungranted.get(i);
      if (access.locker == thread && !except.test(access)) {
        return access;
      }
    }
    return null;
  }

  void add(Access access) {
    ungranted.add(access);
    count = ungranted.size();
  }

  void remove(Access access) {
    ungranted.remove(access);
    count = ungranted.size();
  }
}
