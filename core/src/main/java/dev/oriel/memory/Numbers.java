package dev.oriel.memory;

import dev.oriel.jit.Outlined;
import java.lang.foreign.MemorySegment;

/** The load and the store of {@link Ops}, for paths on which a call costs less than their code. */
public final class Numbers {
  private Numbers() {}

  @Outlined
  public static long load(MemorySegment memory, long offset, int width) {
    return Ops.load(memory, offset, width);
  }

  @Outlined
  public static void store(MemorySegment memory, long offset, int width, long bits) {
    Ops.store(memory, offset, width, bits);
  }
}
