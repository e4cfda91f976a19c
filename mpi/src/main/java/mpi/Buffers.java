package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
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
   * @param ordered whether the call computes on numbers of several bytes
   */
  static @Nullable String fault(@Nullable Buffer buffer, boolean ordered) {
    if (buffer == null) {
      return null;
    } else if (ordered && isReversed(buffer)) {
      return "the call computes on a buffer whose byte order is not the machine's; " + ORDER_ADVICE;
    } else if (buffer instanceof CharBuffer && !buffer.isDirect() && !buffer.hasArray()) {
      try {
        var _ = MemorySegment.ofBuffer(buffer);
      } catch (IllegalArgumentException | UnsupportedOperationException _) {
        return "a CharBuffer that wraps a string has no memory; wrap a char[] instead";
      }
    }
    return null;
  }

  /** Returns all of a buffer. It is null if the buffer is null or has a {@link #fault}. */
  @SuppressWarnings("NullAway")
  static MemorySegment orNull(@Nullable Buffer buffer, boolean ordered) {
    return buffer == null || fault(buffer, ordered) != null ? null : whole(buffer);
  }

  /** Returns all of a buffer, or refuses it. */
  static MemorySegment checked(Buffer buffer, boolean ordered) {
    String fault = fault(buffer, ordered);
    if (fault != null) {
      throw new RmaException(ErrorClass.BUFFER, fault);
    }
    return whole(buffer);
  }

  /** Returns all of a buffer or an array, or a copy of up to {@code end} booleans. */
  static MemorySegment of(@Nullable Object buffer, boolean ordered, long end) {
    return switch (Guarded.given(buffer, ErrorClass.BUFFER, "buffer")) {
      case Buffer nio -> checked(nio, ordered);
      case byte[] array -> MemorySegment.ofArray(array);
      case char[] array -> MemorySegment.ofArray(array);
      case short[] array -> MemorySegment.ofArray(array);
      case int[] array -> MemorySegment.ofArray(array);
      case long[] array -> MemorySegment.ofArray(array);
      case float[] array -> MemorySegment.ofArray(array);
      case double[] array -> MemorySegment.ofArray(array);
      case boolean[] array -> {
        byte[] copy = new byte[Math.clamp(end, 0, array.length)];
        for (int i = 0; i < copy.length; i++) {
          copy[i] = (byte) (array[i] ? 1 : 0);
        }
        yield MemorySegment.ofArray(copy);
      }
      case Object other ->
          throw new RmaException(
              ErrorClass.BUFFER,
              "a buffer is a primitive array or a java.nio.Buffer, not a "
                  + other.getClass().getTypeName());
    };
  }

  /** Returns the part of an array that {@code pack} writes or {@code unpack} reads. */
  static MemorySegment packed(byte[] array, int position, long length) {
    int room = Guarded.given(array, ErrorClass.BUFFER, "packed array").length;
    if (position < 0 || length > room - position) {
      throw new RmaException(
          position < 0 ? ErrorClass.ARG : ErrorClass.TRUNCATE,
          "%d bytes at position %d do not fit a packed array of %d"
              .formatted(length, position, room));
    }
    return MemorySegment.ofArray(array).asSlice(position, length);
  }

  /** Returns a copy as a primitive array. */
  static Object toArray(MemorySegment memory, ValueLayout element) {
    int length = (int) (memory.byteSize() / element.byteSize());
    Object array = Array.newInstance(element.carrier(), length);
    if (array instanceof boolean[] flags) {
      for (int i = 0; i < length; i++) {
        flags[i] = memory.get(ValueLayout.JAVA_BYTE, i) != 0;
      }
    } else {
      MemorySegment.copy(memory, element.withByteAlignment(1), 0, array, 0, length);
    }
    return array;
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
