package dev.oriel.it.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Cluster;
import dev.oriel.Op;
import dev.oriel.Transport;
import dev.oriel.it.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks that find each other, or fail to, on loopback. */
class JoiningTest {
  private static final String TWO_RANKS = "(rank 127.0.0.1 \\d+\n){2}";
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  @TempDir Path folder;

  @AfterEach
  void endRanks() {
    threads.shutdownNow();
  }

  @Test
  void aStaleFileThatLeadsToASilentServerDoesNoHarm() throws Exception {
    try (var silent = new ServerSocket(0, 1, LOOPBACK)) {
      writeJobFile("127.0.0.1 " + silent.getLocalPort() + "\nsecret old\n", "rw-------");
      Future<Long> early = start(rank(1, 2));
      try (Socket _ = silent.accept()) {
        assertSums(List.of(start(rank(0, 2)), early));
      }
    }
    assertThat(Files.readString(file()))
        .matches("127.0.0.1 \\d+\nsecret [0-9a-f]{64}\n" + TWO_RANKS);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
        .isEqualTo("rw-------");
  }

  @Test
  void aRefusalByAnotherJobIsNotFinalAndDoesNotDisturbThatJob() throws Exception {
    String other = "127.0.0.1:" + Ports.free(LOOPBACK);
    Future<Long> host = start(rank(0, 2).rendezvous(other).secret("theirs"));
    writeJobFile(other.replace(':', ' ') + "\nsecret old\n", "rw-------");
    assertSums(List.of(host, startOnceRefused(other)));
  }

  private Future<Long> startOnceRefused(String other) {
    String failure;
    do {
      failure = failureOf(start(rank(1, 2).joinTimeout(Duration.ofMillis(300))));
      assertThat(failure).contains("could not reach rank 0");
    } while (!failure.contains("its secret is different"));
    return start(rank(1, 2).rendezvous(other).secret("theirs"));
  }

  @Test
  void aSecretThatOthersCanReadIsNotUsed() throws IOException {
    writeJobFile("127.0.0.1 1\nsecret planted\n", "rw-r--r--");
    assertThat(failureOf(start(rank(1, 2).joinTimeout(Duration.ofMillis(1)))))
        .contains("is open to other users")
        .doesNotContain("planted");
  }

  @Test
  void theUsersOwnSecretIsNeverWritten() throws Exception {
    assertSums(List.of(start(rank(1, 2).secret("mine")), start(rank(0, 2).secret("mine"))));
    assertThat(Files.readString(file())).matches("127.0.0.1 \\d+\n" + TWO_RANKS);
  }

  @Test
  void theErrorListsTheRanksThatNeverCame() {
    assertThat(failureOf(start(rank(0, 4).joinTimeout(Duration.ofMillis(1)))))
        .contains("ranks [1, 2, 3] of 4 did not join");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ranksJoinAgainWhicheverClosesLast(boolean inFile) throws Exception {
    String place = inFile ? "file:" + file() : "127.0.0.1:" + Ports.free(LOOPBACK);
    for (int late = 0; late < 2; late++) {
      Future<Cluster> slow = threads.submit(rank(late, 2).rendezvous(place).secret("s")::join);
      Cluster.Builder early = rank(1 - late, 2).rendezvous(place).secret("s");
      early.join().close();
      Future<Long> again;
      try (Cluster _ = slow.get()) {
        again = start(early);
        // Were it not to wait for the late rank, the old job would turn it away in this time.
        assertThatThrownBy(() -> again.get(200, MILLISECONDS)).isInstanceOf(TimeoutException.class);
      }
      assertSums(List.of(again, start(rank(late, 2).rendezvous(place).secret("s"))));
    }
  }

  @Test
  void everybodyLearnsWhyRankZeroCannotJoin() {
    for (var bad :
        List.of(rank(0, 2).networkInterface("nosuch0"), rank(0, 2).networkInterface("eth0/8"))) {
      Future<Long> other = start(rank(1, 2));
      assertThat(failureOf(start(bad))).contains("ORIEL_INTERFACE is");
      assertThat(failureOf(other)).contains("rank 0 cannot join: ORIEL_INTERFACE is");
    }
  }

  @Test
  void aRankOfAnotherSizeIsRefusedAtOnceThroughAFileToo() {
    var _ = start(rank(0, 2));
    assertThat(failureOf(start(rank(1, 3)))).contains("refused rank 1: its job has 2 ranks, not 3");
  }

  @Test
  void aRankThatItsLauncherSawEndIsNotAwaited() throws IOException {
    Files.writeString(folder.resolve("job.ended"), "2");
    for (Future<Long> rank : List.of(start(rank(0, 3)), start(rank(1, 3)))) {
      assertThat(failureOf(rank)).contains("rank 2 ended without joining");
    }
  }

  @Test
  void ipv6Works() throws Exception {
    InetAddress loopback = InetAddress.ofLiteral("::1");
    assumeTrue(NetworkInterface.getByInetAddress(loopback) != null, "this host has no IPv6");
    String address = "[::1]:" + Ports.free(loopback);
    assertSums(IntStream.of(2, 1, 0).mapToObj(r -> start(rank(r, 3).rendezvous(address))).toList());
  }

  @Test
  void anInterfaceIsPickedByNameOrSubnet() throws Exception {
    String name = NetworkInterface.getByInetAddress(LOOPBACK).getName();
    assertSums(
        List.of(
            start(rank(0, 2).networkInterface(" 127.0.0.0 / 8")),
            start(rank(1, 2).networkInterface(name))));
    assertThatThrownBy(() -> rank(0, 1).networkInterface("nosuch0").join())
        .hasMessageContainingAll("ORIEL_INTERFACE is 'nosuch0'", name + " 127.0.0.1/8");
  }

  private Cluster.Builder rank(int rank, int size) {
    return Cluster.builder()
        .rank(rank)
        .size(size)
        .transport(Transport.TCP)
        .rendezvous("file:" + file())
        .joinTimeout(Duration.ofSeconds(20));
  }

  private Future<Long> start(Cluster.Builder rank) {
    return threads.submit(
        () -> {
          try (Cluster cluster = rank.join()) {
            return cluster.world().allReduce(1L, Op.SUM);
          }
        });
  }

  private static void assertSums(List<Future<Long>> ranks) throws Exception {
    for (Future<Long> rank : ranks) {
      assertThat(rank.get()).isEqualTo(ranks.size());
    }
  }

  private static String failureOf(Future<Long> rank) {
    return assertThatThrownBy(rank::get)
        .isInstanceOf(ExecutionException.class)
        .actual()
        .getMessage();
  }

  private Path file() {
    return folder.resolve("job");
  }

  private void writeJobFile(String text, String mode) throws IOException {
    Files.setPosixFilePermissions(
        Files.writeString(file(), text), PosixFilePermissions.fromString(mode));
  }
}
