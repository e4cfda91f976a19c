package dev.oriel.target;

/**
 * A lock that is held or asked for.
 *
 * @param member the claimant's rank in the window
 * @param sinceNanos when a waiter joined the queue
 */
public record LockRequest(int member, boolean exclusive, long sinceNanos) {
  static LockRequest held(int member, boolean exclusive) {
    return new LockRequest(member, exclusive, 0);
  }

  @Override
  public String toString() {
    return "rank " + member + (exclusive ? " exclusive" : " shared");
  }
}
