package dev.oriel.progress;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.WaiterCount;
import dev.oriel.support.Platform;
import dev.oriel.wire.Condition;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which a call waits. The engine lock is held on entry and on any exit, and released
 * in between.
 *
 * <p>Handing a reply from the agent to a parked caller costs several round trips' worth of time. So
 * a waiting thread does the I/O itself for as long as things keep happening, and the agent stands
 * aside meanwhile. When nothing has happened for a while, the thread parks and the agent takes
 * over. Whoever then changes something tests the parked threads' conditions.
 */
public final class Waiter {
  /** With a core to spare, so many tries at a word take a third of a millisecond. */
  private static final int YIELDS = 64;

  private static final long NAP_NANOS = 100_000;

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

  /** With a core for each rank, polling still pays if it brings this much between such yields. */
  private static final int NEWS_PER_SLICE = 128;

  /** A yield that takes longer than this, but not a slice, has let another waiter take its turn. */
  private static final long TURN_NANOS = 1_500;

  private static final long BACK_OFF_NANOS = 20_000_000;

  /** Two events this close together are traffic, and worth a parked thread's polling again. */
  private static final long TRAFFIC_GAP_NANOS = 200_000;

  private static final class Parked {
    final Thread thread = Thread.currentThread();
    final Condition condition;
    final long ticket;

    /** Whether it parked only because enough others were polling. */
    final boolean standby;

    boolean woken;

    Parked(Condition condition, long ticket, boolean standby) {
      this.condition = condition;
      this.ticket = ticket;
      this.standby = standby;
    }
  }

  private final Engine engine;
  private final EngineLock lock;

  private final Platform platform;
  private final Links links;
  private final AgentHints agent;
  private final ArrayList<Parked> parked = new ArrayList<>();

  private @Nullable Parked watcher;
  private int maxPollers;
  private boolean crowded = true;

  /** Whether the system has put the peer on this core, so that spinning only holds it up. */
  private boolean sharesCore;

  private int standbys;
  private long lastServed;
  private long pollAgainAt;
  private long newsSinceSlice = NEWS_PER_SLICE;

  public Waiter(Engine engine, EngineLock lock, Platform platform, Links links, AgentHints agent) {
    this.links = links;
    this.agent = agent;
    engine.beforeUnlock = this::beforeUnlock;
    this.engine = engine;
    this.lock = lock;

    this.platform = platform;
    this.pollAgainAt = platform.nanoTime();
  }

  /** Learns how many ranks share this host's cores, and only from then on lets threads poll. */
  public void share(int ranksOnHost) {
    int cores = platform.cores(ranksOnHost);
    crowded = ranksOnHost > cores;
    maxPollers = cores == 0 ? 0 : Math.max(1, cores / ranksOnHost);
  }

  private void beforeUnlock() {
    if (links.hasWork()) {
      agent.onWorkLeftBehind();
    }
    wakeReady();
  }

  void wakeReady() {
    if (engine.changed) {
      engine.changed = false;
      for (int i = 0; i < parked.size(); i++) {
        Parked waiter = parked.get(i);
        if (!waiter.woken && (engine.isStopped() || waiter.condition.isMet(waiter.ticket))) {
          wake(waiter);
        }
      }
    }
  }

