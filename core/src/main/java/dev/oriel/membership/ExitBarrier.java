package dev.oriel.membership;

import dev.oriel.wire.Control.Departed;
import dev.oriel.wire.Control.Scope;
import dev.oriel.wire.Peers;
import dev.oriel.wire.Team;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * The barrier that ends a window. It needs no waiting thread, so a rank can enter and walk away,
 * and it finishes once every rank has entered or failed.
 *
 * <p>It runs as a dissemination barrier. A failed rank would leave a hole in that, so after a
 * failure every rank tells every other directly. The caller holds the engine lock.
 */
public final class ExitBarrier {
  private final Peers peers;
  private final Team team;
  private final Runnable onDone;

  /** The ranks that have failed or have told this one directly. */
  private final BitSet accountedFor = new BitSet();

  private int roundsHeard;
  private int round;
  private boolean entered;
  private boolean direct;
  private boolean toldAll;
  private boolean done;

  public ExitBarrier(Peers peers, Team team, Runnable onDone) {
    this.peers = peers;
    this.team = team;
    this.onDone = onDone;
  }

  /** Answers a rank that is still in a barrier which this one has finished and forgotten. */
  public static void answerLate(Peers peers, int worldRank, Departed notice) {
    if (notice.scope() == Scope.SENDER) {
      peers.outbox(worldRank).send(notice.replyTo(), new Departed(Scope.EVERYBODY, 0, 0));
    }
  }

  public boolean isDone() {
    return done;
  }

  /** Says whom this rank is waiting for. */
  public String missing() {
    if (direct) {
      return "ranks "
          + IntStream.range(0, team.size())
              .filter(member -> !accountedFor.get(member))
              .limit(20)
              .boxed()
              .toList();
    }
    return "rank "
        + Math.floorMod(team.rank() - (1 << round), team.size())
        + (round == 0 ? "" : ", or one that it waits for,");
  }

  public void enter() {
    if (!entered) {
      entered = true;
      accountedFor.set(team.rank());
      beginRound();
      advance();
    }
  }

  public void onNotice(int member, Departed notice) {
    if (done) {
      answerLate(peers, team.worldRank(member), notice);
    } else if (notice.scope() == Scope.ROUND) {
      roundsHeard |= 1 << notice.round();
      advance();
    } else if (notice.scope() == Scope.SENDER) {
      account(member);
    } else if (entered) {
      finish();
    }
  }

  /** Stops waiting for a rank, because it has failed or has said directly that it has entered. */
  public void account(int member) {
    accountedFor.set(member);
    direct = true;
    advance();
  }

  private void advance() {
    if (!entered || done) {
      return;
    }
    while (hasRound() && (roundsHeard >> round & 1) != 0) {
      round++;
      beginRound();
    }
    if (hasRound() && direct && !toldAll) {
      toldAll = true;
      for (int member = 0; member < team.size(); member++) {
        if (member != team.rank()) {
          tell(member, Scope.SENDER);
        }
      }
    }
    if (!hasRound() || accountedFor.cardinality() == team.size()) {
      finish();
    }
  }

  private void finish() {
    done = true;
    if (!toldAll) {
      // Those who told this rank directly are waiting to hear from it.
      accountedFor.stream()
          .filter(member -> member != team.rank())
          .forEach(member -> tell(member, Scope.EVERYBODY));
    }
    onDone.run();
  }

  private boolean hasRound() {
    return 1L << round < team.size();
  }

  private void beginRound() {
    if (hasRound()) {
      tell((team.rank() + (1 << round)) % team.size(), Scope.ROUND);
      // Only a link would show that the awaited rank has failed.
      var _ = peers.outbox(team.worldRank(Math.floorMod(team.rank() - (1 << round), team.size())));
    }
  }

  private void tell(int member, Scope scope) {
    team.send(peers, member, new Departed(scope, round, team.ownContext()));
  }
}
