package dev.oriel.it.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the kernel lists for this process, as windows and jobs come and go. */
@Tag("rdma")
class ResourcesIT {
  private static final int BYTES = 33_000;
  private static final MemorySegment DATA = Data.of(1, BYTES);

  @Test
  void twoHundredWindowsLeaveNoRegionOrQueuePairBehind() throws InterruptedException {
    Cluster.builder()
        .transport(Transport.RDMA)
        .lateResults(false)
        .runLocal(2, ResourcesIT::makeWindows);
    assertThat(Adapter.resources("mr")).isEmpty();
    assertThat(Adapter.resources("qp")).isEmpty();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("oriel-rdma")) {
        thread.join();
      }
    }
    assertThat(Adapter.resources("cq")).isEmpty();
    assertThat(Adapter.resources("pd")).isEmpty();
    assertThat(Adapter.resources("cm_id")).isEmpty();
  }

  private static void makeWindows(Communicator world) {
    Window first = use(world, world.allocateWindow(BYTES));
    assertThat(settled(world, "mr")).anyMatch(mr -> mr.contains("mrlen " + BYTES + " "));
    first.free();
    List<String> regions = settled(world, "mr");
    List<String> queuePairs = settled(world, "qp");
    assertThat(queuePairs).hasSize(2);
    for (int i = 0; i < 200; i++) {
      try (Arena arena = Arena.ofShared()) {
        use(
                world,
                i % 4 == 0
                    ? world.createWindow(arena.allocate(BYTES))
                    : world.allocateWindow(BYTES))
            .free();
      }
    }
    assertThat(settled(world, "mr")).isEqualTo(regions);
    assertThat(settled(world, "qp")).hasSameSizeAs(queuePairs);
  }

  private static Window use(Communicator world, Window window) {
    if (world.rank() == 0) {
      try (Epoch _ = window.lock(LockType.SHARED, 1)) {
        window.put(1, 0, DATA);
      }
    }
    return window;
  }

  private static List<String> settled(Communicator world, String kind) {
    world.barrier();
    List<String> lines = Adapter.resources(kind);
    world.barrier();
    return lines;
  }
}
