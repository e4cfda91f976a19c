package dev.oriel.cli.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * The processes that a job's ranks have started, directly or not.
 *
 * <p>The system forgets an orphan's ancestry, so each rank carries a mark in its environment, which
 * they inherit. For those that are given another environment, a rank leaves a list as it exits. A
 * process group would not do: only one can read the terminal, and daemons leave theirs.
 */
final class Descendants {
  private static final long POLL_NANOS = MILLISECONDS.toNanos(20);

  /** Bounds the wait for a process that is stuck in the kernel, or belongs to another user. */
  private static final long KILL_NANOS = SECONDS.toNanos(2);

  private final Path folder;
  private final Set<ProcessHandle> known = new HashSet<>();

  Descendants(Path folder) {
    this.folder = folder;
  }

  /** Returns the variable that marks a job. Its name is unique, so that jobs can be nested. */
  static String mark(Path folder) {
    return "_ORIEL_JOB_" + String.valueOf(folder.getFileName()).replace('-', '_');
  }

  /** Lists this process's descendants in the job's folder, before they become orphans. */
  static void leaveList(Path folder) {
    try {
      for (ProcessHandle process : ProcessHandle.current().descendants().toList()) {
        Files.writeString(
            list(folder),
            identity(process) + "\n",
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
      }
    } catch (IOException _) {
      // The folder is gone, and the launcher with it.
    }
  }

  /** Remembers what a rank that is about to be ended has started. */
  void remember(ProcessHandle rank) {
    rank.descendants().forEach(known::add);
  }

  /** Waits for them to end by themselves. Returns the number that have not. */
  int await(long nanos) {
    long start = System.nanoTime();
    // The last one may have started another before it ended.
    while (search() && System.nanoTime() - start < nanos) {
      do {
        LockSupport.parkNanos(POLL_NANOS);
        known.removeIf(Descendants::hasEnded);
      } while (!known.isEmpty() && System.nanoTime() - start < nanos);
    }
    return known.size();
  }

  /** Sends them SIGTERM, and after so long SIGKILL. */
  void terminate(long nanos) {
    if (search()) {
      known.forEach(ProcessHandle::destroy);
      if (await(nanos) > 0) {
        kill();
      }
    }
  }

  void kill() {
    long start = System.nanoTime();
    while (search() && System.nanoTime() - start < KILL_NANOS) {
      known.forEach(ProcessHandle::destroyForcibly);
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  /** Brings the set up to date, and returns whether any is running. */
  private boolean search() {
    String mark = "\0" + mark(folder) + "=";
    List<String> listed = read(list(folder)).lines().toList();
    for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
      if (("\0" + procFile(process, "environ")).contains(mark)
          || (!listed.isEmpty() && listed.contains(identity(process)))) {
        known.add(process);
      }
    }
    known.removeIf(Descendants::hasEnded);
    Set<ProcessHandle> below = new HashSet<>();
    for (ProcessHandle process : known) {
      if (!below.contains(process)) {
        process.descendants().forEach(below::add);
      }
    }
    known.addAll(below);
    known.removeIf(process -> hasEnded(process) || isRank(process));
    return !known.isEmpty();
  }

  private boolean isRank(ProcessHandle process) {
    String command = procFile(process, "cmdline");
    return command.contains(RankMain.class.getName() + "\0")
        && command.contains("/" + folder.getFileName() + "\0");
  }

  /** In a container, nobody may ever collect an orphan that has ended. */
  private static boolean hasEnded(ProcessHandle process) {
    return !process.isAlive() || procFile(process, "status").contains("\nState:\tZ");
  }

  /** With the time of its start, because a process id is used again. */
  private static String identity(ProcessHandle process) {
    return process.pid() + " " + process.info().startInstant().orElse(Instant.EPOCH).toEpochMilli();
  }

  private static Path list(Path folder) {
    return folder.resolve("descendants");
  }

  private static String procFile(ProcessHandle process, String name) {
    return read(Path.of("/proc", Long.toString(process.pid()), name));
  }

  private static String read(Path file) {
    try {
      return Files.readString(file, ISO_8859_1);
    } catch (IOException _) {
      return "";
    }
  }
}
