package dev.oriel.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that a program makes by the million leave no garbage, even before the JIT removes any. */
@Isolated
class AllocationTest {
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
  private static final int STEPS = 50;
  private static final int ROUNDS = 400;

  @ParameterizedTest
  @CsvSource({"TCP, 2", "AUTO, 2", "TCP, 3"})
  void wordsFencesAndSmallMessagesAllocateNothing(Transport transport, int size) {
    Cluster.builder()
        .transport(transport)
        .lateResults(false)
        .runLocal(size, world -> assertThat(allocating(world)).isEmpty());
  }

  /** Returns the steps that allocate, with their bytes. */
  private static Map<String, Long> allocating(Communicator world) {
    var bytes = new LinkedHashMap<String, Long>();
    int next = (world.rank() + 1) % world.size();
    int previous = (world.rank() + world.size() - 1) % world.size();
    try (Window window = world.allocateWindow(64)) {
      try (Epoch _ = window.lock(LockType.SHARED, next)) {
        bytes.put("put", least(world, () -> window.putLong(next, 0, 1), () -> window.flush(next)));
        bytes.put("get", least(world, () -> window.getLong(next, 0)));
        bytes.put("fetchAndAdd", least(world, () -> window.fetchAndAdd(next, 8, 1)));
        bytes.put("compareAndSwap", least(world, () -> window.compareAndSwap(next, 16, 0, 1)));
        bytes.put(
            "accumulate",
            least(
                world,
                () -> window.accumulateDouble(next, 24, 1, Op.MAX),
                () -> window.flush(next)));
      }
      world.barrier();
      window.fence();
      bytes.put("fence", least(world, () -> window.putLong(next, 0, 1), window::fence));
    }
    MemorySegment segment = Arena.ofAuto().allocate(8);
    for (Object buffer : new Object[] {segment, new long[1]}) {
      bytes.put(
          "a message in " + buffer.getClass().getSimpleName(),
          least(
              world, () -> world.send(next, 0, buffer), () -> world.receive(previous, 0, buffer)));
    }
    bytes.put("barrier", least(world, world::barrier));
    bytes.put("allReduce", least(world, () -> world.allReduce(1.0, Op.SUM)));
    bytes.values().removeIf(allocated -> allocated == 0);
    return bytes;
  }

  /** Returns the least that a step allocates on the worst rank. Sleeping may allocate a little. */
  private static long least(Communicator world, Runnable... step) {
    long least = Long.MAX_VALUE;
    long worst = least;
    for (int i = 1; i <= ROUNDS * STEPS && worst > 0; i++) {
      long before = THREADS.getCurrentThreadAllocatedBytes();
      for (Runnable call : step) {
        call.run();
      }
      least = Math.min(least, THREADS.getCurrentThreadAllocatedBytes() - before);
      worst = i % STEPS == 0 ? world.allReduce(least, Op.MAX) : worst;
    }
    return worst;
  }
}
