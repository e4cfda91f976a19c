package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaProvider;
import com.ibm.disni.verbs.RdmaVerbs;
import dev.oriel.Transport;
import dev.oriel.spi.Host;
import dev.oriel.spi.Network;
import dev.oriel.spi.NetworkProvider;
import dev.oriel.transport.rdma.verbs.Providers;
import java.io.IOException;
import java.lang.reflect.Proxy;

/**
 * Comes before the real provider on the tests' class path. It runs the real transport on a {@link
 * SimulatedFabric} if the rank's RDMA interface names one, and otherwise steps aside.
 */
public final class SimulatedProvider implements NetworkProvider {
  private static final String INTERFACE = "ORIEL_RDMA_INTERFACE";

  @Override
  public Transport transport() {
    return Transport.RDMA;
  }

  @Override
  public Network open(Host host, int rank) throws IOException {
    SimulatedFabric fabric = SimulatedFabric.named(host.setting(INTERFACE));
    if (fabric == null) {
      return new RdmaNetworkProvider().open(host, rank);
    }
    giveDisniAProvider();
    SimulatedAdapter adapter = fabric.adapter(rank);
    return RdmaNetwork.open(withoutInterface(host), rank, adapter, adapter.addresses());
  }

  private static Host withoutInterface(Host host) {
    return (Host)
        Proxy.newProxyInstance(
            Host.class.getClassLoader(),
            new Class<?>[] {Host.class},
            (_, method, arguments) ->
                method.getName().equals("setting") && arguments[0].equals(INTERFACE)
                    ? null
                    : method.invoke(host, arguments));
  }

  /** DiSNI's constructors ask for one, though the simulated objects never call it. */
  private static synchronized void giveDisniAProvider() throws IOException {
    try {
      Providers.install(null);
    } catch (IOException _) {
      try {
        var field = RdmaProvider.class.getDeclaredField("provider");
        field.setAccessible(true);
        field.set(null, new None());
      } catch (ReflectiveOperationException e) {
        throw new IOException(e);
      }
    }
  }

  private static final class None extends RdmaProvider {
    @Override
    public RdmaCm openCm() {
      return null;
    }

    @Override
    public RdmaVerbs openVerbs() {
      return null;
    }

    @Override
    public int getVersion() {
      return 0;
    }
  }
}
