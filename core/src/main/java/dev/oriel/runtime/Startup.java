package dev.oriel.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.bootstrap.Handshaker;
import dev.oriel.bootstrap.Lobby;
import dev.oriel.bootstrap.LocalPeers;
import dev.oriel.bootstrap.NetworkSetup;
import dev.oriel.bootstrap.Placement;
import dev.oriel.bootstrap.Report;
import dev.oriel.bootstrap.Welcomes;
import dev.oriel.config.Claims;
import dev.oriel.config.Gathered;
import dev.oriel.config.Settings;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Waiter;
import dev.oriel.spi.Log;
import dev.oriel.spi.Network;
import dev.oriel.support.Platform;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Member;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a new rank through the rendezvous. Ranks may start in any order. */
final class Startup {
  private static final long FIRST_PAUSE_NANOS = 2_000_000;
  private static final long MAX_PAUSE_NANOS = 100_000_000;

  /** How often a rank that gets no answer looks whether it has the right address. */
  private static final long RECHECK_NANOS = 1_000_000_000;

  /** Time for rank 0's last word to get out, and to arrive. */
  private static final long GRACE_NANOS = 2_000_000_000L;

  /** When a rank says for whom it waits, and how long a rank that has left has to come back. */
  private static final long NOTICE_NANOS = 5_000_000_000L;

  /** How long a rank that cannot join holds its error back, to tell the others. */
  static final Duration EXCUSE_LIMIT = Duration.ofSeconds(3);

  private final Engine engine;
  private final Settings settings;
  private final AddressBook addressBook;
  private final Lobby lobby;
  private final Report report;
  private final Welcomes welcomes;
  private final Platform platform;
  private final Waiter waiter;
  private final Handshaker handshaker;
  private final LocalPeers localPeers;
  private final NetworkSetup setup;
  private final Network tcp;
  private long start;
  private final boolean hasPredecessor;

  /** Whether the rendezvous led to a running job when this rank came. */
  private final boolean mayBeLate;

  /** Why this rank cannot join, if it has come only to say so. */
  private final @Nullable String excuse;

  private long pauseNanos = FIRST_PAUSE_NANOS;
  private boolean noticed;

  Startup(
      Settings settings,
      Platform platform,
      Waiter waiter,
      Node node,
      NetworkSetup setup,
      @Nullable String excuse) {
    this.settings = settings;
    this.platform = platform;
    this.waiter = waiter;
    this.setup = setup;
    this.excuse = excuse;
    engine = node.engine;
    addressBook = node.addressBook;
    lobby = node.lobby;
    report = node.report;
    welcomes = node.welcomes;
    handshaker = node.handshaker;
    localPeers = node.localPeers;
    start = platform.nanoTime();
    hasPredecessor = Claims.hasPredecessor(settings);
    mayBeLate = !hasPredecessor && settings.rendezvous().mayHaveJob();
    tcp = engine.get(setup::openTcp);
  }

  /**
   * Meets the others, or is welcomed by them, and returns what it has told them of itself. If this
   * rank finds that it cannot join, it first runs {@code apologise}.
   */
  Member meet(Consumer<RmaException> apologise) {
    Member own;
    if (settings.rank() != 0 || (mayBeLate && excuse == null && findsJob())) {
      own = listen(retry(settings.rendezvous()::locate), 0, apologise);
    } else {
      InetSocketAddress planned = retry(settings.rendezvous()::plannedAddress);
      own = listen(planned, planned.getPort(), apologise);
      if (host(own)) {
        return own;
      }
    }
    Handshake word = excuse == null ? own : new Handshake.Refusal(Handshake.Kind.FINAL, excuse, "");
    do {
      retry(() -> reportOnce(word));
    } while (!awaitJob());
    engine.locked(report::end);
    return own;
  }

  /** At rank 0: returns whether a running job keeps the lobby, and has no other rank 0. */
  private boolean findsJob() {
    try {
      InetSocketAddress address = settings.rendezvous().locate();
      engine.lock();
      try {
        var question = new Handshake.Refusal(Handshake.Kind.FINAL, "it has only asked", "");
        report.begin(tcp.dial(address), address.getAddress(), question);
        awaitFor(this::isSettled, Math.min(nanosLeft(), GRACE_NANOS));
        report.end();
        if (report.isTaken()) {
          throw refused(ErrorClass.ARG);
        }
        return report.isAdmitted();
      } finally {
        engine.unlock();
      }
    } catch (IOException _) {
      return false;
    }
  }

