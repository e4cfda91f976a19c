package dev.oriel.runtime;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Interceptor;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.Claims;
import dev.oriel.bootstrap.Settings;
import dev.oriel.spi.Log;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One rank, from joining its job to leaving it. */
public final class Node {
  static final Fault CLOSED = new Fault(ErrorClass.COMM, "the cluster is closed");

  /** How long the last words of a finished job may take to get out. */
  private static final long FAREWELL_NANOS = 5_000_000_000L;

  final Engine engine;
  final Interception interception;
  final CommunicatorImpl world;

  private final CommunicatorImpl self;
  private final Handles handles = new Handles();
  private final AtomicBoolean closing = new AtomicBoolean();
  private volatile boolean closed;
  private volatile @Nullable CountersBean bean;

  @SuppressWarnings("NullAway") // The communicators only keep this reference for later.
  private Node(Settings settings, Platform platform, List<Interceptor> interceptors) {
    engine = new Engine(settings, platform);
    interception = new Interception(interceptors);
    var everybody = engine.lifecycle.everybody;
    world =
        new CommunicatorImpl(
            this,
            new Team(everybody, settings.rank(), _ -> JobLifecycle.WORLD),
            engine.messenger.open(JobLifecycle.WORLD),
            "the world");
    self =
        new CommunicatorImpl(
            this,
            new Team(everybody.include(settings.rank()), 0, _ -> JobLifecycle.SELF),
            engine.messenger.open(JobLifecycle.SELF),
            "self");
  }

  public static Node join(Options options) {
    var platform = new Platform() {};
    return join(options.settings(platform), platform, options.interceptors());
  }

  static Node join(Settings settings, Platform platform, List<Interceptor> interceptors) {
    var node = new Node(settings, platform, interceptors);
    try {
      Startup.join(node.engine);
      if (settings.jmx()) {
        node.registerBean();
      }
      return node;
    } catch (RuntimeException e) {
      node.engine.locked(() -> node.engine.stop(CLOSED));
      throw e;
    }
  }

  private void registerBean() {
    if (ModuleLayer.boot().findModule("java.management").isPresent()) {
      bean = CountersBean.register(this);
    } else {
      Log.warnNow(
          "ORIEL_JMX is ignored, because this Java runs without the module java.management");
    }
  }

  public Counts counts() {
    engine.lock();
    try {
      return new Counts(
          engine.counters.operations(),
          engine.counters.bytes(),
          engine.target.queuedLocks(),
          engine.membership.crashed().size());
    } finally {
      engine.unlock();
    }
  }

  public Communicator world() {
    return world.facade();
  }

  public Communicator self() {
    return self.facade();
  }

  public Handles handles() {
    return handles;
  }

  public void profilingControl(int level) {
    interception.control(level);
  }

  public Transport transportTo(int rank) {
    checkOpen();
    int worldRank = engine.lifecycle.everybody.worldRank(rank);
    if (worldRank == engine.settings.rank()) {
      Transport set = engine.settings.transport();
      return engine.localPeers.isWilling()
          ? Transport.SHM
          : set == Transport.RDMA ? set : Transport.TCP;
    }
    engine.lock();
    try {
      engine.await(
          _ -> engine.links.isLinked(worldRank) || engine.membership.failure(worldRank) != null,
          0,
          worldRank);
      Fault failure = engine.membership.failure(worldRank);
      if (failure != null) {
        throw failure.exception();
      }
      return engine.links.peer(worldRank).transport();
    } finally {
      engine.unlock();
    }
  }

  public Optional<String> whyNotRdma(int rank) {
    transportTo(rank);
    engine.lock();
    try {
      if (rank == engine.settings.rank()) {
        return Optional.of("a rank needs no link to itself");
      }
      return engine.links.peer(rank).transport() == Transport.RDMA
          ? Optional.empty()
          : Optional.ofNullable(engine.connector.choice.obstacle(rank));
    } finally {
      engine.unlock();
    }
  }

  void checkOpen() {
    if (closed) {
      throw CLOSED.exception();
    }
    engine.checkRunning();
  }

  public void close() {
    close(() -> {});
  }

  /** Leaves the job, and runs {@code onEnd} on another thread once the others have left too. */
  void close(Runnable onEnd) {
    if (closing.getAndSet(true)) {
      return;
    }
    var failures = new Failures();
    for (WindowImpl window : handles.windows().reversed()) {
      failures.collect(window::close);
    }
    closed = true;
    Claims.leave(engine.settings);
    CountersBean registered = bean;
    if (registered != null) {
      registered.unregister();
    }
    engine.locked(
        () -> {
          engine.lifecycle.leave();
          engine.waits.changed();
          engine.links.flush();
        });
    Runnable rest =
        () -> {
          engine.locked(this::linger);
          onEnd.run();
        };
    try {
      engine.platform.start("oriel-linger-" + engine.settings.rank(), rest);
    } catch (RmaException _) {
      // No thread is to be had, and the others may still need this rank's windows.
      rest.run();
    }
    failures.throwFirst();
  }

  private void linger() {
    try {
      engine.await(_ -> engine.lifecycle.isOver(), 0, Engine.ANYBODY);
      engine.await(_ -> engine.links.isFlushed(), 0, Engine.ANYBODY, FAREWELL_NANOS);
    } catch (RmaException _) {
      // Stopped or interrupted: either way there is nothing more to serve.
    } finally {
      engine.stop(CLOSED);
      engine.lifecycle.windows().forEach(WindowState::release);
      engine.messenger.clear();
      engine.chunks.clear();
      engine.staging.clear();
    }
  }
}
