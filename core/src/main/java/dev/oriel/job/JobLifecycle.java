package dev.oriel.job;

import dev.oriel.ErrorClass;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.config.Settings;
import dev.oriel.membership.Agreements;
import dev.oriel.membership.Contacts;
import dev.oriel.membership.Departures;
import dev.oriel.membership.FailureDetector;
import dev.oriel.membership.Membership;
import dev.oriel.membership.RollCall;
import dev.oriel.message.Messenger;
import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.PeerListener;
import dev.oriel.support.Platform;
import dev.oriel.support.Recordings;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Handshake.Seat;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Takes the news of ranks that come, leave and fail, to the other ranks and to every context. */
public final class JobLifecycle implements ContextHandler, PeerListener, RollCall.Listener {
  public final Contacts contacts;
  public final RollCall rollCall;
  public final Agreements agreements;

  private final Engine engine;
  private final Links links;
  private final Contexts contexts;
  private final Membership membership;
  private final Messenger messenger;
  private final AddressBook addressBook;
  private final Shutdown shutdown;
  private final Isolation isolation;
  private final Departures departures;

  /** The ranks that have left and ended, but whose last frames may still be on their links. */
  private final Map<Integer, String> ending = new HashMap<>();

  private boolean leaving;
  private boolean finished;

  public JobLifecycle(
      Settings settings,
      Engine engine,
      Platform platform,
      Links links,
      Contexts contexts,
      Membership membership,
      FailureDetector detector,
      Messenger messenger,
      AddressBook addressBook,
      Shutdown shutdown) {
    this.engine = engine;
    this.links = links;
    this.contexts = contexts;
    this.membership = membership;
    this.messenger = messenger;
    this.addressBook = addressBook;
    this.shutdown = shutdown;
    isolation = new Isolation(platform, links, contexts, addressBook);
    contacts = new Contacts(membership, detector, platform::nanoTime, isolation);
    departures = new Departures(links, membership, Contexts.JOB, this::ranks);
    agreements = new Agreements(links, membership, Contexts.JOB);
    rollCall =
        new RollCall(
            membership,
            contacts,
            detector,
            platform::nanoTime,
            links,
            this,
            settings.requireMajority());
  }

  /** Announces that this rank makes no more calls. */
  public void leave() {
    leaving = true;
    contexts.all().forEach(ContextHandler::onLeaving);
    agreements.closeAll();
    messenger.shut();
    tellAll(Simple.LEAVING);
    onDeparted(List.of(membership.self()));
    engine.changed();
    links.flush();
  }

  public boolean isLeaving() {
    return leaving;
  }

  /** Returns whether every rank has left or failed. */
  public boolean isFinished() {
    return finished;
  }

  @Override
  public void hold(boolean lapsed) {
    engine.setOnHold(lapsed);
    if (lapsed) {
      contexts.all().forEach(ContextHandler::onHold);
    }
  }

  @Override
  public void resign(String reason) {
    shutdown.resign(reason);
  }

  @Override
  public void onStopped(Fault fault) {
    rollCall.end();
  }

  @Override
  public boolean onControl(int peer, Control control, long head, MemorySegment body, long at) {
    if (control == Simple.HEARTBEAT) {
      return true;
    } else if (!membership.isRank(peer)) {
      throw new ProtocolViolation("it addressed the job, of which it is no rank");
    }
    switch (control) {
      case Simple.LEAVING -> {
        membership.onLeft(peer);
        onDeparted(List.of(peer));
      }
      case Simple.GOODBYE -> finishIf(leaving);
      case Control.Left left -> onDeparted(membership.newsIn(left).boxed().toList());
      case Control.Failed failed -> onRumour(peer, failed);
      case Control.Joined joined -> onJoined(joined.seat(), peer, joined.settled());
      case Control.Roll roll -> rollCall.onRoll(peer, roll);
      case Control.Dispute dispute -> rollCall.onDispute(peer, dispute);
      case Control.AboutTeam message -> agreements.onMessage(peer, message);
      case Control.Abort(int status) -> shutdown.onAbort(peer, status);
      default -> throw new ProtocolViolation("it sent " + control + " to the job");
    }
    return true;
  }

  /** Tells a rank all the news that it would have had, had the link been open. */
  @Override
  public void onLinkOpened(int peer) {
    contexts.all().forEach(context -> context.onLinked(peer));
    if (!membership.isRank(peer)) {
      return;
    } else if (leaving) {
      send(peer, Simple.LEAVING);
    }
    membership.failed().forEach(rank -> send(peer, membership.notice(rank)));
    if (membership.generation() > 0) {
      membership
          .members()
          .filter(one -> PeerIds.generation(one) > 0)
          .forEach(one -> send(peer, joined(one)));
    }
    if (finished) {
      send(peer, Simple.GOODBYE);
    }
    rollCall.onLinked(peer);
  }

