package dev.oriel.check;

/** Some bytes of a part: {@code count} runs of {@code length}, {@code stride} apart, ascending. */
record Footprint(long offset, long length, long stride, long count) {
  static Footprint of(long offset, long length, long stride, long count) {
    return count == 1 || stride == 0
        ? new Footprint(offset, length, length, 1)
        : new Footprint(
            Math.min(offset, offset + (count - 1) * stride), length, Math.abs(stride), count);
  }

  /** Returns the offset of a byte that both have, or else {@code Long.MAX_VALUE}. */
  long commonByte(Footprint other) {
    if (count > other.count) {
      return other.commonByte(this);
    } else if (offset < other.end() && other.offset < end()) {
      for (long i = 0; i < count; i++) {
        long start = offset + i * stride;
        long found = other.firstFrom(start);
        if (found < start + length) {
          return found;
        }
      }
    }
    return Long.MAX_VALUE;
  }

  private long end() {
    return offset + (count - 1) * stride + length;
  }

  private long firstFrom(long from) {
    long run = Math.max(0, Math.floorDiv(from - offset - length, stride) + 1);
    return run < count ? Math.max(from, offset + run * stride) : Long.MAX_VALUE;
  }
}
