package dev.oriel.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.bootstrap.Handshaker;
import dev.oriel.membership.Membership;
import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.Waiter;
import dev.oriel.spi.Network;
import dev.oriel.support.Platform;
import dev.oriel.support.Recordings;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.Team;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicInteger;

/** The ways in which this rank's part in the job ends. The caller holds the engine lock. */
public record Shutdown(
    Engine engine,
    Platform platform,
    Links links,
    JobSender sender,
    Waiter waiter,
    Contexts contexts,
    Membership membership,
    Handshaker handshaker,
    Collection<Network> networks) {
  private static final long ABORT_NANOS = 2_000_000_000L;

  /** How long the last words of a finished job may take to get out. */
  private static final long FAREWELL_NANOS = 5_000_000_000L;

  /** Serves the others until the job is finished, and then stops. */
  public void linger() {
    try {
      waiter.await(_ -> membership.isFinished(), 0, Platform.FOREVER, null);
      waiter.await(_ -> links.isFlushed(), 0, FAREWELL_NANOS, null);
    } catch (RmaException _) {
      // Stopped or interrupted: either way there is nothing more to serve.
    } finally {
      stop(Fault.CLOSED);
    }
  }

  /** Closes this rank's links, and makes all its calls throw. */
  public void stop(Fault fault) {
    if (!engine.isStopped()) {
      stopCalls(fault);
      closeLinks();
      networks.forEach(Network::close);
    }
  }

  /** Stops because this rank has found that it must. */
  public void resign(String reason) {
    fail(ErrorClass.PROC_FAILED, "this rank has been declared failed, since ", reason);
  }

  void onExpelled(int byPeer, String reason) {
    fail(
        ErrorClass.PROC_FAILED,
        "this rank has been declared failed, as rank " + PeerIds.rank(byPeer) + " reports: ",
        reason);
  }

  /**
   * Stops while the job goes on. The others take this rank's last word or its vacant address as
   * proof that it changes nothing more, so both wait until it has let go of their memory.
   */
  void fail(ErrorClass errorClass, String prefix, String reason) {
    if (engine.isStopped()) {
      return;
    }
    int self = membership.self();
    if (Recordings.mayRun()) {
      RankFailureEvent.emit(PeerIds.rank(self), PeerIds.rank(self), reason);
    }
    stopCalls(new Fault(errorClass, prefix + reason));
    var mapped = new AtomicInteger(1);
    Runnable unmapped =
        () -> {
          if (mapped.decrementAndGet() == 0) {
            networks.forEach(Network::close);
          }
        };
    for (ContextHandler context : contexts.all()) {
      mapped.incrementAndGet();
      context.unmapOthers(unmapped);
    }
    if (mapped.get() == 1) {
      sender.tellLinkedNow(new Control.Failed(self, reason, membership.hasDeparted(self)));
    }
    closeLinks();
    unmapped.run();
  }

  /** Ends the processes of a team, and this one last. */
  public void abort(Team team, int status) {
    try {
      for (int member = 0; member < team.size(); member++) {
        if (member != team.rank()) {
          sender.send(team.worldRank(member), new Control.Abort(status));
        }
      }
      waiter.await(_ -> links.isFlushed(), 0, ABORT_NANOS, null);
    } finally {
      onAbort(membership.self(), status);
    }
  }

  void onAbort(int byPeer, int status) {
    String reason =
        "rank %d aborted the job with status %d".formatted(PeerIds.rank(byPeer), status);
    // The system keeps the low eight bits, which must not turn a failure into success.
    platform.halt(status != 0 && (status & 0xFF) == 0 ? 1 : status, reason);
    stop(new Fault(ErrorClass.PROC_FAILED, reason));
  }

  private void stopCalls(Fault fault) {
    engine.stop(fault);
    contexts.all().forEach(context -> context.onStopped(fault));
  }

  private void closeLinks() {
    handshaker.closeAll();
    links.closeAll();
  }
}
