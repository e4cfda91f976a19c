package dev.oriel.it.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that use up their process's mappings, descriptors or threads, and go on. */
@Tag("slow")
class ExhaustionIT {
  private static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));

  @ParameterizedTest
  @ValueSource(strings = {"AUTO", "SHM"})
  void windowsNearTheLimitOfMappings(String transport, @TempDir Path folder) throws IOException {
    Command program = program("-c 0", "mappings", transport);
    if (maxMappings() >= 300_000) {
      // These are too many to use up, so the program is shown the kernel's default.
      Path limit = Files.writeString(folder.resolve("limit"), "65530\n");
      String script = "mount --bind \"$0\" /proc/sys/vm/max_map_count && exec \"$@\"";
      program.under("unshare", "--map-root-user", "--mount", "sh", "-c", script, limit.toString());
    }
    program.run().assertSuccess();
  }

  @ParameterizedTest
  @ValueSource(strings = {"AUTO", "SHM"})
  void windowsWithNoDescriptorLeft(String transport) {
    run("-n 256", "descriptors", transport);
  }

  @Test
  void joiningAndLeavingWithNoDescriptorOrThreadLeft() {
    run("-n 256", "join");
  }

  @Test
  void futuresWithNoThreadLeft() {
    run("-c 0", "futures");
  }

  private static void run(String ulimit, String... arguments) {
    program(ulimit, arguments).run().assertSuccess();
  }

  /** Threads run out for want of room for their stacks, since root is exempt from ulimit -u. */
  private static Command program(String ulimit, String... arguments) {
    return Command.of(
            JAVA_HOME.resolve("bin/java").toString(), "-Xss1g", "-Xmx128m", "-XX:+UseSerialGC")
        .option("-cp", System.getProperty("java.class.path"), Program.class.getName())
        .option(arguments)
        .under("bash", "-c", "ulimit -v 32000000 " + ulimit + " && exec \"$@\"", "-")
        .env("MALLOC_ARENA_MAX", "1");
  }

  private static long maxMappings() throws IOException {
    return Long.parseLong(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).getFirst());
  }

  static final class Program {
    static void main(String[] args) throws Exception {
      // To load a class from a folder takes a descriptor.
      assertDoesNotThrow(() -> {});
      assertNoMem(
          "x",
          () -> {
            throw new RmaException(ErrorClass.NO_MEM, "x");
          });
      switch (args[0]) {
        case "mappings" -> windows(args[1], "vm.max_map_count", Program::takeMappings);
        case "descriptors" -> windows(args[1], "Too many open files", Program::takeDescriptors);
        case "join" -> join();
        case "futures" -> Cluster.runLocal(1, Program::futures);
        default -> throw new AssertionError(args[0]);
      }
    }

    private static void windows(String transport, String cause, Callable<AutoCloseable> exhaust) {
      Cluster.builder()
          .transport(Transport.valueOf(transport))
          .runLocal(
              3,
              world -> {
                increment(world, world.allocateWindow(8));
                AutoCloseable taken = world.rank() == 0 ? exhaust.call() : () -> {};
                world.barrier();
                var kept = new ArrayList<Window>();
                Executable makeMany =
                    () -> {
                      while (kept.size() < 40) {
                        kept.add(world.allocateWindow(8));
                      }
                    };
                if (transport.equals("SHM")) {
                  assertNoMem(cause, makeMany);
                } else {
                  assertDoesNotThrow(makeMany);
                  assertThat(kept.getLast().sharedQuery((world.rank() + 1) % 3).byteSize())
                      .isZero();
                }
                assertNoMem(cause, () -> world.allocateSharedWindow(8));
                kept.forEach(window -> increment(world, window));
                taken.close();
                world.barrier();
                increment(world, world.allocateSharedWindow(8));
              });
    }

    private static void increment(Communicator world, Window window) {
      for (int rank = 0; rank < world.size(); rank++) {
        try (Epoch _ = window.lock(LockType.EXCLUSIVE, rank)) {
          window.putLong(rank, 0, window.getLong(rank, 0) + 1);
        }
      }
      window.fence();
      assertThat(window.memory().get(JAVA_LONG, 0)).isEqualTo(world.size());
    }

    private static void join() throws Exception {
      Cluster.Builder alone = Cluster.builder().rank(0).size(1);
      try (Cluster first = alone.join()) {
        try (var _ = takeDescriptors()) {
          assertNoMem("Too many open files", alone::join);
        }
        try (var _ = takeThreads()) {
          // More than the limit of descriptors, which would show a leak of them.
          for (int i = 0; i < 300; i++) {
            assertNoMem("cannot start the thread", alone::join);
          }
          assertNoMem("cannot start the thread", () -> Cluster.runLocal(2, Communicator::barrier));
          first.world().barrier();
          first.close();
        }
      }
      alone.join().close();
    }

    private static void futures(Communicator world) throws Exception {
      long[] cell = {0};
      Request request = world.ireceive(0, 0, MemorySegment.ofArray(cell));
      try (var _ = takeThreads()) {
        assertNoMem("cannot start the thread", request::future);
      }
      CompletableFuture<Void> future = request.future();
      try (var _ = takeThreads()) {
        world.send(0, 0, MemorySegment.ofArray(new long[] {7}));
        future.join();
      }
      assertThat(cell).containsExactly(7);
      Thread.startVirtualThread(() -> {}).join();
    }

    private static void assertNoMem(String cause, Executable call) {
      RmaException error = assertThrows(RmaException.class, call);
      assertThat(error).hasMessageContaining(cause);
      assertThat(error.errorClass()).as("%s", error).isEqualTo(ErrorClass.NO_MEM);
    }

    /** Takes what Oriel may use, and so leaves the JVM's share. */
    @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
    private static AutoCloseable takeMappings() throws IOException {
      Arena arena = Arena.ofConfined();
      try (var file = FileChannel.open(JAVA_HOME.resolve("release"))) {
        for (long left = maxMappings() * 7 / 8; left > 0; left--) {
          file.map(FileChannel.MapMode.READ_ONLY, 0, 1, arena);
        }
      }
      return arena;
    }

    private static AutoCloseable takeDescriptors() {
      var files = new ArrayList<FileInputStream>();
      try {
        while (true) {
          files.add(new FileInputStream("/dev/null"));
        }
      } catch (IOException _) {
        return () -> {
          for (FileInputStream file : files) {
            file.close();
          }
        };
      }
    }

    /** Leaves room for malloc, but not for a stack of the default size. */
    private static AutoCloseable takeThreads() {
      var end = new Semaphore(0);
      var threads = new ArrayList<Thread>();
      try {
        while (true) {
          threads.add(
              Thread.ofPlatform().daemon().stackSize(256 << 20).start(end::acquireUninterruptibly));
        }
      } catch (OutOfMemoryError _) {
        end.release();
      }
      return () -> {
        end.release(threads.size());
        for (Thread thread : threads) {
          thread.join();
        }
      };
    }
  }
}
