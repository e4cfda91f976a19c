package dev.oriel.check;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.Interceptor;
import dev.oriel.Window;
import dev.oriel.support.Platform;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * How much one rank may know of what the others have done.
 *
 * <p>That is a time: the latest at which any call can have brought it news. An operation that was
 * complete by then may be ordered before this rank's next one, and a later one cannot be. To err
 * towards a later time only hides a conflict. As an interceptor this sees the calls of
 * communicators and requests; windows report theirs.
 */
public final class Checker implements Interceptor {
  /** The calls that bring no news, and those that make windows, which say how much they bring. */
  private static final Set<String> SILENT =
      Set.of(
          "rank",
          "size",
          "group",
          "send",
          "isend",
          "allocateWindow",
          "allocateSharedWindow",
          "createWindow",
          "createDynamicWindow");

  private final Platform platform;
  private final long host;
  private final AtomicLong knownNanos;

  /** Each brings news when it completes, with no call. */
  private final Set<CompletableFuture<?>> futures = ConcurrentHashMap.newKeySet();

  /** Guards the ledgers. It is taken before the engine lock, and never under it. */
  private final ReentrantLock lock = new ReentrantLock();

  /** Entries for the ledgers that arose under the engine lock. */
  private final Queue<Runnable> overdue = new ConcurrentLinkedQueue<>();

  public Checker(Platform platform) {
    this.platform = platform;
    host = platform.host();
    knownNanos = new AtomicLong(now());
  }

  @Override
  public @Nullable Object intercept(Call call) {
    long[] arrival = arrival();
    boolean news = !(call.receiver() instanceof Window || call.receiver() instanceof Epoch);
    // Before any call can tell another rank that these operations are complete.
    locked(() -> {});
    try {
      Object result = call.proceed();
      if (result instanceof CompletableFuture<?> future) {
        watch(future);
      } else if (call.name().equals("barrier") && call.receiver() instanceof Communicator all) {
        long[] arrivals = new long[arrival.length * all.size()];
        all.allGather(arrival, arrivals);
        var _ = learnFrom(arrivals);
        news = false;
      }
      news &= !SILENT.contains(call.name());
      return result;
    } catch (RuntimeException e) {
      news = true;
      throw e;
    } finally {
      if (news) {
        learn();
      }
      locked(() -> {});
    }
  }

  @SuppressWarnings("UndefinedEquals") // A future equals only itself.
  private void watch(CompletableFuture<?> future) {
    futures.add(future);
    var _ =
        future.whenComplete(
            (_, _) -> {
              learn();
              futures.remove(future);
            });
  }

  /** Returns this rank's clock and its time, to gather at a meeting. */
  public long[] arrival() {
    return new long[] {host, now()};
  }

  /**
   * Learns what happened before the last rank came to a meeting, which a slow rank leaves much
   * later. Returns whether all have the same clock.
   */
  public boolean learnFrom(long[] arrivals) {
    boolean oneClock = true;
    for (int i = 0; i < arrivals.length; i += 2) {
      oneClock &= arrivals[i] == host;
      learn(arrivals[i] == host ? arrivals[i + 1] : now());
    }
    return oneClock;
  }

  /** Learns all that has happened so far. */
  public void learn() {
    learn(now());
  }

  void learn(long nanos) {
    knownNanos.accumulateAndGet(nanos, Math::max);
  }

  long knownNanos() {
    // The program's callback may run before the one that watches.
    if (futures.stream().anyMatch(CompletableFuture::isDone)) {
      learn();
    }
    return knownNanos.get();
  }

  long now() {
    return platform.nanoTime();
  }

  void later(Runnable steps) {
    overdue.add(steps);
  }

  void locked(Runnable steps) {
    lock.lock();
    try {
      for (Runnable each = overdue.poll(); each != null; each = overdue.poll()) {
        each.run();
      }
      steps.run();
    } finally {
      lock.unlock();
    }
  }
}
