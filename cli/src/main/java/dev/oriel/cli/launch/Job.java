package dev.oriel.cli.launch;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** The processes of a running job: watches them, ends them, and says why the job failed. */
final class Job implements AutoCloseable {
  /** The options of {@link Launcher} that have these names. */
  record Policy(boolean keepGoing, int restarts, boolean tagOutput, boolean reportsOwnErrors) {}

  /**
   * How long the other ranks have to report a failure in their own words, and what the ranks have
   * started has to finish its work.
   */
  private static final long GRACE_NANOS = SECONDS.toNanos(2);

  /** Longer, because the rank at fault may still be unwinding towards its report. */
  private static final long KNOCK_ON_GRACE_NANOS = SECONDS.toNanos(5);

  /** How long shutdown hooks have between SIGTERM and SIGKILL. */
  private static final long TERMINATION_NANOS = SECONDS.toNanos(2);

  private static final int BROKEN_PIPE_STATUS = 141;

  /** In place of a rank's number in {@link #exits}. */
  private static final int OUTPUT_FAILED = -1;

  private final JobFolder folder;
  private final Policy policy;
  private final Descendants descendants;
  private final Expulsions expulsions;
  private final List<ProcessBuilder> commands = new ArrayList<>();

  /** The latest process of each rank. */
  private final List<Process> ranks = new CopyOnWriteArrayList<>();

  private final BlockingQueue<Integer> exits = new LinkedBlockingQueue<>();
  private final Thread shutdownHook = new Thread(this::abandon, "oriel-shutdown");
  private final Outputs outputs = new Outputs(this::outputFailed);
  private int restarts;
  private boolean ended;
  private volatile boolean abandoned;
  private volatile boolean readerLeft;
  private volatile @Nullable IOException outputFailure;

