package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.LocalPeers;
import dev.oriel.bootstrap.TransportChoice;
import dev.oriel.config.Settings;
import dev.oriel.membership.Membership;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.Peer;
import dev.oriel.progress.Waiter;
import dev.oriel.support.Checks;
import dev.oriel.support.Platform;
import dev.oriel.wire.Fault;
import java.util.Optional;

/** Says which transport leads to a rank, and why it is not RDMA. */
public record Transports(
    Settings settings,
    Engine engine,
    Waiter waiter,
    Links links,
    Membership membership,
    LocalPeers localPeers,
    TransportChoice choice) {

  public Transport to(int rank) {
    int peer = peerOf(rank);
    if (rank == settings.rank()) {
      Transport set = settings.transport();
      return localPeers.isWilling() ? Transport.SHM : set == Transport.RDMA ? set : Transport.TCP;
    }
    return engine.get(
        () -> {
          Peer other = links.peer(peer);
          waiter.await(
              _ -> links.isLinked(peer) || membership.failure(peer) != null,
              0,
              Platform.FOREVER,
              null);
          Fault.throwIfAny(membership.failure(peer));
          return other.transport();
        });
  }

  /** Returns the latest process to have had a world rank. */
  private int peerOf(int rank) {
    engine.checkOpen();
    return engine.get(
        () -> {
          if (rank < 0 || rank >= membership.worldSize()) {
            throw Checks.badRank(ErrorClass.RANK, rank, membership.worldSize());
          } else if (membership.lastHolder(rank) == Membership.NOBODY) {
            throw new RmaException(ErrorClass.PROC_FAILED, "no process is world rank " + rank);
          }
          return membership.lastHolder(rank);
        });
  }

  public Optional<String> whyNotRdma(int rank) {
    if (to(rank) == Transport.RDMA && rank != settings.rank()) {
      return Optional.empty();
    }
    int peer = peerOf(rank);
    return rank == settings.rank()
        ? Optional.of("a rank needs no link to itself")
        : engine.get(() -> Optional.ofNullable(choice.obstacle(peer)));
  }
}
