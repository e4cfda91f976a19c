package dev.oriel.support;

import org.jspecify.annotations.Nullable;

/** Lets several steps all run although some throw. Later failures are attached to the first. */
public final class Failures {
  private @Nullable RuntimeException first;

  public void collect(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      if (first == null) {
        first = e;
      } else if (!first.equals(e)) {
        first.addSuppressed(e);
      }
    }
  }

  public void throwFirst() {
    if (first != null) {
      throw first;
    }
  }
}
