package dev.oriel.job;

import dev.oriel.membership.Agreements;
import dev.oriel.membership.Membership;
import dev.oriel.progress.ContextHandler;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.PeerListener;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Hands each message to the job, and the opening and end of each link, to the part that acts. */
public record JobFrames(
    JobSender sender,
    Contexts contexts,
    Membership membership,
    Agreements agreements,
    Arrivals arrivals,
    Leaving leaving,
    RankFailures failures,
    Shutdown shutdown)
    implements ContextHandler, PeerListener {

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
        leaving.onDeparted(List.of(peer));
      }
      case Simple.GOODBYE -> leaving.onGoodbye();
      case Control.Left left -> leaving.onDeparted(membership.newsIn(left).boxed().toList());
      case Control.Failed failed -> failures.onRumour(peer, failed);
      case Control.Joined joined -> arrivals.onJoined(joined.seat(), peer, joined.settled());
      case Control.Roll roll -> failures.rollCall.onRoll(peer, roll);
      case Control.Dispute dispute -> failures.rollCall.onDispute(peer, dispute);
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
    } else if (leaving.hasBegun()) {
      sender.send(peer, Simple.LEAVING);
    }
    membership.failed().forEach(rank -> sender.send(peer, membership.notice(rank)));
    arrivals.introduceAll(peer);
    if (membership.isFinished()) {
      sender.send(peer, Simple.GOODBYE);
    }
    failures.rollCall.onLinked(peer);
  }

  @Override
  public void onLinkEnded(int peer, String reason) {
    failures.onLinkEnded(peer, reason);
  }

  @Override
  public void onStopped(Fault fault) {
    failures.rollCall.end();
  }
}
