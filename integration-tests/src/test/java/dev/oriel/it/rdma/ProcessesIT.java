package dev.oriel.it.rdma;

import static dev.oriel.it.rdma.Data.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs whose last rank is a JVM of its own. The others are threads of the test's. */
@Tag("rdma")
class ProcessesIT {
  private static final int BYTES = 1 << 20;
  private static final int SHARE = 50_000;
  private static final int ADDITIONS = 20;
  private static final int MAX_PACKET_BYTES = 4096;

  private final String secret = UUID.randomUUID().toString();

  @TempDir Path folder;

  @Test
  void aStoppedProcessIsWrittenAndReadAndItsDeathFailsTheCalls() {
    try (Running target = lastRank(2, Sleeper.class).env("ORIEL_TRANSPORT", "rdma").start();
        Cluster cluster = rank(0, 2).transport(Transport.RDMA).join();
        Window window = cluster.world().allocateWindow(0);
        Window created = cluster.world().createWindow(MemorySegment.NULL);
        Window dynamic = cluster.world().createDynamicWindow()) {
      assertThat(cluster.transportTo(1)).isEqualTo(Transport.RDMA);
      MemorySegment data = Data.of(1, BYTES);
      MemorySegment back = Data.blank(BYTES);
      List<Window> windows = List.of(window, created, dynamic);
      long[] bases = {0, 0, cluster.world().broadcast(1, 0L)};
      windows.forEach(each -> each.lock(LockType.SHARED, 1));

      OptionalLong packets = Adapter.softRoce("rcvd_pkts");
      OptionalLong messages = Adapter.softRoce("rdma_recvs");
      Running.signal(target.handle(), "STOP");
      target.awaitThat("the target to stop", () -> isStopped(target.handle()));
      for (int i = 0; i < bases.length; i++) {
        Window each = windows.get(i);
        each.putLong(1, bases[i], 42 + i);
        each.flush(1);
        assertThat(each.getLong(1, bases[i])).isEqualTo(42 + i);
        for (int bytes : new int[] {Long.BYTES, 64 << 10}) {
          each.put(1, bases[i], Data.of(bytes, bytes));
          each.flush(1);
          each.get(1, bases[i], back.asSlice(0, bytes));
          each.flush(1);
          assertHolds(back, 0, bytes, bytes);
        }
      }
      window.put(1, 0, data);
      window.flush(1);
      window.get(1, 0, back);
      window.flush(1);
      assertThat(isStopped(target.handle())).isTrue();
      Running.signal(target.handle(), "CONT");
      assertHolds(back, 0, 1, BYTES);

      if (packets.isPresent()) {
        long moved = Adapter.softRoce("rcvd_pkts").orElseThrow() - packets.getAsLong();
        long received = Adapter.softRoce("rdma_recvs").orElseThrow() - messages.orElseThrow();
        System.out.printf("with the target stopped: %d packets, %d messages%n", moved, received);
        assertThat(moved).isGreaterThanOrEqualTo(2 * BYTES / MAX_PACKET_BYTES);
        // As messages, the data would have taken 256. Heartbeats may take a few.
        assertThat(received).isLessThan(32);
      }
      windows.forEach(each -> each.unlock(1));
      cluster.world().barrier();
      target.awaitOut("the data is here", 1);

      window.lock(LockType.EXCLUSIVE, 1);
      window.flush(1);
      target.handle().destroyForcibly();
      assertThatThrownBy(
              () -> {
                while (true) {
                  window.put(1, 0, data);
                  window.get(1, 0, back);
                  window.flush(1);
                }
              })
          .isInstanceOfSatisfying(
              RmaException.class,
              e -> assertThat(e.errorClass()).isEqualTo(ErrorClass.PROC_FAILED));
    }
  }

