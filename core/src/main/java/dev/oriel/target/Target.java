package dev.oriel.target;

import dev.oriel.wire.Limits;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import java.util.ArrayDeque;

/** What all of one rank's exposed windows have in common. */
public final class Target {
  final Peers peers;

  private final int parkAllowance;
  private final int[] parkedBytes;

  /** Visits that have their answer and still hold parked frames. */
  private final ArrayDeque<Visit> replays = new ArrayDeque<>();

  public Target(Peers peers, int jobSize) {
    this.peers = peers;
    this.parkAllowance = Limits.parkedBytes(jobSize);
    this.parkedBytes = new int[jobSize];
  }

  public boolean hasBacklog() {
    return !replays.isEmpty();
  }

  /**
   * Applies the frames that were parked behind locks now granted, and returns whether it finished
   * any. Doing this here, and not inside the grant, keeps a long queue from becoming a deep stack.
   */
  public boolean pump() {
    boolean moved = false;
    for (int stalled = 0; stalled < replays.size(); ) {
      Visit visit = replays.removeFirst();
      if (visit.replay()) {
        moved = true;
      } else {
        replays.addLast(visit);
        stalled++;
      }
    }
    return moved;
  }

  void scheduleReplay(Visit visit) {
    replays.addLast(visit);
  }

  void park(int worldRank, int bytes) {
    if (parkedBytes[worldRank] + bytes > parkAllowance) {
      throw new ProtocolViolation("it sent more than " + parkAllowance + " bytes ahead of a grant");
    }
    parkedBytes[worldRank] += bytes;
  }

  void unpark(int worldRank, int bytes) {
    parkedBytes[worldRank] -= bytes;
  }
}
