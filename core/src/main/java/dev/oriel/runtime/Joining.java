package dev.oriel.runtime;

import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.Placement;
import dev.oriel.bootstrap.Roll;
import dev.oriel.bootstrap.Settings;
import dev.oriel.spi.Network;
import dev.oriel.spi.NetworkProvider;
import dev.oriel.wire.Handshake.Member;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;

/** Takes a new engine through the rendezvous. Ranks may start in any order. */
final class Joining {
  private static final long FIRST_PAUSE_NANOS = 2_000_000;
  private static final long MAX_PAUSE_NANOS = 100_000_000;

  /** How often a rank that gets no answer looks whether it has the right address. */
  private static final long RECHECK_NANOS = 1_000_000_000;

  /** Time for rank 0's last word to get out, and to arrive. */
  private static final long GRACE_NANOS = 2_000_000_000L;

  private final Engine engine;
  private final Settings settings;
  private final Roll roll;
  private final Network tcp;
  private final long deadline;
  private long pauseNanos = FIRST_PAUSE_NANOS;

  private Joining(Engine engine) {
    this.engine = engine;
    this.settings = engine.settings;
    this.roll = engine.roll;
    this.deadline = engine.platform.nanoTime() + settings.joinTimeout().toNanos();
    this.tcp = openTcp(engine);
  }

  static void join(Engine engine) {
    var joining = new Joining(engine);
    if (engine.settings.rank() == 0) {
      joining.host();
    } else {
      joining.report();
    }
    engine.locked(joining::settleIn);
  }

  private static Network openTcp(Engine engine) {
    for (NetworkProvider provider : engine.platform.providers()) {
      if (provider.transport() == Transport.TCP) {
        engine.lock();
        try {
          Network network = provider.open(engine.agent, engine.settings.rank());
          engine.agent.networks.put(Transport.TCP, network);
          return network;
        } catch (IOException e) {
          throw new RmaException(ErrorClass.OTHER, "TCP cannot be used: " + e.getMessage(), e);
        } finally {
          engine.unlock();
        }
      }
    }
    throw new RmaException(
        ErrorClass.OTHER,
        "no transport is on the class path; add the dependency dev.oriel:oriel-transport-tcp");
  }

  private void host() {
    InetSocketAddress planned = retry(settings.rendezvous()::plannedAddress);
    Member own = listen(planned, planned.getPort());
    try {
      settings.rendezvous().publish(requireNonNull(own.endpoints().get(Transport.TCP.name())));
      engine.locked(() -> gather(own));
      // A complete roll never changes, so it needs no lock.
      settings.rendezvous().publishRanks(roll.tcpEndpoints());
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
    roll.open(own);
    if (!engine.await(_ -> roll.isComplete(), 0, Engine.ANYBODY, nanosLeft())) {
      String reason = roll.giveUp();
      engine.await(_ -> engine.conversations.isEmpty(), 0, Engine.ANYBODY, GRACE_NANOS);
      throw new RmaException(ErrorClass.PROC_FAILED, reason + settings.rendezvous().advice());
    }
  }

  private void report() {
    Member own = listen(retry(settings.rendezvous()::locate), 0);
    retry(() -> reportOnce(own));
  }

  private InetSocketAddress reportOnce(Member own) throws IOException {
    InetSocketAddress rankZero = settings.rendezvous().locate();
    engine.lock();
    try {
      roll.report(tcp.dial(rankZero), rankZero.getAddress(), own);
      awaitAnswer();
      if (roll.isAdmitted()) {
        // Rank 0 started its clock before now, and it alone can say who is missing.
        engine.await(
            _ -> isSettled(), 0, Engine.ANYBODY, settings.joinTimeout().toNanos() + GRACE_NANOS);
      }
      if (roll.isComplete()) {
        return rankZero;
      } else if (roll.refusal() != null) {
        if (!roll.isAdmitted() && settings.rendezvous().mayBeStale()) {
          throw new IOException("the rank there refused: " + roll.refusal());
        }
        ErrorClass kind = roll.isAdmitted() ? ErrorClass.PROC_FAILED : ErrorClass.ARG;
        throw new RmaException(
            kind,
            "rank 0 at %s refused rank %d: %s"
                .formatted(settings.rendezvous(), settings.rank(), roll.refusal()));
      }
      throw new IOException(roll.setback() != null ? roll.setback() : "it did not answer");
    } finally {
      engine.unlock();
    }
  }

  private void awaitAnswer() {
    boolean answered;
    do {
      long nanos = Math.min(nanosLeft(), RECHECK_NANOS);
      answered = engine.await(_ -> roll.isAdmitted() || isSettled(), 0, Engine.ANYBODY, nanos);
    } while (!answered && nanosLeft() > 0 && !settings.rendezvous().hasMoved());
  }

  private boolean isSettled() {
    return roll.isComplete() || roll.refusal() != null || roll.setback() != null;
  }

  private Member listen(InetSocketAddress rankZero, int port) {
    Placement placement = Placement.of(settings, rankZero);
    var address = new InetSocketAddress(placement.bound(), port);
    try {
      var endpoint = new InetSocketAddress(placement.announced(), tcp.listen(address).getPort());
      var endpoints = new HashMap<>(Map.of(Transport.TCP.name(), endpoint));
      endpoints.putAll(RdmaSetup.listen(engine, address.getAddress().isLoopbackAddress()));
      if (engine.neighbourhood.isWilling()) {
        // A link over shared memory begins as one over TCP.
        endpoints.put(Transport.SHM.name(), endpoints.get(Transport.TCP.name()));
      }
      return new Member(engine.platform.host(), endpoints);
    } catch (IOException e) {
      throw new RmaException(
          ErrorClass.OTHER, "cannot listen on " + address + ": " + e.getMessage(), e);
    }
  }

  private void settleIn() {
    RdmaSetup.checkEverybody(engine);
    engine.neighbourhood.checkRequirement();
    engine.waits.share(engine.neighbourhood.ranksOnHost());
    engine.roster.closeRing();
    engine.wakeAgent();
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
              "rank %d could not reach rank 0 at %s within %s s: %s%s"
                  .formatted(
                      settings.rank(),
                      settings.rendezvous(),
                      settings.joinTimeout().toMillis() / 1000.0,
                      reason.getMessage(),
                      settings.rendezvous().advice()),
              reason);
        }
      }
      Waits.checkInterrupt();
      engine.platform.park(pauseNanos);
      pauseNanos = Math.min(pauseNanos + pauseNanos / 4, MAX_PAUSE_NANOS);
    }
  }

  private long nanosLeft() {
    return deadline - engine.platform.nanoTime();
  }
}
