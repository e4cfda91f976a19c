package dev.oriel.transaction;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transaction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a transaction's results, once their source has given them. */
public final class Results implements Transaction.Outcome {
  private @Nullable Supplier<long[]> source;
  private long[] longs = {};
  private long header;
  private int position;
  private int end;

  public Results(Supplier<long[]> source) {
    this.source = source;
  }

  /** Returns the results of a transaction that went nowhere. */
  public static long[] none() {
    return new long[] {1 | Steps.COMPLETE};
  }

  /** Returns whether only an update by another can bring the transaction any further. */
  public static boolean isStuck(long[] results) {
    return (results[0] & Steps.STUCK) != 0;
  }

  public Results await() {
    if (source != null) {
      longs = source.get();
      source = null;
      enterSection();
    }
    return this;
  }

  @Override
  public boolean isComplete() {
    return (await().header & Steps.COMPLETE) != 0;
  }

  @Override
  public boolean hasNext() {
    return await().position < end;
  }

  @Override
  public long next() {
    int at = take(1);
    return longs[at];
  }

  @Override
  public void next(long[] into, int from, int count) {
    Script.checkStretch(into, from, count);
    int at = take(count);
    System.arraycopy(longs, at, into, from, count);
  }

  @Override
  public boolean nextBlock() {
    position = await().end;
    if (end == longs.length) {
      return false;
    }
    enterSection();
    return true;
  }

  private void enterSection() {
    header = longs[position++];
    end = Math.clamp(header & (Steps.COMPLETE - 1), position, longs.length);
  }

  private int take(int count) {
    if (count > await().end - position) {
      throw new RmaException(
          ErrorClass.COUNT, "the block has %d longs left, not %d".formatted(end - position, count));
    }
    position += count;
    return position - count;
  }
}
