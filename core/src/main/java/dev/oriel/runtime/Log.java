package dev.oriel.runtime;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The logger {@code dev.oriel}, looked up on first use because that slows start-up. Its handlers
 * are the program's code: they may block, and may call Oriel.
 */
final class Log {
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

  private static @Nullable Logger logger;

  private Log() {}

  /** Logs on another thread, and so is safe under the engine lock and on the agent. */
  static void warn(String message) {
    warn(message, null);
  }

  static void warn(String message, @Nullable Throwable cause) {
    try {
      WRITER.execute(() -> logger().log(Level.WARNING, message, cause));
    } catch (OutOfMemoryError _) {
      // No thread could be started. The record stays in the queue, and leaves with the next.
    }
  }

  /** Logs on the program's own thread, which must not hold the engine lock. */
  static void warnNow(String message) {
    logger().log(Level.WARNING, message);
  }

  private static Logger logger() {
    Logger known = logger;
    return known != null ? known : (logger = System.getLogger("dev.oriel"));
  }
}
