package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.WaiterCount;
import java.util.ArrayList;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * How a thread waits inside Oriel.
 *
 * <p>Handing a reply from the agent to a parked caller costs several round trips' worth of time. So
 * a waiting thread does the I/O itself for as long as things keep happening, and the agent stands
 * aside meanwhile. When nothing has happened for a while, the thread parks and the agent takes
 * over. Whoever then changes something tests the parked threads' conditions.
 */
final class Waiter {
  static final long FOREVER = Long.MAX_VALUE;

  private static final int POLLS_PER_CHECK = 16;

  /** After this long without news, a poller lets others onto its core: perhaps the peer's agent. */
  private static final long SPIN_NANOS = 10_000;

  private static final long POLL_NANOS = 2_000_000;
  private static final long CROWDED_POLL_NANOS = 200_000;

  /**
   * A yield that takes this long has given a whole time slice to a thread that computes. A parked
   * thread would have been woken ahead of that one, so for a while waiters park at once.
   */
  private static final long SLICE_NANOS = 700_000;

  /**
   * With a core for each rank, polling that brings this much between two such yields still pays.
   */
  private static final int NEWS_PER_SLICE = 128;

  /** A yield that takes longer than this, but not a slice, has let another waiter take its turn. */
  private static final long TURN_NANOS = 1_500;

  private static final long BACK_OFF_NANOS = 20_000_000;

  /** Two events this close together are traffic, and worth a parked thread's polling again. */
  private static final long TRAFFIC_GAP_NANOS = 200_000;

  private static final class Parked {
    final Thread thread = Thread.currentThread();
    final LongPredicate ready;
    final long ticket;

    /** Whether it parked only because enough others were polling. */
    final boolean standby;

    boolean woken;

    Parked(LongPredicate ready, long ticket, boolean standby) {
      this.ready = ready;
      this.ticket = ticket;
      this.standby = standby;
    }
  }

  private final Engine engine;
  private final EngineLock lock;
  private final Platform platform;
  private final ArrayList<Parked> parked = new ArrayList<>();

  /**
   * How long the call that holds the lock has waited in all. Waits of microseconds do not count.
   */
  long waitedNanos;

  private @Nullable Parked watcher;
  private int maxPollers;
  private boolean crowded = true;

  /** Whether the system has put the peer on this core, so that spinning only holds it up. */
  private boolean sharesCore;

  private boolean changed;
  private int standbys;
  private long lastServed;
  private long pollAgainAt;
  private long newsSinceSlice = NEWS_PER_SLICE;

  /** Written under the lock. The agent reads it without, and a stale value costs it one tick. */
  private int pollers;

  Waiter(Engine engine, EngineLock lock, Platform platform) {
    this.engine = engine;
    this.lock = lock;
    this.platform = platform;
    this.pollAgainAt = platform.nanoTime();
  }

  /** Learns how many ranks share this host's cores, and only from then on lets threads poll. */
  void share(int ranksOnHost) {
    int cores = platform.cores();
    crowded = ranksOnHost > cores;
    maxPollers = cores == 0 ? 0 : Math.max(1, cores / ranksOnHost);
  }

  boolean isCrowded() {
    return crowded;
  }

  boolean hasPollers() {
    return pollers > 0;
  }

  /** Notes that a parked thread's condition may have come true. */
  void changed() {
    changed = true;
  }

  /** Runs before each release of the lock. */
  void wakeReady() {
    if (changed) {
      changed = false;
      for (int i = 0; i < parked.size(); i++) {
        Parked waiter = parked.get(i);
        if (!waiter.woken && (engine.isStopped() || waiter.ready.test(waiter.ticket))) {
          wake(waiter);
        }
      }
    }
  }

  /** Lets an idle thread of the application take steady traffic off the agent's hands. */
  void agentServed() {
    if (!parked.isEmpty() && !crowded && pollers == 0) {
      long now = platform.nanoTime();
      if (now - lastServed < TRAFFIC_GAP_NANOS && now - pollAgainAt >= 0) {
        int first = parked.getFirst() == watcher ? 1 : 0;
        if (first < parked.size()) {
          wake(parked.get(first));
        }
      }
      lastServed = now;
    }
  }

  /**
   * Sends all batches and waits until {@code ready} accepts the ticket, or the time is up. The lock
   * is held on entry and on any exit, and released in between.
   *
   * @param awaited the peer whose link to poll most, if there is one
   * @return whether the condition holds
   */
  boolean await(
      LongPredicate ready,
      long ticket,
      @Nullable Peer awaited,
      long nanos,
      @Nullable WaiterCount waiterCount) {
    engine.links.flush();
    if (ready.test(ticket)) {
      return true;
    }
    // Most waits end in this first round, which is over before it has read the clock.
    return (pollers < maxPollers
            && !crowded
            && poll(ready, ticket, awaited, Math.min(nanos, SPIN_NANOS)))
        || awaitLonger(ready, ticket, awaited, nanos, waiterCount);
  }

