package dev.oriel.memory;

import dev.oriel.jit.Outlined;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * Counts the threads of a part's owner that may be parked until a signal or a ring comes.
 *
 * <p>A waiter enters and then reads its counter. A rank that maps the part changes the counter and
 * then asks {@link #any}. A full fence parts the two steps on each side, so one sees the other.
 */
public record WaiterCount(MemorySegment word) {
  private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

  public void enter() {
    assert Interleavings.point();
    add(1);
    VarHandle.fullFence();
    assert Interleavings.point();
  }

  public void leave() {
    add(-1);
  }

  @Outlined
  private void add(long threads) {
    // Another thread may have freed the window during the wait.
    if (word.scope().isAlive()) {
      var _ = (long) WORD.getAndAdd(word, 0L, threads);
    }
  }

  public boolean any() {
    assert Interleavings.point();
    VarHandle.fullFence();
    return (long) WORD.getVolatile(word, 0L) != 0;
  }
}