  /** Lets an idle thread of the application take steady traffic off the agent's hands. */
  void agentServed() {
    if (!parked.isEmpty() && !crowded && agent.pollers == 0) {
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

  public void flush() {
    links.flush();
  }

  /** Makes what progress it can without a wait, for a call that tests. */
  void poll() {
    engine.checkRunning();
    links.flush();
    if (!links.pollAll() && crowded) {
      // The caller is probably in a loop, on a core that the rank it waits for needs.
      engine.unlocked(platform::giveWay);
    }
  }

  /**
   * Sends all batches, waits for what a frame or a doorbell brings, and returns whether that came
   * in time. With a {@code waiterCount}, it may also come by a store to that part.
   */
  public boolean await(
      Condition condition, long ticket, long nanos, @Nullable WaiterCount waiterCount) {
    links.flush();
    if (condition.isMet(ticket)) {
      return true;
    }
    int id = condition.awaitedPeer(ticket);
    Peer awaited = id == Condition.ANYBODY ? null : links.peer(id);
    // Most waits end in the first round of polls, which is over before it has read the clock.
    return (agent.pollers < maxPollers
            && !crowded
            && poll(condition, ticket, awaited, Math.min(nanos, SPIN_NANOS)))
        || awaitLonger(condition, ticket, awaited, nanos, waiterCount);
  }

  /**
   * Tries again and again to take a word in shared memory, whose release nobody announces, and
   * returns whether that worked in time. If it {@code naps}, it does so after yields that no limit
   * cuts short. Otherwise it gives up then.
   */
  boolean retry(Condition attempt, long ticket, long nanos, boolean naps) {
    long waitedBefore = engine.waitedNanos;
    long start = platform.nanoTime();
    for (int tries = 0; !attempt.isMet(ticket); tries = Math.min(tries + 1, YIELDS)) {
      boolean late = engine.waitedNanos - waitedBefore >= nanos;
      if (naps ? late && tries == YIELDS : late || tries == YIELDS) {
        return false;
      }
      // If the part is this rank's, its queue moves only as the links are read.
      links.poll(null);
      engine.checkRunning();
      if (tries == YIELDS) {
        checkInterrupt();
      }
      engine.unlocked(tries < YIELDS ? platform::giveWay : () -> platform.park(NAP_NANOS));
      engine.waitedNanos = waitedBefore + platform.nanoTime() - start;
    }
    return true;
  }

  private boolean awaitLonger(
      Condition condition,
      long ticket,
      @Nullable Peer awaited,
      long nanos,
      @Nullable WaiterCount waiterCount) {
    long waitedBefore = engine.waitedNanos;
    long start = platform.nanoTime();
    try {
      for (long now = start; !condition.isMet(ticket); now = platform.nanoTime()) {
        boolean standby = maxPollers > 0 && agent.pollers >= maxPollers;
        boolean polls = agent.pollers < maxPollers && now - pollAgainAt >= 0;
        if (polls && poll(condition, ticket, awaited, nanos - (now - start))) {
          return true;
        }
        agent.takeOver();
        engine.checkRunning();
        checkInterrupt();
        long left = nanos - (platform.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        var waiter = new Parked(condition, ticket, standby);
        if (waiterCount == null) {
          park(waiter, left);
        } else {
          parkAmong(waiterCount, waiter, left);
        }
      }
      return true;
    } finally {
      engine.waitedNanos = waitedBefore + platform.nanoTime() - start;
      if (standbys > 0) {
        handOver();
      }
    }
  }

  /** Parks the one thread that never polls, until a condition may hold. */
  public void watch(Condition condition) {
    agent.takeOver();
    watcher = new Parked(condition, 0, false);
    park(watcher, Platform.FOREVER);
  }

  private static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new RmaException(ErrorClass.INTERRUPTED, "the thread was interrupted while it waited");
    }
  }

  private boolean poll(Condition condition, long ticket, @Nullable Peer awaited, long nanos) {
    long waitedBefore = engine.waitedNanos;
    agent.pollers++;
    try {
      long start = 0;
      long quietSince = 0;
      boolean givesWay = crowded || sharesCore;
      for (int polls = 1; ; polls++) {
        if (links.poll(awaited)) {
          agent.onCallerProgress();
          newsSinceSlice++;
          quietSince = 0;
          givesWay = crowded || sharesCore;
        }
        if (condition.isMet(ticket)) {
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
      engine.waitedNanos = waitedBefore;
      agent.pollers--;
      if (standbys > 0) {
        handOver();
      }
    }
  }

  private void letOthersIn(boolean ontoCore) {
    lock.unlock();
    long away;
    try {
      away = ontoCore ? giveWay() : 0;
    } finally {
      lock.relock();
    }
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
    for (int i = 0; agent.pollers == 0 && i < parked.size(); i++) {
      if (parked.get(i).standby) {
        wake(parked.get(i));
        return;
      }
    }
  }

  private void parkAmong(WaiterCount waiterCount, Parked waiter, long nanos) {
    waiterCount.enter();
    try {
      if (!waiter.condition.isMet(waiter.ticket)) {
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
