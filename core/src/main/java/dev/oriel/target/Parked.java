package dev.oriel.target;

import dev.oriel.layout.Copies;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Inbox;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** The frames that an origin sent ahead of its grant. Keeping them here lets its stream go on. */
final class Parked {
  private static final int KEPT_BYTES = 1024;

  /** Whether an unlock is among the frames. */
  boolean endsEpoch;

  private MemorySegment bytes = MemorySegment.NULL;
  private int start;
  private int end;

  boolean isEmpty() {
    return end == 0;
  }

  void add(long head, long offset, MemorySegment body, long at) {
    int bodyBytes = Frame.bodyBytes(head);
    int newEnd = end + Frame.HEADER_BYTES + bodyBytes;
    if (newEnd + Long.BYTES > bytes.byteSize()) {
      bytes =
          MemorySegment.ofBuffer(ByteBuffer.allocateDirect(Math.max(KEPT_BYTES, 2 * newEnd)))
              .copyFrom(bytes);
    }
    bytes.set(Frame.WORD, end, head);
    bytes.set(Frame.WORD, end + Long.BYTES, offset);
    Copies.copy(body, at, bytes, end + Frame.HEADER_BYTES, bodyBytes);
    end = newEnd;
  }

  /** Hands over the frames in order, and returns whether the handler took them all. */
  boolean replay(Inbox.Handler handler) {
    while (start < end) {
      long head = bytes.get(Frame.WORD, start);
      if (!handler.onFrame(
          head, bytes.get(Frame.WORD, start + Long.BYTES), bytes, start + Frame.HEADER_BYTES)) {
        return false;
      }
      start += Frame.HEADER_BYTES + Frame.bodyBytes(head);
    }
    clear();
    return true;
  }

  void clear() {
    start = end = 0;
    endsEpoch = false;
    if (bytes.byteSize() > KEPT_BYTES) {
      bytes = MemorySegment.NULL;
    }
  }
}
