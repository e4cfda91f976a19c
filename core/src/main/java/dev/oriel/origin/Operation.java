package dev.oriel.origin;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.memory.Span;
import org.jspecify.annotations.Nullable;

/**
 * A put, get, accumulate or get-accumulate whose arguments have passed their checks.
 *
 * @param kind the kind of frame that carries it
 * @param target the bytes at the target, relative to the operation's offset
 * @param sourceBytes how many leading bytes of the target the source covers
 * @param confinedSource whether only the caller's thread can read the source
 */
public record Operation(
    int kind,
    Op op,
    Element element,
    Layout target,
    @Nullable Span source,
    long sourceBytes,
    @Nullable Span result,
    boolean confinedSource,
    boolean confinedResult) {

  /** Returns how many of the target's bytes are touched. */
  public long length() {
    return result != null ? target.size() : sourceBytes;
  }

  /** Returns the longest piece from {@code position} on whose elements are whole and all alike. */
  public int piece(long position, int maxBytes) {
    long end = position < sourceBytes ? sourceBytes : length();
    return (int) Math.min(end - position, maxBytes - maxBytes % element.size());
  }

  /** Returns the source, unless it has ended before this position. */
  public @Nullable Span sourceAt(long position) {
    return position < sourceBytes ? source : null;
  }

  /** Returns it with buffers of Oriel's own. */
  public Operation with(@Nullable Span newSource, @Nullable Span newResult) {
    return new Operation(
        kind, op, element, target, newSource, sourceBytes, newResult, false, false);
  }
}
