package dev.oriel.membership;

import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Team;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This rank's view of the job, by peer id. A rank <em>leaves</em> by closing its cluster, and then
 * makes no more calls but still serves its windows. It <em>fails</em> by exiting or being expelled,
 * which ends its time as a <em>member</em>, and has <em>crashed</em> if it failed without leaving.
 * None of this is ever undone.
 */
public final class Membership {
  /** As a peer: none. */
  public static final int NOBODY = -1;

  private record Failure(Fault fault, String reason) {}

  /**
   * The world ranks that a member holds, and the latest holder of those that newcomers have had.
   */
  private final BitSet held = new BitSet();

  private final Map<Integer, Integer> successors = new HashMap<>();
  private final Set<Integer> newcomers = new HashSet<>();

  /** The newcomers of which some survivor may not know yet. */
  private final Set<Integer> unsettled = new HashSet<>();

  private final PeerTable<Failure> failures = new PeerTable<>();
  private final List<Integer> failed = new ArrayList<>();
  private final List<Integer> crashed = new ArrayList<>();

  /** The world ranks whose holders have not left, as far as any rank has told this one. */
  private final BitSet active = new BitSet();

  /** Those that have said so themselves, and so after all their other frames. */
  private final Set<Integer> left = new HashSet<>();

  private final Set<Integer> leftAndFailed = new HashSet<>();
  private int self;
  private int founders;
  private int generation;
  private int absences;
  private boolean finished;

  public Membership(int self, int jobSize) {
    this.self = self;
    founders = jobSize;
    held.set(0, jobSize);
    active.set(0, jobSize);
  }

  /** Forgets the job that this rank meant to start, because a running one has admitted it. */
  public void restartAs(int peer) {
    self = peer;
    founders = 0;
    held.clear();
    active.clear();
  }

  /** Adds a member, whose world rank has no other. */
  public void add(int peer, boolean settled) {
    newcomers.add(peer);
    successors.put(PeerIds.rank(peer), peer);
    held.set(PeerIds.rank(peer));
    active.set(PeerIds.rank(peer));
    generation = Math.max(generation, PeerIds.generation(peer));
    if (!settled) {
      unsettled.add(peer);
    }
  }

  /** Learns that every survivor knows of a newcomer, and returns whether that is news. */
  public boolean settle(int peer) {
    return unsettled.remove(peer);
  }

  public boolean isSettled(int peer) {
    return !unsettled.contains(peer);
  }

  public int self() {
    return self;
  }

  /** Returns the number of the latest admission. */
  public int generation() {
    return generation;
  }

  /** Returns whether a peer is known to be a member, or to have been one. */
  public boolean isRank(int peer) {
    return (peer >= 0 && peer < founders) || newcomers.contains(peer);
  }

  /** Returns whether a peer is from before this rank's admission, and was no member by then. */
  public boolean isBygone(int peer) {
    int own = PeerIds.generation(self);
    return own > 0 && !isRank(peer) && PeerIds.generation(peer) <= own;
  }

  public boolean isMember(int peer) {
    return peer >= 0 && holder(PeerIds.rank(peer)) == peer;
  }

  /** Returns the member that has a world rank, or {@link #NOBODY}. */
  public int holder(int worldRank) {
    return held.get(worldRank) ? lastHolder(worldRank) : NOBODY;
  }

  /** Returns the latest process to have had a world rank, or {@link #NOBODY}. */
  public int lastHolder(int worldRank) {
    int founder = worldRank < founders ? worldRank : NOBODY;
    return successors.isEmpty() ? founder : successors.getOrDefault(worldRank, founder);
  }

  /** Returns the number of world ranks, those without a member included. */
  public int worldSize() {
    return successors.keySet().stream().mapToInt(rank -> rank + 1).reduce(founders, Math::max);
  }

  /** Returns the members, in the order of their world ranks. */
  public IntStream members() {
    return held.stream().map(this::lastHolder);
  }

  /** Returns the nearest member on each side, in the ring of world ranks. */
  public IntStream neighbours() {
    int rank = PeerIds.rank(self);
    int next = held.nextSetBit(rank + 1);
    int previous = held.previousSetBit(rank - 1);
    return IntStream.of(
            next < 0 ? held.nextSetBit(0) : next, previous < 0 ? held.length() - 1 : previous)
        .map(this::lastHolder);
  }

