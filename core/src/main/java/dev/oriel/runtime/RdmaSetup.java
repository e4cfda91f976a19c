package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.Settings;
import dev.oriel.spi.Network;
import dev.oriel.spi.NetworkProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Map;

/** Opens a joining rank's RDMA network, or keeps the reason why it has none. */
final class RdmaSetup {
  private RdmaSetup() {}

  /**
   * Returns the endpoint to announce, if any. The caller does not hold the engine lock.
   *
   * @param oneHost whether all ranks are known to be on this host
   */
  static Map<String, InetSocketAddress> listen(Engine engine, boolean oneHost) {
    engine.lock();
    try {
      return Map.of(Transport.RDMA.name(), open(engine, oneHost));
    } catch (IOException e) {
      if (engine.settings.transport() == Transport.RDMA) {
        throw new RmaException(ErrorClass.OTHER, "RDMA cannot be used: " + e.getMessage(), e);
      }
      engine.connector.choice.ruleOutRdma(String.valueOf(e.getMessage()));
      return Map.of();
    } finally {
      engine.unlock();
    }
  }

  /** Throws if this rank insists on RDMA and another has none. The caller holds the lock. */
  static void checkEverybody(Engine engine) {
    if (engine.settings.transport() == Transport.RDMA) {
      for (int rank = 0; rank < engine.settings.size(); rank++) {
        String obstacle = engine.connector.choice.obstacle(rank);
        if (obstacle != null) {
          throw new RmaException(ErrorClass.OTHER, "RDMA cannot be used: " + obstacle);
        }
      }
    }
  }

  private static InetSocketAddress open(Engine engine, boolean oneHost) throws IOException {
    Settings settings = engine.settings;
    if (settings.transport() != Transport.RDMA && settings.transport() != Transport.AUTO) {
      throw new IOException(
          "this rank's transport is " + settings.transport().name().toLowerCase(Locale.ROOT));
    } else if (settings.transport() == Transport.AUTO && settings.size() == 1) {
      throw new IOException("the job has only one rank");
    } else if (oneHost && engine.localPeers.isWilling()) {
      throw new IOException("every rank is on this host, where shared memory is faster");
    }
    Network network = provider(engine).open(engine.agent, settings.rank());
    try {
      if (settings.size() == 1) {
        network.close();
        return new InetSocketAddress(0);
      } else if (settings.secret().isLocal()) {
        throw new IOException(
            "an adapter has no loopback address, so the job needs a secret: set ORIEL_SECRET or ORIEL_SECRET_FILE");
      }
      InetSocketAddress address = network.listen(new InetSocketAddress(0));
      engine.agent.networks.put(Transport.RDMA, network);
      return address;
    } catch (IOException e) {
      network.close();
      throw e;
    }
  }

  private static NetworkProvider provider(Engine engine) throws IOException {
    for (NetworkProvider provider : engine.platform.providers()) {
      if (provider.transport() == Transport.RDMA) {
        return provider;
      }
    }
    throw new IOException("dev.oriel:oriel-transport-rdma is not on the class path");
  }
}
