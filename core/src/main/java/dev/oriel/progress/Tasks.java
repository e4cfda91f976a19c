package dev.oriel.progress;

import dev.oriel.spi.Log;
import dev.oriel.support.Platform;
import dev.oriel.wire.Task;
import java.util.ArrayList;
import java.util.PriorityQueue;

/** The tasks that have work, and those that wait for a time. */
public final class Tasks {
  private static final long AFTER_ERROR_NANOS = 100_000_000;

  private record Timer(long dueNanos, Task task) {}

  private final Platform platform;
  private final AgentHints agent;
  private final ArrayList<Task> ready = new ArrayList<>();
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>((one, other) -> Long.signum(one.dueNanos - other.dueNanos));

  /** One of the agent's hints. */
  private long nextDueNanos;

  public Tasks(Platform platform, AgentHints agent) {
    this.platform = platform;
    this.agent = agent;
    nextDueNanos = platform.nanoTime();
  }

  public void add(Task task) {
    ready.add(task);
  }

  public void add(Task task, long delayNanos) {
    long due = platform.nanoTime() + delayNanos;
    timers.add(new Timer(due, task));
    if (due - nextDueNanos < 0) {
      nextDueNanos = due;
      agent.wake();
    }
  }

  boolean anyReady() {
    return !ready.isEmpty();
  }

  /** Runs them all once, and those that they add. Returns whether anything moved. */
  boolean runReady() {
    boolean moved = false;
    int kept = 0;
    for (int i = 0; i < ready.size(); i++) {
      Task task = ready.get(i);
      moved |= task.run();
      if (task.hasWork()) {
        ready.set(kept++, task);
      }
    }
    while (ready.size() > kept) {
      ready.removeLast();
    }
    return moved;
  }

  long nextDueNanos() {
    return nextDueNanos;
  }

  /** Runs those whose time has come, and returns whether anything moved. */
  boolean runDue(long now) {
    boolean moved = false;
    while (!timers.isEmpty() && now - timers.element().dueNanos >= 0) {
      Task task = timers.remove().task;
      try {
        moved |= task.run();
      } catch (RuntimeException | OutOfMemoryError e) {
        // The trouble may pass, and heartbeats that end for good would fail this rank.
        add(task, AFTER_ERROR_NANOS);
        Log.warn("a timer failed, and will run again", e);
      }
    }
    nextDueNanos = timers.isEmpty() ? now : timers.element().dueNanos;
    return moved;
  }

  void clear() {
    ready.clear();
    timers.clear();
  }
}
