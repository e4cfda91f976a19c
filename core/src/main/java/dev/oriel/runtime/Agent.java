package dev.oriel.runtime;

import dev.oriel.Transport;
import dev.oriel.spi.Host;
import dev.oriel.spi.Link;
import dev.oriel.spi.Network;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the networks' threads do for a rank: serve it while the application computes or sleeps, and
 * keep out of the way while the application's threads poll.
 *
 * <p>The agent is in one of three states. <em>Aside</em>, it looks at the links once a tick and
 * does not sleep on them. <em>Alert</em>, it sleeps on them for a tick at most, because callers
 * have lately left batches behind. <em>Dozing</em>, it sleeps long, and a caller that leaves work
 * behind must wake it. The state changes under the engine lock, so no wake-up is lost.
 */
final class Agent implements Host {
  private static final long TICK_NANOS = 1_000_000;
  private static final long RETRY_NANOS = 100_000;
  private static final long ALERT_NANOS = 20_000_000;
  private static final long LODGER_NANOS = 5_000_000;

  /** Callers that move this much between two ticks are serving the links by themselves. */
  private static final int BUSY_PROGRESS = 4;

  /**
   * Each tick takes a core from a poller for some microseconds. So while callers move this much
   * between ticks, the ticks grow a little longer each time, up to the longest.
   */
  private static final int DENSE_PROGRESS = 32;

  private static final long LONGEST_TICK_NANOS = 4 * TICK_NANOS;

  final Map<Transport, Network> networks = new EnumMap<>(Transport.class);

  private final Engine engine;
  private final EngineLock lock;
  private final Platform platform;

  private boolean dozing;
  private boolean workLeftBehind;
  private long alertUntil;
  private long nextTimer;
  private long tickNanos = TICK_NANOS;
  private int callerProgress;
  private volatile boolean aside;
  private volatile boolean summoned;

  Agent(Engine engine, EngineLock lock, Platform platform) {
    this.engine = engine;
    this.lock = lock;
    this.platform = platform;
    this.alertUntil = platform.nanoTime();
    this.nextTimer = alertUntil;
  }

  /** Learns that a thread is releasing the lock with a batch or a backlog still to send. */
  void workLeftBehind() {
    workLeftBehind = true;
    if (dozing) {
      wake();
    }
  }

  void callerMadeProgress() {
    // A reply that the caller has already read wakes a sleeping agent only inside the kernel, so
    // without this it would never notice that it is in the way.
    if (++callerProgress == BUSY_PROGRESS && dozing) {
      wake();
    }
  }

  /** Learns that a thread is about to park. */
  void takeOver() {
    if (aside && !engine.waits.hasPollers()) {
      callerProgress = 0;
      wake();
    }
  }

  /** Runs the timers at the next tick, whenever they were due. */
  void runTimersSoon() {
    nextTimer = platform.nanoTime();
    wake();
  }

  /** Makes the next tick come soon, and take the lock even while callers poll. */
  void wake() {
    dozing = false;
    summoned = true;
    networks.values().forEach(Network::wake);
  }

  @Override
  public int jobSize() {
    return engine.settings.size();
  }

  @Override
  public @Nullable String setting(String variable) {
    return engine.settings.transportVariables().get(variable);
  }

  @Override
  public void accepted(Network network, Link link) {
    lock.lock();
    try {
      if (engine.isStopped()) {
        link.close();
      } else {
        networks.forEach(
            (transport, candidate) -> {
              if (candidate.equals(network)) {
                engine.connector.accepted(transport, link);
              }
            });
      }
    } finally {
      engine.unlock();
    }
  }

  @Override
  public void ready(Link link) {
    lock.lock();
    try {
      if (engine.handshaker.serve(link)) {
        engine.waits.changed();
        engine.links.flush();
      } else if (engine.links.serve(link)) {
        engine.waits.agentServed();
      }
    } finally {
      engine.unlock();
    }
  }

  @Override
  public long tick() {
    long now = platform.nanoTime();
    if (aside && engine.waits.hasPollers() && !summoned && now - nextTimer < 0) {
      lengthenTick(true);
      return tickNanos;
    } else if (engine.links.isStreaming() && !summoned && now - nextTimer < 0) {
      // That thread is doing the agent's work, and to wait for the lock would only take its core.
      return TICK_NANOS;
    }
    lock.lock();
    try {
      summoned = false;
      long sleepNanos = engine.isStopped() ? ALERT_NANOS : work(now);
      engine.waits.wakeReady();
      // The agent cannot wake itself, so it must notice what it has just asked of itself.
      return summoned ? 0 : sleepNanos;
    } finally {
      lock.unlock();
    }
  }

  private long work(long now) {
    if (now - nextTimer >= 0) {
      engine.links.checkPulses(engine.detector.tick(now));
      engine.handshaker.expire(engine.detector.awakeNanos());
      engine.lifecycle.startListeners();
      nextTimer =
          now
              + (engine.lifecycle.checkLocalMembers()
                  ? LODGER_NANOS
                  : engine.detector.periodNanos());
      engine.waits.changed();
    }
    engine.connector.dialWanted(platform.nanoTime());
    aside = engine.waits.hasPollers() || callerProgress >= BUSY_PROGRESS;
    lengthenTick(engine.waits.hasPollers() || callerProgress >= DENSE_PROGRESS);
    callerProgress = 0;

    engine.polledSockets.serve(aside);
    boolean moved = engine.links.flush();
    engine.links.watchBusy();
    if (engine.links.serveRings(!aside) && !aside) {
      engine.waits.agentServed();
      dozing = false;
      return 0;
    }
    if (workLeftBehind) {
      workLeftBehind = false;
      alertUntil = now + ALERT_NANOS;
    }
    dozing = false;
    if (engine.links.hasWork() && (moved || engine.links.needsRetry())) {
      return moved ? 0 : RETRY_NANOS;
    } else if (aside || now - alertUntil < 0) {
      // With nobody polling just now, the callers may have stopped.
      return engine.waits.hasPollers() ? tickNanos : TICK_NANOS;
    }
    dozing = true;
    return nextTimer - now;
  }

  private void lengthenTick(boolean dense) {
    tickNanos = dense ? Math.min(tickNanos + TICK_NANOS / 8, LONGEST_TICK_NANOS) : TICK_NANOS;
  }

  @Override
  public boolean callersPoll() {
    return aside;
  }
}
