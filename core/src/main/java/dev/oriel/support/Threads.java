package dev.oriel.support;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Starts real threads, or throws NO_MEM if the system has no more to give. */
public final class Threads {
  private static final Executor POOL =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Thread.ofPlatform().daemon().inheritInheritableThreadLocals(false).factory());

  private Threads() {}

  public static Thread start(Thread.Builder builder, String name, Runnable task) {
    try {
      return builder.name(name).start(task);
    } catch (OutOfMemoryError | NoClassDefFoundError e) {
      throw noThread(name, e);
    }
  }

  /** Runs a task on a daemon, which then waits a second for another. */
  static void startPooled(String name, Runnable task) {
    try {
      POOL.execute(
          () -> {
            Thread.currentThread().setName(name);
            task.run();
          });
    } catch (OutOfMemoryError e) {
      throw noThread(name, e);
    }
    try {
      // The JVM's first virtual thread starts a real one, and if that fails there can never be
      // another. Now is a better time for it than when a callback is due.
      var _ = Thread.ofVirtual().unstarted(task);
    } catch (OutOfMemoryError | NoClassDefFoundError _) {
      // Callbacks can do without.
    }
  }

  private static RmaException noThread(String name, Error cause) {
    return new RmaException(
        ErrorClass.NO_MEM, "cannot start the thread " + name + ": " + cause.getMessage(), cause);
  }
}
