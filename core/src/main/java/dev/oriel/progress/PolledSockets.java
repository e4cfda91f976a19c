package dev.oriel.progress;

import dev.oriel.Transport;
import java.util.ArrayList;
import java.util.function.Consumer;

/**
 * Takes the sockets that callers poll out of the agent's selector, and gives them back. A watched
 * socket costs the kernel time for every packet, even with nobody asleep on it.
 */
final class PolledSockets {

  private final ArrayList<Peer> peers = new ArrayList<>();

  /** Learns that a caller has read something from a peer. */
  void polled(Peer peer, boolean agentIsAside) {
    peer.polled = true;
    if (!peer.leftToCallers && peer.transport() == Transport.TCP && agentIsAside) {
      peer.leftToCallers = true;
      peers.add(peer);
      peer.watch();
    }
  }

  /** Serves those links for the agent, and hands back those that callers no longer poll. */
  void serve(boolean callersPoll, Consumer<Peer> server) {
    for (int i = peers.size() - 1; i >= 0; i--) {
      Peer peer = peers.get(i);
      peer.leftToCallers = callersPoll && peer.polled;
      peer.polled = false;
      if (!peer.leftToCallers) {
        peers.remove(i);
      }
      server.accept(peer);
    }
  }
}
