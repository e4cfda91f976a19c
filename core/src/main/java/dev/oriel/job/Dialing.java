package dev.oriel.job;

import dev.oriel.Transport;
import dev.oriel.bootstrap.Connector;
import dev.oriel.bootstrap.Lobby;
import dev.oriel.membership.Contacts;
import dev.oriel.membership.Membership;
import dev.oriel.membership.RollCall;
import dev.oriel.progress.Links;
import dev.oriel.spi.Link;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Task;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells handshakes how things stand with a peer, and the roll call what they have found. */
public record Dialing(
    Links links,
    Membership membership,
    Contacts contacts,
    RollCall rollCall,
    RankFailures failures,
    Shutdown shutdown,
    boolean requiresMajority)
    implements Connector.Listener, Lobby.Holders {

  @Override
  public boolean isLinked(int peer) {
    return links.isLinked(peer);
  }

  @Override
  public boolean isSevered(int peer) {
    return contacts.severance(peer) != null;
  }

  @Override
  public boolean hasFailed(int peer) {
    return membership.failure(peer) != null;
  }

  @Override
  public @Nullable String expulsion(int peer) {
    if (hasFailed(peer)) {
      return membership.notice(peer).reason();
    }
    return membership.isBygone(peer) ? "the job has gone on without it" : contacts.shunning(peer);
  }

  @Override
  public void linked(int peer, Transport transport, Link link, Inbox inbox) {
    links.linked(peer, transport, link, inbox);
  }

  @Override
  public void unlinked(int peer, Connector.Outcome outcome, String reason) {
    if (membership.isFinished()) {
      failures.expel(peer, reason);
      return;
    }
    switch (outcome) {
      case NO_ANSWER -> contacts.onSetback(peer, reason, false);
      case OWN_TROUBLE -> contacts.onSetback(peer, reason, true);
      case VACANT -> rollCall.onVacant(peer, reason);
      case ALIVE -> rollCall.onAlive(peer, reason);
      case EXPELLED -> {
        if (requiresMajority) {
          shutdown.onExpelled(peer, reason);
        } else {
          rollCall.onAlive(peer, "it has gone on without this rank");
        }
      }
    }
  }

  @Override
  public void schedule(Task task, long delayNanos) {
    links.schedule(task, delayNanos);
  }

  @Override
  public void hail(int worldRank, Consumer<Boolean> answers) {
    int holder = membership.holder(worldRank);
    if (holder == Membership.NOBODY || holder == membership.self()) {
      answers.accept(holder != Membership.NOBODY);
    } else {
      rollCall.hail(holder, answers);
    }
  }
}
