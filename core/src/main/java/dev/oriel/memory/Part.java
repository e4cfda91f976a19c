package dev.oriel.memory;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** One rank's memory in a window, with the words that lock it, as this process maps them. */
public record Part(
    MemorySegment data,
    LockWord lockWord,
    AccumulateLocks stripes,
    WaiterCount waiterCount,
    WriteCount writesWithoutCell,
    Journal journal,
    MemorySegment cells) {
  private static final int LINE = 64;

  private static final int LOCK_BYTES = LINE + AccumulateLocks.BYTES;

  /**
   * The bytes that a part takes beside its data if others may map it. They must start out as zeros.
   */
  public static final int HEADER_BYTES =
      LOCK_BYTES + Journal.ENTRY_BYTES + LockWord.SLOTS * Doorbells.CELL_BYTES;

  /** Takes the place of a part that has been released, so that its memory can be collected. */
  public static final Part NONE = unshared(MemorySegment.NULL, 0);

  /** Returns a part as the process with this world rank sees it. */
  public static Part of(MemorySegment data, MemorySegment header, int worldRank) {
    long cellsAt = Math.min(LOCK_BYTES + Journal.ENTRY_BYTES, header.byteSize());
    return new Part(
        data,
        new LockWord(header.asSlice(0, Long.BYTES)),
        new AccumulateLocks(header.asSlice(LINE, AccumulateLocks.BYTES), worldRank),
        new WaiterCount(header.asSlice(Long.BYTES, Long.BYTES)),
        new WriteCount(header.asSlice(2 * Long.BYTES, Long.BYTES)),
        new Journal(
            header.asSlice(3 * Long.BYTES, Journal.STATE_BYTES),
            header.asSlice(LOCK_BYTES, cellsAt - LOCK_BYTES)),
        header.asSlice(cellsAt));
  }

  /** Returns a part that no other process maps. */
  public static Part unshared(MemorySegment data, int worldRank) {
    return of(data, Arena.ofAuto().allocate(LOCK_BYTES, LINE), worldRank);
  }

  public boolean isShared() {
    return cells.byteSize() > 0;
  }

  /**
   * Returns the cell for the {@link Doorbells} of the rank in a slot, or no bytes if it has none.
   */
  public MemorySegment cell(int slot) {
    long at = (long) slot * Doorbells.CELL_BYTES;
    return at >= 0 && at < cells.byteSize()
        ? cells.asSlice(at, Doorbells.CELL_BYTES)
        : MemorySegment.NULL;
  }

  /**
   * Returns the count of the rank in a slot: the end of its cell, or one for all without a cell.
   */
  public WriteCount writes(int slot) {
    MemorySegment cell = cell(slot);
    return cell.byteSize() == 0
        ? writesWithoutCell
        : new WriteCount(cell.asSlice(Doorbells.CELL_BYTES - WriteCount.BYTES));
  }

  /** Reads an aligned counter that others add to, before the data that it stands for. */
  public long readCounter(long offset) {
    long value = Ops.load(data, offset, Long.BYTES);
    VarHandle.acquireFence();
    return value;
  }

  /** Applies an op to one scalar, whose stripe the caller holds, and returns what was there. */
  public long update(long offset, Element element, Op op, long operand) {
    long old = Ops.load(data, offset, element.width());
    if (op != Op.NO_OP) {
      Ops.store(data, offset, element.width(), Ops.combine(element, op, old, operand));
    }
    return old;
  }

  /** Applies an op to one scalar and releases its stripe, which the caller has taken. */
  public long updateAndUnlock(long offset, Element element, Op op, long operand) {
    try {
      return update(offset, element, op, operand);
    } finally {
      stripes.unlock(AccumulateLocks.stripeAt(offset));
    }
  }

  /** Compares and swaps one scalar and releases its stripe, which the caller has taken. */
  public long swapAndUnlock(long offset, int width, long expected, long value) {
    try {
      long old = Ops.load(data, offset, width);
      if (old == expected) {
        Ops.store(data, offset, width, value);
      }
      return old;
    } finally {
      stripes.unlock(AccumulateLocks.stripeAt(offset));
    }
  }
}
