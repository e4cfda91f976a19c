package dev.oriel.memory;

import dev.oriel.layout.Layout;
import dev.oriel.layout.Packing;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A layout placed in memory, whose bytes are addressed by their position in it. */
public interface Span {
  static Span of(MemorySegment memory, long base, Layout layout) {
    return new InSegment(memory, base, layout);
  }

  /** Returns a span whose positions from {@code first} on are the bytes of {@code memory}. */
  static Span from(long first, MemorySegment memory) {
    return new InSegment(memory, -first, Layout.EMPTY);
  }

  void read(long position, MemorySegment to, long toOffset, long length);

  void write(long position, MemorySegment from, long fromOffset, long length);

  /** Returns the memory itself if these bytes are consecutive, and null otherwise. */
  @Nullable MemorySegment slice(long position, long length);

  /** As {@link #slice}, but only memory that a link can read or fill without a copy. */
  default @Nullable MemorySegment nativeSlice(long position, long length) {
    MemorySegment slice = slice(position, length);
    return slice != null && slice.isNative() ? slice : null;
  }

  /** Returns a private copy of some bytes, at the same positions. */
  default Span copy(long position, int length) {
    MemorySegment copy = MemorySegment.ofArray(new byte[length]);
    read(position, copy, 0, length);
    return from(position, copy);
  }

  /** Copies the first {@code length} bytes to another span. */
  default void copyTo(Span other, long length) {
    if (this instanceof InSegment mine
        && other instanceof InSegment theirs
        && mine.copyDirectly(theirs, length)) {
      return;
    }

    MemorySegment scratch = Scratch.OF_LONGS.get().right;
    for (long position = 0; position < length; position += Scratch.BYTES) {
      long piece = Math.min(Scratch.BYTES, length - position);
      read(position, scratch, 0, piece);
      other.write(position, scratch, 0, piece);
    }
  }

  /** A span within one segment. */
  record InSegment(MemorySegment memory, long base, Layout layout) implements Span {
    @Override
    public void read(long position, MemorySegment to, long toOffset, long length) {
      Packing.pack(memory, base, layout, position, to, toOffset, length);
    }

    @Override
    public void write(long position, MemorySegment from, long fromOffset, long length) {
      Packing.unpack(from, fromOffset, memory, base, layout, position, length);
    }

    @Override
    public @Nullable MemorySegment slice(long position, long length) {
      return layout.isContiguous() ? memory.asSlice(offsetOf(position), length) : null;
    }

    /** Returns false if the two layouts are too unlike for a direct copy. */
    private boolean copyDirectly(InSegment to, long length) {
      if (layout.isContiguous() && to.layout.isContiguous()) {
        Bulk.copy(memory, offsetOf(0), to.memory, to.offsetOf(0), length);
      } else if (length < Bulk.MUCH_BYTES && copyStrides(to, length)) {
        return true;
      } else if (layout.isContiguous()) {
        Loop scatter = (_, at, _, _, bytes) -> to.write(at, memory, offsetOf(at), bytes);
        Bulk.run(scatter, memory, to.memory, 0, length);
      } else if (to.layout.isContiguous()) {
        Loop gather = (_, at, _, _, bytes) -> read(at, to.memory, to.offsetOf(at), bytes);
        Bulk.run(gather, memory, to.memory, 0, length);
      } else {
        return copyStrides(to, length);
      }
      return true;
    }

    private boolean copyStrides(InSegment to, long length) {
      return Packing.copyStrides(memory, base, layout, to.memory, to.base, to.layout, length);
    }

    /** Returns where a position of a contiguous layout is in the memory. */
    long offsetOf(long position) {
      return base + layout.low() + position;
    }
  }
}
