package dev.oriel.transport.tcp;

import dev.oriel.Transport;
import dev.oriel.spi.Host;
import dev.oriel.spi.Network;
import dev.oriel.spi.NetworkProvider;

/** Provides TCP. It is public for {@link java.util.ServiceLoader} alone. */
public final class TcpProvider implements NetworkProvider {
  /** Creates the provider. */
  public TcpProvider() {}

  @Override
  public Transport transport() {
    return Transport.TCP;
  }

  @Override
  public Network open(Host host, int rank) {
    return TcpNetwork.start(host, rank < 0 ? "oriel-client" : "oriel-agent-" + rank);
  }
}
