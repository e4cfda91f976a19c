package dev.oriel.transaction;

import static dev.oriel.Transaction.HERE;
import static dev.oriel.Transaction.LINK;
import static dev.oriel.Transaction.MAX_RECORDS;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.Journal;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Runs transactions, one at a time, each on a part whose {@link Journal#STRIPE} the caller holds.
 * The steps may come from anybody: they only go forward, each is checked, and a run that throws is
 * undone.
 */
public final class Interpreter {
  private static final int LONGS_PER_RECORD = 64;

  private static final long[] NONE = {};

  private MemorySegment data = MemorySegment.NULL;
  private long size;
  private long[] steps = NONE;
  private int length;
  private long[] results = NONE;
  private int resultLimit;
  private boolean mayUpdate;
  private final @Nullable Journal journal;

  /** The index and the old value of each long that has been stored. */
  private long[] undo = NONE;

  private int undoLength;
  private int next;
  private int resultLength;
  private int records;

  /** The record at the cursor, or 0. */
  private long here;

  private long link;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads.
  private long touched;

  /** A process that may die while the part lives on gives a {@code journal}. */
  public Interpreter(@Nullable Journal journal) {
    this.journal = journal;
  }

  /** Returns the results, which have {@link #resultLength} longs and last until the next run. */
  public long[] run(
      MemorySegment part, long[] script, int scriptLongs, int resultLongs, boolean updates) {
    data = part;
    size = part.byteSize() / Long.BYTES;
    steps = script;
    length = scriptLongs;
    results = results.length < resultLongs ? new long[resultLongs] : results;
    resultLimit = resultLongs;
    mayUpdate = updates;
    undoLength = next = resultLength = records = 0;
    here = 0;
    boolean whole = false;
    try {
      touchLists();
      give(0);
      boolean passed = runGuard();
      results[0] = resultLength | (passed ? Steps.COMPLETE : hasUpdated() ? 0 : Steps.STUCK);
      while (passed && next < length) {
        runBlock();
      }
      whole = true;
    } finally {
      for (int i = undoLength - 2; !whole && i >= 0; i -= 2) {
        data.setAtIndex(JAVA_LONG_UNALIGNED, undo[i], undo[i + 1]);
      }
      if (journal != null && hasUpdated()) {
        journal.clear();
      }
      data = MemorySegment.NULL;
    }
    return results;
  }

  public int resultLength() {
    return resultLength;
  }

  /** Returns how many records the last run has passed, which measures its time. */
  public int records() {
    return records;
  }

  public boolean hasUpdated() {
    return undoLength > 0;
  }

  /** Loads the first two records of the list at which each block begins, to overlap the misses. */
  private void touchLists() {
    int at = 0;
    while (at < length && Steps.kind(steps[at]) > Steps.OTHERWISE) {
      at += 1 + operands(steps[at]);
    }
    for (; at + 1 < length; at += 1 + Steps.count(steps[at])) {
      if (Steps.kind(steps[at]) == Steps.BLOCK) {
        touched += peek(peek(peek(Steps.place(steps[at + 1]))));
      }
    }
  }

  private long peek(long index) {
    return index >= 0 && index < size ? data.get(JAVA_LONG_UNALIGNED, index * Long.BYTES) : 0;
  }

  private boolean runGuard() {
    while (next < length && Steps.kind(steps[next]) != Steps.BLOCK) {
      if (!runStep(length)) {
        return false;
      }
    }
    return true;
  }

  private void runBlock() {
    int section = give(0);
    here = 0;
    boolean complete = false;
    boolean open = true;
    do {
      int end = next + 1 + Steps.count(steps[next]);
      if (end > length || Steps.kind(steps[next++]) > Steps.OTHERWISE) {
        throw malformed();
      } else if (open && (next == end || runStep(end))) {
        open = false;
        complete = true;
        while (complete && next < end) {
          complete = runStep(end);
        }
      }
      next = end;
    } while (next < length && Steps.kind(steps[next]) == Steps.OTHERWISE);
    results[section] = resultLength | (complete ? Steps.COMPLETE : 0);
  }

  private static int operands(long step) {
    return switch (Steps.kind(step)) {
      case Steps.EXPECT -> 2;
      case Steps.SEARCH -> 1 + Steps.count(step);
      case Steps.PUT -> Steps.count(step);
      case Steps.MOVE, Steps.ADD, Steps.COPY -> 1;
      default -> 0;
    };
  }

  /** Returns false for a test that fails. */
  private boolean runStep(int end) {
    long step = steps[next];
    int at = next + 1;
    next = at + operands(step);
    if (next > end) {
      throw malformed();
    }
    long index = indexOf(step);
    int count = Steps.count(step);
    long found;
    switch (Steps.kind(step)) {
      case Steps.EXPECT -> found = (load(index) & steps[at]) == steps[at + 1] ? 1 : 0;
      case Steps.FOLLOW -> found = follow(index);
      case Steps.SEARCH -> found = search(index, at, count);
      case Steps.MOVE -> found = move(index, indexOf(steps[at]), count);
      default -> {
        transfer(Steps.kind(step), index, at, count);
        return true;
      }
    }
    give(found);
    return found != 0;
  }

  private void transfer(int kind, long index, int at, int count) {
    switch (kind) {
      case Steps.GET -> {
        for (int i = 0; i < count; i++) {
          give(load(index + i));
        }
      }
      case Steps.PUT -> {
        for (int i = 0; i < count; i++) {
          store(index + i, steps[at + i]);
        }
      }
      case Steps.ADD -> store(index, load(index) + steps[at]);
      case Steps.COPY -> store(indexOf(steps[at]), load(index));
      default -> throw malformed();
    }
  }

  private long follow(long list) {
    link = list;
    here = pass(list);
    return here;
  }

  private long search(long list, int at, int keyLongs) {
    long offset = Steps.place(steps[at]);
    for (long from = list, record; (record = pass(from)) != 0; from = record) {
      int same = 0;
      while (same < keyLongs && load(record + offset + same) == steps[at + 1 + same]) {
        same++;
      }
      if (same == keyLongs) {
        link = from;
        here = record;
        return record;
      }
      // A long key must not multiply the time that a list can take.
      records += same / LONGS_PER_RECORD;
    }
    return 0;
  }

  private long move(long from, long to, int count) {
    long first = pass(from);
    long last = first;
    for (int i = 1; i < count && last != 0; i++) {
      last = pass(last);
    }
    if (last == 0) {
      return 0;
    } else if (from != to) {
      store(from, load(last));
      store(last, load(to));
      store(to, first);
    }
    link = to;
    here = first;
    return first;
  }

  /** Returns the first record of a list, or 0. */
  private long pass(long list) {
    if (++records > MAX_RECORDS) {
      throw new RmaException(
          ErrorClass.COUNT, "the transaction passes more than " + MAX_RECORDS + " records");
    }
    long record = load(list);
    return record == 0 ? 0 : checked(record);
  }

  private long indexOf(long operand) {
    long place = Steps.place(operand);
    if (place < HERE) {
      return place;
    } else if (here == 0) {
      throw new RmaException(ErrorClass.RMA_RANGE, "a step uses the cursor before any has set it");
    }
    return (place < LINK ? here : link) + (place & (HERE - 1));
  }

  private long load(long index) {
    return data.get(JAVA_LONG_UNALIGNED, checked(index) * Long.BYTES);
  }

  private void store(long index, long value) {
    if (!mayUpdate) {
      throw malformed();
    }
    long old = load(index);
    if (undoLength == undo.length) {
      undo = Arrays.copyOf(undo, 2 * Math.max(length / 2 + 1, undoLength));
    }
    if (journal != null) {
      journal.record(undoLength / 2, index, old);
    }
    undo[undoLength++] = index;
    undo[undoLength++] = old;
    data.set(JAVA_LONG_UNALIGNED, index * Long.BYTES, value);
  }

  private long checked(long index) {
    if (index < 0 || index >= size) {
      throw new RmaException(
          ErrorClass.RMA_RANGE, "place %d is outside a part of %d longs".formatted(index, size));
    }
    return index;
  }

  private int give(long result) {
    if (resultLength == resultLimit) {
      throw malformed();
    }
    results[resultLength] = result;
    return resultLength++;
  }

  private static RmaException malformed() {
    return new RmaException(ErrorClass.ARG, "the transaction is malformed");
  }
}
