package dev.oriel.membership;

import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Ballot;
import dev.oriel.wire.Control.Stage;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import dev.oriel.wire.Team;
import dev.oriel.wire.Vote;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One communicator's agreements, and the news of its revocation. Neither needs a waiting thread.
 *
 * <p>Votes go up a binomial tree, and the root's decision comes down. A rank whose parent is gone
 * turns to its nearest ancestor, or else to the lowest rank, which is the root. That decides only
 * once all its children have voted, and a child that knows an earlier decision sends that instead.
 * So all live ranks decide alike, given that a failure is reported only of a rank that has stopped.
 */
public final class Agreement {
  private static final int ROOT = -1;

  private static final class Round {
    final long sequence;
    final BitSet voted = new BitSet();
    final BitSet polled = new BitSet();
    final BitSet absent = new BitSet();

    /** Those who have polled this rank or voted here, and so wait for its word. */
    final BitSet waiting = new BitSet();

    @Nullable Vote votes;
    boolean entered;
    int votedAt = ROOT;

    Round(long sequence) {
      this.sequence = sequence;
    }

    void count(Vote vote) {
      votes = votes == null ? vote : votes.merge(vote);
    }
  }

  private final Peers peers;
  private final Membership membership;
  private final Team team;
  private final int jobContext;
  private final Map<Long, Round> rounds = new TreeMap<>();

  /** Who needs no more word of the revocation, and who cannot pass it on. */
  private final BitSet toldRevoked = new BitSet();

  private final BitSet forgotten = new BitSet();

  private Runnable onRevoked = () -> {};
  private long decided;
  private Vote decision = Vote.NONE;
  private boolean revoked;
  private boolean closed;

  Agreement(Peers peers, Membership membership, Team team, int jobContext) {
    this.peers = peers;
    this.membership = membership;
    this.team = team;
    this.jobContext = jobContext;
  }

  /** Casts this rank's vote in the next agreement. The last one has been decided. */
  public void enter(Vote vote) {
    Round round = rounds.computeIfAbsent(decided + 1, Round::new);
    round.entered = true;
    round.count(vote);
    advance();
  }

  /** Returns the decision of the agreement that was entered last, or null until there is one. */
  public @Nullable Vote decision() {
    return current() == null ? decision : null;
  }

  /** Says whom this rank is waiting for. */
  public String awaited() {
    Round round = current();
    return round == null
        ? "nobody"
        : "rank "
            + children(round).stream()
                .filter(child -> !round.voted.get(child))
                .findFirst()
                .orElse(round.votedAt)
            + ", or one that it waits for,";
  }

  /** Takes no part in agreements that this rank has not entered, so that nobody waits for it. */
  public void close() {
    closed = true;
    onRevoked = () -> {};
    for (Round round : List.copyOf(rounds.values())) {
      if (!round.entered) {
        rounds.remove(round.sequence);
        round.waiting.stream()
            .forEach(member -> send(member, round.sequence, Stage.ABSENT, Vote.NONE));
      }
    }
  }

  public boolean isClosed() {
    return closed;
  }

  /** Returns whether it knows nothing that another rank could need. */
  boolean isBlank() {
    return decided == 0 && rounds.isEmpty() && !revoked;
  }

  public void whenRevoked(Runnable action) {
    onRevoked = action;
    if (revoked) {
      action.run();
    }
  }

  public void revoke() {
    if (!revoked) {
      revoked = true;
      onRevoked.run();
    }
    spread();
  }

  /** Tells the ranks at each distance that is a power of two, or the next that can pass it on. */
  private void spread() {
    for (int distance = 1; revoked && distance < team.size(); distance *= 2) {
      int member = (team.rank() + distance) % team.size();
      while (member != team.rank() && (hasFailed(member) || forgotten.get(member))) {
        member = (member + 1) % team.size();
      }
      if (member != team.rank() && !toldRevoked.get(member)) {
        toldRevoked.set(member);
        send(member, new Control.Revoke(team.context(member), team.ownContext()));
      }
    }
  }

  void onFailure() {
    advance();
    spread();
  }

  void onMessage(int peer, Control.AboutTeam message) {
    int member = team.memberOf(peer);
    switch (message) {
      case Control.Revoke _ -> {
        toldRevoked.set(member);
        revoke();
      }
      case Ballot ballot when ballot.sequence() == 0 -> {
        forgotten.set(member);
        spread();
      }
      case Ballot ballot -> onBallot(member, ballot);
    }
  }

