package dev.oriel.runtime;

import dev.oriel.Transport;
import java.util.ArrayList;

/**
 * Takes the sockets that callers poll out of the agent's selector, and gives them back. A watched
 * socket costs the kernel time for every packet, even with nobody asleep on it. The caller holds
 * the engine lock.
 */
final class PolledSockets {
  private final Engine engine;
  private final ArrayList<Peer> muted = new ArrayList<>();

  PolledSockets(Engine engine) {
    this.engine = engine;
  }

  /** Learns that a caller has read something from a peer. */
  void polled(Peer peer) {
    peer.polled = true;
    if (!peer.muted && peer.transport() == Transport.TCP && engine.agent.callersPoll()) {
      peer.muted = true;
      muted.add(peer);
      peer.watch();
    }
  }

  /** Serves the muted links for the agent, and hands back those that callers no longer poll. */
  void serve(boolean callersPoll) {
    for (int i = muted.size() - 1; i >= 0; i--) {
      Peer peer = muted.get(i);
      peer.muted = callersPoll && peer.polled;
      peer.polled = false;
      if (!peer.muted) {
        muted.remove(i);
      }
      engine.links.serve(peer);
    }
  }
}
