package dev.oriel.memory;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A thread that takes a share of long loops, on a core that nobody else wants. One core cannot keep
 * enough requests in flight to use what the memory can deliver.
 *
 * <p>It yields before each piece, and goes to rest if that shows the core to be in use. A wake-up
 * that is lost only leaves the caller to work alone.
 */
final class CopyThread {
  /** Waking takes as long as copying 1 MiB, so it pays for this much or for a run of loops. */
  private static final long WORTH_WAKING_BYTES = 4 << 20;

  /** Loops this close together are a run, and the thread stays awake between them. */
  private static final long GAP_NANOS = 50_000;

  /** A yield that takes longer has let in a thread that computes. */
  private static final long TURN_NANOS = 300_000;

  /** Short, since that thread is often a passing one, and to try again costs only a wake-up. */
  private static final long REST_NANOS = 1_000_000;

  /** Stands for any thread but the caller, and is never started. */
  private static final Thread STRANGER = newThread(() -> {});

  private final boolean enabled;
  private final Executor thread =
      new ThreadPoolExecutor(
          0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), CopyThread::newThread);

  private final Pieces pieces = new Pieces();
  private final AtomicBoolean inUse = new AtomicBoolean();
  private final AtomicBoolean awake = new AtomicBoolean();
  private volatile long restUntil = System.nanoTime();

  /** Belongs to the caller that has set {@link #inUse}. */
  private long lastEnd = restUntil;

  CopyThread(boolean enabled) {
    this.enabled = enabled;
  }

  private static Thread newThread(Runnable task) {
    return Thread.ofPlatform()
        .name("oriel-helper")
        .daemon()
        .inheritInheritableThreadLocals(false)
        .unstarted(task);
  }

  /** Runs a loop over two ranges that do not overlap, with help if that is to be had. */
  void run(Loop loop, MemorySegment from, long at, MemorySegment to, long into, long length) {
    // A virtual thread that waited for the helper might lose its carrier, with locks in its hands.
    if (!enabled
        || Thread.currentThread().isVirtual()
        || !reaches(from)
        || !reaches(to)
        || !inUse.compareAndSet(false, true)) {
      loop.run(from, at, to, into, length);
      return;
    }
    try {
      if (awake.get() || wake(length)) {
        pieces.run(loop, from, at, to, into, length);
      } else {
        loop.run(from, at, to, into, length);
      }
    } finally {
      lastEnd = System.nanoTime();
      inUse.set(false);
    }
  }

  /** The error from a file that has shrunk is raised late, and so might miss the caller. */
  private static boolean reaches(MemorySegment memory) {
    return memory.isAccessibleBy(STRANGER) && !Mappings.mayShrink(memory);
  }

  private boolean wake(long length) {
    long now = System.nanoTime();
    if (now - restUntil < 0 || (length < WORTH_WAKING_BYTES && now - lastEnd > GAP_NANOS)) {
      return false;
    }
    awake.set(true);
    try {
      thread.execute(this::serve);
    } catch (OutOfMemoryError _) {
      // No thread is to be had. Staying "awake" keeps later calls from trying again.
    }
    return true;
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
  private void serve() {
    try {
      long now = System.nanoTime();
      for (long lastWork = now; now - lastWork < GAP_NANOS; ) {
        Thread.yield();
        if (System.nanoTime() - now > TURN_NANOS) {
          restUntil = System.nanoTime() + REST_NANOS;
          return;
        }
        boolean worked = pieces.help();
        now = System.nanoTime();
        if (worked) {
          lastWork = now;
        }
      }
    } finally {
      awake.set(false);
    }
  }
}
