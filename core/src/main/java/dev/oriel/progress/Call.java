package dev.oriel.progress;

/** A call that takes the engine lock several times. All its waits count against one time limit. */
public final class Call {
  private final Engine engine;
  private long waitedNanos;

  public Call(Engine engine) {
    this.engine = engine;
  }

  public void locked(Runnable action) {
    engine.lock();
    engine.waitedNanos = waitedNanos;
    try {
      action.run();
    } finally {
      waitedNanos = engine.waitedNanos;
      engine.unlock();
    }
  }
}
