package dev.oriel.bootstrap;

import dev.oriel.Encryption;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.config.Settings;
import dev.oriel.spi.Host;
import dev.oriel.spi.Network;
import dev.oriel.spi.NetworkProvider;
import dev.oriel.support.Platform;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Opens a joining rank's networks, or keeps the reason why it has no RDMA. */
public record NetworkSetup(
    Settings settings,
    Platform platform,
    Host agent,
    Map<Transport, Network> networks,
    TransportChoice choice,
    LocalPeers localPeers) {

  public Network openTcp() {
    return openTcp(platform, agent, settings.rank(), networks);
  }

  /** As the other form. A client's rank is -1. */
  public static Network openTcp(
      Platform platform, Host agent, int rank, Map<Transport, Network> networks) {
    try {
      Network network = provider(platform, Transport.TCP).open(agent, rank);
      networks.put(Transport.TCP, network);
      return network;
    } catch (IOException e) {
      throw new RmaException(ErrorClass.OTHER, "TCP cannot be used: " + e.getMessage(), e);
    }
  }

  /**
   * Returns the endpoints to announce, if any.
   *
   * @param oneHost whether all ranks are known to be on this host
   */
  public Map<String, InetSocketAddress> listenOnRdma(boolean oneHost) {
    try {
      var endpoints = new HashMap<>(Map.of(Transport.RDMA.name(), openRdma(oneHost)));
      Network network = networks.get(Transport.RDMA);
      endpoints.putAll(network == null ? Map.of() : network.offers());
      return endpoints;
    } catch (IOException e) {
      if (settings.transport() == Transport.RDMA) {
        throw new RmaException(ErrorClass.OTHER, "RDMA cannot be used: " + e.getMessage(), e);
      }
      choice.ruleOutRdma(String.valueOf(e.getMessage()));
      return Map.of();
    }
  }

  /** Throws if this rank insists on RDMA and another has none. */
  public void checkEverybody(AddressBook addressBook) {
    if (settings.transport() == Transport.RDMA) {
      for (int rank : addressBook.latest().toArray()) {
        String obstacle = choice.obstacle(rank);
        if (obstacle != null) {
          throw new RmaException(ErrorClass.OTHER, "RDMA cannot be used: " + obstacle);
        }
      }
    }
  }

  private InetSocketAddress openRdma(boolean oneHost) throws IOException {
    if (settings.transport() != Transport.RDMA && settings.transport() != Transport.AUTO) {
      throw new IOException(
          "this rank's transport is " + settings.transport().name().toLowerCase(Locale.ROOT));
    } else if (settings.encryption() == Encryption.ALWAYS) {
      throw new IOException("ORIEL_ENCRYPTION is always, and RDMA cannot be encrypted");
    } else if (settings.transport() == Transport.AUTO && settings.size() == 1) {
      throw new IOException("the job has only one rank");
    } else if (oneHost && localPeers.isWilling()) {
      throw new IOException("every rank is on this host, where shared memory is faster");
    }
    Network network = provider(platform, Transport.RDMA).open(agent, settings.rank());
    try {
      if (settings.size() == 1) {
        network.close();
        return new InetSocketAddress(0);
      } else if (settings.secret().isLocal()) {
        throw new IOException(
            "an adapter has no loopback address, so the job needs a secret: set ORIEL_SECRET or ORIEL_SECRET_FILE");
      }
      InetSocketAddress address = network.listen(new InetSocketAddress(0));
      networks.put(Transport.RDMA, network);
      return address;
    } catch (IOException e) {
      network.close();
      throw e;
    }
  }

  private static NetworkProvider provider(Platform platform, Transport transport)
      throws IOException {
    for (NetworkProvider provider : platform.providers()) {
      if (provider.transport() == transport) {
        return provider;
      }
    }
    throw new IOException(
        "dev.oriel:oriel-transport-%s is not on the class path"
            .formatted(transport.name().toLowerCase(Locale.ROOT)));
  }
}
