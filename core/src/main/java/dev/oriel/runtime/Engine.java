package dev.oriel.runtime;

import dev.oriel.bootstrap.Connector;
import dev.oriel.bootstrap.Conversations;
import dev.oriel.bootstrap.Roll;
import dev.oriel.bootstrap.Settings;
import dev.oriel.collective.Mail;
import dev.oriel.membership.Membership;
import dev.oriel.membership.Watchdog;
import dev.oriel.memory.Sleepers;
import dev.oriel.origin.Origin;
import dev.oriel.spi.Network;
import dev.oriel.target.Target;
import dev.oriel.wire.Chunks;
import dev.oriel.wire.Fault;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One rank's protocol state, and the lock that guards all of it. Unless a method says otherwise,
 * its caller holds that lock.
 */
final class Engine {
  /** As the rank that a wait is for: none in particular. */
  static final int ANYBODY = -1;

  final Settings settings;
  final Platform platform;
  final Chunks chunks = new Chunks();
  final Links links;
  final Muting muting;
  final Waits waits;
  final Agent agent;
  final Origin origin;
  final Target target;
  final Mail mail;
  final Membership membership;
  final Roster roster;
  final Conversations conversations;
  final Roll roll;
  final Connector connector;
  final Neighbourhood neighbourhood;
  final Watchdog watchdog;
  final Futures futures;
  final Staging staging = new Staging();
  final Tally tally = new Tally();

  final EngineLock lock = new EngineLock();
  private volatile @Nullable Fault stopped;

  @SuppressWarnings("NullAway") // The parts only keep this reference while it is constructed.
  Engine(Settings settings, Platform platform) {
    this.settings = settings;
    this.platform = platform;
    int size = settings.size();
    links = new Links(this, settings.rank(), size);
    muting = new Muting(this);
    waits = new Waits(this, lock, platform);
    agent = new Agent(this, lock, platform);
    origin = new Origin(links, size);
    target = new Target(links, size, platform::nanoTime);
    mail = new Mail(links, size);
    membership = new Membership(size);
    roster = new Roster(this);
    futures = new Futures(this);
    watchdog = new Watchdog(settings.failureTimeout().toNanos(), platform.nanoTime());
    conversations =
        new Conversations(
            settings,
            chunks,
            watchdog::awakeNanos,
            withEndpoints -> Snapshots.take(this, withEndpoints));
    roll = new Roll(settings, conversations);
    neighbourhood = new Neighbourhood(settings, roll);
    connector =
        new Connector(
            settings,
            conversations,
            roll,
            agent.networks,
            links,
            neighbourhood,
            platform::nanoTime);
  }

  /** Takes the lock for a call that has not waited yet. */
  void lock() {
    resume(0);
  }

  /** Takes the lock again for a call that has waited so long, as {@link #suspend} said. */
  void resume(long waitedNanos) {
    lock.lock();
    waits.waitedNanos = waitedNanos;
  }

  /** Releases the lock in the middle of a call, and returns how long that has waited. */
  long suspend() {
    long waitedNanos = waits.waitedNanos;
    unlock();
    return waitedNanos;
  }

  void unlock() {
    if (links.hasWork()) {
      agent.workLeftBehind();
    }
    waits.wakeReady();
    lock.unlock();
  }

  /** Takes the lock for one action. */
  void locked(Runnable action) {
    lock();
    try {
      action.run();
    } finally {
      unlock();
    }
  }

  /** Takes the lock to test a condition. */
  boolean check(BooleanSupplier condition) {
    lock();
    try {
      return condition.getAsBoolean();
    } finally {
      unlock();
    }
  }

  void wakeAgent() {
    agent.wake();
  }

  /** Waits for a condition that a world rank, or {@link #ANYBODY}, brings about. */
  void await(LongPredicate ready, long ticket, int worldRank) {
    await(ready, ticket, worldRank, Waits.FOREVER);
  }

  boolean await(LongPredicate ready, long ticket, int worldRank, long nanos) {
    return await(ready, ticket, worldRank, nanos, null);
  }

  /** With {@code sleepers}, the condition may also come true by a store to their part. */
  boolean await(
      LongPredicate ready, long ticket, int worldRank, long nanos, @Nullable Sleepers sleepers) {
    return waits.await(
        ready, ticket, worldRank == ANYBODY ? null : links.peer(worldRank), nanos, sleepers);
  }

  /** Makes what progress it can without a wait, for a call that tests. */
  void progress() {
    checkRunning();
    links.flush();
    if (!links.pollAll() && waits.isCrowded()) {
      // The caller is probably in a loop, on a core that the rank it waits for needs.
      long waited = suspend();
      platform.giveWay();
      resume(waited);
    }
  }

  /** Needs no lock. */
  boolean isStopped() {
    return stopped != null;
  }

  /** Needs no lock. */
  void checkRunning() {
    Fault fault = stopped;
    if (fault != null) {
      throw fault.exception();
    }
  }

  /** Ends this rank's part in the job: closes its links, and makes all its calls throw. */
  void stop(Fault fault) {
    if (stopped == null) {
      stopped = fault;
      conversations.closeAll();
      links.closeAll();
      roster.onStopped(fault);
      agent.networks.values().forEach(Network::close);
      waits.changed();
    }
  }
}
