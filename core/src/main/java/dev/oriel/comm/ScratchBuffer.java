package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.support.Checks;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Memory for one message or collective, which any thread may touch. */
record ScratchBuffer(MemorySegment memory, @Nullable Arena arena) implements AutoCloseable {
  /** Closing a shared arena costs as much as copying about this much, so less is on the heap. */
  private static final int MAX_HEAP_BYTES = 256 << 10;

  @SuppressWarnings("MustBeClosedChecker") // Closed with this object.
  static ScratchBuffer of(long bytes) {
    if (bytes <= MAX_HEAP_BYTES) {
      return new ScratchBuffer(MemorySegment.ofArray(new byte[(int) bytes]), null);
    }
    Arena arena = Arena.ofShared();
    try {
      return new ScratchBuffer(arena.allocate(bytes), arena);
    } catch (OutOfMemoryError e) {
      arena.close();
      throw new RmaException(
          ErrorClass.NO_MEM, "cannot allocate " + bytes + " bytes of scratch", e);
    }
  }

  /** Returns the buffer itself, unless it is confined to its thread and so needs a stand-in. */
  static ScratchBuffer standIn(MemorySegment buffer, boolean copy) {
    if (!Checks.isConfined(buffer)) {
      return new ScratchBuffer(buffer, null);
    }
    ScratchBuffer temporary = of(buffer.byteSize());
    if (copy) {
      temporary.memory.copyFrom(buffer);
    }
    return temporary;
  }

  /** Moves the first bytes of a stand-in to the buffer that it stands for. */
  void copyBack(MemorySegment buffer, long bytes) {
    if (Checks.isConfined(buffer)) {
      MemorySegment.copy(memory, 0, buffer, 0, bytes);
    }
  }

  @Override
  public void close() {
    if (arena != null) {
      arena.close();
    }
  }
}
