package dev.oriel.memory;

/** Lets the simulator switch threads between the steps of a lock-free protocol. */
public final class Interleavings {
  /** Bound only in simulated threads. */
  public static final ScopedValue<Runnable> SWITCH = ScopedValue.newInstance();

  private Interleavings() {}

  /** Returns true, so that it can stand in an {@code assert} and cost nothing in production. */
  public static boolean point() {
    SWITCH.orElse(() -> {}).run();
    return true;
  }
}