  @Override
  public void onLinkEnded(int peer, String reason) {
    if (peer == membership.self()) {
      shutdown.fail(ErrorClass.OTHER, "this rank cannot go on: ", reason);
    } else if (finished || !membership.isMember(peer)) {
      expel(peer, reason);
    } else if (!engine.isStopped()) {
      contacts.onSevered(peer, reason);
      String end = ending.get(peer);
      if (end != null) {
        rollCall.onGone(peer, end);
      }
    }
  }

  private void onDeparted(List<Integer> peers) {
    List<Integer> news = peers.stream().filter(membership::onDeparted).toList();
    if (!news.isEmpty()) {
      departures.spread();
      contexts.all().forEach(context -> news.forEach(context::onPeerLeft));
      finishIf(!membership.anyActive());
    }
  }

  private void finishIf(boolean allGone) {
    if (allGone && !finished) {
      finished = true;
      membership.members().forEach(membership::onDeparted);
      rollCall.end();
      // This spares the others from taking the end of this rank's links for a failure.
      tellAll(Simple.GOODBYE);
    }
  }

  /** Takes another rank's word that some rank has failed. */
  private void onRumour(int from, Control.Failed failed) {
    int peer = failed.rank();
    if (finished || (peer != from && contacts.shunning(from) != null)) {
      return;
    } else if (peer == membership.self()) {
      shutdown.onExpelled(from, failed.reason());
    } else if (membership.isMember(peer)) {
      if (failed.hadLeft()) {
        onDeparted(List.of(peer));
      }
      if (failed.hadLeft() && peer != from && links.isLinked(peer)) {
        ending.put(peer, failed.reason());
      } else {
        rollCall.onGone(peer, failed.reason());
      }
    }
  }

  /** Adds a newcomer that another rank has described, and passes that on. */
  void onJoined(Seat seat, int informant, boolean settled) {
    int peer = seat.peer();
    int rank = PeerIds.rank(peer);
    if (peer > membership.lastHolder(rank)
        && !membership.isBygone(peer)
        && rank != PeerIds.rank(membership.self())) {
      if (membership.holder(rank) != Membership.NOBODY) {
        expel(membership.holder(rank), "another process has taken its place");
      }
      addressBook.add(seat, informant);
      membership.add(peer, settled);
      tellAll(joined(peer));
      closeRing();
    } else if (settled) {
      settle(peer);
    }
  }

  /** Learns that every survivor knows of a newcomer. */
  void settle(int peer) {
    if (membership.settle(peer)) {
      tellAll(joined(peer));
    }
  }

  private Control joined(int peer) {
    return new Control.Joined(new Seat(peer, addressBook.member(peer)), membership.isSettled(peer));
  }

  @Override
  public void onFailed(int peer, String reason) {
    links.afterLastFrames(peer, () -> expel(peer, reason));
  }

  /** Cuts a peer off, and only then frees its locks and fails the calls that need it. */
  public void expel(int peer, String reason) {
    boolean news = membership.isMember(peer) && !finished;
    Fault fault = engine.isStopped() ? null : membership.onFailed(peer, reason);
    if (fault == null) {
      return;
    }
    ending.remove(peer);
    if (news) {
      ranks().forEach(rank -> links.outbox(rank).sendNow(Contexts.JOB, membership.notice(peer)));
    }
    links.close(peer);
    messenger.onFailed(peer);
    if (!finished) {
      contexts.all().forEach(context -> context.onPeerFailed(peer, fault));
    }
    if (news) {
      if (!membership.hasDeparted(peer)) {
        if (Recordings.mayRun()) {
          RankFailureEvent.emit(PeerIds.rank(membership.self()), PeerIds.rank(peer), reason);
        }
        isolation.report(peer, false, fault.reason());
      }
      rollCall.forget(peer);
      agreements.onFailure();
      closeRing();
      finishIf(!membership.anyActive());
    }
  }

  /** Links to the nearest member on each side. The ring keeps all watched, and all informed. */
  public void closeRing() {
    rollCall.onViewChanged();
    membership.neighbours().forEach(links::peer);
    departures.spread();
  }

  @Override
  public void send(int peer, Control control) {
    links.outbox(peer).send(Contexts.JOB, control);
  }

  private void tellAll(Control control) {
    ranks().forEach(rank -> send(rank, control));
  }

  /** Returns the linked peers that are ranks. */
  private IntStream ranks() {
    return links.linked().stream().mapToInt(peer -> peer.id).filter(membership::isRank);
  }
}