  private boolean awaitLonger(
      LongPredicate ready,
      long ticket,
      @Nullable Peer awaited,
      long nanos,
      @Nullable WaiterCount waiterCount) {
    long waitedBefore = waitedNanos;
    long start = platform.nanoTime();
    try {
      for (long now = start; !ready.test(ticket); now = platform.nanoTime()) {
        boolean standby = maxPollers > 0 && pollers >= maxPollers;
        boolean polls = pollers < maxPollers && now - pollAgainAt >= 0;
        if (polls && poll(ready, ticket, awaited, nanos - (now - start))) {
          return true;
        }
        engine.agent.takeOver();
        engine.checkRunning();
        checkInterrupt();
        long left = nanos - (platform.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        var waiter = new Parked(ready, ticket, standby);
        if (waiterCount == null) {
          park(waiter, left);
        } else {
          parkAmong(waiterCount, waiter, left);
        }
      }
      return true;
    } finally {
      waitedNanos = waitedBefore + platform.nanoTime() - start;
      if (standbys > 0) {
        handOver();
      }
    }
  }

  /** Parks the one thread that never polls, until {@code ready} may hold. */
  void watch(LongPredicate ready) {
    watcher = new Parked(ready, 0, false);
    park(watcher, FOREVER);
  }

  static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new RmaException(ErrorClass.INTERRUPTED, "the thread was interrupted while it waited");
    }
  }

  private boolean poll(LongPredicate ready, long ticket, @Nullable Peer awaited, long nanos) {
    long waitedBefore = waitedNanos;
    pollers++;
    try {
      long start = 0;
      long quietSince = 0;
      boolean givesWay = crowded || sharesCore;
      for (int polls = 1; ; polls++) {
        if (engine.links.poll(awaited)) {
          engine.agent.callerMadeProgress();
          newsSinceSlice++;
          quietSince = 0;
          givesWay = crowded || sharesCore;
        }
        if (ready.test(ticket)) {
          newsSinceSlice++;
          return true;
        }
        if (polls % POLLS_PER_CHECK == 0 || givesWay) {
          long now = platform.nanoTime();
          start = start == 0 ? now : start;
          quietSince = quietSince == 0 ? now : quietSince;
          givesWay = crowded || sharesCore || now - quietSince > SPIN_NANOS;
          if (now - quietSince > (crowded ? CROWDED_POLL_NANOS : POLL_NANOS)
              || now - start > nanos
              || now - pollAgainAt < 0
              || Thread.currentThread().isInterrupted()
              || engine.isStopped()) {
            return false;
          }
        }
        wakeReady();
        if (givesWay || lock.isWanted()) {
          letOthersIn(givesWay);
        }
      }
    } finally {
      waitedNanos = waitedBefore;
      pollers--;
      if (standbys > 0) {
        handOver();
      }
    }
  }

  private void letOthersIn(boolean ontoCore) {
    lock.unlock();
    long away = ontoCore ? giveWay() : 0;
    lock.relock();
    if (ontoCore) {
      sharesCore = away > TURN_NANOS && away < SLICE_NANOS / 4;
    }
    if (away > SLICE_NANOS) {
      if (crowded || newsSinceSlice < NEWS_PER_SLICE) {
        pollAgainAt = platform.nanoTime() + BACK_OFF_NANOS;
      }
      newsSinceSlice = 0;
    }
  }

  private long giveWay() {
    long before = platform.nanoTime();
    platform.giveWay();
    return platform.nanoTime() - before;
  }

  /** The agent may be standing aside, so somebody must go on polling for those on standby. */
  private void handOver() {
    for (int i = 0; pollers == 0 && i < parked.size(); i++) {
      if (parked.get(i).standby) {
        wake(parked.get(i));
        return;
      }
    }
  }

  private void parkAmong(WaiterCount waiterCount, Parked waiter, long nanos) {
    waiterCount.enter();
    try {
      if (!waiter.ready.test(waiter.ticket)) {
        park(waiter, nanos);
      }
    } finally {
      waiterCount.leave();
    }
  }

  private void park(Parked waiter, long nanos) {
    parked.add(waiter);
    standbys += waiter.standby ? 1 : 0;
    engine.unlock();
    try {
      platform.park(nanos);
    } finally {
      lock.lock();
      parked.remove(waiter);
      standbys -= waiter.standby ? 1 : 0;
    }
  }

  private void wake(Parked waiter) {
    if (!waiter.woken) {
      waiter.woken = true;
      platform.unpark(waiter.thread);
    }
  }
}
