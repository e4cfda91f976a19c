package dev.oriel.support;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.Cores;
import dev.oriel.spi.Log;
import dev.oriel.spi.NetworkProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.locks.LockSupport;

/** All that a rank takes from its machine. The defaults are real; the simulator replaces them. */
public interface Platform {
  /** As a time: no limit. */
  long FOREVER = Long.MAX_VALUE;

  default long nanoTime() {
    return System.nanoTime();
  }

  /** Sleeps until {@link #unpark}, an interrupt or the time limit, or for no reason. */
  default void park(long nanos) {
    LockSupport.parkNanos(this, nanos);
  }

  default void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }

  /** Lets another thread have the core. */
  @SuppressWarnings("ThreadPriorityCheck")
  default void giveWay() {
    Thread.yield();
  }

  /** Returns the cores that a host's ranks share, or 0 if their threads should never poll. */
  default int cores(int ranks) {
    return Cores.OWN.sharedBy(ranks);
  }

  /** Starts a thread that keeps the JVM alive. Like the next two, it may throw NO_MEM. */
  default void start(String name, Runnable task) {
    Threads.start(Thread.ofPlatform().daemon(false), name, task);
  }

  /** Runs a task on a thread that does not keep the JVM alive, and needs no other to wake it. */
  default void startDaemon(String name, Runnable task) {
    Threads.startPooled(name, task);
  }

  /** Starts a thread that is cheap, and does not keep the JVM alive. */
  default void startVirtual(String name, Runnable task) {
    Threads.start(Thread.ofVirtual().inheritInheritableThreadLocals(false), name, task);
  }

  default List<NetworkProvider> providers() {
    ClassLoader loader = Platform.class.getClassLoader();
    // Build tools leave a transport that no module requires on the class path.
    Platform.class.getModule().addExports("dev.oriel.spi", loader.getUnnamedModule());
    try {
      return ServiceLoader.load(NetworkProvider.class, loader).stream()
          .map(ServiceLoader.Provider::get)
          .toList();
    } catch (ServiceConfigurationError e) {
      if (e.getCause() instanceof IOException cause) {
        // Each search opens the jars anew, and so needs descriptors.
        throw new RmaException(ErrorClass.NO_MEM, "cannot look for transports: " + cause, e);
      }
      throw e;
    }
  }

  /** Returns a number that is equal for processes that share cores, containers included. */
  default long host() {
    try {
      Path bootId = Path.of("/proc/sys/kernel/random/boot_id");
      String name =
          Files.exists(bootId)
              ? Files.readString(bootId)
              : InetAddress.getLocalHost().getHostName();
      return name.chars().asLongStream().reduce(0, (hash, c) -> (hash ^ c) * 0x100000001B3L);
    } catch (IOException _) {
      return 0;
    }
  }

  default long pid() {
    return ProcessHandle.current().pid();
  }

  /**
   * Logs that another rank has failed, or is stopped and must end before it can count as failed.
   * That also goes to the folder in which {@code oriel run} looks for it.
   */
  default void reportFailure(int rank, long pid, boolean stopped, String message) {
    Log.warn(message);
    String folder = System.getProperty("oriel.failureFolder");
    if (folder != null && pid != pid()) {
      try {
        String name = "%s-%d-%d".formatted(stopped ? "stopped" : "failed", rank, pid);
        Files.writeString(Path.of(folder, name), message);
      } catch (IOException _) {
        // The launcher has gone, or will hear it from another rank.
      }
    }
  }

  /**
   * Ends the process. If this returns, the rank's calls throw instead. The reason goes to the file
   * in which {@code oriel run} looks for it, or else to standard error.
   */
  default void halt(int status, String reason) {
    try {
      String file = System.getProperty("oriel.abortFile");
      if (file == null) {
        System.err.println("oriel: " + reason);
      } else {
        Files.writeString(Path.of(file), reason);
      }
    } catch (IOException _) {
      System.err.println("oriel: " + reason);
    }
    System.out.flush();
    System.err.flush();
    Runtime.getRuntime().halt(status);
  }
}
