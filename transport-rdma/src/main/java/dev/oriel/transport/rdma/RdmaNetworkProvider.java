package dev.oriel.transport.rdma;

import dev.oriel.Transport;
import dev.oriel.spi.Host;
import dev.oriel.spi.Network;
import dev.oriel.spi.NetworkProvider;
import dev.oriel.transport.rdma.verbs.Providers;
import java.io.File;
import java.io.IOException;

/** Provides RDMA. It is public for {@link java.util.ServiceLoader} alone. */
public final class RdmaNetworkProvider implements NetworkProvider {
  /** Creates the provider. */
  public RdmaNetworkProvider() {}

  @Override
  public Transport transport() {
    return Transport.RDMA;
  }

  @Override
  public Network open(Host host, int rank) throws IOException {
    // Most machines stop here, before DiSNI or any library has been loaded.
    String[] devices = new File("/sys/class/infiniband").list();
    if (devices == null || devices.length == 0) {
      throw new IOException("this machine has no RDMA device (none in /sys/class/infiniband)");
    }
    return RdmaNetwork.open(
        host, rank, Providers.install(host.setting("ORIEL_RDMA_PROVIDER")), Addresses.all());
  }
}
