package dev.oriel.wire;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/** One rank's spare send buffers, so that an idle link holds none. */
public final class Chunks {
  /** Room for the largest copied frame, behind a few small ones. */
  static final int BYTES = Frame.MAX_COPIED + 1024;

  static final ByteBuffer NO_WORDS = ByteBuffer.allocateDirect(0);

  private static final int MAX_SPARE = 96;

  /** Views of the same native memory. The JIT compiles a store to a buffer far sooner. */
  @SuppressWarnings("ByteBufferBackingArray")
  record Chunk(ByteBuffer buffer, MemorySegment memory, ByteBuffer words) {}

  private final ArrayDeque<Chunk> spare = new ArrayDeque<>();

  Chunk take() {
    Chunk chunk = spare.pollLast();
    if (chunk == null) {
      ByteBuffer buffer = ByteBuffer.allocateDirect(BYTES);
      chunk =
          new Chunk(
              buffer, MemorySegment.ofBuffer(buffer), buffer.duplicate().order(Frame.WORD.order()));
    }
    return chunk;
  }

  public void clear() {
    spare.clear();
  }

  void give(Chunk chunk) {
    if (spare.size() < MAX_SPARE) {
      spare.addLast(chunk);
    }
  }
}
