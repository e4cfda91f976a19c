package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.membership.Membership;
import dev.oriel.memory.WaiterCount;
import dev.oriel.message.MatchQueues;
import dev.oriel.message.Messenger;
import dev.oriel.progress.Links;
import dev.oriel.progress.TimeLimit;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One team's messages at this rank, and which of its members may still send any. */
public final class Channel {
  /** For a window, {@code waiterCount} is that of this rank's part. */
  public interface Opener {
    Channel open(Team team, @Nullable WaiterCount waiterCount);
  }

  public final Team team;
  final MatchQueues queues;
  public final TimeLimit timeLimit;

  final Links links;
  final Messenger messenger;
  final Membership membership;
  private final BitSet ended = new BitSet();
  private @Nullable Fault failure;

  /** Tells the work that no call waits for. */
  @Nullable Runnable onFailure;

  public Channel(
      Links links, Messenger messenger, Membership membership, Team team, TimeLimit timeLimit) {
    this.links = links;
    this.messenger = messenger;
    this.membership = membership;
    this.team = team;
    this.timeLimit = timeLimit;
    this.queues = messenger.open(team.ownContext());
  }

  /**
   * Fails the team as a whole, for the first reason that is given: every member counts as absent,
   * and all collective calls throw, pending ones too.
   */
  public void fail(Fault fault) {
    failure = failure != null ? failure : fault;
    if (onFailure != null) {
      onFailure.run();
    }
  }

  /** Returns why the team as a whole has failed, if it has. */
  public @Nullable Fault failure() {
    return failure;
  }

  public void onEnded(int member) {
    ended.set(member);
  }

  public void close() {
    messenger.close(team.ownContext());
  }

  /** Returns why a member will make no more calls here, or null if it may. */
  public @Nullable Fault absence(int member) {
    Fault fault = failure != null ? failure : membership.absence(team.worldRank(member));
    return fault == null && !ended.isEmpty() && ended.get(member)
        ? new Fault(ErrorClass.PROC_FAILED, "rank " + member + " has freed or closed the window")
        : fault;
  }

  /** Returns why a wait for any member is hopeless, if so many crashes are known to the caller. */
  public @Nullable Fault absenceOfAny(int knownCrashes, String allGone) {
    Fault fault = failure != null ? failure : crash(knownCrashes);
    for (int step = 1; fault == null && step < team.size(); step++) {
      int other = (team.rank() + step) % team.size();
      if (absence(other) == null) {
        // Only a link shows a rank's end. Watching one that remains, and then the next, is enough.
        links.peer(team.worldRank(other));
        return null;
      }
    }
    return fault != null || team.size() == 1 ? fault : new Fault(ErrorClass.PROC_FAILED, allGone);
  }

  /** Returns the failure of the crashed member number {@code index}, counting from 0. */
  @Nullable Fault crash(int index) {
    return membership.crashIn(team, index);
  }
}
