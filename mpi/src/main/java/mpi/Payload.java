package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Shares;
import java.lang.foreign.MemorySegment;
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
    return of(buffer, items(count, type), Datatype.plainBytes(1, type) >= 0, false, use);
  }

  /** For a function of the program's own, which computes on the items. */
  static Payload packed(@Nullable Object buffer, long count, Datatype type, Use use) {
    return of(buffer, items(count, type), Datatype.plainBytes(1, type) >= 0, type.ordered, use);
  }

  /** For a layout that no one count and type describe. */
  static Payload of(@Nullable Object buffer, dev.oriel.Datatype items, Use use) {
    return of(buffer, items, false, false, use);
  }

  /** Returns room for bytes that nobody wants. */
  static Payload discarded(long length) {
    return new Payload(scratch(length), null, null, null);
  }

  /** Returns all of a buffer, for Oriel to find the shares in. Empty shares need no buffer. */
  static Payload whole(@Nullable Object buffer, Shares shares) {
    if (shares.total() == 0 || shares.type().size() == 0) {
      return EMPTY;
    }
    MemorySegment memory = Buffers.of(buffer, false, Long.MAX_VALUE);
    return new Payload(memory, memory, null, buffer instanceof boolean[] array ? array : null);
  }

  /** For predefined ops, which take a pair's padding along and leave it alone. */
  static Payload unpacked(@Nullable Object buffer, long count, Datatype type, Use use) {
    long extent = items(count, type).extent();
    return of(buffer, dev.oriel.Datatype.BYTE.contiguous(extent), true, type.ordered, use);
  }

  private static Payload of(
      @Nullable Object buffer, dev.oriel.Datatype items, boolean plain, boolean ordered, Use use) {
    if (items.size() == 0) {
      return EMPTY;
    }
    long end = items.trueLowerBound() + items.trueExtent();
    MemorySegment memory = Buffers.of(buffer, ordered, end);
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
  static dev.oriel.Datatype items(long count, Datatype type) {
    dev.oriel.Datatype items = Datatype.times(count, type);
    return items != null ? items : Datatype.committed(type);
  }

  static MemorySegment scratch(long bytes) {
    try {
      long[] words = new long[Math.toIntExact(Math.ceilDiv(bytes, Long.BYTES))];
      return MemorySegment.ofArray(words).asSlice(0, bytes);
    } catch (OutOfMemoryError | ArithmeticException e) {
      throw new RmaException(ErrorClass.NO_MEM, "cannot allocate " + bytes + " bytes to pack", e);
    }
  }

  /** Returns bytes to send that later changes to the buffer do not touch. */
  MemorySegment snapshot() {
    return isStaged() ? bytes : scratch(bytes.byteSize()).copyFrom(bytes);
  }

  /** Returns whether data that arrives reaches the buffer only through {@link #store}. */
  boolean isStaged() {
    return scattered != null || flags != null;
  }

  void store() {
    store(bytes.byteSize());
  }

  /** Stores a message, and returns its status. */
  Status received(dev.oriel.Status envelope) {
    store(envelope.byteSize());
    return new Status(envelope);
  }

  /** Moves the bytes that have arrived to their places in the buffer. */
  private void store(long length) {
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
}
