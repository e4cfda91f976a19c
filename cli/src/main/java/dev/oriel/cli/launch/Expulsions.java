package dev.oriel.cli.launch;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Kills the ranks that their job has given up. The survivors name them in files called {@code
 * stopped-RANK-PID} or {@code failed-RANK-PID}, which hold the reason.
 */
final class Expulsions implements Runnable {
  private static final long POLL_NANOS = MILLISECONDS.toNanos(100);

  /** A rank that cannot be cut off holds the survivors up, so it gets only the time to exit. */
  private static final long STOPPED_GRACE_NANOS = POLL_NANOS;

  /** Any other can do no harm, and may be about to say what went wrong. */
  private static final long FAILED_GRACE_NANOS = SECONDS.toNanos(2);

  private final Path folder;
  private final List<Process> ranks;
  private final Map<String, Long> seenAt = new HashMap<>();
  private final Map<Process, String> reasons = new ConcurrentHashMap<>();

  /** Takes the job's folder, and a thread-safe list of each rank's latest process. */
  Expulsions(Path jobFolder, List<Process> ranks) {
    this.folder = folder(jobFolder);
    this.ranks = ranks;
  }

  /** Returns where the ranks of a job leave those files. */
  static Path folder(Path jobFolder) {
    return jobFolder.resolve("expelled");
  }

  /** Watches until the job's folder is gone. */
  void start() throws IOException {
    Files.createDirectory(folder);
    Thread.ofPlatform().name("oriel-expulsions").daemon().start(this);
  }

  /** Returns why a process was killed here, if it was. */
  Optional<String> reason(Process process) {
    return Optional.ofNullable(reasons.get(process));
  }

  @Override
  public void run() {
    while (Files.exists(folder)) {
      String[] files = folder.toFile().list();
      Set<String> names = files == null ? Set.of() : Set.copyOf(List.of(files));
      for (int rank = 0; rank < ranks.size() && !names.isEmpty(); rank++) {
        Process process = ranks.get(rank);
        String suffix = "-" + rank + "-" + process.pid();
        killIfDue(process, names, "stopped" + suffix, STOPPED_GRACE_NANOS);
        killIfDue(process, names, "failed" + suffix, FAILED_GRACE_NANOS);
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private void killIfDue(Process process, Set<String> names, String name, long graceNanos) {
    long now = System.nanoTime();
    if (names.contains(name)
        && process.isAlive()
        && now - seenAt.computeIfAbsent(name, _ -> now) >= graceNanos) {
      reasons.putIfAbsent(process, read(name));
      process.toHandle().destroyForcibly();
    }
  }

  private String read(String name) {
    try {
      return Files.readString(folder.resolve(name)).strip();
    } catch (IOException e) {
      return "its reason cannot be read: " + e;
    }
  }
}
