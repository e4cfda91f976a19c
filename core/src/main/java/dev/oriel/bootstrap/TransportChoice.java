package dev.oriel.bootstrap;

import dev.oriel.Transport;
import dev.oriel.config.Settings;
import dev.oriel.wire.PeerIds;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whether to dial a rank by RDMA or by TCP, and why. Two ranks share one link, so whichever of them
 * dials has chosen for both. The caller holds the engine lock.
 */
public final class TransportChoice {
  private final Settings settings;
  private final AddressBook addressBook;
  private final LinkUpgrade upgrade;
  private final Map<Integer, String> setbacks = new HashMap<>();
  private @Nullable String ownObstacle;

  TransportChoice(Settings settings, AddressBook addressBook, LinkUpgrade upgrade) {
    this.upgrade = upgrade;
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
    } else if (upgrade.mayShareWith(rank)) {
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
      setbacks.put(rank, reason);
    }
    return fallsBack;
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
