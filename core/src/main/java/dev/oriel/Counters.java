package dev.oriel;

/**
 * What one rank had counted when {@link Cluster#counters} was called. Immutable. Counts never fall,
 * so the difference of two readings gives a rate. Later releases may add counters.
 */
public final class Counters {
  private final long operations;
  private final long bytes;
  private final long queuedLocks;
  private final long failedRanks;

  Counters(long operations, long bytes, long queuedLocks, long failedRanks) {
    this.operations = operations;
    this.bytes = bytes;
    this.queuedLocks = queuedLocks;
    this.failedRanks = failedRanks;
  }

  /**
   * Returns the puts, gets and atomic operations that this rank has issued. Counting takes no lock,
   * so threads that issue at the same instant may rarely lose a count.
   */
  public long operations() {
    return operations;
  }

  /** Returns the bytes of the targets' memory that those operations cover. */
  public long bytes() {
    return bytes;
  }

  /** Returns how many requests, by any rank, have had to queue for a lock on this rank's parts. */
  public long queuedLocks() {
    return queuedLocks;
  }

  /** Returns how many ranks this one knows to have failed without leaving the job. */
  public long failedRanks() {
    return failedRanks;
  }

  @Override
  public String toString() {
    return "Counters[operations=%d, bytes=%d, queuedLocks=%d, failedRanks=%d]"
        .formatted(operations, bytes, queuedLocks, failedRanks);
  }
}
