package dev.oriel.rma;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.origin.Operation;
import dev.oriel.request.Work;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The way to one target's part, chosen at its first use. It gets operations whose arguments have
 * passed their checks, and goes on with the window, the epoch, the exit for zero bytes and the
 * range.
 */
sealed interface Route permits MappedRoute, RemoteRoute, LateRoute, CheckedRoute, ReadOnlyRoute {
  void put(long displacement, Element element, long bits);

  long get(long displacement, Element element);

  long update(long displacement, Element element, Op op, long bits, boolean fetches);

  /** Compares and swaps. The old value goes to {@code result} if there is one. */
  long swap(
      long displacement,
      Element element,
      long expected,
      long value,
      @Nullable MemorySegment result);

  /** Puts or gets a whole segment that is not empty, or returns false if that takes a transfer. */
  boolean copy(long displacement, MemorySegment buffer, boolean puts, boolean request);

  /**
   * Updates one number, and has its old value arrive in {@code result}, or returns false if that
   * takes a transfer.
   */
  default boolean fetchInto(
      long displacement, Element element, Op op, long bits, MemorySegment result) {
    return false;
  }

  Work transfer(long displacement, Operation operation, boolean request);

  /** Adds one to a counter, behind all earlier operations, and has the target look at once. */
  void signal(long counter);
}
