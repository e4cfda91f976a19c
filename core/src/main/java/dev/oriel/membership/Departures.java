package dev.oriel.membership;

import dev.oriel.wire.Control;
import dev.oriel.wire.Peers;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Passes on which ranks have left: round the ring, which reaches all, and over one other link each
 * time, which makes it quick. When a job ends all leave at once, so later news is sent in batches.
 */
public final class Departures {
  private static final long BATCH_NANOS = 2_000_000;

  private final Peers peers;
  private final Membership membership;
  private final int jobContext;
  private final Supplier<IntStream> linked;
  private boolean due;
  private boolean gathering;
  private int turn;

  public Departures(
      Peers peers, Membership membership, int jobContext, Supplier<IntStream> linked) {
    this.peers = peers;
    this.membership = membership;
    this.jobContext = jobContext;
    this.linked = linked;
  }

  /** Learns that a rank has left, or that the ring has changed. */
  public void spread() {
    due = true;
    if (!gathering) {
      var _ = tell();
    }
  }

  private boolean tell() {
    Control.Left left = membership.departed();
    gathering = due && !left.worldRanks().isEmpty();
    due = false;
    if (gathering) {
      int[] all = linked.get().toArray();
      IntStream other =
          all.length == 0
              ? IntStream.empty()
              : IntStream.of(all[Math.floorMod(membership.self() + turn++, all.length)]);
      IntStream.concat(membership.neighbours(), other)
          .filter(peer -> peer != membership.self())
          .distinct()
          .forEach(peer -> peers.outbox(peer).send(jobContext, left));
      peers.schedule(this::tell, BATCH_NANOS);
    }
    return false;
  }
}