  /** Keeps the lobby, and returns false if a running job has taken that over. */
  private boolean host(Member own) {
    boolean moved = false;
    try {
      settings.rendezvous().publish(requireNonNull(own.endpoints().get(Transport.TCP.name())));
      if (settings.rendezvous() instanceof Gathered) {
        // That was a wait for the other ranks, which the host limits.
        start = platform.nanoTime();
      }
      moved = !gather(own);
      if (addressBook.isComplete()) {
        settings.rendezvous().publishRanks(addressBook.tcpEndpoints());
      }
      return !moved;
    } catch (IOException e) {
      throw new RmaException(
          ErrorClass.OTHER,
          "cannot write " + settings.rendezvous() + ": " + e + settings.rendezvous().advice(),
          e);
    } finally {
      if (!moved) {
        settings.rendezvous().withdraw();
      }
    }
  }

  private boolean gather(Member own) {
    if (excuse != null) {
      engine.locked(
          () -> {
            lobby.giveUp("rank 0 cannot join: " + excuse);
            awaitFor(() -> lobby.hasToldAll() && handshaker.isEmpty(), nanosLeft());
          });
      Claims.leave(settings);
      throw new RmaException(ErrorClass.PROC_FAILED, excuse);
    }
    engine.locked(() -> lobby.open(own));
    long unharmedAt = start;
    String ended = null;
    while (true) {
      String absent;
      engine.lock();
      try {
        if (awaitFor(this::isIn, Math.min(nanosLeft(), RECHECK_NANOS))) {
          return true;
        }
        absent = lobby.callAbsent();
        long now = platform.nanoTime();
        unharmedAt = lobby.loss() == null ? now : unharmedAt;
        String reason = now - unharmedAt > NOTICE_NANOS ? lobby.loss() : ended;
        if (reason == null && nanosLeft() <= 0) {
          reason = absent + " did not join within " + limit() + settings.rendezvous().advice();
        }
        if (reason != null) {
          lobby.giveUp(reason);
          awaitFor(handshaker::isEmpty, GRACE_NANOS);
          throw new RmaException(ErrorClass.PROC_FAILED, reason);
        }
      } finally {
        engine.unlock();
      }
      if (settings.rendezvous().hasMoved() && settings.rendezvous().mayHaveJob() && findsJob()) {
        engine.locked(() -> lobby.startNoJob(true));
        return false;
      }
      notice(absent);
      ended = ended();
    }
  }

  /** Waits in the lobby, and returns false if this rank must report again. */
  private boolean awaitJob() {
    // Rank 0 started its clock before now, and it alone can say who is missing.
    long limit = platform.nanoTime() + settings.joinTimeout().toNanos() + GRACE_NANOS;
    while (true) {
      boolean queued;
      String absent;
      engine.lock();
      try {
        long nanos = nanosLeft() > 0 ? Math.min(nanosLeft(), RECHECK_NANOS) : RECHECK_NANOS;
        boolean settled = awaitFor(this::isSettled, nanos);
        queued = report.isQueued();
        if (isIn()) {
          return true;
        } else if (report.refusal() != null) {
          throw refused(ErrorClass.PROC_FAILED);
        } else if (queued && nanosLeft() <= 0) {
          throw new RmaException(
              ErrorClass.PROC_FAILED,
              "the job at %s runs, and has not asked for a new rank %d within %s; its ranks must call replaceFailed or grow"
                  .formatted(settings.rendezvous(), settings.rank(), limit()));
        } else if (settled && queued) {
          return false;
        } else if (settled || platform.nanoTime() - limit > 0) {
          throw new RmaException(
              ErrorClass.PROC_FAILED,
              "rank 0 at %s left before all had joined: %s"
                  .formatted(settings.rendezvous(), setback()));
        }
        absent = queued ? "the job to call replaceFailed or grow" : report.absent();
      } finally {
        engine.unlock();
      }
      if (queued && settings.rendezvous().hasMoved()) {
        return false;
      } else if (absent != null) {
        notice(absent);
      }
    }
  }

  private boolean isIn() {
    return addressBook.isComplete() || welcomes.received() != null;
  }

  /** Returns once rank 0 has admitted this rank. */
  private InetSocketAddress reportOnce(Handshake own) throws IOException {
    if (engine.get(this::isIn)) {
      return new InetSocketAddress(0);
    }
    InetSocketAddress rankZero = settings.rendezvous().locate();
    engine.lock();
    try {
      report.begin(tcp.dial(rankZero), rankZero.getAddress(), own);
    } finally {
      engine.unlock();
    }
    awaitAnswer();
    engine.lock();
    try {
      if (report.isAdmitted() || isIn()) {
        return rankZero;
      } else if (report.refusal() == null) {
        throw new IOException(setback());
      } else if (hasPredecessor
          || (!report.isRefusalProven() && settings.rendezvous().mayBeStale())) {
        throw new IOException("the rank there refused: " + report.refusal());
      }
      throw refused(ErrorClass.ARG);
    } finally {
      engine.unlock();
    }
  }

