package mpi;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** Remembers the segment of one buffer, so that a loop over that buffer allocates nothing. */
final class RecentView {
  private record View(Buffer buffer, long bytes, MemorySegment segment) {}

  /** Threads may race for this: each record is whole and right. */
  private @Nullable View last;

  /** Returns the first bytes of a buffer, or null if it is unusable or too small. */
  @SuppressWarnings("ReferenceEquality") // Buffers compare their contents.
  @Nullable MemorySegment of(Buffer buffer, long bytes) {
    View view = last;
    if (view != null && view.buffer == buffer && view.bytes == bytes) {
      return view.segment;
    }
    MemorySegment whole = Buffers.orNull(buffer, false);
    if (whole == null || whole.byteSize() < bytes) {
      return null;
    }
    MemorySegment segment = whole.asSlice(0, bytes);
    last = new View(buffer, bytes, segment);
    return segment;
  }

  void forget() {
    last = null;
  }
}
