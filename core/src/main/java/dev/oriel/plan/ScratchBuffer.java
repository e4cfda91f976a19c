package dev.oriel.plan;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Native memory for one message or collective, which any thread may touch. It starts with whatever
 * its last user left. The process keeps some for reuse, since fresh pages cost more than the copy
 * that fills them.
 */
public record ScratchBuffer(MemorySegment memory, @Nullable Arena arena) implements AutoCloseable {
  public static final ScratchBuffer NONE = new ScratchBuffer(MemorySegment.NULL, null);

  private static final long MIN_BYTES = 256;
  private static final long MAX_SPARE_BYTES = 64 << 20;
  private static final int MAX_SPARES = 64;
  private static final int ALIGNMENT = 64;

  /** The oldest first. Its monitor guards it. */
  private static final ArrayList<ScratchBuffer> SPARES = new ArrayList<>();

  /** Returns at least so many bytes. */
  @SuppressWarnings("MustBeClosedChecker") // Closed with this object.
  public static ScratchBuffer of(long bytes) {
    long rounded = Math.max(MIN_BYTES, Long.highestOneBit(bytes - 1) << 1);
    ScratchBuffer spare = takeSpare(rounded);
    if (spare != null) {
      return spare;
    }
    Arena arena = rounded > MAX_SPARE_BYTES / 2 ? Arena.ofShared() : null;
    try {
      return arena == null
          ? new ScratchBuffer(Arena.ofAuto().allocate(rounded, ALIGNMENT), null)
          : new ScratchBuffer(arena.allocate(bytes, ALIGNMENT), arena);
    } catch (OutOfMemoryError e) {
      if (arena != null) {
        arena.close();
      }
      throw new RmaException(
          ErrorClass.NO_MEM, "cannot allocate " + bytes + " bytes of scratch", e);
    }
  }

  private static @Nullable ScratchBuffer takeSpare(long bytes) {
    synchronized (SPARES) {
      for (int i = SPARES.size() - 1; i >= 0; i--) {
        if (SPARES.get(i).memory.byteSize() == bytes) {
          return SPARES.remove(i);
        }
      }
      return null;
    }
  }

  /** Must be called once at most, when nothing can touch the memory any more. */
  @Override
  public void close() {
    if (arena != null) {
      arena.close();
    } else if (memory.byteSize() > 0) {
      synchronized (SPARES) {
        SPARES.add(this);
        long kept = 0;
        for (int i = SPARES.size() - 1; i >= 0; i--) {
          kept += SPARES.get(i).memory.byteSize();
          if (kept > MAX_SPARE_BYTES || SPARES.size() - i > MAX_SPARES) {
            SPARES.remove(i);
          }
        }
      }
    }
  }
}
