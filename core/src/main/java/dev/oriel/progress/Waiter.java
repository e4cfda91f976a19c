package dev.oriel.progress;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.WaiterCount;
import dev.oriel.progress.Pacing.Pause;
import dev.oriel.progress.ParkedThreads.Parked;
import dev.oriel.progress.ParkedThreads.Role;
import dev.oriel.support.Platform;
import dev.oriel.wire.Condition;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which a call waits. The engine lock is held on entry and on any exit, and released
 * in between.
 *
 * <p>Handing a reply from the agent to a parked caller costs several round trips' worth of time. So
 * a waiting thread does the I/O itself for as long as things keep happening, and the agent stands
 * aside meanwhile. {@link Pacing} says how it pauses between polls. When nothing has happened for a
 * while, the thread parks and the agent takes over.
 */
public final class Waiter {
  /** With a core to spare, so many tries at a word take a third of a millisecond. */
  private static final int YIELDS = 64;

  private static final long NAP_NANOS = 100_000;

  private static final int POLLS_PER_CHECK = 16;

  /** A thread that has had no news for so long leaves the links to the agent. */
  private static final long QUIET_NANOS = 10_000_000;

  private static final long MILLISECOND = 1_000_000;

  /** Two events this close together are traffic, and worth a parked thread's polling again. */
  private static final long TRAFFIC_GAP_NANOS = 200_000;

  private final Engine engine;
  private final EngineLock lock;

  private final Platform platform;
  private final Links links;
  private final AgentHints agent;
  private final Pacing pacing;
  private final SelectedLinks selected;
  private final ParkedThreads parked = new ParkedThreads();
  private final Parked selector;
  private int maxPollers;
  private long lastServed;

  public Waiter(Engine engine, EngineLock lock, Platform platform, Links links, AgentHints agent) {
    this.links = links;
    this.agent = agent;
    engine.beforeUnlock = this::beforeUnlock;
    this.engine = engine;
    this.lock = lock;

    this.platform = platform;
    pacing = new Pacing(platform.nanoTime());
    selected = new SelectedLinks(links, agent);
    selector = new Parked(Role.SELECTOR, selected::wake);
  }

  /** Learns how many ranks share this host's cores, and only from then on lets threads poll. */
  public void share(int ranksOnHost) {
    int cores = platform.cores(ranksOnHost);
    pacing.setCrowded(ranksOnHost > cores);
    maxPollers = cores == 0 ? 0 : Math.max(1, cores / ranksOnHost);
  }

  private void beforeUnlock() {
    if (links.hasWork()) {
      agent.onWorkLeftBehind();
      // The agent leaves that work to a poller, even to one that sleeps on the links.
      engine.changed |= selected.isInUse();
    }
    wakeReady();
  }

  void wakeReady() {
    if (engine.changed) {
      engine.changed = false;
      parked.wakeReady(engine.isStopped());
    }
  }

  /** Lets an idle thread of the application take steady traffic off the agent's hands. */
  void agentServed() {
    if (!parked.isEmpty() && !pacing.isCrowded() && agent.pollers == 0) {
      long now = platform.nanoTime();
      if (now - lastServed < TRAFFIC_GAP_NANOS) {
        parked.wakePoller(true);
      }
      lastServed = now;
    }
  }

  long nanoTime() {
    return platform.nanoTime();
  }

  public void flush() {
    links.flush();
  }

  /** Makes what progress it can without a wait, for a call that tests. */
  void poll() {
    engine.checkRunning();
    links.flush();
    if (!links.pollAll() && pacing.isCrowded()) {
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
    long limit = engine.waitedNanos + Math.min(nanos, Platform.FOREVER - engine.waitedNanos);
    try {
      while (agent.pollers >= maxPollers || !poll(condition, ticket, awaited, limit, waiterCount)) {
        if (!park(condition, ticket, limit, waiterCount)) {
          return false;
        } else if (condition.isMet(ticket)) {
          break;
        }
      }
      return true;
    } finally {
      handOver();
    }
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

  /** Parks the one thread that never polls, until a condition may hold. */
  public void watch(Condition condition) {
    agent.takeOver();
    park(parked(Role.WATCHER).awaiting(condition, 0), Platform.FOREVER);
  }

  private static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new RmaException(ErrorClass.INTERRUPTED, "the thread was interrupted while it waited");
    }
  }

