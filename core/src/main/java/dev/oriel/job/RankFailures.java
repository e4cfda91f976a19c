package dev.oriel.job;

import dev.oriel.ErrorClass;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.config.Settings;
import dev.oriel.membership.Agreements;
import dev.oriel.membership.Contacts;
import dev.oriel.membership.FailureDetector;
import dev.oriel.membership.Membership;
import dev.oriel.membership.RollCall;
import dev.oriel.message.Messenger;
import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.support.Platform;
import dev.oriel.support.Recordings;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.PeerIds;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Brings the signs of a failure to the roll call, and carries out what that decides. */
public final class RankFailures implements RollCall.Listener {
  public final Contacts contacts;
  public final RollCall rollCall;

  private final Engine engine;
  private final Links links;
  private final JobSender sender;
  private final Contexts contexts;
  private final Membership membership;
  private final Messenger messenger;
  private final Agreements agreements;
  private final Leaving leaving;
  private final Shutdown shutdown;
  private final Isolation isolation;

  /** The ranks that have left and ended, but whose last frames may still be on their links. */
  private final Map<Integer, String> ending = new HashMap<>();

  public RankFailures(
      Settings settings,
      Engine engine,
      Platform platform,
      Links links,
      JobSender sender,
      Contexts contexts,
      Membership membership,
      FailureDetector detector,
      Messenger messenger,
      AddressBook addressBook,
      Agreements agreements,
      Leaving leaving,
      Shutdown shutdown) {
    this.engine = engine;
    this.links = links;
    this.sender = sender;
    this.contexts = contexts;
    this.membership = membership;
    this.messenger = messenger;
    this.agreements = agreements;
    this.leaving = leaving;
    this.shutdown = shutdown;
    isolation = new Isolation(platform, links, contexts, addressBook);
    contacts = new Contacts(membership, detector, platform::nanoTime, isolation);
    rollCall =
        new RollCall(
            membership,
            contacts,
            detector,
            platform::nanoTime,
            links,
            Contexts.JOB,
            this,
            settings.requireMajority());
  }

  void onLinkEnded(int peer, String reason) {
    if (peer == membership.self()) {
      shutdown.fail(ErrorClass.OTHER, "this rank cannot go on: ", reason);
    } else if (membership.isFinished() || !membership.isMember(peer)) {
      expel(peer, reason);
    } else if (!engine.isStopped()) {
      contacts.onSevered(peer, reason);
      String end = ending.get(peer);
      if (end != null) {
        rollCall.onGone(peer, end);
      }
    }
  }

  /** Takes another rank's word that some rank has failed. */
  void onRumour(int from, Control.Failed failed) {
    int peer = failed.rank();
    if (membership.isFinished() || (peer != from && contacts.shunning(from) != null)) {
      return;
    } else if (peer == membership.self()) {
      shutdown.onExpelled(from, failed.reason());
    } else if (membership.isMember(peer)) {
      if (failed.hadLeft()) {
        leaving.onDeparted(List.of(peer));
      }
      if (failed.hadLeft() && peer != from && links.isLinked(peer)) {
        ending.put(peer, failed.reason());
      } else {
        rollCall.onGone(peer, failed.reason());
      }
    }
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
  public void onFailed(int peer, String reason) {
    links.afterLastFrames(peer, () -> expel(peer, reason));
  }

  /** Cuts a peer off, and only then frees its locks and fails the calls that need it. */
  public void expel(int peer, String reason) {
    boolean news = membership.isMember(peer) && !membership.isFinished();
    Fault fault = engine.isStopped() ? null : membership.onFailed(peer, reason);
    if (fault == null) {
      return;
    }
    ending.remove(peer);
    if (news) {
      sender.tellLinkedNow(membership.notice(peer));
    }
    links.close(peer);
    messenger.onFailed(peer);
    if (!membership.isFinished()) {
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
      leaving.finishIfAllGone();
    }
  }

  /** Links to the nearest member on each side. The ring keeps all watched, and all informed. */
  public void closeRing() {
    rollCall.onViewChanged();
    membership.neighbours().forEach(links::peer);
    leaving.onRingChanged();
  }
}
