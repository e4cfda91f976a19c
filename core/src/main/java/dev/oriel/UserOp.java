package dev.oriel;

import java.lang.foreign.MemorySegment;

/**
 * A reduction of the program's own. It must be associative, and need not commute.
 *
 * <p>A blocking call runs it on the caller's thread, and a nonblocking one on one of Oriel's. If it
 * throws, the call fails with {@link ErrorClass#OTHER} and that cause. Neither the call nor {@link
 * Cluster#close} ends while it runs.
 */
@FunctionalInterface
public non-sealed interface UserOp extends Operator {
  /**
   * Replaces each item of {@code right} by the item of {@code left} combined with it. The items of
   * {@code left} stem from lower ranks, and must not be changed.
   *
   * <p>Both hold the same whole number of items of {@code type}, one extent apart. That may be only
   * some of the call's items. The segments are native, and valid only until this returns.
   */
  void combine(MemorySegment left, MemorySegment right, Datatype type);
}
