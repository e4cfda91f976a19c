package dev.oriel.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Op;
import dev.oriel.Transport;
import dev.oriel.it.Ports;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** A job of three ranks on loopback, which a test starts one by one on threads of this JVM. */
final class Job implements AutoCloseable {
  static final String SECRET = "correct horse battery staple";
  static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int SIZE = 3;

  final int port;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<CompletableFuture<Cluster>> started = new ArrayList<>();

  Job() throws IOException {
    port = Ports.free(LOOPBACK);
  }

  /** Returns the right settings for a rank. */
  Cluster.Builder rank(int rank) {
    return Cluster.builder()
        .rank(rank)
        .size(SIZE)
        .job("ours")
        .secret(SECRET)
        .transport(Transport.TCP)
        .rendezvous(LOOPBACK.getHostAddress() + ":" + port);
  }

  CompletableFuture<Cluster> start(Cluster.Builder rank) {
    started.add(CompletableFuture.supplyAsync(rank::join, threads));
    return started.getLast();
  }

  void start(int... ranks) {
    for (int rank : ranks) {
      var _ = start(rank(rank));
    }
  }

  /** Connects to rank 0, as soon as it listens. */
  Socket connect() throws IOException {
    while (true) {
      try {
        var socket = new Socket(LOOPBACK, port);
        socket.setSoTimeout(30_000);
        return socket;
      } catch (ConnectException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        LockSupport.parkNanos(2_000_000);
      }
    }
  }

  /** Checks that three ranks have joined, can work together, and know of no failure. */
  void assertHealthy() {
    List<Cluster> ranks = joined();
    assertThat(ranks).hasSize(SIZE);
    var sums =
        ranks.stream()
            .map(Cluster::world)
            .map(
                w ->
                    CompletableFuture.supplyAsync(
                        () -> w.allReduce(1L << w.rank(), Op.SUM), threads))
            .toList();
    assertThat(sums).allSatisfy(sum -> assertThat(sum.join()).isEqualTo(7));
    assertThat(ranks).allSatisfy(rank -> assertThat(rank.world().failedRanks()).isEmpty());
  }

  private List<Cluster> joined() {
    return started.stream()
        .flatMap(rank -> rank.thenApply(List::of).exceptionally(_ -> List.of()).join().stream())
        .toList();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    joined().forEach(Cluster::close);
  }
}
