package dev.oriel.request;

import dev.oriel.progress.TimeLimit;
import java.util.function.Supplier;

/** A window or a communicator, whose error handler sees the failures of its calls and requests. */
public abstract class Owner {
  protected abstract TimeLimit timeLimit();

  /** Throws if it takes no more calls. */
  protected abstract void checkUsable();

  /** Names the call in its failure, runs the error handler, and returns what to throw. */
  protected abstract RuntimeException failure(String call, RuntimeException e);

  protected final <T> T call(String call, Supplier<T> body) {
    try {
      checkUsable();
      return body.get();
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }

  protected final void run(String call, Runnable body) {
    try {
      checkUsable();
      body.run();
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }
}
