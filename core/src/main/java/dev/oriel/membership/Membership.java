package dev.oriel.membership;

import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Team;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What this rank knows about the others. A rank <em>leaves</em> by closing its cluster, and then
 * makes no more calls but still serves its windows. It <em>fails</em> when it can no longer be
 * reached, and has <em>crashed</em> if it failed without leaving. None of this is ever undone.
 */
public final class Membership {
  private record Failure(Fault fault, String reason) {}

  private final int jobSize;
  private final PeerTable<Failure> failures = new PeerTable<>();
  private final BitSet left = new BitSet();
  private final List<Integer> crashed = new ArrayList<>();
  private int absences;

  public Membership(int jobSize) {
    this.jobSize = jobSize;
  }

  public void onLeft(int worldRank) {
    left.set(worldRank);
    absences++;
  }

  /** Records a failure, and returns it unless it was known. Only a rank's counts as a crash. */
  public @Nullable Fault onFailed(int peer, String reason) {
    if (failure(peer) != null) {
      return null;
    } else if (!hasLeft(peer) && peer < jobSize) {
      crashed.add(peer);
    }
    absences++;
    String what = hasLeft(peer) ? " has left the cluster and ended: " : " has failed: ";
    var fault = new Fault(ErrorClass.PROC_FAILED, "rank " + peer + what + reason);
    return failures.add(peer, new Failure(fault, reason)).fault;
  }

  /** Returns what was observed of a rank that has failed, as others are told it. */
  public Control.Failed notice(int worldRank) {
    Failure failure = requireNonNull(failures.get(worldRank));
    return new Control.Failed(worldRank, failure.reason, hasLeft(worldRank));
  }

  public boolean hasLeft(int worldRank) {
    return left.get(worldRank);
  }

  /** Returns why a rank's agent cannot be reached, or null if it can. */
  public @Nullable Fault failure(int worldRank) {
    Failure failure = failures.get(worldRank);
    return failure == null ? null : failure.fault;
  }

  /** Returns why a rank will make no more calls, or null if it may. */
  public @Nullable Fault absence(int worldRank) {
    if (failure(worldRank) == null && hasLeft(worldRank)) {
      return new Fault(ErrorClass.PROC_FAILED, "rank " + worldRank + " has left the cluster");
    }
    return failure(worldRank);
  }

  /** Returns a number that grows whenever a rank leaves or fails. */
  public int absences() {
    return absences;
  }

  /** Returns the ranks that have crashed, in the order in which that became known. */
  public List<Integer> crashed() {
    return crashed;
  }

  /** Returns the failure of the team's crashed member number {@code skip}, counting from 0. */
  public @Nullable Fault crashIn(Team team, int skip) {
    for (int i = 0; i < crashed.size(); i++) {
      int rank = crashed.get(i);
      if (team.group().rankOf(rank).isPresent() && skip-- == 0) {
        return failure(rank);
      }
    }
    return null;
  }
}
