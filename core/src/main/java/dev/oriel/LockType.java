package dev.oriel;

/** How a lock on a rank's part of a window is held (L1). */
public enum LockType {
  /** Excludes exclusive holders only. */
  SHARED,
  /** Excludes every other holder. */
  EXCLUSIVE
}
