package dev.oriel.progress;

/** Learns, under the engine lock, what becomes of the links. */
public interface PeerListener {
  void onLinkOpened(int peer);

  /** Learns that a peer must count as failed. Its last frames have been handled. */
  void onLost(int peer, String reason);

  /** Learns from a rank that the job has declared this one failed. */
  void onExpelled(int byRank, String reason);
}
