package dev.oriel.request;

import dev.oriel.progress.Engine;
import dev.oriel.progress.Waiter;
import dev.oriel.support.Platform;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads that take long steps for one rank's requests, on the program's buffers and without
 * the engine lock. A step cannot be cut short. So whatever tells the program that the rank has left
 * or stopped, and that its buffers are its own again, must {@link #await} them first.
 */
public final class Workers {
  private final Engine engine;
  private final Platform platform;
  private final Waiter waiter;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  /** Also counts those whose threads have yet to run. The engine lock guards it. */
  private int steps;

  Workers(Engine engine, Platform platform, Waiter waiter) {
    this.engine = engine;
    this.platform = platform;
    this.waiter = waiter;
  }

  /**
   * Starts a step. Afterwards {@code then} runs under the engine lock, with what the step threw.
   */
  public void start(Runnable step, Consumer<@Nullable Throwable> then) {
    assert engine.isHeld();
    platform.startDaemon("oriel-collective", () -> work(step, then));
    steps++;
  }

  private void work(Runnable step, Consumer<@Nullable Throwable> then) {
    Throwable thrown = null;
    try {
      threads.add(Thread.currentThread());
      step.run();
    } catch (Throwable e) {
      thrown = e;
    }
    threads.remove(Thread.currentThread());
    engine.lock();
    try {
      steps--;
      engine.changed();
      then.accept(thrown);
    } finally {
      engine.unlock();
    }
  }

  /**
   * Waits for the steps under way, despite interrupts. The rank has left or stopped, so no more
   * will start. An operator that calls in does not wait, since it is one of those steps.
   */
  public void await() {
    assert engine.isHeld();
    boolean interrupted = false;
    while (steps > 0 && !threads.contains(Thread.currentThread())) {
      interrupted |= Thread.interrupted();
      waiter.watch(_ -> steps == 0);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
