package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.config.Rendezvous;
import dev.oriel.config.Settings;
import dev.oriel.it.security.Relay;
import dev.oriel.shm.SharedMemory;
import dev.oriel.spi.Host;
import dev.oriel.spi.Link;
import dev.oriel.spi.Network;
import dev.oriel.spi.NetworkProvider;
import dev.oriel.support.Platform;
import dev.oriel.transport.tcp.TcpProvider;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A relay on the link between two ranks flips one bit of a message. */
@Tag("slow")
class AlteredByteIT {
  private final Rendezvous rendezvous = Rendezvous.inMemory();
  private final List<Relay> relays = new CopyOnWriteArrayList<>();

  @Test
  void underTlsTheLinkEndsAndNothingIsDelivered() {
    assertThat(outcome("always")).contains("its data was altered on the way");
  }

  @Test
  void withoutTlsItGoesUnnoticed() {
    assertThat(outcome("never")).isEqualTo("received altered data");
  }

  @AfterEach
  void closeRelays() throws IOException {
    for (Relay relay : relays) {
      relay.close();
    }
  }

  private String outcome(String encryption) {
    var sender =
        CompletableFuture.supplyAsync(() -> run(1, encryption), task -> new Thread(task).start());
    String outcome = run(0, encryption);
    var _ = sender.join();
    return outcome;
  }

  private String run(int rank, String encryption) {
    var variables =
        Map.of(
            "ORIEL_RANK", "" + rank,
            "ORIEL_SIZE", "2",
            "ORIEL_SECRET", "shared",
            "ORIEL_TRANSPORT", "tcp",
            "ORIEL_REQUIRE_MAJORITY", "false",
            "ORIEL_FAILURE_TIMEOUT", "3s",
            "ORIEL_ENCRYPTION", encryption);
    Node node =
        Node.join(Settings.of(variables, rendezvous), new Relayed(), new SharedMemory(), List.of());
    Communicator world = node.world();
    byte[] message = new byte[4096];
    try {
      world.barrier();
      if (rank == 1) {
        relays.forEach(Relay::alterLargeRead);
        world.send(0, 0, MemorySegment.ofArray(message));
      } else {
        world.receive(1, 0, MemorySegment.ofArray(message));
      }
      world.barrier();
      return Arrays.equals(message, new byte[4096]) ? "intact" : "received altered data";
    } catch (RmaException e) {
      assertThat(message).containsOnly(0);
      return e.getMessage();
    } finally {
      node.close();
    }
  }

  /** TCP, with a relay on every connection that it dials. */
  private final class Relayed implements Platform, NetworkProvider, Network {
    private Network tcp;

    @Override
    public List<NetworkProvider> providers() {
      return List.of(this);
    }

    @Override
    public Transport transport() {
      return Transport.TCP;
    }

    @Override
    public Network open(Host host, int rank) throws IOException {
      NetworkProvider provider = new TcpProvider();
      tcp = provider.open(host, rank);
      return this;
    }

    @Override
    public InetSocketAddress listen(InetSocketAddress address) throws IOException {
      return tcp.listen(address);
    }

    @Override
    public Link dial(InetSocketAddress address) throws IOException {
      var relay = new Relay(address, false);
      relays.add(relay);
      return tcp.dial(relay.address());
    }

    @Override
    public void wake() {
      tcp.wake();
    }

    @Override
    public void close() {
      tcp.close();
    }
  }
}
