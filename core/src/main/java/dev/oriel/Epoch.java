package dev.oriel;

import java.util.function.IntFunction;

/** An open epoch, for try-with-resources. A caller that ends the epoch by name can ignore it. */
public interface Epoch extends AutoCloseable {
  /**
   * Locks several ranks, each once and in ascending order, so that two such callers cannot
   * deadlock. If a lock throws, those already taken are released.
   *
   * {@snippet :
   * try (Epoch _ = Epoch.inRankOrder(rank -> window.lock(LockType.EXCLUSIVE, rank), from, to)) {
   *   window.putLong(to, 0, window.getLong(from, 0));
   * }
   * }
   *
   * @param lock locks one rank
   * @return an epoch that ends them all, the last first, even if ending one throws
   */
  static Epoch inRankOrder(IntFunction<Epoch> lock, int... ranks) {
    return OrderedLocks.take(lock, ranks);
  }

  /**
   * Ends the epoch by the call that matches its opening: {@code unlock}, {@code unlockAll} or
   * {@code complete}. Does nothing if the epoch has already ended. A lazy lock under which nothing
   * was issued is withdrawn without waiting for its grant.
   */
  @Override
  void close();
}
