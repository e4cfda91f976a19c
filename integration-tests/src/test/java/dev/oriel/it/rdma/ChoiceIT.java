package dev.oriel.it.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.it.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a machine has an adapter, and a job still must not or cannot use it. */
@Tag("rdma")
class ChoiceIT {
  @TempDir Path folder;

  private String rendezvous;

  @BeforeEach
  void meetInAFile() {
    rendezvous = "file:" + folder.resolve("rendezvous");
  }

  @Test
  void aJobWithoutASecretStaysOnLoopback() throws IOException {
    // A rendezvous in a file would supply a secret.
    rendezvous = "127.0.0.1:" + Ports.free(InetAddress.ofLiteral("127.0.0.1"));
    assertThat(reasons(Transport.AUTO, Transport.AUTO))
        .allMatch(why -> why.contains("needs a secret"));
  }

  @Test
  void bothEndsKnowWhyATcpRankIsNotReachedByRdma() {
    assertThat(reasons(Transport.AUTO, Transport.TCP))
        .satisfiesExactly(
            why -> assertThat(why).startsWith("rank 1 offers no RDMA"),
            why -> assertThat(why).isEqualTo("this rank's transport is tcp"));
  }

  @Test
  void aRankThatInsistsDoesNotFallBack() {
    assertThat(reasons(Transport.TCP, Transport.RDMA).getLast())
        .startsWith("threw RDMA cannot be used: rank 0 offers no RDMA");
  }

  private List<String> reasons(Transport first, Transport second) {
    var other =
        CompletableFuture.supplyAsync(() -> reason(1, second), task -> new Thread(task).start());
    return List.of(reason(0, first), other.join());
  }

  private String reason(int rank, Transport transport) {
    var builder = Cluster.builder().rank(rank).size(2).transport(transport);
    // As between hosts.
    builder.sharedMemoryFolder(folder.resolve("none"));
    try (Cluster cluster = builder.rendezvous(rendezvous).join()) {
      String why = cluster.whyNotRdma(1 - rank).orElse("it is RDMA");
      cluster.world().barrier();
      return why;
    } catch (RmaException e) {
      return "threw " + e.getMessage();
    }
  }
}
