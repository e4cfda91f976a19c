package dev.oriel.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.bootstrap.Handshaker;
import dev.oriel.bootstrap.LocalPeers;
import dev.oriel.bootstrap.NetworkSetup;
import dev.oriel.bootstrap.Placement;
import dev.oriel.config.Claims;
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
  private final Platform platform;
  private final Waiter waiter;
  private final Handshaker handshaker;
  private final LocalPeers localPeers;
  private final NetworkSetup setup;
  private final Network tcp;
  private final long start;
  private final boolean hasPredecessor;

  /** Why this rank cannot join, if it has come only to say so. */
  private final @Nullable String excuse;

  private long pauseNanos = FIRST_PAUSE_NANOS;
  private boolean noticed;

  Startup(
      Settings settings,
      Platform platform,
      Engine engine,
      Waiter waiter,
      AddressBook addressBook,
      Handshaker handshaker,
      LocalPeers localPeers,
      NetworkSetup setup,
      @Nullable String excuse) {
    this.settings = settings;
    this.platform = platform;
    this.engine = engine;
    this.waiter = waiter;
    this.addressBook = addressBook;
    this.handshaker = handshaker;
    this.localPeers = localPeers;
    this.setup = setup;
    this.excuse = excuse;
    start = platform.nanoTime();
    hasPredecessor = Claims.hasPredecessor(settings);
    tcp = engine.get(setup::openTcp);
  }

  /** Meets the others. If this rank finds that it cannot, it first runs {@code apologise}. */
  void meet(Consumer<RmaException> apologise) {
    if (settings.rank() == 0) {
      host(apologise);
    } else {
      report(apologise);
    }
  }

  private void host(Consumer<RmaException> apologise) {
    InetSocketAddress planned = retry(settings.rendezvous()::plannedAddress);
    Member own = listen(planned, planned.getPort(), apologise);
    try {
      settings.rendezvous().publish(requireNonNull(own.endpoints().get(Transport.TCP.name())));
      gather(own);
      // A complete address book never changes, so it needs no lock.
      settings.rendezvous().publishRanks(addressBook.tcpEndpoints());
    } catch (IOException e) {
      throw new RmaException(
          ErrorClass.OTHER,
          "cannot write " + settings.rendezvous() + ": " + e + settings.rendezvous().advice(),
          e);
    } finally {
      settings.rendezvous().withdraw();
    }
  }

  private void gather(Member own) {
    if (excuse != null) {
      engine.locked(
          () -> {
            addressBook.giveUp("rank 0 cannot join: " + excuse);
            awaitFor(() -> addressBook.hasToldAll() && handshaker.isEmpty(), nanosLeft());
          });
      Claims.leave(settings);
      throw new RmaException(ErrorClass.PROC_FAILED, excuse);
    }
    engine.locked(() -> addressBook.open(own));
    long unharmedAt = start;
    String ended = null;
    while (true) {
      String absent;
      engine.lock();
      try {
        if (awaitFor(addressBook::isComplete, Math.min(nanosLeft(), RECHECK_NANOS))) {
          return;
        }
        absent = addressBook.callAbsent();
        long now = platform.nanoTime();
        unharmedAt = addressBook.loss() == null ? now : unharmedAt;
        String reason = now - unharmedAt > NOTICE_NANOS ? addressBook.loss() : ended;
        if (reason == null && nanosLeft() <= 0) {
          reason = absent + " did not join within " + limit() + settings.rendezvous().advice();
        }
        if (reason != null) {
          addressBook.giveUp(reason);
          awaitFor(handshaker::isEmpty, GRACE_NANOS);
          throw new RmaException(ErrorClass.PROC_FAILED, reason);
        }
      } finally {
        engine.unlock();
      }
      notice(absent);
      ended = ended();
    }
  }

  private void report(Consumer<RmaException> apologise) {
    InetSocketAddress rankZero = retry(settings.rendezvous()::locate);
    Member member = listen(rankZero, 0, apologise);
    Handshake own =
        excuse == null ? member : new Handshake.Refusal(Handshake.Kind.FINAL, excuse, "");
    retry(() -> reportOnce(own));
    // Rank 0 started its clock before now, and it alone can say who is missing.
    long limit = platform.nanoTime() + settings.joinTimeout().toNanos() + GRACE_NANOS;
    while (true) {
      String absent;
      engine.lock();
      try {
        boolean settled = awaitFor(this::isSettled, RECHECK_NANOS);
        if (addressBook.isComplete()) {
          return;
        } else if (addressBook.refusal() != null) {
          throw refused(ErrorClass.PROC_FAILED);
        } else if (settled || platform.nanoTime() - limit > 0) {
          throw new RmaException(
              ErrorClass.PROC_FAILED,
              "rank 0 at %s left before all had joined: %s"
                  .formatted(settings.rendezvous(), setback()));
        }
        absent = addressBook.absent();
      } finally {
        engine.unlock();
      }
      if (absent != null) {
        notice(absent);
      }
    }
  }

  /** Returns once rank 0 has admitted this rank. */
  private InetSocketAddress reportOnce(Handshake own) throws IOException {
    InetSocketAddress rankZero = settings.rendezvous().locate();
    engine.lock();
    try {
      addressBook.report(tcp.dial(rankZero), rankZero.getAddress(), own);
    } finally {
      engine.unlock();
    }
    awaitAnswer();
    engine.lock();
    try {
      if (addressBook.isAdmitted()) {
        return rankZero;
      } else if (addressBook.refusal() == null) {
        throw new IOException(setback());
      } else if (hasPredecessor
          || (!addressBook.isRefusalProven() && settings.rendezvous().mayBeStale())) {
        throw new IOException("the rank there refused: " + addressBook.refusal());
      }
      throw refused(ErrorClass.ARG);
    } finally {
      engine.unlock();
    }
  }

  private void awaitAnswer() {
    BooleanSupplier answered = () -> addressBook.isAdmitted() || isSettled();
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
    return requireNonNullElse(addressBook.setback(), "it did not answer");
  }

  private RmaException refused(ErrorClass kind) {
    return new RmaException(
        kind,
        "rank 0 at %s refused rank %d: %s"
            .formatted(settings.rendezvous(), settings.rank(), addressBook.refusal()));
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
    return rank.isEmpty() ? null : "rank " + rank.getAsInt() + " ended without joining";
  }

  private boolean isSettled() {
    return addressBook.isComplete()
        || addressBook.refusal() != null
        || addressBook.setback() != null;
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
    return new Member(platform.host(), endpoints);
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
