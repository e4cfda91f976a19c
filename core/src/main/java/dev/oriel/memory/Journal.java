package dev.oriel.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * What a part's header holds for transactions, under the accumulate lock {@link #STRIPE}: whether
 * any origin sleeps until the next update, and the old values of the longs that a running
 * transaction has stored. With those the owner undoes the work of a rank that has died in one.
 *
 * @param state two longs: the watch, and the number of entries
 * @param entries an index and an old value for each store. A part that nobody else maps has none
 */
public record Journal(MemorySegment state, MemorySegment entries) {
  public static final int STRIPE = 0;
  public static final int MAX_ENTRIES = 64;

  static final int STATE_BYTES = 2 * Long.BYTES;
  static final int ENTRY_BYTES = 2 * Long.BYTES * MAX_ENTRIES;

  private static final int WATCH = 0;
  private static final int COUNT = Long.BYTES;

  public void watch() {
    state.set(JAVA_LONG, WATCH, 1);
  }

  /** Returns whether anybody has asked to hear of an update since the last call. */
  public boolean takeWatch() {
    boolean watched = state.get(JAVA_LONG, WATCH) != 0;
    if (watched) {
      state.set(JAVA_LONG, WATCH, 0);
    }
    return watched;
  }

  /** Comes before the store that it describes. */
  public void record(int entry, long index, long old) {
    entries.setAtIndex(JAVA_LONG, 2L * entry, index);
    entries.setAtIndex(JAVA_LONG, 2L * entry + 1, old);
    setCount(entry + 1);
  }

  /** Makes the stores final. */
  public void clear() {
    setCount(0);
  }

  /** Undoes the stores of a transaction that its rank has not finished. */
  public void rollBack(MemorySegment data) {
    for (long entry = state.get(JAVA_LONG, COUNT) - 1; entry >= 0; entry--) {
      long index = entries.getAtIndex(JAVA_LONG, 2 * entry);
      data.setAtIndex(JAVA_LONG_UNALIGNED, index, entries.getAtIndex(JAVA_LONG, 2 * entry + 1));
    }
    clear();
  }

  /** Wherever the process dies, the count covers only whole entries, and every store made. */
  private void setCount(int count) {
    VarHandle.storeStoreFence();
    assert Interleavings.point();
    state.set(JAVA_LONG, COUNT, count);
    VarHandle.storeStoreFence();
  }
}
