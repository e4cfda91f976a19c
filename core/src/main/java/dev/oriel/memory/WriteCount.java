package dev.oriel.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * How many updates of a mapped part one rank has begun and not finished. The count outlives that
 * rank's process, so the part's owner can tell whether it died in the middle of one.
 *
 * <p>Two atomic additions cost more than a short copy. So the first thread to update gets a flag of
 * its own, for good, and only the others count. Fences keep an update's stores between the two
 * changes of either.
 */
public final class WriteCount {
  /** The count, the flag, and the id of the flag's thread. */
  static final int BYTES = 3 * Long.BYTES;

  private static final long FLAG = Long.BYTES;
  private static final long FLAG_THREAD = 2 * Long.BYTES;
  private static final VarHandle WORD = JAVA_LONG.varHandle();

  private final MemorySegment words;
  private final boolean hasFlag;

  /** The id in shared memory, which changes only from 0. No thread has a negative one. */
  private volatile long flagThread;

  /** Takes {@link #BYTES} that only one process changes, or one word that several do. */
  WriteCount(MemorySegment words) {
    this.words = words;
    hasFlag = words.byteSize() == BYTES;
    flagThread = hasFlag ? 0 : -1;
  }

  public void begin() {
    if (flagThread == 0) {
      claimFlag();
    }
    change(1, 1);
    VarHandle.storeStoreFence();
    assert Interleavings.point();
  }

  public void end() {
    assert Interleavings.point();
    VarHandle.releaseFence();
    change(0, -1);
  }

  public boolean any() {
    return (long) WORD.getVolatile(words, 0L) != 0
        || (hasFlag && (long) WORD.getVolatile(words, FLAG) != 0);
  }

  private void change(long flag, long count) {
    if (flagThread == Thread.currentThread().threadId()) {
      words.set(JAVA_LONG, FLAG, flag);
    } else {
      var _ = (long) WORD.getAndAdd(words, 0L, count);
    }
  }

  /** A window and its handles each have one of these objects for the same words. */
  private void claimFlag() {
    var _ = WORD.compareAndSet(words, FLAG_THREAD, 0L, Thread.currentThread().threadId());
    flagThread = (long) WORD.getVolatile(words, FLAG_THREAD);
  }
}
