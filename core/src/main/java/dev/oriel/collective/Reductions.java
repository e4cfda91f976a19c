package dev.oriel.collective;

import dev.oriel.collective.Schedule.Action;

/**
 * The collectives that combine items. Each only ever combines the outcomes of neighbouring ranges
 * of ranks, the lower on the left, so an operator need not commute.
 *
 * <p>Doubling and halving need a power of two of <em>seats</em>. So each of the first few seats is
 * shared by a pair of ranks, of which one hands its items to the other and sits out.
 */
public final class Reductions {
  /** Above this, each rank combines only a share of the items, in twice the rounds. */
  private static final long SMALL_BYTES = 32 << 10;

  private static final int NO_ROOT = -1;

  private Reductions() {}

  /** The source may be the result. */
  public static void allReduce(Schedule s, long source, long result, long items, long itemBytes) {
    long bytes = items * itemBytes;
    if (sitsOut(s, NO_ROOT)) {
      s.send(s.rank ^ 1, source, bytes);
      s.endRound();
      s.receive(s.rank ^ 1, result, bytes);
      s.endRound();
      return;
    }
    long spare =
        s.reserve(
            isLarge(s, items, bytes) ? spareBytes(s, source, result, bytes, itemBytes) : bytes);
    long mine = fold(s, source, result, spare, bytes);
    if (isLarge(s, items, bytes)) {
      Blocks blocks = s.blocks.even(0, items, itemBytes, seats(s));
      halve(s, NO_ROOT, blocks, 0, mine, result, spare);
      collect(s, NO_ROOT, blocks, result);
    } else {
      recursiveDoubling(s, mine, result, spare, bytes);
    }
    if (isPaired(s)) {
      s.send(s.rank ^ 1, result, bytes);
      s.endRound();
    }
  }

  /** Only the root has a result. */
  public static void reduce(
      Schedule s, int root, long source, long result, long items, long itemBytes) {
    long bytes = items * itemBytes;
    if (!isLarge(s, items, bytes) || s.size == 2) {
      upTree(s, root, source, result, bytes);
    } else if (sitsOut(s, root)) {
      s.send(s.rank ^ 1, source, bytes);
      s.endRound();
    } else {
      long total = s.rank == root ? result : s.reserve(bytes);
      long spare = s.reserve(spareBytes(s, source, total, bytes, itemBytes));
      Blocks blocks = s.blocks.even(0, items, itemBytes, seats(s));
      halve(s, root, blocks, 0, fold(s, source, total, spare, bytes), total, spare);
      collect(s, root, blocks, total);
    }
  }

  /** Recursive halving, and then each share goes to its rank. The shares follow one another. */
  public static void reduceScatter(Schedule s, Blocks shares, long result) {
    long source = shares.at(0);
    long bytes = shares.length(0, s.size);
    int holder = rankAt(s, reversed(s, seatOf(s, s.rank)), NO_ROOT);
    if (sitsOut(s, NO_ROOT)) {
      s.send(s.rank ^ 1, source, bytes);
    } else {
      long total = s.size == 1 ? source : s.reserve(bytes);
      long spare = s.reserve(s.size > 2 ? bytes : 0);
      halve(s, NO_ROOT, shares, pairs(s), fold(s, source, total, spare, bytes), total, spare);
      int block = reversed(s, seatOf(s, s.rank));
      for (int owner = first(block, pairs(s)); owner < first(block + 1, pairs(s)); owner++) {
        long share = total + (shares.at(owner) - source);
        if (owner == s.rank) {
          s.copy(share, result, shares.length(owner));
        } else {
          s.send(owner, share, shares.length(owner));
        }
      }
    }
    if (holder != s.rank) {
      s.receive(holder, result, shares.length(s.rank));
    }
    s.endRound();
  }

  /** In each round, a rank doubles the range of ranks up to itself that it has combined. */
  public static void scan(Schedule s, long source, long result, long bytes, boolean exclusive) {
    long partial = exclusive ? s.reserve(bytes) : result;
    long spare = s.reserve(bytes);
    s.copy(source, partial, bytes);
    for (int distance = 1; distance < s.size; distance *= 2) {
      long incoming = exclusive && distance == 1 ? result : spare;
      if (s.rank + distance < s.size) {
        s.send(s.rank + distance, partial, bytes);
      }
      if (s.rank >= distance) {
        s.receive(s.rank - distance, incoming, bytes);
        s.endRound();
        s.combine(partial, incoming, bytes, true);
        if (exclusive && distance > 1) {
          s.combine(result, incoming, bytes, true);
        }
      }
    }
    s.endRound();
  }

  /** Both partners of a round do the same sum, with the operands in the same order. */
  private static void recursiveDoubling(
      Schedule s, long start, long result, long firstSpare, long bytes) {
    int seat = seatOf(s, s.rank);
    long mine = result;
    long spare = firstSpare;
    s.copy(start, mine, bytes);
    for (int bit = 1; bit < seats(s); bit *= 2) {
      int partner = rankAt(s, seat ^ bit, NO_ROOT);
      s.send(partner, mine, bytes);
      s.receive(partner, spare, bytes);
      s.endRound();
      if ((seat & bit) != 0) {
        long lower = spare;
        spare = mine;
        mine = lower;
      }
      s.combine(mine, spare, bytes, false);
    }
    if (s.size > 1) {
      s.add(Action.UNIFY, 0, mine, 0, bytes);
    }
    s.copy(mine, result, bytes);
  }

