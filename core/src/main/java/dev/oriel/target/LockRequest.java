package dev.oriel.target;

/**
 * A lock that is held or asked for.
 *
 * @param peer the id of whoever asked
 * @param sinceNanos when a waiter joined the queue
 */
public record LockRequest(int peer, boolean exclusive, long sinceNanos) {
  static LockRequest held(int peer, boolean exclusive) {
    return new LockRequest(peer, exclusive, 0);
  }
}
