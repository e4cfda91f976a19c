package dev.oriel.check;

import dev.oriel.Epoch;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.check.Entry.Awaited;
import dev.oriel.check.Entry.Completed;
import dev.oriel.check.Entry.Issued;
import dev.oriel.check.Entry.Mode;
import dev.oriel.progress.TimeLimit;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;

/**
 * The latest operations of all origins on one part, as this rank has read them.
 *
 * <p>The original is a ring of entries in the same rank's part of a second window, so every
 * transport carries it and the owner need not take part. An origin locks that, reads what is new to
 * it, and appends. The caller holds the {@link Checker}'s lock.
 */
final class Ledger {
  static final int CAPACITY = 1024;

  // The part: the number of entries so far, the time of the last exclusive unlock, and the ring.
  private static final long COUNT = 0;
  private static final long RELEASED = 8;
  private static final long RING = 16;

  static final long PART_BYTES = RING + (long) CAPACITY * Entry.BYTES;

  /** An operation, and when it was complete. */
  static final class Mark {
    final Issued issued;
    boolean complete;
    long completeNanos;

    Mark(Issued issued) {
      this.issued = issued;
    }
  }

  private final Window window;
  private final int rank;
  private final ArrayDeque<Mark> marks = new ArrayDeque<>();
  private long count;

  /** The uses of this rank's operations that no flush has covered yet. */
  int openUses;

  Ledger(Window window, int rank) {
    this.window = window;
    this.rank = rank;
  }

  /**
   * Runs steps with the original locked, and this copy up to date. Returns false if the owner
   * cannot be reached, which the program's own call will find out too.
   */
  boolean visit(Runnable steps) {
    try {
      TimeLimit.despiteInterrupts(
          () -> {
            // A rank that died here had not yet raised the count, so the poison means nothing.
            try (Epoch _ = window.lockForRecovery(rank)) {
              catchUp();
              long before = count;
              steps.run();
              if (count != before) {
                window.putLong(rank, COUNT, count);
              }
            }
          });
      return true;
    } catch (RmaException _) {
      return false;
    }
  }

  private void catchUp() {
    long latest = window.getLong(rank, COUNT);
    if (latest - count > CAPACITY) {
      // What was overwritten may have completed any of them.
      marks.clear();
      count = latest - CAPACITY;
    }
    while (count < latest) {
      int entries = (int) Math.min(latest - count, CAPACITY - count % CAPACITY);
      byte[] bytes = new byte[entries * Entry.BYTES];
      window.get(rank, slot(), bytes);
      window.flushLocal(rank);
      for (int i = 0; i < entries; i++) {
        apply(Entry.read(ByteBuffer.wrap(bytes, i * Entry.BYTES, Entry.BYTES)));
      }
    }
  }

  private long slot() {
    return RING + count % CAPACITY * Entry.BYTES;
  }

  private void apply(Entry entry) {
    count++;
    switch (entry) {
      case Issued issued -> {
        if (marks.size() == CAPACITY) {
          marks.removeFirst();
        }
        marks.add(new Mark(issued));
      }
      case Completed done -> marks.forEach(mark -> complete(mark, done));
      case Awaited _ -> marks.removeIf(mark -> mark.issued.mode() == Mode.STARTED);
    }
  }

  private static void complete(Mark mark, Completed done) {
    Issued it = mark.issued;
    if (!mark.complete
        && it.origin() == done.origin()
        && it.use().isIn(done.uses())
        && it.id() >= done.firstId()
        && it.id() <= done.lastId()) {
      mark.complete = true;
      mark.completeNanos = done.nanos();
    }
  }

  // The rest is for the steps of a visit.

  /** Returns the operations, the newest first. */
  Collection<Mark> marks() {
    return marks.reversed();
  }

  long nextId() {
    return count;
  }

  void append(Entry entry) {
    ByteBuffer bytes = ByteBuffer.allocate(Entry.BYTES);
    entry.write(bytes);
    window.put(rank, slot(), bytes.array());
    apply(entry);
  }

  /** Returns when the checked part was last unlocked exclusively, or 0 if it never was. */
  long releasedNanos() {
    return window.getLong(rank, RELEASED);
  }

  void release(long nanos) {
    window.putLong(rank, RELEASED, nanos);
  }
}