  /**
   * Returns whether a side has more than half of the members, or half with the lowest rank. While
   * some survivor may still count without the newcomers, that must hold without them too.
   */
  public boolean isMajority(IntPredicate side) {
    return isMajority(members().toArray(), side)
        && (unsettled.isEmpty() || isMajority(members().filter(this::isSettled).toArray(), side));
  }

  private static boolean isMajority(int[] members, IntPredicate side) {
    long twice = 2 * IntStream.of(members).filter(side).count();
    return members.length == 0
        || twice > members.length
        || (twice == members.length && side.test(members[0]));
  }

  /** Takes a rank's own word that it has left. */
  public void onLeft(int peer) {
    left.add(peer);
    absences++;
  }

  /** Takes anybody's word that a member has left, and returns whether that is news. */
  public boolean onDeparted(int peer) {
    boolean news = isActive(peer);
    if (news) {
      active.clear(PeerIds.rank(peer));
    }
    return news;
  }

  /** Returns the members that have left, as others are told it. */
  public Control.Left departed() {
    var ranks = (BitSet) held.clone();
    ranks.andNot(active);
    return new Control.Left(ranks, generation);
  }

  /** Returns the other members of which this is news. */
  public IntStream newsIn(Control.Left left) {
    var ranks = (BitSet) active.clone();
    ranks.and(left.worldRanks());
    return ranks.stream()
        .map(this::lastHolder)
        .filter(peer -> peer != self && PeerIds.generation(peer) <= left.generation());
  }

  /** Returns whether a peer is a member that is not known to have left. */
  public boolean isActive(int peer) {
    return isMember(peer) && active.get(PeerIds.rank(peer));
  }

  public boolean anyActive() {
    return !active.isEmpty();
  }

  /** Learns that every rank has left or failed, and returns whether that is news. */
  public boolean finish() {
    boolean news = !finished;
    finished = true;
    active.clear();
    return news;
  }

  public boolean isFinished() {
    return finished;
  }

  /** Returns whether a rank is known to have left, whatever has become of it since. */
  public boolean hasDeparted(int peer) {
    return isMember(peer) ? !isActive(peer) : leftAndFailed.contains(peer);
  }

  /** Records a failure, and returns it unless it was known. Only a rank's counts as a crash. */
  public @Nullable Fault onFailed(int peer, String reason) {
    if (failure(peer) != null) {
      return null;
    }
    boolean hadLeft = hasDeparted(peer);
    if (isMember(peer)) {
      held.clear(PeerIds.rank(peer));
      active.clear(PeerIds.rank(peer));
      unsettled.remove(peer);
      failed.add(peer);
      (hadLeft ? leftAndFailed : crashed).add(peer);
    }
    absences++;
    String what = hadLeft ? " has left the cluster and ended: " : " has failed: ";
    var fault = new Fault(ErrorClass.PROC_FAILED, name(peer) + what + reason);
    return failures.add(peer, new Failure(fault, reason)).fault;
  }

  private String name(int peer) {
    return isRank(peer) ? "rank " + PeerIds.rank(peer) : "peer " + peer;
  }

  /** Returns the ranks that have failed, in the order in which that became known. */
  public List<Integer> failed() {
    return failed;
  }

  /** Returns what was observed of a rank that has failed, as others are told it. */
  public Control.Failed notice(int peer) {
    Failure failure = requireNonNull(failures.get(peer));
    return new Control.Failed(peer, failure.reason, hasDeparted(peer));
  }

  /** Returns why a rank's agent cannot be reached, or null if it can. */
  public @Nullable Fault failure(int peer) {
    Failure failure = absences == 0 ? null : failures.get(peer);
    return failure == null ? null : failure.fault;
  }

  /** Returns why a rank will make no more calls, or null if it may. */
  public @Nullable Fault absence(int peer) {
    if (absences > 0 && failure(peer) == null && left.contains(peer)) {
      return new Fault(ErrorClass.PROC_FAILED, name(peer) + " has left the cluster");
    }
    return failure(peer);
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
