package dev.oriel.cli.launch;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** The processes of a running job: watches them, ends them, and says why the job failed. */
final class Job implements AutoCloseable {
  /** How long the other ranks have to report a failure in their own words. */
  private static final long GRACE_NANOS = SECONDS.toNanos(2);

  /** Longer, because the rank at fault may still be unwinding towards its report. */
  private static final long KNOCK_ON_GRACE_NANOS = SECONDS.toNanos(5);

  /** How long shutdown hooks have between SIGTERM and SIGKILL. */
  private static final long TERMINATION_NANOS = SECONDS.toNanos(2);

  private static final int BROKEN_PIPE_STATUS = 141;

  /** In place of a rank's number in {@link #exits}. */
  private static final int OUTPUT_FAILED = -1;

  private final JobFolder folder;
  private final boolean keepGoing;
  private final boolean reportsOwnErrors;
  private final Object outputLock = new Object();
  private final Output out = new Output(new FileOutputStream(FileDescriptor.out), outputLock);
  private final Output err = new Output(new FileOutputStream(FileDescriptor.err), outputLock);
  private final List<Process> ranks = new CopyOnWriteArrayList<>();
  private final List<LinePump> pumps = new CopyOnWriteArrayList<>();
  private final BlockingQueue<Integer> exits = new LinkedBlockingQueue<>();
  private final Thread shutdownHook = new Thread(this::abandon, "oriel-shutdown");
  private volatile boolean abandoned;
  private volatile @Nullable IOException outputFailure;

  Job(JobFolder folder, boolean keepGoing, boolean reportsOwnErrors) {
    this.folder = folder;
    this.keepGoing = keepGoing;
    this.reportsOwnErrors = reportsOwnErrors;
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  JobFolder folder() {
    return folder;
  }

  /** Starts the next rank. Synchronized, so that none starts behind the shutdown hook's back. */
  synchronized void start(ProcessBuilder builder) throws IOException {
    if (abandoned) {
      return;
    }
    Process process = builder.start();
    int rank = ranks.size();
    ranks.add(process);
    pump(new LinePump(process.getInputStream(), out, this::outputFailed));
    pump(new LinePump(process.getErrorStream(), err, this::outputFailed));
    var _ = process.onExit().thenRun(() -> exits.add(rank));
  }

  private void pump(LinePump pump) {
    pumps.add(pump);
    pump.start();
  }

  private void outputFailed(IOException e) {
    outputFailure = e;
    exits.add(OUTPUT_FAILED);
  }

  /** Returns the job's exit status, once every rank has ended and its output is through. */
  int await() throws InterruptedException {
    List<Failure> failures = awaitExits();
    long stragglers = ranks.stream().filter(Process::isAlive).count();
    endRanks();
    for (LinePump pump : pumps) {
      pump.finish();
    }
    if (abandoned) {
      // The JVM is on its way out, with the status of the signal that it got.
      shutdownHook.join();
      return 1;
    }
    if (!failures.isEmpty()) {
      return report(failures, stragglers);
    }
    IOException lost = outputFailure;
    if (lost == null) {
      return 0;
    }
    if ("Broken pipe".equals(lost.getMessage())) {
      return BROKEN_PIPE_STATUS;
    }
    print("oriel: cannot write the job's output: " + lost.getMessage() + "\n");
    return 1;
  }

  private List<Failure> awaitExits() throws InterruptedException {
    List<Failure> failures = new ArrayList<>();
    long start = System.nanoTime();
    long limit = Long.MAX_VALUE;
    for (int running = ranks.size(); running > 0; running--) {
      Integer rank = exits.poll(limit - (System.nanoTime() - start), NANOSECONDS);
      if (rank == null || rank == OUTPUT_FAILED) {
        break;
      }
      Process process = ranks.get(rank);
      if (process.exitValue() != 0) {
        Failure failure =
            new Failure(
                rank, process.pid(), process.exitValue(), FailureNote.read(folder.path(), rank));
        failures.add(failure);
        if (!keepGoing) {
          long grace = failure.knockOn() ? KNOCK_ON_GRACE_NANOS : GRACE_NANOS;
          limit = Math.min(limit, System.nanoTime() - start + grace);
        } else if (running > 1 && !abandoned) {
          print("oriel: " + failure.describe() + "; the others go on\n");
        }
      }
    }
    return failures;
  }

  /** Prints the root cause last, where the eye lands, and returns its status. */
  private int report(List<Failure> failures, long stragglers) {
    Failure cause =
        failures.stream().filter(f -> !f.knockOn()).findFirst().orElse(failures.getFirst());
    if (reportsOwnErrors && cause.deliberate()) {
      return cause.status();
    }
    StringBuilder text = new StringBuilder();
    for (Failure failure : failures) {
      if (failure.knockOn() && failure.rank() != cause.rank()) {
        text.append("oriel: in consequence, ").append(failure.describe()).append('\n');
      }
    }
    if (cause.knockOn()) {
      text.append(cause.note().orElseThrow().trace());
    }
    if (stragglers > 0) {
      text.append("oriel: ended ").append(stragglers);
      text.append(stragglers == 1 ? " rank that was" : " ranks that were")
          .append(" still running\n");
    }
    print(text + "oriel: " + cause.describe() + "\n");
    return cause.status();
  }

  private void print(String text) {
    byte[] bytes = text.getBytes(System.err.charset());
    try {
      err.write(this, bytes, bytes.length);
    } catch (IOException e) {
      outputFailed(e);
    }
  }

  /** Goes through the handles, because {@link Process#destroy} throws unread output away. */
  private void endRanks() throws InterruptedException {
    for (Process rank : ranks) {
      rank.toHandle().destroy();
    }
    long deadline = System.nanoTime() + TERMINATION_NANOS;
    try {
      for (Process rank : ranks) {
        rank.waitFor(deadline - System.nanoTime(), NANOSECONDS);
      }
    } finally {
      for (Process rank : ranks) {
        rank.toHandle().destroyForcibly();
      }
    }
    for (Process rank : ranks) {
      rank.waitFor();
    }
  }

  /** Ends the job without waiting on its output for long, since nobody may be reading that. */
  private synchronized void abandon() {
    abandoned = true;
    try (folder) {
      endRanks();
      long deadline = System.nanoTime() + SECONDS.toNanos(1);
      for (LinePump pump : pumps) {
        pump.finishBy(deadline);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      System.err.println("oriel: cannot release " + folder.path() + ": " + e);
    }
  }

  @Override
  public void close() {
    abandon();
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException _) {
      // The JVM is shutting down, and the hook has nothing left to do.
    }
  }
}
