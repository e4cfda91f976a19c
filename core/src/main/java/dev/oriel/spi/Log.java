package dev.oriel.spi;

import static java.util.logging.Level.FINE;
import static java.util.logging.Level.WARNING;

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
  private static final String NAME = "dev.oriel";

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
      WRITER.execute(() -> write(level, message, cause));
    } catch (OutOfMemoryError _) {
      // No thread could be started. The record stays in the queue, and leaves with the next.
    }
  }

  /** Logs on the program's own thread, which must not hold the engine lock. */
  public static void warnNow(String message) {
    write(Level.WARNING, message, null);
  }

  private static void write(Level level, String message, @Nullable Throwable cause) {
    System.Logger logger = System.getLogger(NAME);
    if ("java.logging".equals(logger.getClass().getModule().getName())) {
      // Left to itself, it would look at this thread's stack and name this method as the source.
      java.util.logging.Logger.getLogger(NAME)
          .logp(level == Level.DEBUG ? FINE : WARNING, NAME, null, message, cause);
    } else {
      logger.log(level, message, cause);
    }
  }
}
