package dev.oriel.global.map;

import java.util.concurrent.locks.LockSupport;

/** Ever longer sleeps, between looks at something rare that nobody announces. */
final class Pause {
  private static final long MAX_NANOS = 50_000_000;

  private long start = System.nanoTime();
  private long nanos = 500_000;

  /** Keeps the interrupt status, since a map's calls finish in spite of it. */
  void sleep() {
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    nanos = Math.min(2 * nanos, MAX_NANOS);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Counts its time from now. */
  void extend() {
    start = System.nanoTime();
  }

  boolean hasLasted(long limitNanos) {
    return System.nanoTime() - start > limitNanos;
  }
}
