package dev.oriel.cli;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Loads the classes that a typical job does, so that {@code ./oriel} can archive them. */
final class Rehearsal {
  private Rehearsal() {}

  public static void main(String[] args) {
    // Every command waits for this after a build, so it must end whatever happens.
    CompletableFuture.delayedExecutor(20, TimeUnit.SECONDS)
        .execute(() -> Runtime.getRuntime().halt(1));
    Main.commandLine().parseArgs("run", "-n", "2", "--transport", "tcp", "Main");
    for (Transport transport : new Transport[] {Transport.TCP, Transport.AUTO}) {
      Cluster.builder()
          .secret(UUID.randomUUID().toString())
          .transport(transport)
          .lateResults(false)
          .runLocal(2, Rehearsal::rank);
    }
    System.exit(0);
  }

  private static void rank(Communicator world) {
    int peer = 1 - world.rank();
    Window window = world.allocateWindow(64);
    try (Epoch _ = window.lock(LockType.EXCLUSIVE, peer)) {
      window.put(peer, 0, new long[2]);
      window.get(peer, 16, new long[2]);
      window.fetchAndAdd(peer, 32, 1);
    }
    world.allReduce(1, Op.SUM);
    window.free();
  }
}
