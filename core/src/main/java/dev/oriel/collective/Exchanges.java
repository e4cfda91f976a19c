package dev.oriel.collective;

import dev.oriel.collective.Schedule.Action;

/** The collectives that move data among all ranks alike. */
public final class Exchanges {
  /** Where a rank deals with every other in turn, it has so many messages under way each way. */
  static final int RANKS_PER_ROUND = 16;

  /** Up to here, it pays to forward each share of an all-to-all several times, in few messages. */
  private static final long SMALL_SHARE_BYTES = 256;

  private static final int FEW_RANKS = 4;

  private Exchanges() {}

  /** By dissemination: after each round, a rank has heard of twice as many. */
  public static void barrier(Schedule s) {
    for (int distance = 1; distance < s.size; distance *= 2) {
      s.send(s.ahead(distance), Schedule.SOURCE, 0);
      s.receive(s.ahead(-distance), Schedule.RESULT, 0);
      s.endRound();
    }
  }

  /**
   * Bruck's algorithm, on blocks that follow one another: in each round a rank doubles those that
   * it has, from its own on. Each block arrives once, in its place.
   */
  public static void allGather(Schedule s, long own, Blocks all) {
    s.copy(own, all.at(s.rank), all.length(s.rank));
    allGather(s, all, -1);
  }

  /** Sends nothing to the rank that {@code hasAll}. */
  static void allGather(Schedule s, Blocks all, int hasAll) {
    for (int distance = 1; distance < s.size; distance *= 2) {
      int number = Math.min(distance, s.size - distance);
      if (s.ahead(-distance) != hasAll) {
        s.transfer(Action.SEND, s.ahead(-distance), all, s.rank, number);
      }
      if (s.rank != hasAll) {
        s.transfer(Action.RECEIVE, s.ahead(distance), all, s.ahead(distance), number);
      }
      s.endRound();
    }
  }

  /** For equal shares. */
  public static void allToAll(Schedule s, Blocks sent, Blocks received) {
    if (sent.length(0) <= SMALL_SHARE_BYTES && s.size > FEW_RANKS) {
      bruck(s, sent.at(0), received.at(0), sent.length(0));
    } else {
      pairwise(s, sent, received);
    }
  }

  /** Each share goes straight to its rank. */
  public static void pairwise(Schedule s, Blocks sent, Blocks received) {
    for (int distance = 1; distance < s.size; distance++) {
      s.transfer(Action.SEND, s.ahead(distance), sent, s.ahead(distance), 1);
      s.transfer(Action.RECEIVE, s.ahead(-distance), received, s.ahead(-distance), 1);
      if (distance % RANKS_PER_ROUND == 0) {
        s.endRound();
      }
    }
    s.endRound();
    s.copy(sent.at(s.rank), received.at(s.rank), sent.length(s.rank));
  }

  /** Lines the shares up by how far each has to go, and moves them by one bit of that a round. */
  private static void bruck(Schedule s, long source, long result, long share) {
    long line = s.reserve(s.size * share);
    long out = s.reserve(s.size / 2 * share);
    long in = s.reserve(s.size / 2 * share);
    s.copy(source + s.rank * share, line, (s.size - s.rank) * share);
    s.copy(source, line + (s.size - s.rank) * share, s.rank * share);
    for (int bit = 1; bit < s.size; bit *= 2) {
      long length = copyMoving(s, bit, share, line, out, true);
      s.send(s.ahead(bit), out, length);
      s.receive(s.ahead(-bit), in, length);
      s.endRound();
      copyMoving(s, bit, share, line, in, false);
    }
    for (int distance = 0; distance < s.size; distance++) {
      s.copy(line + distance * share, result + s.ahead(-distance) * share, share);
    }
  }

  /** Packs or unpacks the shares whose distance has a bit set, and returns their length. */
  private static long copyMoving(
      Schedule s, int bit, long share, long line, long packed, boolean packs) {
    long length = 0;
    for (int first = bit; first < s.size; first += 2 * bit) {
      long run = Math.min(bit, s.size - first) * share;
      long inLine = line + first * share;
      s.copy(packs ? inLine : packed + length, packs ? packed + length : inLine, run);
      length += run;
    }
    return length;
  }
}
