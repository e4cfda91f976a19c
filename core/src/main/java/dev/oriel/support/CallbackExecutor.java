package dev.oriel.support;

import dev.oriel.RmaException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs tasks that call the program's code, and so may block for ever, without a thread for each.
 * Before a thread runs one, it makes sure that another is on its way for the rest.
 */
public final class CallbackExecutor {
  private final Platform platform;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean summoned = new AtomicBoolean();

  public CallbackExecutor(Platform platform) {
    this.platform = platform;
  }

  /** Returns false if no thread was to be had. The caller must then {@link #run} them itself. */
  public boolean deliver(List<Runnable> more) {
    tasks.addAll(more);
    return summon();
  }

  private boolean summon() {
    try {
      if (!tasks.isEmpty() && summoned.compareAndSet(false, true)) {
        platform.startVirtual("oriel-callback", this::run);
      }
      return true;
    } catch (RmaException _) {
      summoned.set(false);
      return false;
    }
  }

  public void run() {
    summoned.set(false);
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      summon();
      task.run();
      // One task's interrupt must not fail the next one's calls.
      var _ = Thread.interrupted();
    }
  }
}
