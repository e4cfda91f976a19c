package dev.oriel.global.array;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Checks of the arguments that an array's calls share. */
public final class ArrayChecks {
  private ArrayChecks() {}

  static void dimensions(int found, long[] shape, String role) {
    if (found != shape.length) {
      throw new RmaException(
          ErrorClass.ARG,
          "the %s has %d dimensions, but the shape %s has %d"
              .formatted(role, found, Arrays.toString(shape), shape.length));
    }
  }

  public static <T> T buffer(@Nullable T values) {
    if (values == null) {
      throw new RmaException(ErrorClass.BUFFER, "the buffer of values is null");
    }
    return values;
  }

  /** Asks for the exact size, which exposes a patch whose bounds are off by one. */
  static MemorySegment values(MemorySegment values, long count) {
    if (buffer(values).byteSize() != count * Long.BYTES) {
      throw new RmaException(
          ErrorClass.BUFFER,
          "the call covers %d elements (%d bytes), but the buffer has %d (%d bytes)"
              .formatted(
                  count, count * Long.BYTES, values.byteSize() / Long.BYTES, values.byteSize()));
    }
    return values;
  }
}
