package dev.oriel;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Views of primitive arrays. A null array stays null, for the call to refuse in its turn. */
@SuppressWarnings("NullAway")
final class Segments {
  private Segments() {}

  static MemorySegment of(byte @Nullable [] array) {
    return array == null ? null : MemorySegment.ofArray(array);
  }

  static MemorySegment of(short @Nullable [] array) {
    return array == null ? null : MemorySegment.ofArray(array);
  }

  static MemorySegment of(char @Nullable [] array) {
    return array == null ? null : MemorySegment.ofArray(array);
  }

  static MemorySegment of(int @Nullable [] array) {
    return array == null ? null : MemorySegment.ofArray(array);
  }

  static MemorySegment of(long @Nullable [] array) {
    return array == null ? null : MemorySegment.ofArray(array);
  }

  static MemorySegment of(float @Nullable [] array) {
    return array == null ? null : MemorySegment.ofArray(array);
  }

  static MemorySegment of(double @Nullable [] array) {
    return array == null ? null : MemorySegment.ofArray(array);
  }
}
