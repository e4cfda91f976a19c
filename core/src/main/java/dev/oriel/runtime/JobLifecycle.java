package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.bootstrap.Handshaker;
import dev.oriel.membership.ExitBarrier;
import dev.oriel.membership.Membership;
import dev.oriel.message.Messenger;
import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.PeerListener;
import dev.oriel.progress.Waiter;
import dev.oriel.spi.Network;
import dev.oriel.support.Platform;
import dev.oriel.support.Recordings;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.ProtocolViolation;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.stream.IntStream;

/** What the coming and going of ranks, this one too, means for the job and for every context. */
final class JobLifecycle implements ContextHandler, PeerListener {
  private static final long ABORT_NANOS = 2_000_000_000L;

  /** How long the last words of a finished job may take to get out. */
  private static final long FAREWELL_NANOS = 5_000_000_000L;

  private static final Control GOODBYE =
      new Control.Departed(Control.Scope.EVERYBODY, 0, Contexts.JOB);

  private final Engine engine;
  private final Platform platform;
  private final Links links;
  private final Waiter waiter;
  private final Contexts contexts;
  private final Membership membership;
  private final Messenger messenger;
  private final Handshaker handshaker;
  private final Collection<Network> networks;
  private final Team job;
  private final ExitBarrier exitBarrier;
  private boolean leaving;

  JobLifecycle(
      Engine engine,
      Platform platform,
      Links links,
      Waiter waiter,
      Contexts contexts,
      Membership membership,
      Messenger messenger,
      Handshaker handshaker,
      Collection<Network> networks,
      Team job) {
    this.engine = engine;
    this.platform = platform;
    this.links = links;
    this.waiter = waiter;
    this.contexts = contexts;
    this.membership = membership;
    this.messenger = messenger;
    this.handshaker = handshaker;
    this.networks = networks;
    this.job = job;
    // The goodbye spares the others from taking this rank's closing links for a failure.
    exitBarrier = new ExitBarrier(links, job, () -> tellAll(GOODBYE));
  }

  /** Announces that this rank makes no more calls. */
  void leave() {
    leaving = true;
    contexts.all().forEach(ContextHandler::onLeaving);
    messenger.shut();
    tellAll(Simple.LEAVING);
    exitBarrier.enter();
    engine.changed();
    links.flush();
  }

  boolean isLeaving() {
    return leaving;
  }

  /** Serves the others until all have left or failed, and then stops. */
  void linger() {
    try {
      waiter.await(_ -> exitBarrier.isDone(), 0, Platform.FOREVER, null);
      waiter.await(_ -> links.isFlushed(), 0, FAREWELL_NANOS, null);
    } catch (RmaException _) {
      // Stopped or interrupted: either way there is nothing more to serve.
    } finally {
      stop(Fault.CLOSED);
    }
  }

  /** Ends this rank's part in the job: closes its links, and makes all its calls throw. */
  void stop(Fault fault) {
    if (!engine.isStopped()) {
      engine.stop(fault);
      handshaker.closeAll();
      links.closeAll();
      contexts.all().forEach(context -> context.onStopped(fault));
      networks.forEach(Network::close);
    }
  }

  void abort(Team team, int status) {
    try {
      for (int member = 0; member < team.size(); member++) {
        if (member != team.rank()) {
          job.send(links, team.worldRank(member), new Control.Abort(status));
        }
      }
      waiter.await(_ -> links.isFlushed(), 0, ABORT_NANOS, null);
    } finally {
      onAbort(job.rank(), status);
    }
  }

  @Override
  public boolean onControl(int peer, Control control, long head, MemorySegment body, long at) {
    if (control == Simple.HEARTBEAT) {
      return true;
    }
    int rank = job.memberOf(peer);
    switch (control) {
      case Simple.LEAVING -> membership.onLeft(rank);
      case Control.Departed notice -> exitBarrier.onNotice(rank, notice);
      case Control.Failed failed -> onRumour(rank, failed);
      case Control.Abort(int status) -> onAbort(rank, status);
      default -> throw new ProtocolViolation("it sent " + control + " to the job");
    }
    return true;
  }

