package dev.oriel.target;

import dev.oriel.transaction.Interpreter;
import dev.oriel.wire.Limits;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;

/** What all of one rank's exposed windows have in common. */
public final class Target {
  final Peers peers;
  final Ration ration;

  private final LongSupplier clock;

  /** Whether a peer has been silent for so long that it is about to be expelled. */
  final IntPredicate isLost;

  private final PeerTable<int[]> parkedBytes = new PeerTable<>();

  private long queuedLocks;

  /** For the transactions that come in frames, which so allocate nothing. */
  final Interpreter interpreter = new Interpreter(null);

  private long[] steps = {};

  public Target(Peers peers, LongSupplier clock, IntPredicate isLost) {
    this.peers = peers;
    this.clock = clock;
    ration = new Ration(clock);
    this.isLost = isLost;
  }

  /** Returns how many lock requests have had to join a queue. */
  public long queuedLocks() {
    return queuedLocks;
  }

  /** Forgets a peer that has no sessions left. */
  void forget(int peer) {
    parkedBytes.remove(peer);
    ration.forget(peer);
  }

  /** Counts a lock request that has to queue, and returns the time. */
  long onQueued() {
    queuedLocks++;
    return clock.getAsLong();
  }

  /** Counts what a peer has sent ahead of its grants, on all windows. */
  void countParked(int peer, int change) {
    if (change == 0) {
      return;
    }
    int[] known = parkedBytes.get(peer);
    int[] bytes = known != null ? known : parkedBytes.add(peer, new int[1]);
    if (bytes[0] + change > Limits.MAX_PARKED_BYTES) {
      throw new ProtocolViolation(
          "it sent more than " + Limits.MAX_PARKED_BYTES + " bytes ahead of a grant");
    }
    bytes[0] += change;
  }

  long[] stepBuffer(int longs) {
    steps = steps.length < longs ? new long[longs] : steps;
    return steps;
  }
}
