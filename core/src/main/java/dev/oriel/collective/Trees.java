package dev.oriel.collective;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.memory.Reduction;
import dev.oriel.memory.Span;
import java.lang.foreign.MemorySegment;

/**
 * The collectives that move data, on a binomial tree. A rank's <em>place</em> is its distance from
 * the root. Its parent and children lie a power of two away, like its partners in a barrier, so all
 * collectives share O(log n) links.
 */
public final class Trees {
  /** Blocking messages within one collective call. */
  public interface Exchange {
    void send(int rank, MemorySegment data);

    /** Receives a message of exactly the buffer's length. */
    void receive(int rank, MemorySegment buffer);
  }

  private final Exchange exchange;
  private final int size;
  private final int root;
  private final int place;

  /** The distance to the parent. Children lie at each smaller power of two. */
  private final int reach;

  public Trees(Exchange exchange, int rank, int size, int root) {
    this.exchange = exchange;
    this.size = size;
    this.root = root;
    this.place = Math.floorMod(rank - root, size);
    this.reach = place == 0 ? 2 * Integer.highestOneBit(size) : Integer.lowestOneBit(place);
  }

  /** Returns the number of ranks in this one's subtree, itself included. */
  public int subtreeSize() {
    return Math.min(reach, size - place);
  }

  public void broadcast(MemorySegment data) {
    if (place != 0) {
      exchange.receive(rankAt(place - reach), data);
    }
    for (int step = Integer.highestOneBit(subtreeSize() - 1); step > 0; step /= 2) {
      exchange.send(rankAt(place + step), data);
    }
  }

  /** Collects the subtree's shares in order of place, behind this rank's own in {@code shares}. */
  public void gather(MemorySegment shares) {
    for (int step = 1; step < subtreeSize(); step *= 2) {
      exchange.receive(rankAt(place + step), childShares(shares, step));
    }
    sendToParent(shares);
  }

  /** Hands the shares down the tree, leaving this rank's own at the start of {@code shares}. */
  public void scatter(MemorySegment shares) {
    if (place != 0) {
      exchange.receive(rankAt(place - reach), shares);
    }
    for (int step = Integer.highestOneBit(subtreeSize() - 1); step > 0; step /= 2) {
      exchange.send(rankAt(place + step), childShares(shares, step));
    }
  }

  /** Combines the subtree's packed elements into {@code total}, which starts as this rank's. */
  public void reduce(MemorySegment total, MemorySegment scratch, Element element, Op op) {
    Layout all = Layout.block(total.byteSize());
    for (int step = 1; step < subtreeSize(); step *= 2) {
      exchange.receive(rankAt(place + step), scratch);
      Reduction.apply(
          element, op, Span.of(total, 0, all), Span.of(scratch, 0, all), null, 0, all.size());
    }
    sendToParent(total);
  }

  private void sendToParent(MemorySegment data) {
    if (place != 0) {
      exchange.send(rankAt(place - reach), data);
    }
  }

  private MemorySegment childShares(MemorySegment shares, int step) {
    long share = shares.byteSize() / subtreeSize();
    return shares.asSlice(step * share, Math.min(step, subtreeSize() - step) * share);
  }

  private int rankAt(int otherPlace) {
    return (otherPlace + root) % size;
  }
}
