package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * A message's buffer, count and type as the run of bytes that Oriel sends. The run is the buffer
 * itself unless the type has gaps or the buffer is a boolean array, which no segment can wrap.
 */
final class Payload {
  /** What the call does to the buffer. */
  enum Use {
    READ,
    WRITE,
    BOTH
  }

  static final Payload EMPTY = new Payload(MemorySegment.NULL, null, null, null);

  final MemorySegment bytes;

  private final @Nullable MemorySegment memory;
  private final dev.oriel.@Nullable Datatype scattered;
  private final boolean @Nullable [] flags;

  private Payload(
      MemorySegment bytes,
      @Nullable MemorySegment memory,
      dev.oriel.@Nullable Datatype scattered,
      boolean @Nullable [] flags) {
    this.bytes = bytes;
    this.memory = memory;
    this.scattered = scattered;
    this.flags = flags;
  }

  static Payload of(@Nullable Object buffer, long count, Datatype type, Use use) {
    return of(buffer, items(count, type), Datatype.plainBytes(1, type) >= 0, type.ordered, use);
  }

  /** For reductions, which take a pair's padding along and leave it alone. */
  static Payload unpacked(@Nullable Object buffer, int count, Datatype type, Use use) {
    long extent = items(count, type).extent();
    return of(buffer, dev.oriel.Datatype.BYTE.contiguous(extent), true, type.ordered, use);
  }

  private static Payload of(
      @Nullable Object buffer, dev.oriel.Datatype items, boolean plain, boolean ordered, Use use) {
    if (items.size() == 0) {
      return EMPTY;
    }
    long end = items.trueLowerBound() + items.trueExtent();
    MemorySegment memory = memory(buffer, ordered, end);
    if (items.trueLowerBound() < 0 || end > memory.byteSize()) {
      throw new RmaException(
          ErrorClass.BUFFER,
          "the buffer has %d bytes, but the call needs bytes %d up to %d"
              .formatted(memory.byteSize(), items.trueLowerBound(), end));
    } else if (use != Use.READ && memory.isReadOnly()) {
      throw new RmaException(ErrorClass.BUFFER, "the buffer to fill is read-only");
    }
    boolean[] flags = buffer instanceof boolean[] array ? array : null;
    if (plain) {
      return new Payload(memory.asSlice(0, end), memory, null, flags);
    }
    MemorySegment packed = scratch(items.size());
    if (use != Use.WRITE) {
      items.pack(memory, packed);
    }
    return new Payload(packed, memory, items, flags);
  }

  /** Returns Oriel's type for a count of items, or refuses them. */
  private static dev.oriel.Datatype items(long count, Datatype type) {
    dev.oriel.Datatype items = Datatype.times(count, type);
    if (items == null) {
      throw new RmaException(ErrorClass.TYPE, String.valueOf(Datatype.fault(type)));
    }
    return items;
  }

  static MemorySegment scratch(long bytes) {
    try {
      long[] words = new long[Math.toIntExact(Math.ceilDiv(bytes, Long.BYTES))];
      return MemorySegment.ofArray(words).asSlice(0, bytes);
    } catch (OutOfMemoryError | ArithmeticException e) {
      throw new RmaException(ErrorClass.NO_MEM, "cannot allocate " + bytes + " bytes to pack", e);
    }
  }

  /** Returns whether data that arrives reaches the buffer only through {@link #store}. */
  boolean isStaged() {
    return scattered != null || flags != null;
  }

  void store() {
    store(bytes.byteSize());
  }

  /** Moves the bytes that have arrived to their places in the buffer. */
  void store(long length) {
    if (memory != null && scattered != null) {
      scattered.unpack(bytes.asSlice(0, length), memory);
    }
    if (memory != null && flags != null) {
      byte[] copy = (byte[]) memory.heapBase().orElseThrow();
      for (int i = 0; i < copy.length; i++) {
        flags[i] = copy[i] != 0;
      }
    }
  }

  private static MemorySegment memory(@Nullable Object buffer, boolean ordered, long end) {
    return switch (Guarded.given(buffer, ErrorClass.BUFFER, "buffer")) {
      case Buffer nio -> Buffers.checked(nio, ordered);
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
}
