package dev.oriel.it.security;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Cluster;
import dev.oriel.Encryption;
import dev.oriel.RmaException;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.HandshakeCodec;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Whoever does not belong is turned away, during the rendezvous and after it, and harms nobody. */
class RefusalsTest {
  @AutoClose private final Job job = new Job();

  RefusalsTest() throws IOException {}

  @Test
  void garbage() throws IOException {
    byte[] noise = new byte[4096];
    new SplittableRandom(1).nextBytes(noise);
    List<byte[]> kinds =
        List.of(
            noise,
            new byte[64],
            "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(US_ASCII),
            frame(Frame.PUT, new byte[8]));
    duringAndAfterTheRendezvous(
        () -> {
          for (byte[] bytes : kinds) {
            assertThat(answerTo(bytes)).isEmpty();
          }
        });
  }

  @Test
  void aCrowdThatSaysNothing() throws IOException {
    var crowd = new ArrayList<Socket>();
    try {
      duringAndAfterTheRendezvous(
          () -> {
            for (int i = 0; i < 300; i++) {
              crowd.add(job.connect());
            }
            assertThat(crowd.get(crowd.size() - 300).getInputStream().read()).isEqualTo(-1);
          });
    } finally {
      for (Socket socket : crowd) {
        socket.close();
      }
    }
  }

  @Test
  void silenceEndsWithTheFailureTimeout() throws IOException {
    var rankZero = job.start(job.rank(0).failureTimeout(Duration.ofMillis(100)));
    assertThat(answerTo(new byte[0])).isEmpty();
    assertThat(rankZero).isNotDone();
  }

  @Test
  void aWrongSecretOrNone() throws IOException {
    duringAndAfterTheRendezvous(
        () -> {
          assertRefused(job.rank(1).secret(Job.SECRET + "!"), "its secret is different");
          assertRefused(job.rank(1).secret(""), "its secret is different");
        });
  }

  @Test
  void anotherJob() throws IOException {
    duringAndAfterTheRendezvous(
        () -> assertRefused(job.rank(1).job("theirs"), "it belongs to job 'ours', not 'theirs'"));
  }

  @Test
  void anotherJobWhenBothHaveTheLongestNames() {
    var _ = job.start(job.rank(0).job("窓".repeat(256)));
    assertRefused(job.rank(1).job("鍵".repeat(256)), "it belongs to job '窓");
  }

  @Test
  void anotherSize() {
    job.start(0);
    assertRefused(job.rank(1).size(2), "its job has 3 ranks, not 2");
    job.start(1);
    job.start(2);
    job.assertHealthy();
    assertRefused(job.rank(1).size(2), "rank 1 is already taken");
  }

  @Test
  void anotherProtocolVersion() throws IOException {
    int version = Frame.PROTOCOL_VERSION;
    var hello =
        new Handshake.Hello(
            version + 1, "ours", 3, 1, 0, Handshake.Purpose.JOIN, 0, "", Encryption.AUTO);
    duringAndAfterTheRendezvous(
        () -> {
          byte[] answer = answerTo(frame(Frame.CONTROL, HandshakeCodec.encode(hello)));
          byte[] body = Arrays.copyOfRange(answer, Frame.HEADER_BYTES, answer.length);
          assertThat(((Handshake.Refusal) HandshakeCodec.decode(body)).reason())
              .contains("it speaks protocol version " + version + ", not version " + (version + 1));
        });
  }

  @Test
  void aDuplicateRank() {
    job.start(0);
    var first = job.start(job.rank(1));
    var second = job.start(job.rank(1));
    var loser = CompletableFuture.anyOf(first, second);
    assertThatThrownBy(loser::join).hasMessageContaining("rank 1 is already taken");
    assertRefused(job.rank(0), "rank 0 is already taken");
    job.start(2);
    job.assertHealthy();
    assertRefused(job.rank(1), "rank 1 is already taken");
    assertRefused(job.rank(0), "rank 0 is already taken");
    job.assertHealthy();
  }

  @Test
  void missingRanksAreListedForAllWhoCame() {
    var early = job.start(job.rank(2).size(5));
    var rankZero = job.start(job.rank(0).size(5).joinTimeout(Duration.ofSeconds(2)));
    for (var rank : List.of(rankZero, early)) {
      assertThatThrownBy(rank::join).hasMessageContaining("ranks [1, 3, 4] of 5 did not join");
    }
  }

  @Test
  void withoutASecretNoOtherAddressIsAccepted() {
    assertRefused(
        job.rank(0).secret("").rendezvous("0.0.0.0:" + job.port),
        "is not on loopback, so the job needs a secret");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void withoutASecretTheRendezvousListensOnLoopbackAlone() throws IOException {
    var _ = job.start(job.rank(0).secret(""));
    job.connect().close();
    var sockets = new ArrayList<String>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      sockets.addAll(Files.exists(table) ? Files.readAllLines(table) : List.of());
    }
    String port = ":%04X ".formatted(job.port);
    assertThat(sockets)
        .filteredOn(line -> line.contains(port) && line.contains(":0000 0A "))
        .singleElement()
        .asString()
        .contains("0100007F" + port);
  }

  private interface Intrusion {
    void run() throws IOException;
  }

  private void duringAndAfterTheRendezvous(Intrusion intrusion) throws IOException {
    job.start(0, 2);
    intrusion.run();
    job.start(1);
    job.assertHealthy();
    intrusion.run();
    job.assertHealthy();
  }

  private static void assertRefused(Cluster.Builder rank, String reason) {
    assertThatThrownBy(rank::join)
        .isInstanceOf(RmaException.class)
        .hasMessageContaining(reason)
        .satisfies(error -> assertThat(error.toString()).doesNotContain(Job.SECRET));
  }

  /** Returns all that rank 0 says before it closes the connection. */
  private byte[] answerTo(byte[] bytes) throws IOException {
    try (Socket socket = job.connect()) {
      try {
        socket.getOutputStream().write(bytes);
        return socket.getInputStream().readAllBytes();
      } catch (SocketException _) {
        return new byte[0]; // Closed with some of the bytes unread.
      }
    }
  }

  private static byte[] frame(int kind, byte[] body) {
    return ByteBuffer.allocate(Frame.HEADER_BYTES + body.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(Frame.head(kind, body.length, 0))
        .putLong(0)
        .put(body)
        .array();
  }
}
