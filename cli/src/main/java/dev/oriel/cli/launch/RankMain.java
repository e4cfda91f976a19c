package dev.oriel.cli.launch;

import dev.oriel.cli.trace.Trace;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The main class of every rank: ties the process to its launcher, then runs the program. */
final class RankMain implements Thread.UncaughtExceptionHandler, Runnable {
  private static final long WATCH_PERIOD_NANOS = 250_000_000;

  private final Path folder;
  private final int rank = Integer.parseInt(System.getenv("ORIEL_RANK"));
  private final @Nullable Trace trace;

  // Not System.err, which the program may have replaced, or locked on a thread that is stuck.
  private final PrintStream err =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, System.err.charset());

  private RankMain(Path folder) throws IOException {
    this.folder = folder;
    this.trace = Trace.join(folder, rank).orElse(null);
  }

  /** Takes the job's folder, the program's main class, and the program's arguments. */
  public static void main(String[] args) throws Throwable {
    RankMain self = new RankMain(Path.of(args[0]));
    Thread.setDefaultUncaughtExceptionHandler(self);
    System.setProperty("oriel.abortFile", Failure.abortFile(self.folder, self.rank).toString());
    System.setProperty("oriel.failureFolder", Expulsions.folder(self.folder).toString());
    Runtime.getRuntime().addShutdownHook(new Thread(self::exiting, "oriel-exit"));
    Thread watcher = new Thread(self, "oriel-launcher-watch");
    watcher.setDaemon(true);
    watcher.start();
    MainMethod main;
    try {
      main = MainMethod.of(args[1]);
    } catch (LaunchException e) {
      String problem = String.valueOf(e.getMessage());
      if (!new FailureNote(false, problem, "").write(self.folder, self.rank)) {
        self.err.println(problem);
      }
      System.exit(1);
      return;
    }
    main.invoke(Arrays.copyOfRange(args, 2, args.length));
  }

  /** Halts, because a thread of Oriel's would otherwise go on serving this rank's windows. */
  @Override
  public synchronized void uncaughtException(Thread thread, Throwable thrown) {
    try {
      FailureNote note = FailureNote.of(rank, thread, thrown);
      // The launcher prints a knock-on failure in one line, so that it does not bury the cause.
      if (!note.write(folder, rank) || !note.knockOn()) {
        err.print(note.trace());
      }
      exiting();
    } catch (RuntimeException | Error _) {
      // Out of memory, most likely: say what can be said without any.
      err.println(thrown.getClass().getName());
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /** Watches the launcher. Polls, because a thread blocked in native code delays the JVM's exit. */
  @Override
  public void run() {
    try (FileChannel lock = FileChannel.open(JobFolder.launcherLock(folder))) {
      while (!launcherIsGone(lock)) {
        if (trace != null) {
          trace.pulse();
        }
        LockSupport.parkNanos(WATCH_PERIOD_NANOS);
      }
    } catch (IOException e) {
      err.println("oriel: rank " + rank + " has lost its launcher: " + e);
    }
    endAsOrphan();
  }

  /** Does the launcher's last work. Synchronized, so that the rank does not exit halfway. */
  private synchronized void endAsOrphan() {
    try {
      Descendants descendants = new Descendants(folder);
      descendants.remember(ProcessHandle.current());
      descendants.kill();
      JobFolder.delete(folder);
      if (trace != null) {
        trace.save(err);
        // The program has run on meanwhile.
        descendants.kill();
      }
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private synchronized void exiting() {
    Descendants.leaveList(folder);
  }

  private static boolean launcherIsGone(FileChannel lock) throws IOException {
    var _ = Thread.interrupted();
    try {
      return lock.tryLock(0, Long.MAX_VALUE, /* shared= */ true) != null;
    } catch (OutOfMemoryError _) {
      // The program has filled the heap, and may yet recover.
      return false;
    }
  }
}
