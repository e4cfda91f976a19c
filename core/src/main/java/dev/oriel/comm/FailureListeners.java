package dev.oriel.comm;

import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.membership.Membership;
import dev.oriel.support.Platform;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.Peers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** One communicator's listeners. Each call of one has a thread of its own. */
public final class FailureListeners {
  private static final long RETRY_NANOS = 100_000_000;

  private final Platform platform;
  private final Peers peers;
  private final Membership membership;
  private final Group group;
  private final List<IntConsumer> listeners = new ArrayList<>();
  private final List<IntConsumer> leaveListeners = new ArrayList<>();

  public FailureListeners(Platform platform, Peers peers, Membership membership, Group group) {
    this.platform = platform;
    this.peers = peers;
    this.membership = membership;
    this.group = group;
  }

  public int[] failedRanks() {
    return membership.crashed().stream()
        .flatMapToInt(rank -> group.rankOf(rank).stream())
        .sorted()
        .toArray();
  }

  /** Tells a listener the rank of each member's crash, past and future. */
  public void add(IntConsumer listener) {
    listeners.add(listener);
    membership.crashed().forEach(worldRank -> start(listener, worldRank));
  }

  public void onFailed(int peer) {
    if (!membership.hasDeparted(peer)) {
      listeners.forEach(listener -> start(listener, peer));
    }
  }

  public int[] liveRanks() {
    return IntStream.range(0, group.size())
        .filter(rank -> membership.isActive(group.worldRank(rank)))
        .toArray();
  }

  /** Tells a listener the rank of each member that has left, or later does. */
  public void addForLeaving(IntConsumer listener) {
    leaveListeners.add(listener);
    IntStream.range(0, group.size())
        .map(group::worldRank)
        .filter(membership::hasDeparted)
        .forEach(peer -> start(listener, peer));
  }

  public void onLeft(int peer) {
    leaveListeners.forEach(listener -> start(listener, peer));
  }

  public void clear() {
    listeners.clear();
    leaveListeners.clear();
  }

  private boolean start(IntConsumer listener, int worldRank) {
    try {
      group
          .rankOf(worldRank)
          .ifPresent(
              rank ->
                  platform.start(
                      "oriel-failure-" + PeerIds.rank(worldRank), () -> listener.accept(rank)));
    } catch (RmaException _) {
      // No thread is to be had just now.
      peers.schedule(() -> start(listener, worldRank), RETRY_NANOS);
    }
    return false;
  }
}
