package dev.oriel.bootstrap;

import dev.oriel.Transport;
import dev.oriel.config.Settings;
import dev.oriel.spi.Log;
import dev.oriel.wire.PeerIds;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether to dial a rank by RDMA or by TCP, and why. Two ranks share one link, so whichever of them
 * dials has chosen for both. The caller holds the engine lock.
 */
public final class TransportChoice {
  private final Settings settings;
  private final AddressBook addressBook;
  private final LocalPeers localPeers;
  private final Map<Integer, String> setbacks = new HashMap<>();
  private @Nullable String ownObstacle;

  /** The ranks that this one has dialled by RDMA in vain. */
  private final Set<Integer> turnedFrom = new HashSet<>();

  private boolean warned;

  TransportChoice(Settings settings, AddressBook addressBook, LocalPeers localPeers) {
    this.localPeers = localPeers;
    this.settings = settings;
    this.addressBook = addressBook;
  }

  /** Learns why this rank has no RDMA at all. */
  public void ruleOutRdma(String reason) {
    ownObstacle = reason;
  }

  /** Returns why RDMA does not reach a rank, or null if nothing is known to be in the way. */
  public @Nullable String obstacle(int rank) {
    if (ownObstacle != null) {
      return ownObstacle;
    } else if (localPeers.mayShareWith(rank)) {
      return "rank " + PeerIds.rank(rank) + " is on this host, where shared memory is faster";
    } else if (!addressBook.member(rank).endpoints().containsKey(Transport.RDMA.name())) {
      return "rank "
          + PeerIds.rank(rank)
          + " offers no RDMA; `oriel doctor` on its host may say why";
    }
    return setbacks.get(rank);
  }

  Transport toDial(int rank) {
    return insists() || obstacle(rank) == null ? Transport.RDMA : Transport.TCP;
  }

  /** Learns that dialling failed, and returns whether there is another transport to try. */
  boolean fallBack(int rank, Transport failed, String reason) {
    boolean fallsBack = failed == Transport.RDMA && !insists();
    if (fallsBack) {
      turnedFrom.add(rank);

      setbacks.put(rank, reason);
    }
    return fallsBack;
  }

  /** Warns of the first fall-back. Until TCP has connected, the rank might just have been dead. */
  void onLinked(int rank, Transport transport) {
    if (turnedFrom.remove(rank) && transport == Transport.TCP && !warned) {
      warned = true;
      Log.warn(
          "rank %d turns to TCP for rank %d, though both have an RDMA adapter: %s"
              .formatted(settings.rank(), PeerIds.rank(rank), setbacks.get(rank)));
    }
  }

  /** Returns whether a rank may come in by this transport. */
  boolean admits(int rank, Transport transport) {
    if (transport != Transport.RDMA) {
      setbacks.putIfAbsent(rank, "rank " + PeerIds.rank(rank) + " could not connect by RDMA");
    }
    return transport == Transport.RDMA || !insists();
  }

  private boolean insists() {
    return settings.transport() == Transport.RDMA;
  }
}
