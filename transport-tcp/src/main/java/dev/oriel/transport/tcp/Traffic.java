package dev.oriel.transport.tcp;

/**
 * Tells from a link's writes whether it is worth a {@link Descriptor}, which takes some megabytes
 * to link. Two kinds of traffic gain: small exchanges, from direct system calls, and large
 * payloads, from leaving BBR.
 */
final class Traffic {
  static final int SMALL_BYTES = 16 << 10;
  static final int CHATTER_WRITES = 1 << 10;
  static final int BUSY_WRITES = 16 << 10;

  static final int LARGE_BYTES = 128 << 10;
  static final long BUSY_BYTES = 16 << 20;

  private final Runnable onBusy;
  private long smallInARow;
  private long largeBytes;
  private boolean busy;

  /** Runs {@code onBusy} at most once. */
  Traffic(Runnable onBusy) {
    this.onBusy = onBusy;
  }

  void onWrite(int bytes) {
    // Single bytes only ring the bell of a link in shared memory.
    smallInARow = bytes > 1 && bytes < SMALL_BYTES ? smallInARow + 1 : 0;
    checkBusy();
  }

  void onGatheredWrite(int longestPiece, long written) {
    smallInARow = 0;
    largeBytes += longestPiece >= LARGE_BYTES ? written : 0;
    checkBusy();
  }

  /** Returns whether the link carries only small exchanges just now. */
  boolean isChatter() {
    return smallInARow >= CHATTER_WRITES;
  }

  private void checkBusy() {
    if (!busy && (smallInARow >= BUSY_WRITES || largeBytes >= BUSY_BYTES)) {
      busy = true;
      onBusy.run();
    }
  }
}
