package dev.oriel.transport.rdma;

/**
 * How long a link that closes waits for its last bytes to be acknowledged. A host that has died
 * takes many links with it, and each wait holds up the whole rank. So after one wait in vain, the
 * next are brief.
 */
final class DrainLimit {
  private static final long USUAL_NANOS = 500_000_000;
  private static final long BRIEF_NANOS = 10_000_000;
  private static final long HURRY_NANOS = 5_000_000_000L;

  private long hurriesUntil;

  DrainLimit(long now) {
    hurriesUntil = now;
  }

  /** Returns whether a wait that began at {@code start} must end now. */
  boolean hasRunOut(long start, long now) {
    boolean over = now - start >= (start - hurriesUntil < 0 ? BRIEF_NANOS : USUAL_NANOS);
    if (over) {
      hurriesUntil = now + HURRY_NANOS;
    }
    return over;
  }
}
