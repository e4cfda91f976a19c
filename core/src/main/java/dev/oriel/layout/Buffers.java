package dev.oriel.layout;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Views for tight loops, which the JIT compiles better over buffers than over segments. */
public final class Buffers {
  private Buffers() {}

  /** Returns a range of native memory, of less than 2 GiB, in the processor's byte order. */
  public static ByteBuffer view(MemorySegment memory, long at, long length) {
    return memory.asSlice(at, length).asByteBuffer().order(ByteOrder.nativeOrder());
  }
}
