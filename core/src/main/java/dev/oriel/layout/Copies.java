package dev.oriel.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.oriel.jit.Outlined;
import java.lang.foreign.MemorySegment;

/** The one copy between segments, which takes the JIT longer than the rest of a message's path. */
public final class Copies {
  private Copies() {}

  /** As {@link MemorySegment#copy}, whose plain form brings a loop for each width of word. */
  @Outlined
  public static void copy(MemorySegment from, long at, MemorySegment to, long into, long length) {
    if (length > 0) {
      MemorySegment.copy(from, JAVA_BYTE, at, to, JAVA_BYTE, into, length);
    }
  }
}
