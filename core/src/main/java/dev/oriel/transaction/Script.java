package dev.oriel.transaction;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transaction;
import java.util.Arrays;

/** A transaction's steps. A step that is refused leaves it as it was. */
public final class Script implements Transaction {
  private static final int NO_BLOCK = -1;

  private long[] longs = new long[32];
  private int length;
  private int resultLongs = 1;
  private int stores;

  /** The last block or otherwise, whose count says how many longs follow it. */
  private int clause = NO_BLOCK;

  /** Returns the steps, of which there are {@link #length} longs. */
  public long[] longs() {
    endClause();
    return longs;
  }

  public int length() {
    return length;
  }

  /** Returns the most longs that its results can take. */
  public int resultLongs() {
    return resultLongs;
  }

  /** Returns the most longs that it can change. */
  public int stores() {
    return stores;
  }

  @Override
  public Transaction block() {
    return beginClause(Steps.BLOCK, 1);
  }

  @Override
  public Transaction otherwise() {
    if (clause == NO_BLOCK) {
      throw new RmaException(ErrorClass.ARG, "otherwise needs a block before it");
    }
    return beginClause(Steps.OTHERWISE, 0);
  }

  @Override
  public Transaction expect(long place, long mask, long value) {
    int at = append(Steps.EXPECT, 0, place, 2, 1);
    longs[at] = mask;
    longs[at + 1] = value;
    return this;
  }

  @Override
  public Transaction follow(long list) {
    append(Steps.FOLLOW, 0, list, 0, 1);
    return this;
  }

  @Override
  public Transaction search(long list, int offset, long... key) {
    checkStretch(key, 0, 0);
    checkCount(offset, 0);
    int at = append(Steps.SEARCH, checkCount(key.length, 1), list, 1 + key.length, 1);
    longs[at] = offset;
    System.arraycopy(key, 0, longs, at + 1, key.length);
    return this;
  }

  @Override
  public Transaction move(long fromList, long toList, int records) {
    return update(Steps.MOVE, checkCount(records, 1), fromList, checkPlace(toList), 1, 3);
  }

  @Override
  public Transaction get(long place, int count) {
    append(Steps.GET, checkCount(count, 0), place, 0, count);
    return this;
  }

  @Override
  public Transaction put(long place, long... values) {
    checkStretch(values, 0, 0);
    return put(place, values, 0, values.length);
  }

  @Override
  public Transaction put(long place, long[] values, int from, int count) {
    checkStretch(values, from, count);
    int at = append(Steps.PUT, checkCount(count, 0), place, count, 0);
    System.arraycopy(values, from, longs, at, count);
    stores += count;
    return this;
  }

  @Override
  public Transaction add(long place, long value) {
    return update(Steps.ADD, 0, place, value, 0, 1);
  }

  @Override
  public Transaction copy(long from, long to) {
    return update(Steps.COPY, 0, from, checkPlace(to), 0, 1);
  }

  @Override
  public int room() {
    return MAX_LONGS - Math.max(length, resultLongs);
  }

  @Override
  public Transaction clear() {
    length = 0;
    resultLongs = 1;
    stores = 0;
    clause = NO_BLOCK;
    return this;
  }

  private Transaction update(
      int kind, int count, long place, long operand, int results, int changes) {
    int at = append(kind, count, place, 1, results);
    longs[at] = operand;
    stores += changes;
    return this;
  }

  private Transaction beginClause(int kind, int results) {
    endClause();
    clause = append(kind, 0, 0, 0, results) - 1;
    return this;
  }

  private void endClause() {
    if (clause != NO_BLOCK) {
      longs[clause] = Steps.step(Steps.kind(longs[clause]), length - clause - 1, 0);
    }
  }

  /** Returns where the step's operands go. */
  private int append(int kind, int count, long place, int operands, int results) {
    checkPlace(place);
    int end = length + 1 + operands;
    if (end > MAX_LONGS || resultLongs + results > MAX_LONGS) {
      throw new RmaException(
          ErrorClass.COUNT, "a transaction, and its outcome, hold " + MAX_LONGS + " longs at most");
    } else if (end > longs.length) {
      longs = Arrays.copyOf(longs, Math.min(4 * end, MAX_LONGS));
    }
    longs[length] = Steps.step(kind, count, place);
    length = end;
    resultLongs += results;
    return end - operands;
  }

  private static long checkPlace(long place) {
    if (place < 0 || place >= HERE + LINK) {
      throw new RmaException(ErrorClass.DISP, place + " is no place in a part");
    }
    return place;
  }

  private static int checkCount(int count, int least) {
    if (count < least || count > MAX_LONGS) {
      throw new RmaException(
          ErrorClass.COUNT, "the count %d is not from %d to %d".formatted(count, least, MAX_LONGS));
    }
    return count;
  }

  static void checkStretch(long[] array, int from, int count) {
    if (array == null) {
      throw new RmaException(ErrorClass.BUFFER, "the array is null");
    } else if (from < 0 || count < 0 || count > array.length - from) {
      throw new RmaException(
          ErrorClass.BUFFER,
          "%d longs from index %d do not fit an array of %d".formatted(count, from, array.length));
    }
  }
}
