package dev.oriel.cli.trace;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A job's trace, as its launcher or one of its ranks has it. The launcher saves it; if the launcher
 * is killed, the first rank to notice does. The file is replaced whole, so it is valid at any time.
 */
public final class Trace {
  /** How often a rank calls {@link #pulse}. */
  private static final long PULSE_NANOS = MILLISECONDS.toNanos(250);

  private static final long SAVE_NANOS = SECONDS.toNanos(30);
  private static final String PROPERTY = "oriel.trace";
  private static final String RECORDING = "trace";

  private final Path file;
  private final Recording recording;
  private final @Nullable Journal own;

  private Trace(Path file, Recording recording, @Nullable Journal own) {
    this.file = file;
    this.recording = recording;
    this.own = own;
  }

  /** Starts a recording in the job's folder, and writes a trace without events to the file. */
  public static Trace start(Path file, Path folder, int ranks) throws IOException {
    Path real = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
    if (file.toString().endsWith(".java")) {
      throw new IOException("that is the name of a source file");
    } else if (Files.exists(real) && !Files.isRegularFile(real)) {
      throw new IOException("it is not a regular file");
    } else if (Files.exists(real) && !Files.isWritable(real)) {
      throw new AccessDeniedException(file.toString());
    }
    var trace = new Trace(real, Recording.create(folder.resolve(RECORDING), ranks), null);
    trace.write();
    return trace;
  }

  /** Says why a trace's file cannot be written. */
  public static String problem(Path file, IOException e) {
    String reason =
        switch (e) {
          case NoSuchFileException _ -> "its folder does not exist";
          case AccessDeniedException _ -> "no permission to write it or its folder";
          default -> String.valueOf(e.getMessage());
        };
    return "cannot write the trace to " + file + ": " + reason;
  }

  /** Returns the option that makes a rank's JVM {@link #join} this trace. */
  public String jvmOption() {
    return "-D" + PROPERTY + "=" + file;
  }

  /** Has this rank's calls recorded, if its job is traced. */
  public static Optional<Trace> join(Path folder, int rank) throws IOException {
    String file = System.getProperty(PROPERTY);
    if (file == null) {
      return Optional.empty();
    }
    Recording recording = Recording.open(folder.resolve(RECORDING));
    Journal journal = recording.journal(rank);
    journal.takeOver();
    journal.pulse();
    Tracer.install(journal);
    return Optional.of(new Trace(Path.of(file), recording, journal));
  }

  /** Notes that this rank is alive, so that what it leaves unfinished ends about when it does. */
  public void pulse() {
    if (own != null) {
      own.pulse();
    }
  }

  /**
   * Stops the recording and writes the file, or waits for the process that is doing so.
   *
   * @param err where to say that events were dropped, or that the file could not be written
   * @return false in the latter case
   */
  public synchronized boolean save(PrintStream err) {
    if (!recording.stop()) {
      long start = System.nanoTime();
      while (!recording.isSaved() && System.nanoTime() - start < SAVE_NANOS) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(10));
      }
      return true;
    }
    try {
      long dropped = write();
      if (dropped > 0) {
        err.println(
            "oriel: %s events were dropped from the trace, which keeps each rank's last %s"
                .formatted(dropped, recording.capacity()));
      }
      return true;
    } catch (IOException e) {
      err.println("oriel: " + problem(file, e));
      return false;
    } finally {
      recording.markSaved();
    }
  }

  /** Returns the number of events that were dropped. */
  private long write() throws IOException {
    long now = System.nanoTime();
    long dropped = 0;
    Path draft = file.resolveSibling(".oriel-%x".formatted(ThreadLocalRandom.current().nextLong()));
    try {
      try (Writer out = Files.newBufferedWriter(draft, CREATE_NEW)) {
        var format = new ChromeFormat(out, recording.origin());
        for (int rank = 0; rank < recording.ranks(); rank++) {
          Journal journal = recording.journal(rank);
          long lastSeen = Math.min(now, journal.lastPulse() + PULSE_NANOS);
          long lost = journal.dropped();
          format.rank(rank, journal.entries(), lastSeen, lost);
          dropped += lost;
        }
        format.end(dropped);
      }
      Files.move(draft, file, ATOMIC_MOVE);
    } finally {
      var _ = draft.toFile().delete();
    }
    return dropped;
  }
}
