package dev.oriel.progress;

import dev.oriel.Transport;
import dev.oriel.bootstrap.Handshaker;
import dev.oriel.bootstrap.LinkMaker;
import dev.oriel.config.InterfaceChoice;
import dev.oriel.config.Settings;
import dev.oriel.spi.Host;
import dev.oriel.spi.Link;
import dev.oriel.support.Platform;
import java.net.InetAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the networks' threads do for a rank: serve it while the application computes or sleeps, and
 * keep out of the way while the application's threads poll.
 */
public final class Agent implements Host {
  private static final long TICK_NANOS = 1_000_000;
  private static final long RETRY_NANOS = 100_000;
  private static final long ALERT_NANOS = 20_000_000;

  /**
   * Each tick takes a core from a poller for some microseconds. So while callers move this much
   * between ticks, the ticks grow a little longer each time, up to the longest.
   */
  private static final int DENSE_PROGRESS = 32;

  private static final long LONGEST_TICK_NANOS = 4 * TICK_NANOS;

  private final Settings settings;
  private final Platform platform;
  private final Engine engine;
  private final EngineLock lock;
  private final AgentHints hints;
  private final Tasks tasks;
  private final Links links;
  private final Waiter waiter;
  private final Handshaker handshaker;
  private final LinkMaker connector;
  private long alertUntil;
  private long tickNanos = TICK_NANOS;

  public Agent(
      Settings settings,
      Platform platform,
      Engine engine,
      EngineLock lock,
      AgentHints hints,
      Tasks tasks,
      Links links,
      Waiter waiter,
      Handshaker handshaker,
      LinkMaker connector) {
    this.settings = settings;
    this.platform = platform;
    this.engine = engine;
    this.lock = lock;
    this.hints = hints;
    this.tasks = tasks;
    this.links = links;
    this.waiter = waiter;
    this.handshaker = handshaker;
    this.connector = connector;
    this.alertUntil = platform.nanoTime();
  }

  @Override
  public int jobSize() {
    return settings.size();
  }

  @Override
  public @Nullable String setting(String variable) {
    return settings.transportVariables().get(variable);
  }

  @Override
  public Duration failureTimeout() {
    return settings.failureTimeout();
  }

  @Override
  public boolean isChosen(InetAddress address) {
    InterfaceChoice choice = settings.networkInterface();
    return choice != null && choice.matches(address);
  }

  @Override
  public String prove(String statement) {
    // No handshake's statement starts like this.
    return settings.secret().prove("transport\n" + statement);
  }

  @Override
  public void accepted(Transport transport, Link link) {
    engine.lock();
    try {
      if (engine.isStopped()) {
        link.close();
      } else {
        connector.accepted(transport, link);
      }
    } finally {
      engine.unlock();
    }
  }

  @Override
  public void ready(Link link) {
    engine.lock();
    try {
      if (handshaker.serve(link)) {
        engine.changed();
        links.flush();
      } else if (links.serve(link)) {
        waiter.agentServed();
      }
    } finally {
      engine.unlock();
    }
  }

  @Override
  public long tick() {
    long now = platform.nanoTime();
    boolean needed = hints.summoned || now - tasks.nextDueNanos() >= 0;
    if (!needed && hints.aside && hints.pollers > 0) {
      lengthenTick(true);
      return tickNanos;
    }
    lock.lock();
    try {
      hints.summoned = false;
      long sleepNanos = engine.isStopped() ? ALERT_NANOS : work(now);
      waiter.wakeReady();
      // The agent cannot wake itself, so it must notice what it has just asked of itself.
      return hints.summoned ? 0 : sleepNanos;
    } finally {
      lock.unlock();
    }
  }

  private long work(long now) {
    if (tasks.runDue(now)) {
      engine.changed();
    }
    connector.dialWanted(platform.nanoTime());
    boolean polling = hints.pollers > 0;
    boolean aside = polling || hints.callerProgress >= AgentHints.BUSY_PROGRESS;
    hints.aside = aside;
    lengthenTick(polling || hints.callerProgress >= DENSE_PROGRESS);
    hints.callerProgress = 0;
    hints.dozing = false;
    links.servePolledSockets();
    boolean moved = links.flush();
    links.watchBusy();
    if (links.serveLayered(!aside) && !aside) {
      waiter.agentServed();
      return 0;
    }
    if (hints.workLeftBehind) {
      hints.workLeftBehind = false;
      alertUntil = now + ALERT_NANOS;
    }
    long untilDue = Math.max(0, tasks.nextDueNanos() - now);
    if (links.hasWork() && (moved || links.needsRetry())) {
      return moved ? 0 : RETRY_NANOS;
    } else if (aside || now - alertUntil < 0) {
      // With nobody polling just now, the callers may have stopped.
      return Math.min(untilDue, polling ? tickNanos : TICK_NANOS);
    }
    hints.dozing = true;
    return untilDue;
  }

  private void lengthenTick(boolean dense) {
    tickNanos = dense ? Math.min(tickNanos + TICK_NANOS / 8, LONGEST_TICK_NANOS) : TICK_NANOS;
  }

  @Override
  public boolean callersPoll() {
    return hints.aside;
  }
}