  static final class Sleeper {
    public static void main(String[] args) throws InterruptedException {
      Communicator world = Cluster.join().world();
      Window window = world.allocateWindow(BYTES);
      world.createWindow(Arena.global().allocate(BYTES));
      world.broadcast(1, world.createDynamicWindow().attach(Arena.global().allocate(BYTES)));
      world.barrier();
      assertHolds(window.memory(), 0, 1, BYTES);
      System.out.println("the data is here");
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  @Test
  void aRankThatCannotLockMemoryFallsBackAndSharesAWindowWithRdmaRanks() {
    // Root ignores the limit for as long as it has this capability.
    String[] limited =
        "root".equals(System.getProperty("user.name"))
            ? new String[] {"setpriv", "--bounding-set=-ipc_lock", "prlimit", "--memlock=65536"}
            : new String[] {"prlimit", "--memlock=65536"};
    try (Running limitedRank =
        lastRank(3, Limited.class, limited)
            .env("ORIEL_SHM_DIR", folder.resolve("none").toString())
            .start()) {
      var second = CompletableFuture.runAsync(() -> mix(1), task -> new Thread(task).start());
      mix(0);
      second.join();
      assertThat(limitedRank.await().assertSuccess().out()).contains("locked-memory limit");
    }
  }

  private void mix(int rank) {
    try (Cluster cluster =
        rank(rank, 3).transport(Transport.AUTO).sharedMemoryFolder(folder.resolve("none")).join()) {
      assertThat(cluster.transportTo(1 - rank)).isEqualTo(Transport.RDMA);
      assertThat(cluster.transportTo(2)).isEqualTo(Transport.TCP);
      assertThat(cluster.whyNotRdma(1 - rank)).isEmpty();
      assertThat(cluster.whyNotRdma(2).orElseThrow()).contains("rank 2 offers no RDMA");
      shareAWindow(cluster.world());
    }
  }

  static final class Limited {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.builder().transport(Transport.AUTO).join()) {
        System.out.println(cluster.whyNotRdma(0).orElseThrow());
        shareAWindow(cluster.world());
      }
    }
  }

  private static void shareAWindow(Communicator world) {
    Window window = world.allocateWindow(slot(3));
    MemorySegment back = Data.blank(SHARE);
    for (int target = 0; target < 3; target++) {
      try (Epoch _ = window.lock(LockType.EXCLUSIVE, target)) {
        window.put(target, slot(world.rank()), Data.of(world.rank(), SHARE));
      }
    }
    try (Epoch _ = window.lockAll()) {
      for (int i = 0; i < ADDITIONS; i++) {
        window.fetchAndAdd(0, 0, 1L);
      }
    }
    world.barrier();
    assertThat(Adapter.resources("mr").stream().anyMatch(mr -> mr.contains("mrlen " + slot(3))))
        .as("whether this process has registered its parts")
        .isEqualTo(world.rank() < 2);
    try (Epoch _ = window.lockAll()) {
      assertThat(window.getLong(0, 0)).isEqualTo(3 * ADDITIONS);
      for (int target = 0; target < 3; target++) {
        for (int writer = 0; writer < 3; writer++) {
          window.rget(target, slot(writer), back).await();
          assertHolds(back, 0, writer, SHARE);
        }
      }
    }
    window.free();
  }

  private static long slot(int rank) {
    return Long.BYTES + (long) rank * SHARE;
  }

  private Cluster.Builder rank(int rank, int size) {
    return Cluster.builder().rank(rank).size(size).rendezvous(rendezvous()).secret(secret);
  }

  private Command lastRank(int size, Class<?> main, String... prefix) {
    return Command.java(main)
        .under(prefix)
        .env("ORIEL_RANK", Integer.toString(size - 1))
        .env("ORIEL_SIZE", Integer.toString(size))
        .env("ORIEL_RENDEZVOUS", rendezvous())
        .env("ORIEL_SECRET", secret);
  }

  private String rendezvous() {
    return "file:" + folder.resolve("rendezvous");
  }

  /** Returns whether every thread has stopped, the agents included. */
  private static boolean isStopped(ProcessHandle process) {
    try (var tasks = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
      List<Path> threads = tasks.toList();
      for (Path thread : threads) {
        if (!Files.readString(thread.resolve("status")).contains("State:\tT")) {
          return false;
        }
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
