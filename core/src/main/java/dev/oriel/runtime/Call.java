package dev.oriel.runtime;

/** A call that takes the engine lock several times. All its waits count against one time limit. */
final class Call {
  private final Engine engine;
  private long waitedNanos;

  Call(Engine engine) {
    this.engine = engine;
  }

  void locked(Runnable action) {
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
