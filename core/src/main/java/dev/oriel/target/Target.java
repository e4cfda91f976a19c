package dev.oriel.target;

import dev.oriel.wire.Limits;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import java.util.function.LongSupplier;

/** What all of one rank's exposed windows have in common. */
public final class Target {
  final Peers peers;

  private final LongSupplier clock;
  private final int parkAllowance;
  private final PeerTable<int[]> parkedBytes = new PeerTable<>();

  private long queuedLocks;

  public Target(Peers peers, int jobSize, LongSupplier clock) {
    this.peers = peers;
    this.clock = clock;
    this.parkAllowance = Limits.parkedBytes(jobSize);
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

  /** Counts what a peer has sent ahead of its grants, on all windows. */
  void countParked(int peer, int change) {
    int[] known = parkedBytes.get(peer);
    int[] bytes = known != null ? known : parkedBytes.add(peer, new int[1]);
    if (bytes[0] + change > parkAllowance) {
      throw new ProtocolViolation("it sent more than " + parkAllowance + " bytes ahead of a grant");
    }
    bytes[0] += change;
  }
}
