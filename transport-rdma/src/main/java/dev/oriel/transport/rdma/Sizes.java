package dev.oriel.transport.rdma;

import dev.oriel.transport.rdma.verbs.Extensions.Limits;
import java.io.IOException;

/**
 * How large the queues and buffers are on one device.
 *
 * @param slots the messages that a link can have in flight in each direction
 * @param transfers the WRITEs and READs that a link can have in flight, which may be none
 * @param transferBytes the most data in one of those
 * @param links the links that the completion queue has room for, even if all of them fail at once
 */
record Sizes(int slots, int transfers, int transferBytes, int links, long regionBytes) {
  /** The largest message. Both ends must agree on it. */
  static final int SLOT_BYTES = 8 << 10;

  /** The fewest receives that a link posts, and so the credits that its peer starts with. */
  static final int MIN_SLOTS = 8;

  private static final int MAX_SLOTS = 32;
  private static final int MAX_TRANSFERS = 8;
  private static final int MAX_TRANSFER_BYTES = 128 << 10;

  /** Bounds the locked memory of a very large job. */
  private static final int MAX_LINKS = 1024;

  static Sizes of(Limits limits, int jobSize) throws IOException {
    int slots = Math.min(MAX_SLOTS, Integer.highestOneBit(limits.requests() / 2));
    int transfers = limits.reads() > 0 ? Math.min(MAX_TRANSFERS, slots / 4) : 0;
    int transferBytes = (int) Math.min(MAX_TRANSFER_BYTES, limits.messageBytes());
    var one = new Sizes(slots, transfers, transferBytes, 1, limits.regionBytes());
    // Two ranks may dial each other at once, and a few callers may be strangers.
    int wanted = Math.min(2 * jobSize + 8, Math.min(MAX_LINKS, limits.queuePairs()));
    int links = Math.min(wanted, limits.completions() / one.completions());
    if (slots < MIN_SLOTS || transferBytes < SLOT_BYTES || links < 1) {
      throw new IOException("its device is too small: " + limits);
    }
    return new Sizes(slots, transfers, transferBytes, links, limits.regionBytes());
  }

  /** Counts the messages, the one that ends the stream, and a READ behind each WRITE. */
  int sendRequests() {
    return slots + 1 + 2 * transfers;
  }

  int completions() {
    return links * (sendRequests() + slots);
  }

  int linkBytes() {
    return (2 * slots + 1) * SLOT_BYTES;
  }
}
