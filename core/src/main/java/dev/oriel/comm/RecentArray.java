package dev.oriel.comm;

import dev.oriel.support.Checks;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Keeps the segment over the last small array, so that a loop of messages allocates none. */
final class RecentArray {
  /**
   * A larger array is not kept from the collector, and its segment costs little beside its copy.
   */
  private static final int MAX_BYTES = 1024;

  private record View(Object array, MemorySegment segment) {}

  private final String role;
  private final boolean written;

  /** Threads may race for it, since a view never changes. */
  private @Nullable View recent;

  RecentArray(String role, boolean written) {
    this.role = role;
    this.written = written;
  }

  /** Checks a segment or an array of the program's, and returns its memory. */
  @SuppressWarnings("ReferenceEquality")
  MemorySegment of(Object buffer) {
    View view = recent;
    if (view != null && view.array == buffer) {
      return view.segment;
    }
    MemorySegment segment = Checks.bufferOrArray(buffer, role, written);
    if (segment != buffer && segment.byteSize() <= MAX_BYTES) {
      recent = new View(buffer, segment);
    }
    return segment;
  }
}
