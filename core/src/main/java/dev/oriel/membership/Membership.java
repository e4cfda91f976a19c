package dev.oriel.membership;

import dev.oriel.ErrorClass;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What this rank knows about the others. A rank <em>leaves</em> by closing its cluster, and then
 * makes no more calls but still serves its windows. It <em>fails</em> when it can no longer be
 * reached, and has <em>crashed</em> if it failed without leaving. None of this is ever undone.
 */
public final class Membership {
  private final @Nullable Fault[] failures;
  private final Map<Integer, String> reasons = new HashMap<>();
  private final BitSet left = new BitSet();
  private final List<Integer> crashed = new ArrayList<>();

  public Membership(int jobSize) {
    failures = new Fault[jobSize];
  }

  public void onLeft(int worldRank) {
    left.set(worldRank);
  }

  /** Records a failure, and returns it unless it was known. */
  public @Nullable Fault onFailed(int worldRank, String reason) {
    if (failures[worldRank] != null) {
      return null;
    }
    if (!hasLeft(worldRank)) {
      crashed.add(worldRank);
    }
    reasons.put(worldRank, reason);
    String what = hasLeft(worldRank) ? " has left the cluster and ended: " : " has failed: ";
    failures[worldRank] = new Fault(ErrorClass.PROC_FAILED, "rank " + worldRank + what + reason);
    return failures[worldRank];
  }

  /** Returns what was observed of a rank that has failed. */
  public String reason(int worldRank) {
    return reasons.getOrDefault(worldRank, "");
  }

  public boolean hasLeft(int worldRank) {
    return left.get(worldRank);
  }

  /** Returns why a rank's agent cannot be reached, or null if it can. */
  public @Nullable Fault failure(int worldRank) {
    return failures[worldRank];
  }

  /** Returns why a rank will make no more calls, or null if it may. */
  public @Nullable Fault absence(int worldRank) {
    if (failures[worldRank] == null && hasLeft(worldRank)) {
      return new Fault(ErrorClass.PROC_FAILED, "rank " + worldRank + " has left the cluster");
    }
    return failures[worldRank];
  }

  /** Returns a number that grows whenever a rank leaves or fails. */
  public int absences() {
    return left.cardinality() + reasons.size();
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
        return failures[rank];
      }
    }
    return null;
  }
}
