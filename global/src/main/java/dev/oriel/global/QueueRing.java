package dev.oriel.global;

import static dev.oriel.Transaction.HERE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.Transaction;
import dev.oriel.WindowAccess;
import dev.oriel.global.support.Longs;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;

/**
 * A queue's memory: a header, and slots that are linked in a ring. The head and the tail are lists
 * that enter the ring, so a transaction finds its slot at the owner and never has to try again.
 *
 * <pre>| next | 0 if empty, or FILLED and the item's length | item ... |</pre>
 */
record QueueRing(WindowAccess window, int owner, int capacity, int itemBytes) {
  private static final long HEAD = 0;
  private static final long TAIL = 1;
  private static final long SIZE = 2;
  private static final long SLOTS = 8;
  private static final int STATE = 1;
  private static final int ITEM = 2;
  private static final long FILLED = Long.MIN_VALUE;

  /** What the steps for one item take beside the item. */
  private static final int STEP_LONGS = 16;

  static long byteSize(int capacity, int itemBytes) {
    return slot(capacity, itemBytes) * Long.BYTES;
  }

  private static long slot(int index, int itemBytes) {
    return SLOTS + (long) index * (ITEM + Longs.needed(itemBytes));
  }

  /** Links the slots, at the owner and before anybody uses them. */
  void layOut(MemorySegment zeroed) {
    zeroed.setAtIndex(JAVA_LONG, HEAD, SLOTS);
    zeroed.setAtIndex(JAVA_LONG, TAIL, SLOTS);
    for (int i = 0; i < capacity; i++) {
      zeroed.setAtIndex(JAVA_LONG, slot(i, itemBytes), slot((i + 1) % capacity, itemBytes));
    }
  }

  /**
   * Adds as many of the items as one transaction holds and there is room for, and waits for room
   * for the first.
   */
  Moved push(List<byte[]> items, Duration timeout) {
    Transaction steps = window.newTransaction();
    int tried = 0;
    for (byte[] item : items) {
      int longs = Longs.needed(item.length);
      if (steps.room() < STEP_LONGS + longs) {
        break;
      }
      long[] slot = new long[1 + longs];
      slot[0] = FILLED | item.length;
      Longs.pack(item, 0, slot, 1);
      steps.follow(TAIL).expect(HERE + STATE, 0).put(HERE + STATE, slot);
      steps.copy(HERE, TAIL).add(SIZE, 1);
      tried++;
    }
    Transaction.Outcome outcome = window.transact(owner, steps, timeout);
    int added = 0;
    while (added < tried && hasPassed(outcome)) {
      added++;
    }
    return new Moved(added, added < tried);
  }

  /** Removes up to so many items, or as many as one transaction holds, and waits for the first. */
  Moved pop(int most, Duration timeout, List<byte[]> into) {
    Transaction steps = window.newTransaction();
    long[] slot = new long[1 + Longs.needed(itemBytes)];
    int tried = 0;
    for (; tried < most && steps.room() >= STEP_LONGS + slot.length; tried++) {
      steps.follow(HEAD).expect(HERE + STATE, FILLED, FILLED).get(HERE + STATE, slot.length);
      steps.put(HERE + STATE, 0).copy(HERE, HEAD).add(SIZE, -1);
    }
    Transaction.Outcome outcome = window.transact(owner, steps, timeout);
    int taken = 0;
    for (; taken < tried && hasPassed(outcome); taken++) {
      outcome.next(slot, 0, slot.length);
      into.add(Longs.unpack(slot, 1, (int) slot[0]));
    }
    return new Moved(taken, taken < tried);
  }

  /** How many items a transaction has moved, and whether it then found the queue full or empty. */
  record Moved(int items, boolean atLimit) {}

  /** Reads the two tests for one item. */
  private static boolean hasPassed(Transaction.Outcome outcome) {
    long slot = outcome.next();
    return slot != 0 && outcome.next() != 0;
  }

  int size() {
    return (int) window.transact(owner, window.newTransaction().get(SIZE, 1)).next();
  }
}
