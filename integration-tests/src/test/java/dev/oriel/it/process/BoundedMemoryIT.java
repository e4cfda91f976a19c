package dev.oriel.it.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two ranks put 1 GiB to each other and get 1 GiB from each other, all four at once. */
class BoundedMemoryIT {
  private static final long MIB = 1 << 20;
  private static final long GIB = 1 << 30;

  @Test
  @Tag("slow")
  void inOneCallEach() {
    exchange(GIB, "shared");
  }

  @Test
  @Tag("slow")
  void inManyCallsWithNoFlush() {
    exchange(16 << 10, "shared");
  }

  @Test
  @Tag("slow")
  void fromConfinedBuffers() {
    exchange(GIB, "confined");
  }

  private static void exchange(long callBytes, String arena) {
    List<String> growths =
        Command.plainRanks(2, Exchange.class, Long.toString(callBytes), arena)
            .transport(Transport.TCP)
            .jvm("-Xmx128m")
            .run()
            .assertSuccess()
            .outLines();
    System.out.println("MiB beyond windows and buffers, by rank: " + growths);
    assertThat(growths)
        .hasSize(2)
        .allSatisfy(growth -> assertThat(Long.parseLong(growth)).isBetween(0L, 63L));
  }

  /**
   * Prints the peak of resident memory, less the window, the buffers, and what the JVM held before
   * it joined. So Oriel's classes, compiled code, threads, heap and native buffers all count.
   */
  static final class Exchange {
    public static void main(String[] args) throws IOException {
      long callBytes = Long.parseLong(args[0]);
      long before = statusBytes("VmRSS");
      try (Cluster cluster = Cluster.join();
          Arena arena = args[1].equals("confined") ? Arena.ofConfined() : Arena.ofShared()) {
        Communicator world = cluster.world();
        int peer = 1 - world.rank();
        Window window = world.allocateWindow(2 * GIB);
        MemorySegment source = arena.allocate(GIB);
        MemorySegment destination = arena.allocate(GIB);
        fill(source, world.rank());
        fill(window.memory().asSlice(GIB), 2 + world.rank());
        window.sync();
        world.barrier();
        try (Epoch _ = window.lock(LockType.EXCLUSIVE, peer)) {
          for (long at = 0; at < GIB; at += callBytes) {
            window.get(peer, GIB + at, destination.asSlice(at, callBytes));
            window.put(peer, at, source.asSlice(at, callBytes));
          }
        }
        world.barrier();
        window.sync();
        // Every page of the four gibibytes is now written, so all that is subtracted is resident.
        check(window.memory().asSlice(0, GIB), peer);
        check(destination, 2 + peer);
        System.out.println((statusBytes("VmHWM") - before - 4 * GIB) / MIB);
        window.free();
      }
    }

    private static void fill(MemorySegment memory, long stamp) {
      for (int word = 0; word < GIB / Long.BYTES; word++) {
        memory.setAtIndex(JAVA_LONG, word, stamp << 32 | word);
      }
    }

    private static void check(MemorySegment memory, long stamp) {
      for (int word = 0; word < GIB / Long.BYTES; word++) {
        if (memory.getAtIndex(JAVA_LONG, word) != (stamp << 32 | word)) {
          throw new AssertionError("word " + word + " of the data stamped " + stamp + " is wrong");
        }
      }
    }

    private static long statusBytes(String field) throws IOException {
      for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
        if (line.startsWith(field + ":")) {
          return 1024 * Long.parseLong(line.replaceAll("[^0-9]", ""));
        }
      }
      throw new AssertionError("the kernel reports no " + field);
    }
  }
}
