package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An ordered set of processes. Its errors go to the world's handler. */
public final class Group implements Freeable {
  private volatile dev.oriel.@Nullable Group group;

  Group(dev.oriel.Group group) {
    this.group = group;
  }

  static dev.oriel.Group of(@Nullable Group handle) {
    dev.oriel.Group group = handle == null ? null : handle.group;
    if (group == null) {
      throw new RmaException(ErrorClass.GROUP, "the group is null or has been freed");
    }
    return group;
  }

  /** Returns the number of members. */
  public int getSize() throws MPIException {
    return MPI.COMM_WORLD.call(() -> of(this).size());
  }

  /** Returns the caller's rank in the group, or {@link MPI#UNDEFINED} if it is not a member. */
  public int getRank() throws MPIException {
    return MPI.COMM_WORLD.call(
        () -> {
          Session.check();
          return of(this).rankOf(MPI.COMM_WORLD.ownRank).orElse(MPI.UNDEFINED);
        });
  }

  /** Returns the members that have these ranks, in the order given. */
  public Group incl(int[] ranks) throws MPIException {
    return derive(() -> of(this).include(ranks));
  }

  /** Returns the members but those that have these ranks. */
  public Group excl(int[] ranks) throws MPIException {
    return derive(() -> of(this).exclude(ranks));
  }

  /** As {@link #incl}, for ranges that are each a first rank, a last rank and a stride. */
  public Group rangeIncl(int[][] ranges) throws MPIException {
    return derive(() -> of(this).include(ranksIn(ranges)));
  }

  /** As {@link #excl}, for the ranges that {@link #rangeIncl} takes. */
  public Group rangeExcl(int[][] ranges) throws MPIException {
    return derive(() -> of(this).exclude(ranksIn(ranges)));
  }

  /** Returns the first group's members, followed by the second's that are not among them. */
  public static Group union(Group first, Group second) throws MPIException {
    return derive(() -> of(first).union(of(second)));
  }

  /** Returns the first group's members that are also in the second. */
  public static Group intersection(Group first, Group second) throws MPIException {
    return derive(() -> of(first).intersection(of(second)));
  }

  /** Returns the first group's members that are not in the second. */
  public static Group difference(Group first, Group second) throws MPIException {
    return derive(() -> of(first).difference(of(second)));
  }

  /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} if only the order differs, or UNEQUAL. */
  public static int compare(Group first, Group second) throws MPIException {
    return MPI.COMM_WORLD.call(
        () -> {
          dev.oriel.Group one = of(first);
          dev.oriel.Group other = of(second);
          if (one.equals(other)) {
            return MPI.IDENT;
          }
          boolean sameMembers = one.size() == other.size() && one.difference(other).size() == 0;
          return sameMembers ? MPI.SIMILAR : MPI.UNEQUAL;
        });
  }

  /** Returns the ranks that members of one group have in another, or {@link MPI#UNDEFINED}. */
  public static int[] translateRanks(Group from, int[] ranks, Group to) throws MPIException {
    return MPI.COMM_WORLD.call(
        () -> {
          dev.oriel.Group source = of(from);
          dev.oriel.Group target = of(to);
          return Arrays.stream(Guarded.given(ranks, ErrorClass.ARG, "list of ranks"))
              .map(
                  rank ->
                      rank == MPI.PROC_NULL
                          ? rank
                          : target.rankOf(source.worldRank(rank)).orElse(MPI.UNDEFINED))
              .toArray();
        });
  }

  /** Makes this a null handle. Epochs that use the group go on, and GROUP_EMPTY stays as it is. */
  @Override
  public void free() throws MPIException {
    MPI.COMM_WORLD.call(() -> of(this));
    if (!equals(MPI.GROUP_EMPTY)) {
      group = null;
    }
  }

  /** Returns whether the group has been freed. */
  public boolean isNull() {
    return group == null;
  }

  /** Stops at one more rank than the group has, since one of those is sure to be refused. */
  private int[] ranksIn(int[][] ranges) {
    return Arrays.stream(Guarded.given(ranges, ErrorClass.ARG, "list of ranges"))
        .flatMapToInt(Group::ranksOf)
        .limit(of(this).size() + 1L)
        .toArray();
  }

  private static IntStream ranksOf(int[] range) {
    if (range == null
        || range.length < 3
        || range[2] == 0
        || ((long) range[1] - range[0]) * range[2] < 0) {
      throw new RmaException(
          ErrorClass.ARG,
          Arrays.toString(range)
              + " is not a first rank, a last rank and a stride that leads there");
    }
    long steps = ((long) range[1] - range[0]) / range[2];
    return IntStream.iterate(range[0], rank -> rank + range[2]).limit(steps + 1);
  }

  private static Group derive(Supplier<dev.oriel.Group> members) throws MPIException {
    return new Group(MPI.COMM_WORLD.call(members));
  }
}
