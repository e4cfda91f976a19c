package dev.oriel.wire;

/** Work that goes on with no call waiting. It runs under the engine lock, and never waits. */
public interface Task {
  /** Does what can be done now, and returns whether anything moved. */
  boolean run();

  /** Returns whether to run it again whenever the links have moved. */
  default boolean hasWork() {
    return false;
  }
}
