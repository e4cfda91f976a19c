package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.collective.Collective;
import dev.oriel.message.Receive;
import dev.oriel.message.Send;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An all-gather of one int among some members of a team, in which the others take no part. It is
 * thus outside the team's sequence of calls, and its steps have the program's tag in place of a
 * number. The caller holds the engine lock.
 */
public final class GroupExchange {
  private final Channel channel;

  /** The ranks that take part, with their contexts in the whole team. */
  private final Team members;

  private final int[] ranks;
  private final int tag;
  private final long digest;

  /** {@code ranks} are those of the channel's team, and include the caller's. */
  public GroupExchange(Channel channel, int[] ranks, int tag) {
    this.channel = channel;
    this.ranks = ranks;
    this.tag = tag;
    Team all = channel.team;
    Group group = all.group().include(ranks);
    int own = group.rankOf(all.worldRank(all.rank())).orElseThrow();
    members = new Team(group, own, member -> all.context(ranks[member]));
    digest = IntStream.of(ranks).asLongStream().reduce(1, (hash, rank) -> hash * 1_000_003 + rank);
  }

  /** Returns the team that the members form when each offers a context. */
  public Team join(int context) {
    channel.timeLimit.awaitGrants(null);
    int size = ranks.length;
    int own = members.rank();
    // Starts with the caller's, and doubles in each round.
    int[] contexts = new int[size];
    contexts[0] = context;
    MemorySegment known = MemorySegment.ofArray(contexts);
    for (int distance = 1; distance < size; distance *= 2) {
      long bytes = (long) Integer.BYTES * Math.min(distance, size - distance);
      swap(
          Math.floorMod(own - distance, size),
          known.asSlice(0, bytes),
          (own + distance) % size,
          known.asSlice((long) Integer.BYTES * distance, bytes));
    }
    return new Team(members.group(), own, member -> contexts[Math.floorMod(member - own, size)]);
  }

  private void swap(int to, MemorySegment out, int from, MemorySegment in) {
    long step = Collective.CREATE_AMONG.signature(0) | tag;
    Send send =
        channel.messenger.sendStep(
            members.worldRank(to), members.context(to), step, digest, out, 0, out.byteSize());
    Receive receive = new Receive().expect(members.worldRank(from), step, in, 0, in.byteSize());
    channel.messenger.post(channel.queues, receive);
    try {
      await(from, receive::isDone);
      if (receive.callSize() != digest) {
        throw new Fault(
                ErrorClass.NOT_SAME,
                "under the tag %d, rank %d gave the ranks %s, but rank %d gave others"
                    .formatted(tag, channel.team.rank(), Arrays.toString(ranks), ranks[from]))
            .exception();
      }
      await(to, () -> send == null || send.isDone());
    } finally {
      channel.messenger.cancel(channel.queues, receive);
      if (send != null) {
        channel.messenger.cancel(send);
      }
      channel.links.flush();
    }
  }

  private void await(int member, BooleanSupplier done) {
    // Only a link shows that a rank has left.
    channel.links.peer(members.worldRank(member));
    channel.timeLimit.await(
        members.worldRank(member),
        () -> done.getAsBoolean() || obstacle(member) != null,
        () ->
            "rank "
                + ranks[member]
                + ", or one that it waits for, to enter create with the tag "
                + tag);
    Fault.throwIfAny(done.getAsBoolean() ? null : obstacle(member));
  }

  private @Nullable Fault obstacle(int member) {
    Fault crash = channel.membership.crashIn(members, 0);
    return crash != null ? crash : channel.absence(ranks[member]);
  }
}
