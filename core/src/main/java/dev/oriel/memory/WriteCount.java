package dev.oriel.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * How many updates of a mapped part one rank has begun and not finished. The count outlives that
 * rank's process, so the part's owner can tell whether it died in the middle of one. Each change is
 * a full fence, which keeps the update's stores between the two.
 */
public record WriteCount(MemorySegment word) {
  private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

  public void begin() {
    var _ = (long) WORD.getAndAdd(word, 0L, 1L);
    assert Interleavings.point();
  }

  public void end() {
    assert Interleavings.point();
    var _ = (long) WORD.getAndAdd(word, 0L, -1L);
  }

  public boolean any() {
    return (long) WORD.getVolatile(word, 0L) != 0;
  }
}
