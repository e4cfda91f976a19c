package dev.oriel.target;

import dev.oriel.wire.Limits;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import java.util.ArrayDeque;
import java.util.function.LongSupplier;

/** What all of one rank's exposed windows have in common. */
public final class Target {
  final Peers peers;

  private final LongSupplier clock;
  private final int parkAllowance;
  private final int[] parkedBytes;

  /** Visits that have their answer and still hold parked frames. */
  private final ArrayDeque<OriginSession> replays = new ArrayDeque<>();

  private long queuedLocks;

  public Target(Peers peers, int jobSize, LongSupplier clock) {
    this.peers = peers;
    this.clock = clock;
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
      OriginSession session = replays.removeFirst();
      if (session.replay()) {
        moved = true;
      } else {
        replays.addLast(session);
        stalled++;
      }
    }
    return moved;
  }

  /** Returns how many lock requests have had to join a queue. */
  public long queuedLocks() {
    return queuedLocks;
  }

  /** Counts a lock request that has to queue, and returns the time. */
  long onQueued() {
    queuedLocks++;
    return clock.getAsLong();
  }

  void scheduleReplay(OriginSession session) {
    replays.addLast(session);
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
