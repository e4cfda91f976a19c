package dev.oriel.cli;

import dev.oriel.Assertion;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Makes every common kind of traffic once, so that {@code ./oriel} can cache the classes that a job
 * loads and links.
 */
final class Rehearsal {

  private static final int BYTES = 512 << 10;

  private final Communicator world;
  private final int peer;
  private final Group other;
  private final MemorySegment buffer = Arena.ofAuto().allocate(BYTES, 64);
  private final MemorySegment result = Arena.ofAuto().allocate(BYTES, 64);
  private final double[] doubles = new double[256];
  private final Datatype strided = Datatype.DOUBLE.vector(32, 1, 2);

  private Rehearsal(Communicator world) {
    this.world = world;
    peer = 1 - world.rank();
    other = world.group().include(peer);
  }

  public static void main(String[] args) {
    // Every command waits for this after a build, so it must end whatever happens.
    CompletableFuture.delayedExecutor(20, TimeUnit.SECONDS)
        .execute(() -> Runtime.getRuntime().halt(1));
    Main.commandLine().parseArgs("run", "-n", "2", "--transport", "tcp", "Main");
    for (Transport transport : List.of(Transport.TCP, Transport.AUTO)) {
      Cluster.builder()
          .secret(UUID.randomUUID().toString())
          .transport(transport)
          .lateResults(false)
          .runLocal(2, world -> new Rehearsal(world).run());
    }
    System.exit(0);
  }

  private void run() {
    try (Window allocated = world.allocateWindow(BYTES);
        Window created = world.createWindow(Arena.ofAuto().allocate(BYTES, 64))) {
      for (Window window : List.of(allocated, created)) {
        words(window);
        active(window);
        for (int bytes : new int[] {Long.BYTES, BYTES}) {
          try (Epoch _ = window.lockAll()) {
            transfers(window, bytes);
          }
          messages(bytes);
        }
      }
    }
  }

  private void words(Window window) {
    try (Epoch _ = window.lock(LockType.EXCLUSIVE, peer)) {
      window.putLong(peer, 0, window.getLong(peer, 8));
    }
    try (Epoch _ = window.lockLazily(LockType.SHARED, peer)) {
      window.fetchAndAdd(peer, 16, 1);
      window.fetchAndOpInt(peer, 24, 1, Op.SUM);
      window.compareAndSwap(peer, 32, 0, 1);
      window.accumulateLong(peer, 40, 1, Op.SUM);
      window.accumulateDouble(peer, 48, 1, Op.SUM);
      window.flush(peer);
    }
    world.barrier();
  }

  private void transfers(Window window, int bytes) {
    MemorySegment slice = buffer.asSlice(0, bytes);
    window.put(peer, 0, slice);
    window.flush(peer);
    Request.awaitAll(window.rget(peer, 0, result.asSlice(0, bytes)));
    window.accumulate(peer, 0, slice, Datatype.DOUBLE, Op.SUM);
    window.accumulate(peer, 0, doubles, Op.SUM);
    window.flushAll();
    window.put(peer, 0, strided, buffer, strided);
    window.get(peer, 4096, doubles);
    window.flush(peer);
  }

  private void active(Window window) {
    window.fence();
    window.put(peer, 0, doubles);
    window.fence(Assertion.NO_SUCCEED);
    window.post(other);
    try (Epoch _ = window.start(other)) {
      window.put(peer, 0, doubles);
    }
    window.await();
  }

  private void messages(int bytes) {
    MemorySegment slice = buffer.asSlice(0, bytes);
    for (int sender = 0; sender < 2; sender++) {
      if (sender == peer) {
        world.receive(peer, 0, slice);
      } else {
        world.send(peer, 0, slice);
      }
    }
    world.broadcast(0, slice);
    world.allReduce(slice, result.asSlice(0, bytes), Datatype.DOUBLE, Op.SUM);
    world.allReduce(1.0, Op.SUM);
    world.barrier();
  }
}
