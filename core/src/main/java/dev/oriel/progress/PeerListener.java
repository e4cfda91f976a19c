package dev.oriel.progress;

/** Learns, under the engine lock, what becomes of the links. */
public interface PeerListener {
  void onLinkOpened(int peer);

  /**
   * Learns that a link has ended, after its last frames. With this rank's own id, it learns that
   * this rank cannot go on.
   */
  void onLinkEnded(int peer, String reason);
}
