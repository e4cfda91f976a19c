package dev.oriel.wire;

/** The other ranks, as protocol code sees them. */
public interface Peers {
  /** Returns the outbox to a world rank, the caller's included, and opens its link if need be. */
  Outbox outbox(int worldRank);

  /** Sends nothing more to a rank, and declares it failed once the current event is handled. */
  void cutOff(int worldRank, String reason);
}
