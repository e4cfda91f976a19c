package dev.oriel.message;

import java.lang.foreign.MemorySegment;

/**
 * The one place where messages are copied. The JIT takes as long over a copy between segments as
 * over all the rest of a message's path, so jvm.options has it compile this one on its own.
 */
public final class Copies {
  private Copies() {}

  public static void copy(MemorySegment from, long at, MemorySegment to, long into, long length) {
    if (length > 0) {
      MemorySegment.copy(from, at, to, into, length);
    }
  }
}
