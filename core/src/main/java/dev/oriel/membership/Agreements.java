package dev.oriel.membership;

import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Ballot;
import dev.oriel.wire.Control.Stage;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import dev.oriel.wire.Team;
import dev.oriel.wire.Vote;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The {@link Agreement} of each communicator, from before it is made until after it is closed. */
public final class Agreements {
  /** A slower rank may need a closed communicator's last decision, so this many are kept. */
  private static final int MAX_CLOSED = 1024;

  /** Each rank sends a poll, a vote and a revocation at most before it has an answer. */
  private static final int MAX_EARLY = 3 << 16;

  private record Early(int peer, Control.AboutTeam message) {}

  private final Peers peers;
  private final Membership membership;
  private final int jobContext;
  private final Map<Integer, Agreement> byContext = new LinkedHashMap<>();
  private final Map<Integer, List<Early>> reserved = new HashMap<>();
  private final ArrayDeque<Integer> closed = new ArrayDeque<>();

  public Agreements(Peers peers, Membership membership, int jobContext) {
    this.peers = peers;
    this.membership = membership;
    this.jobContext = jobContext;
  }

  /** Keeps what faster ranks send to a communicator that this one has yet to make. */
  public void reserve(int context) {
    reserved.put(context, new ArrayList<>());
  }

  public Agreement open(Team team) {
    var agreement = new Agreement(peers, membership, team, jobContext);
    byContext.put(team.ownContext(), agreement);
    release(team.ownContext());
    return agreement;
  }

  /** Ends a communicator or a reservation. */
  public void close(int context) {
    release(context);
    Agreement agreement = byContext.get(context);
    if (agreement != null) {
      agreement.close();
      if (agreement.isBlank()) {
        byContext.remove(context);
      } else if (closed.add(context) && closed.size() > MAX_CLOSED) {
        byContext.remove(closed.removeFirst());
      }
    }
  }

  public void closeAll() {
    List.copyOf(reserved.keySet()).forEach(this::release);
    byContext.values().forEach(Agreement::close);
  }

  private void release(int context) {
    List<Early> early = reserved.remove(context);
    for (Early each : early == null ? List.<Early>of() : early) {
      try {
        onMessage(each.peer, each.message);
      } catch (ProtocolViolation e) {
        peers.cutOff(each.peer, "it broke the protocol: " + e.getMessage());
      }
    }
  }

  public void onFailure() {
    byContext.values().forEach(Agreement::onFailure);
  }

  public void onMessage(int peer, Control.AboutTeam message) {
    Agreement agreement = byContext.get(message.context());
    List<Early> early = reserved.get(message.context());
    if (agreement != null) {
      agreement.onMessage(peer, message);
    } else if (early != null && early.size() >= MAX_EARLY) {
      throw new ProtocolViolation("it keeps sending to a communicator that does not exist yet");
    } else if (early != null) {
      early.add(new Early(peer, message));
    } else if (!(message instanceof Ballot ballot)) {
      answerAbsent(peer, message, 0);
    } else if (ballot.stage() == Stage.POLL || ballot.stage() == Stage.VOTE) {
      answerAbsent(peer, message, ballot.sequence());
    }
  }

  private void answerAbsent(int peer, Control.AboutTeam message, long sequence) {
    var absent =
        new Ballot(
            /* context= */ message.replyTo(),
            /* replyTo= */ message.context(),
            sequence,
            Stage.ABSENT,
            Vote.NONE);
    peers.outbox(peer).send(jobContext, absent);
  }
}
