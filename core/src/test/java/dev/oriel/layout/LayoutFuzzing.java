package dev.oriel.layout;

import dev.oriel.fuzz.Allocation;

/** Decodes any bytes as a layout, and walks what is accepted. */
public final class LayoutFuzzing {
  private static final long WALKED_BYTES = 512;

  private LayoutFuzzing() {}

  public static void fuzzerTestOneInput(byte[] input) {
    Allocation.assertBelow((256 << 10) + 1024L * input.length, () -> run(input));
  }

  private static void run(byte[] input) {
    Layout layout;
    try {
      layout = LayoutCodec.decode(input);
    } catch (IllegalArgumentException _) {
      return; // The target turns this into a protocol violation.
    }
    long size = layout.size();
    Layout again = LayoutCodec.decode(LayoutCodec.encode(layout));
    check(
        again.size() == size && again.low() == layout.low() && again.high() == layout.high(),
        "encoding changed the bounds");
    for (long from : new long[] {0, size / 3, size / 2, Math.max(0, size - WALKED_BYTES)}) {
      if (from < size) {
        walk(layout, from, Math.min(size - from, WALKED_BYTES));
      }
    }
  }

  /** A target checks the bounds alone, so no run may lie outside them. */
  private static void walk(Layout layout, long from, long bytes) {
    long[] seen = {0};
    layout.walk(
        0,
        from,
        from + bytes,
        (offset, length, stride, count) -> {
          check(length > 0 && count > 0, "a run is empty");
          long last = offset + (count - 1) * stride;
          check(
              Math.min(offset, last) >= layout.low()
                  && Math.max(offset, last) <= layout.high() - length,
              "a run is out of bounds");
          seen[0] += length * count;
        });
    check(seen[0] == bytes, "the runs do not add up");
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
