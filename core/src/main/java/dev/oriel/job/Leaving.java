package dev.oriel.job;

import dev.oriel.membership.Agreements;
import dev.oriel.membership.Departures;
import dev.oriel.membership.Membership;
import dev.oriel.message.Messenger;
import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.wire.Control.Simple;
import java.util.List;

/** The orderly end of a job: its ranks leave one by one, and it is finished once all have. */
public final class Leaving {
  private final Engine engine;
  private final Links links;
  private final JobSender sender;
  private final Contexts contexts;
  private final Membership membership;
  private final Messenger messenger;
  private final Agreements agreements;
  private final Departures departures;
  private boolean begun;

  public Leaving(
      Engine engine,
      Links links,
      JobSender sender,
      Contexts contexts,
      Membership membership,
      Messenger messenger,
      Agreements agreements) {
    this.engine = engine;
    this.links = links;
    this.sender = sender;
    this.contexts = contexts;
    this.membership = membership;
    this.messenger = messenger;
    this.agreements = agreements;
    departures = new Departures(links, membership, Contexts.JOB, sender::linked);
  }

  /** Announces that this rank makes no more calls. */
  public void begin() {
    begun = true;
    contexts.all().forEach(ContextHandler::onLeaving);
    agreements.closeAll();
    messenger.shut();
    sender.tellLinked(Simple.LEAVING);
    onDeparted(List.of(membership.self()));
    engine.changed();
    links.flush();
  }

  public boolean hasBegun() {
    return begun;
  }

  /** Takes anybody's word that some ranks have left. */
  void onDeparted(List<Integer> peers) {
    List<Integer> news = peers.stream().filter(membership::onDeparted).toList();
    if (!news.isEmpty()) {
      departures.spread();
      contexts.all().forEach(context -> news.forEach(context::onPeerLeft));
      finishIfAllGone();
    }
  }

  /** Takes a rank's word that the job is finished, which cannot be so before this one has left. */
  void onGoodbye() {
    if (begun) {
      finish();
    }
  }

  /** Tells new neighbours who has left. */
  void onRingChanged() {
    departures.spread();
  }

  void finishIfAllGone() {
    if (!membership.anyActive()) {
      finish();
    }
  }

  private void finish() {
    if (membership.finish()) {
      // This spares the others from taking the end of this rank's links for a failure.
      sender.tellLinked(Simple.GOODBYE);
    }
  }
}
