package dev.oriel.transport.rdma;

import dev.oriel.transport.rdma.verbs.Extensions.Limits;
import java.io.IOException;

/**
 * How large the queues and buffers are on one device.
 *
 * @param credits the messages that a link can have unread in each direction
 * @param sends the depth of a link's send queue
 * @param sharedReceives the depth of the shared receive queue, or 0 if each link has its own
 * @param links the links that the completion queue has room for, even if all of them fail at once
 */
record Sizes(int credits, int sends, int sharedReceives, int links) {
  /** The largest message. Both ends must agree on it. */
  static final int SLOT_BYTES = 8 << 10;

  /** The fewest messages that a link takes, and so the credits that its peer starts with. */
  static final int MIN_CREDITS = 8;

  private static final int MAX_CREDITS = 32;
  private static final int MIN_SENDS = 16;
  private static final int MAX_SENDS = 128;
  private static final int SHARED_RECEIVES = 256;

  /** Leaves a small job room to grow. */
  private static final int MIN_LINKS = 64;

  /** Bounds the locked memory of a very large job. */
  private static final int MAX_LINKS = 1024;

  static Sizes of(Limits limits, int jobSize) throws IOException {
    int credits = Math.min(MAX_CREDITS, Integer.highestOneBit(limits.requests()));
    int sends = Math.min(MAX_SENDS, Integer.highestOneBit(limits.requests()));
    // On iWARP a message that finds no receive ends its connection, so every credit needs its own.
    boolean shares =
        !limits.iwarp()
            && Math.min(limits.sharedReceives(), limits.completions() / 2) >= SHARED_RECEIVES;
    int shared = shares ? SHARED_RECEIVES : 0;
    // Two ranks may dial each other at once.
    int wanted = Math.min(Math.clamp(2L * jobSize, MIN_LINKS, MAX_LINKS), limits.queuePairs());
    int each = new Sizes(credits, sends, shared, 1).completions() - shared;
    int links = Math.min(wanted, (limits.completions() - shared) / Math.max(1, each));
    if (sends < MIN_SENDS || limits.messageBytes() < SLOT_BYTES || links < 1) {
      throw new IOException("its device is too small: " + limits);
    }
    return new Sizes(credits, sends, shared, links);
  }

  /** Returns the depth of a link's own receive queue. */
  int receives() {
    return sharedReceives > 0 ? 0 : credits;
  }

  int completions() {
    return links * (sends + receives()) + sharedReceives;
  }
}
