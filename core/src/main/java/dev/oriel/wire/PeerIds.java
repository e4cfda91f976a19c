package dev.oriel.wire;

/**
 * A peer's id names one process for good. Its low bits are the world rank, and the rest is the
 * number of the admission that let it in: 0 for the ranks that started the job. The two ends of a
 * client's connection know each other by negative ids.
 */
public final class PeerIds {
  private static final int RANK_BITS = 16;

  public static final int MAX_RANKS = 1 << RANK_BITS;
  public static final int MAX_GENERATION = Integer.MAX_VALUE >> RANK_BITS;

  private PeerIds() {}

  /** Returns whether a peer is a client, or at a client, a rank that serves it. */
  public static boolean isOutsider(int peer) {
    return peer < 0;
  }

  /** Returns the number by which people know a client at one rank, from 1. */
  public static int clientNumber(int peer) {
    return ~peer;
  }

  public static int of(int worldRank, int generation) {
    return generation << RANK_BITS | worldRank;
  }

  public static int rank(int peer) {
    return peer & (MAX_RANKS - 1);
  }

  public static int generation(int peer) {
    return peer >>> RANK_BITS;
  }
}