  @Override
  public void onLinkOpened(int peer) {
    contexts.all().forEach(context -> context.onLinked(peer));
    if (peer >= job.size()) {
      return;
    } else if (leaving) {
      job.send(links, peer, Simple.LEAVING);
    }
    membership.crashed().forEach(rank -> job.send(links, peer, membership.notice(rank)));
    if (exitBarrier.isDone()) {
      job.send(links, peer, GOODBYE);
    }
  }

  /** Takes another rank's word that some rank has failed. */
  private void onRumour(int fromRank, Control.Failed failed) {
    int rank = failed.rank();
    if (rank < 0 || rank >= job.size()) {
      throw new ProtocolViolation(
          "it reported the failure of rank " + rank + ", which does not exist");
    } else if (rank == job.rank()) {
      onExpelled(fromRank, failed.reason());
    } else if (membership.failure(rank) == null && !(failed.hadLeft() && links.isLinked(rank))) {
      // A rank that left in good order may have last words on its own link, which will end too.
      if (failed.hadLeft()) {
        membership.onLeft(rank);
      }
      links.suspect(rank, failed.reason());
    }
  }

  /** Cuts a peer off, and only then frees its locks and fails the calls that need it. */
  @Override
  public void onLost(int peer, String reason) {
    if (peer == job.rank()) {
      recordFailure(peer, reason);
      stop(new Fault(ErrorClass.OTHER, "this rank cannot go on: " + reason));
      return;
    }
    Fault fault = membership.onFailed(peer, reason);
    if (fault == null || engine.isStopped()) {
      return;
    }
    boolean news = peer < job.size() && !exitBarrier.isDone();
    if (news) {
      // A rank that is cut off but alive, and has no room for this news, blames this one for the
      // closed link. So the others must hear first.
      ranks().forEach(rank -> links.outbox(rank).sendNow(Contexts.JOB, membership.notice(peer)));
    }
    links.close(peer);
    messenger.onFailed(peer);
    if (!exitBarrier.isDone()) {
      contexts.all().forEach(context -> context.onPeerFailed(peer, fault));
    }
    if (news) {
      if (!membership.hasLeft(peer)) {
        recordFailure(peer, reason);
      }
      closeRing();
      exitBarrier.account(peer);
    }
  }

  /** Links to the nearest live rank on each side. The ring keeps all watched, and all informed. */
  void closeRing() {
    for (int direction : new int[] {1, job.size() - 1}) {
      int rank = (job.rank() + direction) % job.size();
      while (membership.failure(rank) != null) {
        rank = (rank + direction) % job.size();
      }
      links.peer(rank);
    }
  }

  @Override
  public void onExpelled(int byRank, String reason) {
    recordFailure(job.rank(), reason);
    stop(
        new Fault(
            ErrorClass.PROC_FAILED,
            "this rank has been declared failed, as rank %d reports: %s"
                .formatted(byRank, reason)));
  }

  private void onAbort(int byRank, int status) {
    String reason = "rank %d aborted the job with status %d".formatted(byRank, status);
    // The system keeps the low eight bits, which must not turn a failure into success.
    platform.halt(status != 0 && (status & 0xFF) == 0 ? 1 : status, reason);
    stop(new Fault(ErrorClass.PROC_FAILED, reason));
  }

  private void tellAll(Control control) {
    ranks().forEach(rank -> job.send(links, rank, control));
  }

  /** Returns the linked peers that are ranks. */
  private IntStream ranks() {
    return links.linked().stream().mapToInt(peer -> peer.id).filter(peer -> peer < job.size());
  }

  private void recordFailure(int rank, String reason) {
    if (!engine.isStopped() && Recordings.mayRun()) {
      RankFailureEvent.emit(job.rank(), rank, reason);
    }
  }
}
