package dev.oriel.fuzz;

import com.sun.management.ThreadMXBean;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;

/** Bounds what an action allocates, on the heap and in direct buffers, garbage included. */
public final class Allocation {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final BufferPoolMXBean DIRECT =
      ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
          .filter(pool -> pool.getName().equals("direct"))
          .findFirst()
          .orElseThrow();

  private Allocation() {}

  /** Runs an action. One that takes too much is run again, since it may have loaded classes. */
  public static void assertBelow(long limit, Runnable action) {
    if (measure(action) >= limit) {
      long bytes = measure(action);
      if (bytes >= limit) {
        throw new AssertionError("allocated " + bytes + " bytes, with a limit of " + limit);
      }
    }
  }

  private static long measure(Runnable action) {
    long heap = THREADS.getCurrentThreadAllocatedBytes();
    long direct = DIRECT.getTotalCapacity();
    action.run();
    return THREADS.getCurrentThreadAllocatedBytes()
        - heap
        + Math.max(0, DIRECT.getTotalCapacity() - direct);
  }
}
