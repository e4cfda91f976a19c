package dev.oriel.memory;

import java.lang.foreign.MemorySegment;

/** Copies or adds one range of memory to another. Any part of it can be done by itself. */
@FunctionalInterface
interface Loop {
  void run(MemorySegment from, long at, MemorySegment to, long into, long length);
}