  /** Merges aligned ranges of ranks, each led by the root if it is there, or else by its first. */
  private static void upTree(Schedule s, int root, long source, long result, long bytes) {
    long mine = source;
    long total = result;
    long spare = source;
    for (int bit = 1; bit < s.size; bit *= 2) {
      int others = (s.rank ^ bit) & -bit;
      int leader = (root & -bit) == others ? root : others;
      if (others >= s.size) {
        continue;
      } else if (s.rank != root && (leader == root || leader < s.rank)) {
        s.send(leader, mine, bytes);
        s.endRound();
        return;
      }
      if (mine == source && s.rank != root) {
        total = s.reserve(bytes);
      } else if (mine == total && spare == source) {
        spare = s.reserve(bytes);
      }
      merge(s, leader, mine, total, spare, bytes);
      mine = total;
    }
    s.copy(mine, result, bytes);
  }

  /** Takes in the items of the rank that shares this seat, and returns where the seat's are. */
  private static long fold(Schedule s, long source, long total, long spare, long bytes) {
    if (!isPaired(s)) {
      return source;
    }
    merge(s, s.rank ^ 1, source, total, spare, bytes);
    return total;
  }

  /** Receives a neighbour's items, and combines them with those at {@code mine} into a total. */
  private static void merge(Schedule s, int other, long mine, long total, long spare, long bytes) {
    boolean inPlace = mine == total;
    s.receive(other, inPlace ? spare : total, bytes);
    s.endRound();
    s.combine(total, inPlace ? spare : mine, bytes, inPlace == (other < s.rank));
  }

  /**
   * In each round, partners split the blocks that they have. The nearest go first, for the order's
   * sake, so a seat ends with the block whose number is its own {@link #reversed}.
   */
  private static void halve(
      Schedule s, int root, Blocks blocks, int pairs, long start, long total, long spare) {
    int seat = seatOf(s, s.rank);
    long mine = start;
    int low = 0;
    for (int bit = 1, half = seats(s) / 2; half > 0; bit *= 2, half /= 2) {
      int partner = rankAt(s, seat ^ bit, root);
      int given = (seat & bit) == 0 ? low + half : low;
      low = (seat & bit) == 0 ? low : low + half;
      s.send(partner, mine + offset(blocks, pairs, given), length(blocks, pairs, given, half));
      long kept = offset(blocks, pairs, low);
      merge(s, partner, mine + kept, total + kept, spare, length(blocks, pairs, low, half));
      mine = total;
    }
  }

  /** Undoes {@link #halve}, and so brings all blocks to the root, or to every seat. */
  private static void collect(Schedule s, int root, Blocks blocks, long total) {
    int seat = seatOf(s, s.rank);
    int low = reversed(s, seat);
    for (int bit = seats(s) / 2, number = 1; bit > 0; bit /= 2, number *= 2) {
      int partner = rankAt(s, seat ^ bit, root);
      boolean leaves = root != NO_ROOT && ((seat ^ seatOf(s, root)) & bit) != 0;
      if (leaves || root == NO_ROOT) {
        s.send(partner, total + blocks.at(low), blocks.length(low, number));
      }
      if (!leaves) {
        s.receive(partner, total + blocks.at(low ^ number), blocks.length(low ^ number, number));
      }
      s.endRound();
      if (leaves) {
        return;
      }
      low &= ~number;
    }
  }

  private static boolean isLarge(Schedule s, long items, long bytes) {
    return bytes > SMALL_BYTES && items >= s.size && s.size > 1;
  }

  /** Only a {@link #merge} in place needs a spare, and each round of halving half as much. */
  private static long spareBytes(Schedule s, long source, long total, long bytes, long itemBytes) {
    if (source == total) {
      return isPaired(s) ? bytes : bytes / 2 + itemBytes;
    }
    return s.size == 2 ? 0 : bytes / (isPaired(s) ? 2 : 4) + itemBytes;
  }

  private static long offset(Blocks blocks, int pairs, int seat) {
    return blocks.at(first(seat, pairs)) - blocks.at(0);
  }

  private static long length(Blocks blocks, int pairs, int seat, int seats) {
    return blocks.length(first(seat, pairs), first(seat + seats, pairs) - first(seat, pairs));
  }

  private static int seats(Schedule s) {
    return Integer.highestOneBit(s.size);
  }

  private static int pairs(Schedule s) {
    return s.size - seats(s);
  }

  private static boolean isPaired(Schedule s) {
    return s.rank < 2 * pairs(s);
  }

  private static boolean sitsOut(Schedule s, int root) {
    return rankAt(s, seatOf(s, s.rank), root) != s.rank;
  }

  private static int seatOf(Schedule s, int rank) {
    return rank < 2 * pairs(s) ? rank / 2 : rank - pairs(s);
  }

  /** Returns the first rank of a seat. */
  private static int first(int seat, int pairs) {
    return seat + Math.min(seat, pairs);
  }

  /** Returns the rank that acts for a seat: the root if it is there, or else the first. */
  private static int rankAt(Schedule s, int seat, int root) {
    return root != NO_ROOT && seatOf(s, root) == seat ? root : first(seat, pairs(s));
  }

  /** Returns a seat's number with its bits in the opposite order. */
  private static int reversed(Schedule s, int seat) {
    return Integer.reverse(seat) >>> Integer.numberOfLeadingZeros(seats(s) - 1);
  }
}
