package dev.oriel.runtime;

import dev.oriel.origin.Pipeline;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Where one thread writes a long series of operations on single words without the engine lock,
 * which would cost more than all the rest of each.
 *
 * <p>A rank has one draft. It is lent to a thread that keeps adding to one series, until that
 * thread next takes the lock. Every call that takes the lock first {@linkplain #collect collects}
 * the entries, so they keep their place in program order and leave with the batch.
 *
 * <p>Only the writer may reuse the array, since it may be in the middle of an entry at any time.
 * Others can only stop it: they lower the limit, which it reads again after each entry.
 */
final class Draft {
  /** The operations in a row that earn a thread the draft. */
  static final int FIRST_STREAK = 16;

  /** Each recall makes it this much harder to earn, so that a program has few of them. */
  private static final int STREAK_GROWTH = 16;

  private static final int WORDS = 2048;
  private static final VarHandle WRITTEN = handle("written");
  private static final VarHandle LIMIT = handle("limit");

  private final long[] entries = new long[WORDS];

  @SuppressWarnings("UnnecessaryLambda") // Spares each loan an allocation.
  private final Runnable recall = this::recall;

  /**
   * Only a thread itself makes this refer to it, so it can trust what it reads without the lock.
   */
  private @Nullable Thread writer;

  /** The series: that of the loan while there is a writer, and otherwise that of the streak. */
  private @Nullable Pipeline pipeline;

  private long head;
  private long streak;
  private long neededStreak = FIRST_STREAK;

  @SuppressWarnings("UnusedVariable") // Read through its handle.
  private int limit;

  private int written;
  private int collected;

  /** Whether its epoch has ended, so that no later entry counts. */
  private boolean recalled;

  private static VarHandle handle(String field) {
    try {
      return MethodHandles.lookup().findVarHandle(Draft.class, field, int.class);
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  /**
   * Adds an entry if the caller has the draft for this series. It must then ask {@link #isStopped}.
   * Neither needs the lock.
   */
  boolean add(Pipeline to, long seriesHead, long offset, long bits) {
    if (!isMine() || to != pipeline || seriesHead != head) {
      return false;
    }
    int at = written;
    if (at >= (int) LIMIT.getOpaque(this)) {
      return false;
    }
    entries[at] = offset;
    entries[at + 1] = bits;
    WRITTEN.setRelease(this, at + 2);
    return true;
  }

  /** Returns whether the writer must take the lock and {@link #settle}. */
  boolean isStopped() {
    return (int) LIMIT.getAcquire(this) == 0;
  }

  /** Returns whether the writer's last entry counts. If not, it came too late for its epoch. */
  boolean settle() {
    boolean counts = !recalled || collected == written;
    collect();
    return counts;
  }

  /**
   * Learns that the caller has added to a series under the lock, and perhaps lends it the draft.
   */
  void offer(Pipeline to, long seriesHead) {
    if (writer != null) {
      if (writer.isAlive()) {
        return;
      }
      takeEntries();
      endLoan();
    }
    if (to != pipeline || seriesHead != head) {
      pipeline = to;
      head = seriesHead;
      streak = 0;
    } else if (++streak >= neededStreak) {
      writer = Thread.currentThread();
      limit = WORDS;
      to.onEpochEnd(recall);
    }
  }

  /** Issues the entries written so far, and returns whether there were any. */
  boolean collect() {
    if (writer == null) {
      return false;
    }
    boolean any = takeEntries();
    if (isMine()) {
      endLoan();
    }
    return any;
  }

  /** Sends the writer back to the lock at its next entry, and returns whether that is news. */
  boolean stop() {
    return writer != null && (int) LIMIT.getAndSet(this, 0) != 0;
  }

  /** Issues the last entries of an epoch, which some thread is about to end. */
  private void recall() {
    Thread other = writer;
    if (other != null && !isMine() && other.isAlive()) {
      stop();
      // The writer has no fence between its entry and its look at the limit. To get its stack, the
      // JVM
      // must bring it to a halt, which is one: either the entry shows now, or the limit will.
      var _ = other.getStackTrace();
      neededStreak = Math.min(neededStreak * STREAK_GROWTH, Integer.MAX_VALUE);
    }
    collect();
    recalled = writer != null;
  }

  private boolean takeEntries() {
    int from = collected;
    int to = (int) WRITTEN.getAcquire(this);
    if (from == to || recalled || pipeline == null) {
      return false;
    }
    pipeline.storeAll(head, entries, from, to);
    collected = to;
    return true;
  }

  private void endLoan() {
    if (pipeline != null) {
      pipeline.onEpochEnd(null);
    }
    writer = null;
    recalled = false;
    written = collected = 0;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isMine() {
    return writer == Thread.currentThread();
  }
}
