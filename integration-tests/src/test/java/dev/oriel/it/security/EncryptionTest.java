package dev.oriel.it.security;

import static dev.oriel.Encryption.ALWAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.Encryption;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.bootstrap.Observer;
import dev.oriel.wire.Snapshot;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Who gets TLS on loopback, and who is refused. */
class EncryptionTest {
  private static final String CLIENT_SECRET = "for clients";
  private static final String WINDOW = "a-window-name";

  @AutoClose private final Job job = new Job();
  private final InetSocketAddress rankZero = new InetSocketAddress(Job.LOOPBACK, job.port);

  EncryptionTest() throws IOException {}

  @ParameterizedTest
  @EnumSource
  void aRankWithAnotherSettingIsRefusedByName(Encryption ours) {
    start(ours, 0, 2);
    for (Encryption theirs : Encryption.values()) {
      if (theirs != ours) {
        assertThatThrownBy(job.rank(1).encryption(theirs)::join)
            .isInstanceOf(RmaException.class)
            .hasMessageEndingWith("its ORIEL_ENCRYPTION is %s, not %s", name(ours), name(theirs));
      }
    }
    start(ours, 1);
    job.assertHealthy();
  }

  @ParameterizedTest
  @CsvSource({"ALWAYS, AUTO, TLS", "AUTO, ALWAYS, TCP", "NEVER, AUTO, TCP", "AUTO, NEVER, TCP"})
  void anObserverNeedsNoSettingAndSeesWhatLinksUse(Encryption ours, Encryption theirs, String used)
      throws IOException {
    start(ours, 0, 1, 2);
    job.assertHealthy();
    assertThat(observe(theirs).links()).extracting(Snapshot.Link::transport).containsOnly(used);
  }

  @ParameterizedTest
  @CsvSource({"ALWAYS, NEVER", "NEVER, ALWAYS"})
  void anObserverGetsNeitherMoreNorLessThanAnEndAllows(Encryption ours, Encryption theirs) {
    start(ours, 0, 1, 2);
    job.assertHealthy();
    assertThatThrownBy(() -> observe(theirs))
        .hasMessage("its ORIEL_ENCRYPTION is %s, not %s", name(ours), name(theirs));
  }

  @Test
  void aRelayThatCanReadIsRefusedAndOneThatCannotIsHarmless() throws IOException {
    start(ALWAYS, 0, 2);
    job.connect().close();
    try (var relay = new Relay(rankZero, true)) {
      assertThatThrownBy(through(relay)::join).hasMessageContaining("no proxy on the way ends TLS");
      assertThat(relay.seen()).contains("ours").doesNotContain("TCP");
    }
    try (var relay = new Relay(rankZero, false)) {
      var _ = job.start(through(relay));
      job.assertHealthy();
      assertThat(relay.seen()).isNotEmpty().doesNotContain("ours");
    }
  }

  @ParameterizedTest
  @CsvSource({"ALWAYS, AUTO, true", "AUTO, ALWAYS, true", "AUTO, NEVER, false"})
  void aClientGetsTlsIfEitherEndWantsIt(Encryption ours, Encryption theirs, boolean encrypted) {
    serve(
        ours,
        port -> {
          try (var relay = new Relay(port, false);
              Client client = connect(theirs, relay.address())) {
            assertThat(client.open(WINDOW).byteSize(0)).isEqualTo(8);
            assertThat(relay.seen().contains(WINDOW)).as("readable").isEqualTo(!encrypted);
          }
        });
  }

  @ParameterizedTest
  @CsvSource({"ALWAYS, NEVER", "NEVER, ALWAYS"})
  void aClientGetsNeitherMoreNorLessThanAnEndAllows(Encryption ours, Encryption theirs) {
    serve(
        ours,
        port ->
            assertThatThrownBy(() -> connect(theirs, port))
                .hasMessageEndingWith(
                    "its ORIEL_ENCRYPTION is %s, not %s", name(ours), name(theirs)));
  }

  @Test
  void aClientBehindARelayThatEndsTlsIsRefused() {
    serve(
        ALWAYS,
        port -> {
          try (var relay = new Relay(port, true)) {
            assertThatThrownBy(() -> connect(ALWAYS, relay.address()))
                .hasMessageEndingWith("ORIEL_CLIENT_SECRET, and that no proxy on the way ends TLS");
          }
        });
  }

  @Test
  void alwaysRulesRdmaOutAndKeepsSharedMemory() {
    Cluster.Builder always = Cluster.builder().encryption(ALWAYS);
    assertThatThrownBy(() -> always.transport(Transport.RDMA).runLocal(2, _ -> {}))
        .hasMessageContaining("ORIEL_ENCRYPTION is always, and RDMA cannot be encrypted");
    always
        .transport(Transport.SHM)
        .runLocal(2, world -> assertThat(world.broadcast(0, 7L + world.rank())).isEqualTo(7));
  }

  private static void serve(Encryption encryption, ThrowingConsumer<InetSocketAddress> atPort) {
    Cluster.builder()
        .encryption(encryption)
        .clientSecret(CLIENT_SECRET)
        .clientAddress(Job.LOOPBACK.getHostAddress() + ":0")
        .runLocal(
            1,
            world -> {
              try (Window window = world.allocateWindow(8)) {
                window.publish(WINDOW);
                int port = URI.create("//" + window.clientAddress().orElseThrow()).getPort();
                atPort.accept(new InetSocketAddress(Job.LOOPBACK, port));
              }
            });
  }

  private static Client connect(Encryption encryption, InetSocketAddress port) {
    return Client.builder()
        .secret(CLIENT_SECRET)
        .encryption(encryption)
        .connect(Job.LOOPBACK.getHostAddress() + ":" + port.getPort());
  }

  private Cluster.Builder through(Relay relay) throws IOException {
    String address = Job.LOOPBACK.getHostAddress() + ":" + relay.address().getPort();
    return job.rank(1).encryption(ALWAYS).rendezvous(address);
  }

  private void start(Encryption encryption, int... ranks) {
    for (int rank : ranks) {
      var _ = job.start(job.rank(rank).encryption(encryption));
    }
  }

  private Snapshot observe(Encryption encryption) throws IOException {
    var variables = Map.of("ORIEL_SECRET", Job.SECRET, "ORIEL_ENCRYPTION", name(encryption));
    return new Observer(Job.LOOPBACK.getHostAddress() + ":" + job.port, variables)
        .ask(rankZero, 0, Duration.ofSeconds(30));
  }

  private static String name(Encryption encryption) {
    return encryption.name().toLowerCase(Locale.ROOT);
  }
}
