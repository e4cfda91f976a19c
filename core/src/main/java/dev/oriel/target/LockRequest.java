package dev.oriel.target;

/**
 * A lock that is held or asked for.
 *
 * @param peer the id of whoever asked
 * @param byHandle whether that was one of its handles
 * @param sinceNanos when a waiter joined the queue
 */
public record LockRequest(int peer, boolean byHandle, boolean exclusive, long sinceNanos) {}