  private void awaitAnswer() {
    BooleanSupplier answered = () -> report.isAdmitted() || isSettled();
    while (!engine.get(() -> awaitFor(answered, Math.min(nanosLeft(), RECHECK_NANOS)))
        && nanosLeft() > 0
        && !settings.rendezvous().hasMoved()) {
      notice("rank 0, which does not answer,");
    }
  }

  private boolean awaitFor(BooleanSupplier condition, long nanos) {
    return waiter.await(_ -> condition.getAsBoolean(), 0, nanos, null);
  }

  private String setback() {
    return requireNonNullElse(report.setback(), "it did not answer");
  }

  private RmaException refused(ErrorClass kind) {
    return new RmaException(
        kind,
        "rank 0 at %s refused rank %d: %s"
            .formatted(settings.rendezvous(), settings.rank(), report.refusal()));
  }

  /** Says once for whom this rank waits. The caller does not hold the engine lock. */
  private void notice(String awaited) {
    if (!noticed && platform.nanoTime() - start >= NOTICE_NANOS) {
      noticed = true;
      Log.warnNow(
          "rank %d is still waiting for %s at %s, for up to %s%s"
              .formatted(
                  settings.rank(),
                  awaited,
                  settings.rendezvous(),
                  limit(),
                  settings.rendezvous().advice()));
    }
  }

  private @Nullable String ended() {
    OptionalInt rank = settings.rendezvous().endedRank();
    if (rank.isEmpty()) {
      return null;
    } else if (!mayBeLate) {
      return "rank " + rank.getAsInt() + " ended without joining";
    }
    return settings.rendezvous().isLost(rank.getAsInt())
        ? "rank " + rank.getAsInt() + " has ended for good, so the job will not ask for this rank"
        : null;
  }

  private boolean isSettled() {
    return isIn() || report.refusal() != null || report.setback() != null;
  }

  private Member listen(InetSocketAddress rankZero, int port, Consumer<RmaException> apologise) {
    Placement placement;
    var endpoints = new HashMap<String, InetSocketAddress>();
    try {
      placement = Placement.of(settings, rankZero);
      boolean oneHost = placement.bound().isLoopbackAddress();
      endpoints.putAll(engine.get(() -> setup.listenOnRdma(oneHost)));
    } catch (RmaException e) {
      if (excuse == null) {
        apologise.accept(e);
      }
      throw e;
    }
    int bound = bind(new InetSocketAddress(placement.bound(), port));
    endpoints.put(Transport.TCP.name(), new InetSocketAddress(placement.announced(), bound));
    if (localPeers.isWilling()) {
      // A link over shared memory begins as one over TCP.
      endpoints.put(Transport.SHM.name(), endpoints.get(Transport.TCP.name()));
    }
    return new Member(platform.host(), endpoints, addressBook.token(), platform.pid());
  }

  private int bind(InetSocketAddress address) {
    while (true) {
      try {
        return tcp.listen(address).getPort();
      } catch (IOException e) {
        if (!hasPredecessor || !(e instanceof BindException) || nanosLeft() <= 0) {
          throw new RmaException(
              ErrorClass.OTHER, "cannot listen on " + address + ": " + e.getMessage(), e);
        }
      }
      pause("the job before this one to end");
    }
  }

  private interface Attempt {
    InetSocketAddress run() throws IOException;
  }

  private InetSocketAddress retry(Attempt attempt) {
    IOException reason = null;
    while (true) {
      boolean late = nanosLeft() < RECHECK_NANOS;
      try {
        return attempt.run();
      } catch (IOException e) {
        // An attempt that the deadline cut short says less than the one before it.
        reason = reason != null && late && nanosLeft() <= 0 ? reason : e;
        if (nanosLeft() <= 0) {
          throw new RmaException(
              ErrorClass.PROC_FAILED,
              "rank %d could not reach rank 0 at %s within %s: %s%s"
                  .formatted(
                      settings.rank(),
                      settings.rendezvous(),
                      limit(),
                      reason.getMessage(),
                      settings.rendezvous().advice()),
              reason);
        }
      }
      pause("rank 0 (" + reason.getMessage() + ")");
    }
  }

  private void pause(String awaited) {
    String ended = ended();
    if (ended != null) {
      throw new RmaException(ErrorClass.PROC_FAILED, ended);
    }
    notice(awaited);
    engine.locked(() -> awaitFor(() -> false, pauseNanos));
    pauseNanos = Math.min(pauseNanos + pauseNanos / 4, MAX_PAUSE_NANOS);
  }

  private String limit() {
    return settings.joinTimeout().toMillis() / 1000.0 + " s";
  }

  private long nanosLeft() {
    return start + settings.joinTimeout().toNanos() - platform.nanoTime();
  }
}