  /** Polls until the condition is met, or returns false once the call should park or give up. */
  private boolean poll(
      Condition condition,
      long ticket,
      @Nullable Peer awaited,
      long limit,
      @Nullable WaiterCount waiterCount) {
    long waited = engine.waitedNanos;
    agent.pollers++;
    try {
      // Most waits end in the first round of polls, which is over before it has read the clock.
      Pause pause = pacing.first();
      long last = 0;
      long quietNanos = 0;
      for (int polls = 1; ; polls++) {
        boolean news = links.poll(awaited);
        boolean looksUp = pause != Pause.SPIN || polls % POLLS_PER_CHECK == 0;
        boolean met = (news || looksUp || waiterCount != null) && condition.isMet(ticket);
        if (news || met) {
          onNews(news, pause);
          quietNanos = 0;
        }
        if (met) {
          waited += pause == Pause.SPIN || last == 0 ? 0 : platform.nanoTime() - last;
          return true;
        } else if (looksUp) {
          long now = platform.nanoTime();
          long passed = now - (last == 0 ? now : last);
          last = now;
          waited += passed;

          quietNanos += news ? 0 : passed;
          pause = pacing.next(now, quietNanos, pause);
          // No link would report that a task can take its next step.
          pause = pause == Pause.SLEEP && news && links.hasWork() ? Pause.SPIN : pause;
          if (!pause(pause, now, quietNanos, limit - waited, condition, ticket, waiterCount)) {
            return false;
          }
        }
        letOthersIn();
        Thread.onSpinWait();
      }
    } finally {
      engine.waitedNanos = waited;
      agent.pollers--;
    }
  }

  private void onNews(boolean fromLink, Pause after) {
    if (fromLink) {
      agent.onCallerProgress();
    }
    pacing.onNews(after);
    if (after != Pause.SLEEP) {
      selected.onNewsWithoutSleep();
    }
  }

  /** Returns false, and may not have paused, if the polling is over. */
  private boolean pause(
      Pause pause,
      long now,
      long quietNanos,
      long nanosLeft,
      Condition condition,
      long ticket,
      @Nullable WaiterCount waiterCount) {
    wakeReady();
    if (nanosLeft <= 0
        || quietNanos > QUIET_NANOS
        || Thread.currentThread().isInterrupted()
        || engine.isStopped()) {
      return false;
    } else if (pause == Pause.YIELD) {
      giveWay(now);
    } else if (pause == Pause.NAP) {
      nap();
    }
    return pause != Pause.SLEEP
        || (nanosLeft >= MILLISECOND
            && select(condition, ticket, Math.min(nanosLeft, QUIET_NANOS), waiterCount));
  }

  private void letOthersIn() {
    wakeReady();
    if (lock.isWanted()) {
      lock.unlock();
      lock.relock();
    }
  }

  private void giveWay(long before) {
    long after;
    lock.unlock();
    try {
      platform.giveWay();
      after = platform.nanoTime();
    } finally {
      lock.relock();
    }
    pacing.onYield(after, after - before);
  }

  private void nap() {
    lock.unlock();
    try {
      platform.park(1);
    } finally {
      lock.relock();
    }
  }

  /** Sleeps on the links for a moment, unless they do not allow it. */
  private boolean select(
      Condition condition, long ticket, long nanos, @Nullable WaiterCount waiterCount) {
    if (!selected.prepare()) {
      return false;
    }
    enter(waiterCount);
    try {
      if (!condition.isMet(ticket) && !links.anyLayeredIsReady()) {
        parked.add(selector.awaiting(condition, ticket));
        lock.unlock();
        try {
          selected.sleep(nanos / MILLISECOND);
        } finally {
          lock.lock();
          parked.remove(selector);
        }
      }
    } finally {
      leave(waiterCount);
      selected.finish();
    }
    return true;
  }

  /** Leaves the links to others and parks once, or returns false if the time is up. */
  private boolean park(
      Condition condition, long ticket, long limit, @Nullable WaiterCount waiterCount) {
    // An earlier pause may have let the condition come true, and then nobody will wake this thread.
    if (condition.isMet(ticket)) {
      return true;
    }
    handOver();
    agent.takeOver();
    engine.checkRunning();
    checkInterrupt();
    long waited = engine.waitedNanos;
    if (waited >= limit) {
      return false;
    }
    long start = platform.nanoTime();
    enter(waiterCount);
    try {
      if (!condition.isMet(ticket)) {
        Role role = agent.pollers > 0 ? Role.STANDBY : Role.IDLE;
        park(parked(role).awaiting(condition, ticket), limit - waited);
      }
    } finally {
      leave(waiterCount);
      engine.waitedNanos = waited + platform.nanoTime() - start;
    }
    return true;
  }

  private void park(Parked thread, long nanos) {
    parked.add(thread);
    engine.unlock();
    try {
      platform.park(nanos);
    } finally {
      lock.lock();
      parked.remove(thread);
    }
  }

  private Parked parked(Role role) {
    Thread thread = Thread.currentThread();
    return new Parked(role, () -> platform.unpark(thread));
  }

  /** The agent may be standing aside, so somebody must go on polling for those on standby. */
  private void handOver() {
    if (parked.anyOnStandby() && agent.pollers == 0) {
      parked.wakePoller(false);
    }
  }

  private static void enter(@Nullable WaiterCount waiterCount) {
    if (waiterCount != null) {
      waiterCount.enter();
    }
  }

  private static void leave(@Nullable WaiterCount waiterCount) {
    if (waiterCount != null) {
      waiterCount.leave();
    }
  }
}