  private void onBallot(int member, Ballot ballot) {
    long sequence = ballot.sequence();
    boolean asks = ballot.stage() == Stage.POLL || ballot.stage() == Stage.VOTE;
    if (sequence <= decided || (closed && !rounds.containsKey(sequence))) {
      // Once the next agreement is decided, every live rank has had the decision of this one.
      if (asks && sequence >= decided) {
        boolean knows = sequence == decided;
        send(member, sequence, knows ? Stage.DECISION : Stage.ABSENT, knows ? decision : Vote.NONE);
      }
      return;
    } else if (sequence > decided + 2
        || ballot.vote().contexts().keySet().stream().anyMatch(m -> m < 0 || m >= team.size())) {
      throw new ProtocolViolation("it sent a ballot that fits no agreement");
    }
    Round round = rounds.computeIfAbsent(sequence, Round::new);
    round.waiting.set(member, asks);
    switch (ballot.stage()) {
      case POLL -> {}
      case VOTE -> {
        round.voted.set(member);
        round.count(ballot.vote());
      }
      case ABSENT -> round.absent.set(member);
      case DECISION -> {
        if (!round.entered) {
          throw new ProtocolViolation("it sent a decision for which this rank has not voted");
        }
        decide(round, ballot.vote());
      }
    }
    advance();
  }

  private @Nullable Round current() {
    Round round = rounds.get(decided + 1);
    return round != null && round.entered ? round : null;
  }

  private void advance() {
    Round round = current();
    if (round == null || round.votes == null) {
      return;
    }
    boolean complete = true;
    for (int child : children(round)) {
      complete &= round.voted.get(child);
      if (!round.voted.get(child) && !round.polled.get(child)) {
        round.polled.set(child);
        send(child, round.sequence, Stage.POLL, Vote.NONE);
      }
    }
    int parent = parent(round);
    if (complete && parent == ROOT) {
      decide(round, withFailures(round.votes));
    } else if (complete && parent != round.votedAt) {
      round.votedAt = parent;
      send(parent, round.sequence, Stage.VOTE, withFailures(round.votes));
    }
  }

  /** Strikes out the ranks that have failed, even if they had voted. */
  private Vote withFailures(Vote votes) {
    if (votes.contexts().isEmpty()) {
      return votes;
    }
    var contexts = new TreeMap<>(votes.contexts());
    for (int peer : membership.failed()) {
      team.group().rankOf(peer).ifPresent(member -> contexts.put(member, Vote.FAILED));
    }
    return new Vote(votes.call(), votes.flags(), contexts, votes.newcomers(), votes.setback());
  }

  private void decide(Round round, Vote outcome) {
    rounds.remove(round.sequence);
    decided = round.sequence;
    decision = outcome;
    round.waiting.stream().forEach(member -> send(member, decided, Stage.DECISION, outcome));
  }

  private int parent(Round round) {
    for (int member = team.rank(); member > 0; ) {
      member &= member - 1;
      if (!isGone(round, member)) {
        return member;
      }
    }
    for (int member = 0; member < team.rank(); member++) {
      if (!isGone(round, member)) {
        return member;
      }
    }
    return ROOT;
  }

  private List<Integer> children(Round round) {
    var children = new ArrayList<Integer>();
    addChildren(round, team.rank(), children);
    if (team.rank() > 0 && parent(round) == ROOT) {
      addChildren(round, 0, children);
    }
    return children;
  }

  private void addChildren(Round round, int member, List<Integer> children) {
    int span = member == 0 ? team.size() : Integer.lowestOneBit(member);
    for (int distance = 1; distance < span && member + distance < team.size(); distance *= 2) {
      int child = member + distance;
      if (isGone(round, child)) {
        addChildren(round, child, children);
      } else if (child != team.rank()) {
        children.add(child);
      }
    }
  }

  private boolean isGone(Round round, int member) {
    return round.absent.get(member) || hasFailed(member);
  }

  private boolean hasFailed(int member) {
    return membership.failure(team.worldRank(member)) != null;
  }

  private void send(int member, long sequence, Stage stage, Vote vote) {
    send(member, new Ballot(team.context(member), team.ownContext(), sequence, stage, vote));
  }

  private void send(int member, Control control) {
    peers.outbox(team.worldRank(member)).send(jobContext, control);
  }
}
