package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.config.Rendezvous;
import dev.oriel.config.Settings;
import dev.oriel.shm.SharedMemory;
import dev.oriel.spi.Host;
import dev.oriel.spi.Link;
import dev.oriel.spi.Network;
import dev.oriel.spi.NetworkProvider;
import dev.oriel.support.Platform;
import dev.oriel.transport.tcp.TcpProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The choice of a link when both ranks offer RDMA and dialling fails. No verbs take part. */
class FallBackTest {
  private final Rendezvous rendezvous = Rendezvous.inMemory();

  @TempDir Path folder;

  @Test
  void autoTurnsToTcpAndKeepsTheReason() {
    assertThat(outcomes("auto"))
        .allMatch(why -> why.endsWith("no route") || why.endsWith("could not connect by RDMA"))
        .anyMatch(why -> why.endsWith("no route"));
  }

  @Test
  void rdmaFailsWithTheReason() {
    assertThat(outcomes("rdma"))
        .allMatch(why -> why.startsWith("threw") && why.contains("no route"));
  }

  @Test
  void aTransportIsGivenItsSettingsButNotTheSecret() {
    var variables =
        Map.of("ORIEL_TRANSPORT", "rdma", "ORIEL_RDMA_INTERFACE", "ib7", "ORIEL_SECRET", "shared");
    var provider = new Unroutable();
    Node.join(Settings.of(variables, rendezvous), provider, new SharedMemory(), List.of()).close();
    assertThat(provider.host.setting("ORIEL_RDMA_INTERFACE")).isEqualTo("ib7");
    assertThat(provider.host.setting("ORIEL_SECRET")).isNull();
  }

  private List<String> outcomes(String transport) {
    var other =
        CompletableFuture.supplyAsync(
            () -> outcome(1, transport), task -> new Thread(task).start());
    return List.of(outcome(0, transport), other.join());
  }

  private String outcome(int rank, String transport) {
    var variables =
        Map.of(
            "ORIEL_RANK",
            "" + rank,
            "ORIEL_SIZE",
            "2",
            "ORIEL_SHM_DIR",
            folder.resolve("none").toString(),
            "ORIEL_SECRET",
            "shared",
            "ORIEL_FAILURE_TIMEOUT",
            transport.equals("rdma") ? "500ms" : "30s",
            "ORIEL_TRANSPORT",
            transport);
    Node node =
        Node.join(
            Settings.of(variables, rendezvous), new Unroutable(), new SharedMemory(), List.of());
    try {
      String why = node.transports().whyNotRdma(1 - rank).orElseThrow();
      node.world().barrier();
      return why;
    } catch (RmaException e) {
      return "threw " + e.getMessage();
    } finally {
      node.close();
    }
  }

  private static final class Unroutable implements Platform, NetworkProvider, Network {
    Host host;

    @Override
    public List<NetworkProvider> providers() {
      return List.of(new TcpProvider(), this);
    }

    @Override
    public Transport transport() {
      return Transport.RDMA;
    }

    @Override
    public Network open(Host host, int rank) {
      this.host = host;
      return this;
    }

    @Override
    public InetSocketAddress listen(InetSocketAddress address) {
      return new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
    }

    @Override
    public Link dial(InetSocketAddress address) throws IOException {
      throw new IOException("no route");
    }

    @Override
    public void wake() {}

    @Override
    public void close() {}
  }
}
