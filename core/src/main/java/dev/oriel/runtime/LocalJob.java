package dev.oriel.runtime;

import dev.oriel.Cluster;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.config.Rendezvous;
import dev.oriel.config.Secret;
import dev.oriel.config.Settings;
import dev.oriel.shm.SharedMemory;
import dev.oriel.support.Platform;
import dev.oriel.support.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A job whose ranks are threads of this JVM. */
public final class LocalJob {
  /** How long the others get to end after one rank has thrown. Their threads are daemons. */
  private static final long GRACE_SECONDS = 5;

  /** What crashes the rank that a thread belongs to. */
  private static final ThreadLocal<@Nullable Runnable> CRASH = new InheritableThreadLocal<>();

  private final Options options;
  private final Cluster.Program program;
  private final List<Thread> threads = new ArrayList<>();
  private final List<Throwable> failures = new ArrayList<>();
  private final CountDownLatch ended;
  private final CountDownLatch endedOrFailed = new CountDownLatch(1);

  private final Platform platform =
      new Platform() {
        @Override
        public void halt(int status, String reason) {}

        @Override
        public void start(String name, Runnable task) {
          Threads.start(Thread.ofPlatform().daemon(), name, task);
        }
      };

  private LocalJob(Options options, int size, Cluster.Program program) {
    this.options = options;
    this.program = program;
    this.ended = new CountDownLatch(size);
  }

  public static void run(Options options, int size, Cluster.Program program) {
    if (size < 1 || program == null) {
      throw new RmaException(
          ErrorClass.ARG, "runLocal needs a program and at least 1 rank, not " + size);
    }
    var job = new LocalJob(options, size, program);
    var variables = options.variables();
    var rendezvous = Rendezvous.inMemory();
    variables.put("ORIEL_SIZE", Integer.toString(size));
    variables.put("ORIEL_SECRET", Secret.nonce());
    variables.putIfAbsent("ORIEL_LATE_RESULTS", "true");
    var ranks = new ArrayList<Settings>();
    for (int rank = 0; rank < size; rank++) {
      variables.put("ORIEL_RANK", Integer.toString(rank));
      ranks.add(Settings.of(variables, rendezvous));
    }
    ranks.forEach(job::startRank);
    job.await();
  }

  public static void crash() {
    Runnable crash = CRASH.get();
    if (crash == null) {
      throw new RmaException(ErrorClass.ARG, "only a rank of runLocal can crash");
    }
    crash.run();
    throw new Error("the rank has crashed, by Cluster.crash");
  }

  private void startRank(Settings settings) {
    try {
      String name = "oriel-rank-" + settings.rank();
      threads.add(Threads.start(Thread.ofPlatform().daemon(), name, () -> runRank(settings)));
    } catch (RmaException e) {
      fail(e);
      rankEnded();
    }
  }

  private void runRank(Settings settings) {
    Node node = null;
    var crashed = new AtomicBoolean();
    try {
      node = Node.join(settings, platform, new SharedMemory(), options.interceptors());
      Node joined = node;
      CRASH.set(
          () -> {
            crashed.set(true);
            joined.crash();
          });
      program.run(node.world());
    } catch (Throwable e) {
      if (!crashed.get()) {
        fail(e);
      }
    } finally {
      CRASH.remove();
    }
    try {
      if (node == null) {
        rankEnded();
      } else {
        node.close(this::rankEnded);
      }
    } catch (RuntimeException e) {
      if (!crashed.get()) {
        fail(e);
      }
    }
  }

  private void rankEnded() {
    ended.countDown();
    if (ended.getCount() == 0) {
      endedOrFailed.countDown();
    }
  }

  private synchronized void fail(Throwable failure) {
    failures.add(failure);
    endedOrFailed.countDown();
  }

  private void await() {
    try {
      endedOrFailed.await();
      if (ended.getCount() > 0) {
        threads.forEach(Thread::interrupt);
        var _ = ended.await(GRACE_SECONDS, TimeUnit.SECONDS);
      }
      for (Thread thread : threads) {
        thread.join(ended.getCount() == 0 ? 0 : 1);
      }
    } catch (InterruptedException e) {
      threads.forEach(Thread::interrupt);
      Thread.currentThread().interrupt();
      fail(new RmaException(ErrorClass.INTERRUPTED, "runLocal was interrupted", e));
    }
    throwFirstFailure();
  }

  private static boolean mayBeEffect(Throwable failure) {
    return failure instanceof InterruptedException
        || (failure instanceof RmaException e
            && (e.errorClass() == ErrorClass.PROC_FAILED
                || e.errorClass() == ErrorClass.INTERRUPTED));
  }

  private synchronized void throwFirstFailure() {
    if (failures.isEmpty()) {
      return;
    }
    // A rank closes its windows as its exception unwinds, so the others may be quicker to throw.
    Throwable first =
        failures.stream().filter(e -> !mayBeEffect(e)).findFirst().orElse(failures.getFirst());
    failures.stream().filter(later -> !first.equals(later)).forEach(first::addSuppressed);
    switch (first) {
      case RuntimeException unchecked -> throw unchecked;
      case Error error -> throw error;
      default -> throw new RmaException(ErrorClass.OTHER, "a rank threw " + first, first);
    }
  }
}
