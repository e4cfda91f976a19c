package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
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
      int port = own.endpoints().values().iterator().next().getPort();
      settings.rendezvous().publish(new InetSocketAddress(planned.getAddress(), port));
    } catch (IOException e) {
      throw new RmaException(
          ErrorClass.OTHER, "cannot write " + settings.rendezvous() + ": " + e, e);
    }
    engine.locked(
        () -> {
          roll.open(own);
          if (!engine.await(_ -> roll.isComplete(), 0, Engine.ANYBODY, nanosLeft())) {
            String reason = roll.giveUp();
            engine.await(_ -> engine.conversations.isEmpty(), 0, Engine.ANYBODY, GRACE_NANOS);
            throw new RmaException(ErrorClass.PROC_FAILED, reason);
          }
        });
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
      engine.await(_ -> roll.isAdmitted() || isSettled(), 0, Engine.ANYBODY, nanosLeft());
      if (roll.isAdmitted()) {
        // Rank 0 started its clock before now, and it alone can say who is missing.
        engine.await(
            _ -> isSettled(), 0, Engine.ANYBODY, settings.joinTimeout().toNanos() + GRACE_NANOS);
      }
      if (roll.isComplete()) {
        return rankZero;
      } else if (roll.refusal() != null) {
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

  private boolean isSettled() {
    return roll.isComplete() || roll.refusal() != null || roll.setback() != null;
  }

  /** Listens on loopback if rank 0 is there, and otherwise on every interface. */
  private Member listen(InetSocketAddress rankZero, int port) {
    boolean loopback = rankZero.getAddress().isLoopbackAddress();
    if (!loopback && settings.secret().isEmpty()) {
      throw new RmaException(
          ErrorClass.ARG,
          "the rendezvous %s is not on loopback, so the job needs a secret: set ORIEL_SECRET or ORIEL_SECRET_FILE"
              .formatted(settings.rendezvous()));
    }
    var address =
        loopback ? new InetSocketAddress(rankZero.getAddress(), port) : new InetSocketAddress(port);
    try {
      var endpoints = new HashMap<>(Map.of(Transport.TCP.name(), tcp.listen(address)));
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
    engine.neighbourhood.checkRequirement();
    engine.waits.share(engine.neighbourhood.ranksOnHost());
    engine.roster.closeRing();
    engine.wakeAgent();
  }

  private interface Attempt {
    InetSocketAddress run() throws IOException;
  }

  private InetSocketAddress retry(Attempt attempt) {
    while (true) {
      try {
        return attempt.run();
      } catch (IOException e) {
        if (nanosLeft() <= 0) {
          throw new RmaException(
              ErrorClass.PROC_FAILED,
              "rank %d could not reach rank 0 at %s within %s s: %s"
                  .formatted(
                      settings.rank(),
                      settings.rendezvous(),
                      settings.joinTimeout().toMillis() / 1000.0,
                      e.getMessage()),
              e);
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
