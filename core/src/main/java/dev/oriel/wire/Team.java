package dev.oriel.wire;

import dev.oriel.Group;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The ranks of one communicator or window.
 *
 * @param group their {@linkplain PeerIds peer ids}
 * @param worldGroup their world ranks, by which programs know them
 * @param rank this process's rank among them
 * @param contexts for each rank, the id by which it knows the team; ids are never reused
 */
public record Team(Group group, Group worldGroup, int rank, IntUnaryOperator contexts) {
  public Team(Group group, int rank, IntUnaryOperator contexts) {
    this(group, byWorldRank(group), rank, contexts);
  }

  private static Group byWorldRank(Group peers) {
    int[] ids = IntStream.range(0, peers.size()).map(peers::worldRank).toArray();
    return IntStream.of(ids).allMatch(peer -> PeerIds.generation(peer) == 0)
        ? peers
        : Group.of(IntStream.of(ids).map(PeerIds::rank).toArray());
  }

  public int size() {
    return group.size();
  }

  /** Returns a member's peer id, which is its world rank if it started the job. */
  public int worldRank(int member) {
    return group.worldRank(member);
  }

  public int context(int member) {
    return contexts.applyAsInt(member);
  }

  public int ownContext() {
    return context(rank);
  }

  /** Returns the rank of a process that sent something to the team. */
  public int memberOf(int worldRank) {
    int member = group.rankOf(worldRank).orElse(-1);
    if (member < 0) {
      throw new ProtocolViolation("it addressed a window or communicator that it is no part of");
    }
    return member;
  }

  public void send(Peers peers, int member, Control control) {
    peers.outbox(worldRank(member)).send(context(member), control);
  }
}
