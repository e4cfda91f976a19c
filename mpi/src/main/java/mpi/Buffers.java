package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** Turns buffers into segments and back. A segment keeps its buffer from the collector. */
final class Buffers {
  static final String ORDER_ADVICE =
      "make it with MPI.newByteBuffer or its kin, or call order(ByteOrder.nativeOrder()) first";

  /** The most that the JDK wraps in a ByteBuffer. */
  static final long MAX_BYTES = Integer.MAX_VALUE - 8;

  private Buffers() {}

  static ByteBuffer allocate(int capacity, int elementBytes) {
    long bytes = (long) capacity * elementBytes;
    if (bytes < 0 || bytes > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "%d elements take %d bytes, and a direct buffer holds 0 to %d"
              .formatted(capacity, bytes, Integer.MAX_VALUE));
    }
    return ByteBuffer.allocateDirect((int) bytes).order(ByteOrder.nativeOrder());
  }

  /** Returns the elements from an offset to the capacity, and leaves the buffer as it is. */
  static Buffer tail(Buffer buffer, int offset) {
    return buffer.duplicate().clear().position(offset).slice();
  }

  static int elementBytes(@Nullable Buffer buffer) {
    if (buffer instanceof LongBuffer || buffer instanceof DoubleBuffer) {
      return 8;
    } else if (buffer instanceof IntBuffer || buffer instanceof FloatBuffer) {
      return 4;
    }
    return buffer instanceof ShortBuffer || buffer instanceof CharBuffer ? 2 : 1;
  }

  /** Returns whether the program would read and write numbers there with their bytes reversed. */
  static boolean isReversed(Buffer buffer) {
    ByteOrder order =
        switch (buffer) {
          case ByteBuffer bytes -> bytes.order();
          case LongBuffer longs -> longs.order();
          case IntBuffer ints -> ints.order();
          case DoubleBuffer doubles -> doubles.order();
          case FloatBuffer floats -> floats.order();
          case ShortBuffer shorts -> shorts.order();
          case CharBuffer chars -> chars.order();
        };
    return !order.equals(ByteOrder.nativeOrder());
  }

  /**
   * Returns what is wrong with a buffer that is there, or null.
   *
   * @param ordered whether it is to hold numbers of several bytes, as all but a ByteBuffer do
   */
  private static @Nullable String fault(@Nullable Buffer buffer, boolean ordered) {
    if (buffer == null) {
      return null;
    } else if ((ordered || !(buffer instanceof ByteBuffer)) && isReversed(buffer)) {
      return "a buffer's byte order is not the machine's; " + ORDER_ADVICE;
    } else if (buffer instanceof CharBuffer && !buffer.isDirect() && !buffer.hasArray()) {
      try {
        var _ = MemorySegment.ofBuffer(buffer);
      } catch (IllegalArgumentException | UnsupportedOperationException _) {
        return "a CharBuffer that wraps a string has no memory; wrap a char[] instead";
      }
    }
    return null;
  }

  static @Nullable String fault(@Nullable Buffer buffer, @Nullable Datatype type) {
    return fault(buffer, type != null && type.ordered);
  }

  /** Returns all of a buffer. It is null if the buffer is null or has a {@link #fault}. */
  @SuppressWarnings("NullAway")
  static MemorySegment orNull(@Nullable Buffer buffer, @Nullable Datatype type) {
    return buffer == null || fault(buffer, type) != null ? null : whole(buffer);
  }

  /** Returns all of a buffer, or refuses it. */
  static MemorySegment checked(Buffer buffer, boolean ordered) {
    String fault = fault(buffer, ordered);
    if (fault != null) {
      throw new RmaException(ErrorClass.BUFFER, fault);
    }
    return whole(buffer);
  }

  /** Returns the first {@code size} elements of a buffer, to expose in a window. */
  static MemorySegment exposed(@Nullable Buffer base, int size, boolean ordered) {
    if (size < 0) {
      throw new RmaException(ErrorClass.SIZE, "the size " + size + " is negative");
    } else if (size == 0) {
      return location(base).asSlice(0, 0);
    }
    Buffer buffer = Guarded.given(base, ErrorClass.ARG, "base");
    if (size > buffer.capacity()) {
      throw new RmaException(
          ErrorClass.SIZE,
          "the size is %d elements, but the buffer has %d".formatted(size, buffer.capacity()));
    }
    return checked(buffer, ordered).asSlice(0, (long) size * elementBytes(buffer));
  }

  /** Returns a buffer for a call that asks only where it starts. */
  static MemorySegment location(@Nullable Buffer buffer) {
    return buffer == null || fault(buffer, false) != null ? MemorySegment.NULL : whole(buffer);
  }

  /** Returns a view of a window's memory, in the machine's byte order. */
  static ByteBuffer view(MemorySegment memory) {
    if (memory.byteSize() > MAX_BYTES) {
      throw new RmaException(
          ErrorClass.SIZE,
          "%d bytes do not fit a ByteBuffer; take the MemorySegment from getWindow()"
              .formatted(memory.byteSize()));
    }
    try {
      return memory.asByteBuffer().order(ByteOrder.nativeOrder());
    } catch (UnsupportedOperationException e) {
      throw new RmaException(
          ErrorClass.BUFFER, "the memory is an array of numbers; use the buffer that wraps it", e);
    }
  }

  private static MemorySegment whole(Buffer buffer) {
    return MemorySegment.ofBuffer(
        buffer.remaining() == buffer.capacity() ? buffer : buffer.duplicate().clear());
  }
}
