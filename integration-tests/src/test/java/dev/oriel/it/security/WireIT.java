package dev.oriel.it.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.RemoteWindow;
import dev.oriel.Window;
import dev.oriel.bootstrap.Observer;
import dev.oriel.it.failure.TwoHosts;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;
import dev.oriel.wire.Snapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a tap finds on the cable between two emulated hosts. */
@Tag("slow")
class WireIT {
  private static final String JOB = "a-job-name";
  private static final String WINDOW = "a-window-name";
  private static final String PAYLOAD = "the payload; ";
  private static final String END = "the last packet";
  private static final String SERVICE = "10.0.0.1:7500";
  private static final int REPEATS = 1000;

  @AutoClose private final TwoHosts hosts = new TwoHosts();
  @TempDir Path folder;

  @Test
  void byDefaultNothingCanBeRead() throws IOException {
    // Keys normally last for 128 GiB. These change several times on the way.
    Files.writeString(
        folder.resolve("security"), "jdk.tls.keyLimits=AES/GCM/NoPadding KeyUpdate 4000");
    String packets = capture("", "TLS");
    assertThat(packets.length()).isGreaterThan(5 * REPEATS * PAYLOAD.length());
    assertThat(packets).doesNotContain(PAYLOAD, JOB, WINDOW);
  }

  @Test
  void withNeverEverythingCanAndNoTlsIsLoaded() throws IOException {
    Files.writeString(folder.resolve("security"), "");
    assertThat(capture("never", "TCP")).contains(PAYLOAD, JOB, WINDOW);
    assertThat(folder.resolve("classes-0"))
        .content()
        .contains("dev.oriel.bootstrap.Negotiation")
        .doesNotContain("dev.oriel.tls.", "javax.net.ssl.SSLEngine", "sun.security.ssl.SSLContext");
  }

  private String capture(String encryption, String link) {
    Path file = folder.resolve("packets");
    try (Running tap = hosts.on(0, java(2, Tap.class).option(file.toString())).start()) {
      tap.awaitOut("listening", 1);
      try (Running near = rank(0, encryption);
          Running far = rank(1, encryption)) {
        assertThat(far.await().assertSuccess().out()).isEqualToIgnoringNewLines(link);
        near.await().assertSuccess();
      }
      tap.awaitThat("the last packet", () -> read(file).contains(END));
      return read(file);
    }
  }

  private Running rank(int rank, String encryption) {
    return hosts
        .on(rank, java(rank, Program.class))
        .env("ORIEL_RANK", Integer.toString(rank))
        .env("ORIEL_SIZE", "2")
        .env("ORIEL_JOB", JOB)
        .env("ORIEL_SECRET", Job.SECRET)
        .env("ORIEL_CLIENT_SECRET", "for clients")
        .env("ORIEL_CLIENT_LISTEN", SERVICE)
        .env("ORIEL_TRANSPORT", "tcp")
        .env("ORIEL_RENDEZVOUS", TwoHosts.RENDEZVOUS)
        .env("ORIEL_ENCRYPTION", encryption.isEmpty() ? null : encryption)
        .start();
  }

  private Command java(int number, Class<?> main) {
    return Command.of(Path.of(System.getProperty("java.home"), "bin", "java").toString())
        .option("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
        .option("--enable-native-access=ALL-UNNAMED")
        .option("-Djava.security.properties=" + folder.resolve("security"))
        .option("-Xlog:class+load:file=" + folder.resolve("classes-" + number))
        .option("-cp", System.getProperty("java.class.path"), main.getName());
  }

  private static String read(Path file) {
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each rank puts and gets. Rank 1 is also a client and an observer of rank 0. */
  static final class Program {
    private Program() {}

    public static void main(String[] args) throws IOException {
      var rankZero = new InetSocketAddress("10.0.0.1", 7000);
      byte[] sent = PAYLOAD.repeat(REPEATS).getBytes(ISO_8859_1);
      byte[] back = new byte[sent.length];
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(sent.length)) {
        Communicator world = cluster.world();
        window.setName(WINDOW);
        window.fence();
        window.put(1 - world.rank(), 0, sent);
        window.fence();
        window.get(1 - world.rank(), 0, back);
        window.fence(Assertion.NO_SUCCEED);
        assertThat(back).isEqualTo(sent);
        window.publish(WINDOW);
        if (world.rank() == 1) {
          try (Client client = Client.connect(SERVICE);
              RemoteWindow remote = client.open(WINDOW);
              Epoch _ = remote.lock(LockType.SHARED, 0)) {
            Arrays.fill(back, (byte) 0);
            remote.get(0, 0, back);
          }
          assertThat(back).isEqualTo(sent);
          Snapshot snapshot =
              new Observer(TwoHosts.RENDEZVOUS, System.getenv())
                  .ask(rankZero, 0, Duration.ofSeconds(30));
          assertThat(snapshot.parts()).extracting(Snapshot.Part::name).containsExactly(WINDOW);
          System.out.println(snapshot.links().getFirst().transport());
          try (var socket = new DatagramSocket()) {
            socket.send(new DatagramPacket(END.getBytes(ISO_8859_1), END.length(), rankZero));
          }
        }
        world.barrier();
      }
    }
  }
}