  Job(JobFolder folder, Policy policy) {
    this.folder = folder;
    this.policy = policy;
    this.descendants = new Descendants(folder.path());
    this.expulsions = new Expulsions(folder.path(), ranks);
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  JobFolder folder() {
    return folder;
  }

  /** Starts the ranks, in order. */
  void start(List<ProcessBuilder> builders) throws IOException {
    expulsions.start();
    for (ProcessBuilder builder : builders) {
      builder.environment().put(Descendants.mark(folder.path()), "1");
      commands.add(builder);
      startNext();
    }
  }

  /** Synchronized, so that no rank starts behind the shutdown hook's back. */
  private synchronized void startNext() throws IOException {
    if (!abandoned) {
      ranks.add(launch(ranks.size()));
    }
  }

  private Process launch(int rank) throws IOException {
    Process process =
        outputs.start(commands.get(rank), policy.tagOutput ? "[" + rank + "] " : null);
    var _ = process.onExit().thenRun(() -> exits.add(rank));
    return process;
  }

  /** Starts a rank again if the policy allows it, and returns whether it did. */
  private synchronized boolean restart(Failure failure) {
    if (abandoned || restarts == policy.restarts || failure.abort().isPresent()) {
      return false;
    }
    try {
      FailureNote.remove(folder.path(), failure.rank());
      ranks.set(failure.rank(), launch(failure.rank()));
      restarts++;
      return true;
    } catch (IOException e) {
      outputs.print("oriel: cannot start rank " + failure.rank() + " again: " + e + "\n");
      return false;
    }
  }

  private void outputFailed(StandardStream stream, IOException e) {
    readerLeft = stream.isPipe();
    outputFailure = e;
    exits.add(OUTPUT_FAILED);
  }

  /** Returns the job's exit status, once every rank has ended and its output is through. */
  int await() throws InterruptedException {
    List<Failure> failures = awaitExits();
    long stragglers = ranks.stream().filter(Process::isAlive).count();
    int leftovers = end(GRACE_NANOS);
    outputs.finish();
    if (abandoned) {
      // The JVM is on its way out, with the status of the signal that it got.
      shutdownHook.join();
      return 1;
    }
    if (leftovers > 0) {
      outputs.print(
          "oriel: ended %s %s that the ranks had left running\n"
              .formatted(leftovers, leftovers == 1 ? "process" : "processes"));
    }
    int status = failures.isEmpty() ? 0 : report(failures, stragglers);
    IOException lost = outputFailure;
    if (status != 0 || lost == null) {
      return status;
    }
    if (readerLeft) {
      return BROKEN_PIPE_STATUS;
    }
    outputs.print("oriel: cannot write the job's output: " + lost.getMessage() + "\n");
    return 1;
  }

  private List<Failure> awaitExits() throws InterruptedException {
    List<Failure> failures = new ArrayList<>();
    long start = System.nanoTime();
    long limit = Long.MAX_VALUE;
    for (int running = ranks.size(); running > 0; ) {
      Integer rank = exits.poll(limit - (System.nanoTime() - start), NANOSECONDS);
      if (rank == null || rank == OUTPUT_FAILED) {
        break;
      }
      Process process = ranks.get(rank);
      Failure failure =
          Failure.of(rank, process, folder.path(), expulsions.reason(process)).orElse(null);
      // Once a rank has ended for good, a process that fails for want of it would do so again.
      boolean futile = failure != null && failure.knockOn() && running < ranks.size();
      if (failure != null && !futile && limit == Long.MAX_VALUE && restart(failure)) {
        outputs.print(
            "oriel: %s; started it again (restart %s of %s)\n"
                .formatted(failure.describe(), restarts, policy.restarts));
        continue;
      }
      running--;
      if (policy.restarts > 0) {
        folder.noteLoss(rank);
      }
      folder.noteEnd(rank);
      if (failure == null) {
        continue;
      }
      failures.add(failure);
      if (!policy.keepGoing && failure.status() != 0) {
        long grace = failure.knockOn() ? KNOCK_ON_GRACE_NANOS : GRACE_NANOS;
        limit = Math.min(limit, System.nanoTime() - start + grace);
      } else if (failure.abort().isEmpty() && running > 0 && !abandoned) {
        outputs.print("oriel: " + failure.describe() + "; the others go on\n");
      }
    }
    return failures;
  }

  /** Prints the root cause last, where the eye lands, and returns its status. */
  private int report(List<Failure> failures, long stragglers) {
    // An abort with status 0 explains the knock-on failures, but must not hide any other.
    Failure cause =
        failures.stream()
            .filter(f -> !f.knockOn())
            .min(Comparator.comparing(f -> f.status() == 0))
            .orElse(failures.getFirst());
    if (policy.reportsOwnErrors && cause.deliberate()) {
      return cause.status();
    }
    StringBuilder text = new StringBuilder();
    failures.stream()
        .flatMap(failure -> failure.abort().stream())
        .distinct()
        .filter(abort -> !abort.equals(cause.describe()))
        .forEach(abort -> text.append("oriel: ").append(abort).append('\n'));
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
    outputs.print(text + "oriel: " + cause.describe() + "\n");
    return cause.status();
  }

  /**
   * Ends the ranks, and then what they have started, which their shutdown hooks may need.
   *
   * @return the number of those processes that did not end by themselves within the grace
   */
  private synchronized int end(long graceNanos) throws InterruptedException {
    if (ended) {
      return 0;
    }
    endRanks();
    int leftovers = descendants.await(graceNanos);
    if (leftovers > 0) {
      descendants.terminate(TERMINATION_NANOS);
    }
    ended = true;
    return leftovers;
  }

  /** Goes through the handles, because {@link Process#destroy} throws unread output away. */
  private void endRanks() throws InterruptedException {
    ranks.stream().filter(Process::isAlive).forEach(rank -> descendants.remember(rank.toHandle()));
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
  private void abandon() {
    abandoned = true;
    try (folder) {
      var _ = end(0);
      outputs.finishBy(System.nanoTime() + SECONDS.toNanos(1));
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
