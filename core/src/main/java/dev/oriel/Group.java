package dev.oriel;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable, ordered set of processes. A process's rank in a group is its position there. */
public final class Group {
  /** The group with no members. */
  public static final Group EMPTY = new Group(new int[0]);

  private final int[] worldRanks;

  /** Null when each member's rank equals its world rank. */
  private final @Nullable Map<Integer, Integer> ranks;

  private Group(int[] worldRanks) {
    this.worldRanks = worldRanks;
    boolean identity = IntStream.range(0, worldRanks.length).allMatch(i -> worldRanks[i] == i);
    ranks = identity ? null : index(worldRanks);
  }

  private static Map<Integer, Integer> index(int[] worldRanks) {
    var ranks = new HashMap<Integer, Integer>();
    for (int member : worldRanks) {
      if (member < 0 || ranks.put(member, ranks.size()) != null) {
        String fault = member < 0 ? " is negative" : " is listed twice";
        throw new RmaException(ErrorClass.RANK, "world rank " + member + fault);
      }
    }
    return ranks;
  }

  /** Returns the group of the processes that have these ranks in {@link Cluster#world}. */
  public static Group of(int... worldRanks) {
    return new Group(given(worldRanks).clone());
  }

  /** Returns the number of members. */
  public int size() {
    return worldRanks.length;
  }

  /** Returns the world rank of the member that has this rank in the group. */
  public int worldRank(int rank) {
    if (rank < 0 || rank >= worldRanks.length) {
      throw new RmaException(
          ErrorClass.RANK, "rank " + rank + " is outside a group of " + worldRanks.length);
    }
    return worldRanks[rank];
  }

  /** Returns the rank in this group of the process with this world rank, if it is a member. */
  public OptionalInt rankOf(int worldRank) {
    if (ranks == null) {
      return worldRank >= 0 && worldRank < size() ? OptionalInt.of(worldRank) : OptionalInt.empty();
    }
    Integer rank = ranks.get(worldRank);
    return rank == null ? OptionalInt.empty() : OptionalInt.of(rank);
  }

  /** Returns the members that have these ranks in this group, in the order given. */
  public Group include(int... ranks) {
    return new Group(Arrays.stream(given(ranks)).map(this::worldRank).toArray());
  }

  /** Returns this group without the members that have these ranks in it. */
  public Group exclude(int... ranks) {
    return difference(include(ranks));
  }

  /** Returns this group's members, followed by those of the other that are not among them. */
  public Group union(Group other) {
    int[] added = given(other).difference(this).worldRanks;
    return new Group(IntStream.concat(Arrays.stream(worldRanks), Arrays.stream(added)).toArray());
  }

  /** Returns this group's members that are also in the other. */
  public Group intersection(Group other) {
    return filter(given(other)::contains);
  }

  /** Returns this group's members that are not in the other. */
  public Group difference(Group other) {
    IntPredicate inOther = given(other)::contains;
    return filter(inOther.negate());
  }

  private boolean contains(int worldRank) {
    return rankOf(worldRank).isPresent();
  }

  private Group filter(IntPredicate keep) {
    return new Group(Arrays.stream(worldRanks).filter(keep).toArray());
  }

  private static int[] given(int @Nullable [] ranks) {
    if (ranks == null) {
      throw new RmaException(ErrorClass.ARG, "the list of ranks is null");
    }
    return ranks;
  }

  private static Group given(@Nullable Group group) {
    if (group == null) {
      throw new RmaException(ErrorClass.GROUP, "the group is null");
    }
    return group;
  }

  /** Returns whether the other is a group of the same members in the same order. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Group group && Arrays.equals(worldRanks, group.worldRanks);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(worldRanks);
  }

  /** Returns the members' world ranks, in order. */
  @Override
  public String toString() {
    return Arrays.toString(worldRanks);
  }
}
