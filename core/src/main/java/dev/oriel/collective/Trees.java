package dev.oriel.collective;

import dev.oriel.collective.Schedule.Action;

/**
 * The collectives that move data to or from a root. On their binomial tree, a rank's <em>place</em>
 * is its distance from the root. Its parent and children lie a power of two away, like its partners
 * in a barrier, so they share its O(log n) links.
 */
public final class Trees {
  /** From here on, a broadcast's root sends the data twice at most, and not to each child. */
  private static final long LARGE_BROADCAST_BYTES = 256 << 10;

  /** From here on, a share goes straight between its rank and the root. */
  private static final long LARGE_SHARE_BYTES = 32 << 10;

  private Trees() {}

  /** Down the tree; or, if it is large, a scatter and then an all-gather. */
  public static void broadcast(Schedule s, int root, long data, long bytes) {
    if (bytes >= LARGE_BROADCAST_BYTES && s.size > 2) {
      Blocks pieces = s.blocks.even(data, bytes, 1, s.size);
      down(s, root, pieces);
      Exchanges.allGather(s, pieces, root);
      return;
    }
    int reach = reach(s, root);
    if (s.rank != root) {
      s.receive(s.ahead(-reach), data, bytes);
      s.endRound();
    }
    for (int step = Integer.highestOneBit(subtree(s, root) - 1); step > 0; step /= 2) {
      s.send(s.ahead(step), data, bytes);
    }
    s.endRound();
  }

  /** Up the tree, for equal shares. Only the root has {@code all}. */
  public static void gather(Schedule s, int root, long own, long share, Blocks all) {
    if (share >= LARGE_SHARE_BYTES) {
      gatherDirectly(s, root, own, share, all);
      return;
    }
    int subtree = subtree(s, root);
    Blocks held = s.rank == root ? all : held(s, subtree, own, share);
    s.copy(own, held.at(s.rank), share);
    for (int step = 1; step < subtree; step *= 2) {
      s.transfer(
          Action.RECEIVE, s.ahead(step), held, s.ahead(step), Math.min(step, subtree - step));
    }
    s.endRound();
    if (s.rank != root) {
      s.transfer(Action.SEND, s.ahead(-reach(s, root)), held, s.rank, subtree);
      s.endRound();
    }
  }

  /** The reverse of {@link #gather}. */
  public static void scatter(Schedule s, int root, long own, long share, Blocks all) {
    if (share >= LARGE_SHARE_BYTES) {
      scatterDirectly(s, root, own, share, all);
      return;
    }
    Blocks held = s.rank == root ? all : held(s, subtree(s, root), own, share);
    down(s, root, held);
    s.copy(held.at(s.rank), own, share);
  }

  /** With no rank in between, which would have to know the shares. */
  public static void gatherDirectly(Schedule s, int root, long own, long share, Blocks all) {
    if (s.rank == root) {
      withEachRank(s, Action.RECEIVE, all);
      s.copy(own, all.at(root), share);
    } else {
      s.send(root, own, share);
      s.endRound();
    }
  }

  /** The reverse of {@link #gatherDirectly}. */
  public static void scatterDirectly(Schedule s, int root, long own, long share, Blocks all) {
    if (s.rank == root) {
      withEachRank(s, Action.SEND, all);
      s.copy(all.at(root), own, share);
    } else {
      s.receive(root, own, share);
      s.endRound();
    }
  }

  private static void withEachRank(Schedule s, Action action, Blocks all) {
    for (int distance = 1; distance < s.size; distance++) {
      s.transfer(action, s.ahead(distance), all, s.ahead(distance), 1);
      if (distance % Exchanges.RANKS_PER_ROUND == 0) {
        s.endRound();
      }
    }
    s.endRound();
  }

  private static void down(Schedule s, int root, Blocks held) {
    int subtree = subtree(s, root);
    if (s.rank != root) {
      s.transfer(Action.RECEIVE, s.ahead(-reach(s, root)), held, s.rank, subtree);
      s.endRound();
    }
    for (int step = Integer.highestOneBit(subtree - 1); step > 0; step /= 2) {
      s.transfer(Action.SEND, s.ahead(step), held, s.ahead(step), Math.min(step, subtree - step));
    }
    s.endRound();
  }

  /** Returns where a rank below the root keeps its subtree's shares. */
  private static Blocks held(Schedule s, int subtree, long own, long share) {
    long start = subtree == 1 ? own : s.reserve(subtree * share);
    return s.blocks.even(start, s.size, share, s.size).from(s.rank);
  }

  /** Returns the distance to the parent. Children lie at each smaller power of two. */
  private static int reach(Schedule s, int root) {
    return s.rank == root ? s.size : Integer.lowestOneBit(s.ahead(-root));
  }

  /** Returns the number of ranks in this one's subtree, itself included. */
  private static int subtree(Schedule s, int root) {
    return Math.min(reach(s, root), s.size - s.ahead(-root));
  }
}
