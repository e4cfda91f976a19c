package dev.oriel.runtime;

import dev.oriel.bootstrap.AddressBook;
import dev.oriel.bootstrap.Connector;
import dev.oriel.bootstrap.Handshaker;
import dev.oriel.bootstrap.Settings;
import dev.oriel.collective.Messenger;
import dev.oriel.membership.FailureDetector;
import dev.oriel.membership.Membership;
import dev.oriel.memory.WaiterCount;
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
  final PolledSockets polledSockets;
  final Waiter waits;
  final Agent agent;
  final Origin origin;
  final Target target;
  final Messenger messenger;
  final Membership membership;
  final JobLifecycle lifecycle;
  final Handshaker handshaker;
  final AddressBook addressBook;
  final Connector connector;
  final LocalPeers localPeers;
  final FailureDetector detector;
  final Futures futures;
  final Staging staging = new Staging();
  final OperationCounters counters = new OperationCounters();

  final EngineLock lock = new EngineLock();
  private volatile @Nullable Fault stopped;

  @SuppressWarnings("NullAway") // The parts only keep this reference while it is constructed.
  Engine(Settings settings, Platform platform) {
    this.settings = settings;
    this.platform = platform;
    int size = settings.size();
    links = new Links(this, settings.rank(), size);
    polledSockets = new PolledSockets(this);
    waits = new Waiter(this, lock, platform);
    agent = new Agent(this, lock, platform);
    origin = new Origin(links, size);
    target = new Target(links, size, platform::nanoTime);
    messenger = new Messenger(links, size);
    membership = new Membership(size);
    lifecycle = new JobLifecycle(this);
    futures = new Futures(this);
    detector = new FailureDetector(settings.failureTimeout().toNanos(), platform.nanoTime());
    handshaker =
        new Handshaker(
            settings,
            chunks,
            detector::awakeNanos,
            withEndpoints -> Snapshots.take(this, withEndpoints));
    addressBook = new AddressBook(settings, handshaker);
    localPeers = new LocalPeers(settings, addressBook);
    connector =
        new Connector(
            settings,
            handshaker,
            addressBook,
            agent.networks,
            links,
            localPeers,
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
    await(ready, ticket, worldRank, Waiter.FOREVER);
  }

  boolean await(LongPredicate ready, long ticket, int worldRank, long nanos) {
    return await(ready, ticket, worldRank, nanos, null);
  }

  /** With {@code sleepers}, the condition may also come true by a store to their part. */
  boolean await(
      LongPredicate ready,
      long ticket,
      int worldRank,
      long nanos,
      @Nullable WaiterCount waiterCount) {
    return waits.await(
        ready, ticket, worldRank == ANYBODY ? null : links.peer(worldRank), nanos, waiterCount);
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
      handshaker.closeAll();
      links.closeAll();
      lifecycle.onStopped(fault);
      agent.networks.values().forEach(Network::close);
      waits.changed();
    }
  }
}
