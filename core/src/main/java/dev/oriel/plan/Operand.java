package dev.oriel.plan;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Shares;
import dev.oriel.collective.Blocks;
import dev.oriel.collective.Schedule;
import dev.oriel.layout.Layout;
import dev.oriel.layout.Packing;
import dev.oriel.layout.TypeMap;
import dev.oriel.support.Checks;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The source or the result of a collective call. The schedule uses the program's memory where it
 * can. It gets a packed <em>stand-in</em> in scratch for memory that has gaps or is confined to its
 * thread, and for any that the call asks it to {@link #setAside}.
 */
final class Operand {
  /** The program's arguments, unchecked. */
  @Nullable Object given;

  @Nullable Shares shares;

  MemorySegment memory = MemorySegment.NULL;
  final Blocks blocks = new Blocks();

  private final Schedule schedule;
  private final boolean written;
  private final String role;
  private final long base;
  private boolean aside;

  /** The bytes that have a stand-in, if any do, and its offset in scratch. */
  @Nullable Layout staged;

  private long standIn;

  Operand(Schedule schedule, boolean written) {
    this.schedule = schedule;
    this.written = written;
    role = written ? "result" : "source";
    base = written ? Schedule.RESULT : Schedule.SOURCE;
  }

  /** Checks the buffer, and returns its length. */
  long open() {
    return open(role);
  }

  long open(String name) {
    memory = Checks.bufferOrArray(given, name, written);
    aside = Checks.isConfined(memory);
    return memory.byteSize();
  }

  void setAside(boolean needed) {
    aside |= needed;
  }

  boolean overlaps(Operand other) {
    return memory.isNative() == other.memory.isNative()
        && memory.asOverlappingSlice(other.memory).isPresent();
  }

  /** Returns the address of the buffer's first bytes. */
  long bytes(long length) {
    return aside || length > memory.byteSize() ? stage(Layout.block(length)) : base;
  }

  /** Returns the address of the buffer's first items, packed. */
  long items(TypeMap type, long count) {
    return hasGaps(type)
        ? stage(type.layout().repeat(count, type.extent()))
        : bytes(count * type.extent());
  }

  /** Returns an equal share of the buffer's first bytes for each rank. */
  Blocks equalShares(long share, int ranks) {
    return blocks.even(bytes(share * ranks), ranks, share, ranks);
  }

  Shares checkedShares(int ranks) {
    Shares checked = Checks.given(shares, ErrorClass.ARG, "list of shares");
    if (checked.size() != ranks) {
      throw new RmaException(
          ErrorClass.COUNT,
          "the %s has %d shares, but there are %d ranks".formatted(role, checked.size(), ranks));
    }
    return checked;
  }

  /** Returns the program's shares. If they must be {@code packed}, they follow one another. */
  Blocks listedShares(int ranks, boolean packed) {
    Shares all = checkedShares(ranks);
    try {
      return place(all, Checks.type(all.type(), "type"), packed);
    } catch (ArithmeticException | IllegalArgumentException e) {
      throw new RmaException(
          ErrorClass.BUFFER, "the shares of the %s are too large: %s".formatted(role, all), e);
    }
  }

  private Blocks place(Shares all, TypeMap type, boolean packed) {
    boolean ascending = true;
    boolean adjacent = true;
    long start = -1;
    long end = 0;
    blocks.list(all.size());
    for (int rank = 0; rank < all.size(); rank++) {
      long length = Math.multiplyExact(all.count(rank), type.layout().size());
      long at = length == 0 ? end : firstByte(all, rank, type);
      blocks.set(rank, at, length);
      ascending &= at >= end;
      adjacent &= at == end || start < 0;
      start = start < 0 && length > 0 ? at : start;
      end = at + length;
    }
    if (written && (!ascending || hasGaps(type)) && layout(all, type).overlaps()) {
      throw new RmaException(ErrorClass.ARG, "the shares of the result overlap: " + all);
    }
    if (aside || hasGaps(type) || (packed && !adjacent)) {
      blocks.pack(0);
      blocks.placeAt(stage(layout(all, type)));
    } else {
      blocks.placeAt(base);
      if (packed) {
        blocks.pack(Math.max(start, 0));
      }
    }
    return blocks;
  }

  /**
   * Returns the lowest byte of a share that is not empty, and checks that all are in the buffer.
   */
  private long firstByte(Shares all, int rank, TypeMap type) {
    long first = Math.multiplyExact(all.offset(rank), type.extent());
    long last = Math.addExact(first, Math.multiplyExact(all.count(rank) - 1, type.extent()));
    long low = Math.addExact(Math.min(first, last), type.layout().low());
    long high = Math.addExact(Math.max(first, last), type.layout().high());
    if (low < 0 || high > memory.byteSize()) {
      throw new RmaException(
          ErrorClass.BUFFER,
          "the %s has %d bytes, but rank %d's share, %d of %s at offset %d, needs bytes %d up to %d"
              .formatted(
                  role,
                  memory.byteSize(),
                  rank,
                  all.count(rank),
                  type,
                  all.offset(rank),
                  low,
                  high));
    }
    return low;
  }

  private static Layout layout(Shares all, TypeMap type) {
    long[] counts = new long[all.size()];
    long[] offsets = new long[all.size()];
    for (int rank = 0; rank < counts.length; rank++) {
      counts[rank] = all.count(rank);
      offsets[rank] = counts[rank] == 0 ? 0 : all.offset(rank) * type.extent();
    }
    return TypeMap.blocks(counts, offsets, _ -> type).layout();
  }

  private static boolean hasGaps(TypeMap type) {
    Layout item = type.layout();
    return !item.isContiguous() || item.low() != 0 || item.size() != type.extent();
  }

  private long stage(Layout layout) {
    Checks.buffer(memory, layout, role, written);
    long address = schedule.reserve(layout.size());
    staged = layout;
    standIn = Schedule.offset(address);
    return address;
  }

  /** Fills the stand-in, if there is one. */
  void load(MemorySegment scratch) {
    if (staged != null) {
      Packing.pack(memory, 0, staged, 0, scratch, standIn, staged.size());
    }
  }

  /** Copies the stand-in, if there is one, to the program's memory. */
  void store(MemorySegment scratch) {
    if (staged != null) {
      Checks.buffer(memory, role, true);
      Packing.unpack(scratch, standIn, memory, 0, staged, 0, staged.size());
    }
  }

  void clear() {
    given = null;
    shares = null;
    staged = null;
    memory = MemorySegment.NULL;
  }
}
