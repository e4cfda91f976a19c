package dev.oriel.it.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A process that a {@link Command} started. Every wait fails the test at the command's limit. */
public final class Running implements AutoCloseable {
  private static final long POLL_NANOS = scaled(Duration.ofMillis(10)).toNanos();

  /** A rank logs this if another takes 5 s to start, as on a busy host. */
  private static final String JOIN_NOTICE =
      "(?m)^.* dev\\.oriel\n.*: rank \\d+ is still waiting for .*\n";

  private final Path in = Files.createTempFile("oriel-it", ".in");
  private final Path out = Files.createTempFile("oriel-it", ".out");
  private final Path err = Files.createTempFile("oriel-it", ".err");
  private final Set<ProcessHandle> knownRanks = new HashSet<>();
  private final long start = System.nanoTime();
  private final Duration limit;
  private final Process process;

  Running(ProcessBuilder builder, byte[] input, Duration limit) throws IOException {
    this.limit = scaled(limit);
    Files.write(in, input);
    builder.redirectInput(in.toFile()).redirectOutput(out.toFile()).redirectError(err.toFile());
    process = builder.start();
  }

  /** Sends a signal, named as in "KILL", "STOP" or "INT". */
  public static void signal(ProcessHandle target, String name) {
    Command.of("sh", "-c", "kill -s " + name + " " + target.pid()).run().assertSuccess();
  }

  /** Returns whether a process has ended, even if no parent has collected it yet. */
  public static boolean hasEnded(ProcessHandle process) {
    return !process.isAlive() || procFile(process, "status").contains("State:\tZ");
  }

  /** Returns the process itself: for {@code oriel run}, the launcher. */
  public ProcessHandle handle() {
    return process.toHandle();
  }

  /** Waits for a rank's process to exist, and returns it. */
  public ProcessHandle rank(int rank) {
    awaitWhileAlive("rank " + rank + " to start", () -> findRank(rank).isPresent());
    ProcessHandle found = findRank(rank).orElseThrow(() -> failure("rank " + rank + " has ended"));
    knownRanks.add(found);
    return found;
  }

  private Optional<ProcessHandle> findRank(int rank) {
    return process
        .children()
        .filter(p -> List.of(procFile(p, "environ").split("\0")).contains("ORIEL_RANK=" + rank))
        .findFirst();
  }

  private static String procFile(ProcessHandle process, String name) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid(), name), ISO_8859_1);
    } catch (IOException _) {
      return "";
    }
  }

  /** Returns the standard output so far. */
  public String out() {
    return read(out);
  }

  /** Returns the standard error so far. */
  public String err() {
    return read(err);
  }

  /** Waits until this many lines of standard output contain the text. */
  public void awaitOut(String text, int lines) {
    awaitWhileAlive(
        lines + " lines with '" + text + "'",
        () -> out().lines().filter(line -> line.contains(text)).count() >= lines);
  }

  /** Waits for the process to end. The result leaves out the notices of a slow start. */
  public Result await() {
    awaitThat("the process to end", () -> !process.isAlive());
    return new Result(process.exitValue(), out(), err().replaceAll(JOIN_NOTICE, ""));
  }

  /** Waits for the process to end, which it must within this time from now. */
  public Result await(Duration within) {
    awaitThat("the process to end", () -> !process.isAlive(), System.nanoTime(), scaled(within));
    return await();
  }

  /** Waits for any condition. */
  public void awaitThat(String what, BooleanSupplier condition) {
    awaitThat(what, condition, start, limit);
  }

  private static Duration scaled(Duration limit) {
    return limit.multipliedBy(Long.getLong("oriel.it.timeScale", 1));
  }

  private void awaitThat(String what, BooleanSupplier condition, long start, Duration limit) {
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > limit.toNanos() || Thread.currentThread().isInterrupted()) {
        throw failure("gave up waiting for " + what + ", with a limit of " + limit);
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private void awaitWhileAlive(String what, BooleanSupplier condition) {
    awaitThat(what, () -> !process.isAlive() || condition.getAsBoolean());
    if (!condition.getAsBoolean()) {
      throw failure("the process ended while the test waited for " + what);
    }
  }

  private AssertionError failure(String problem) {
    return new AssertionError(problem + "\n-- out:\n" + tail(out()) + "\n-- err:\n" + tail(err()));
  }

  private static String tail(String text) {
    return text.substring(Math.max(0, text.length() - 8000));
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills the process, its descendants, and any rank that {@link #rank} has returned. */
  @Override
  public void close() {
    if (process.isAlive()) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      // SIGTERM first, so that a launcher removes its job's folder.
      process.destroy();
      process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join().destroyForcibly();
    }
    knownRanks.forEach(ProcessHandle::destroyForcibly);
    for (Path file : List.of(in, out, err)) {
      file.toFile().delete();
    }
  }
}
