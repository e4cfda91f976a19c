package dev.oriel.spi;

import java.lang.System.Logger.Level;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The logger {@code dev.oriel}. Its handlers are the program's code: they may block, and may call
 * Oriel.
 */
public final class Log {
  /** At most one thread, which keeps the records in order and the JVM alive until they are out. */
  private static final Executor WRITER =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MILLISECONDS,
          new LinkedBlockingQueue<>(1024),
          Thread.ofPlatform()
              .name("oriel-log")
              .daemon(false)
              .inheritInheritableThreadLocals(false)
              .factory(),
          new ThreadPoolExecutor.DiscardPolicy());

  private Log() {}

  /** Logs on another thread, and so is safe under the engine lock and on the agent. */
  public static void warn(String message) {
    warn(message, null);
  }

  public static void warn(String message, @Nullable Throwable cause) {
    log(Level.WARNING, message, cause);
  }

  public static void debug(String message) {
    log(Level.DEBUG, message, null);
  }

  private static void log(Level level, String message, @Nullable Throwable cause) {
    try {
      WRITER.execute(() -> System.getLogger("dev.oriel").log(level, message, cause));
    } catch (OutOfMemoryError _) {
      // No thread could be started. The record stays in the queue, and leaves with the next.
    }
  }

  /** Logs on the program's own thread, which must not hold the engine lock. */
  public static void warnNow(String message) {
    System.getLogger("dev.oriel").log(Level.WARNING, message);
  }
}
