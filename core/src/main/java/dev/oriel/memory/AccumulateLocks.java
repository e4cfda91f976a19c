package dev.oriel.memory;

import dev.oriel.jit.Outlined;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The locks under which every accumulate on a part runs, small or large and by any route (A2).
 *
 * <p>The part is dealt out in 4 KiB zones to 16 stripes. An element is guarded by the stripe of its
 * first byte. A set of stripes is a bit mask, and is taken in ascending order. A held stripe bears
 * its owner's stamp, so that a dead owner's can be told from a live one's.
 */
public final class AccumulateLocks {
  private static final int STRIPES = 16;
  private static final int ZONE_SHIFT = 12;
  private static final int LINE_SHIFT = 6;

  /** Every stripe. */
  public static final int ALL = (1 << STRIPES) - 1;

  /** About as long as a holder needs for the largest chunk. */
  private static final int SPINS = 400;

  private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

  static final int BYTES = STRIPES << LINE_SHIFT;

  private final MemorySegment words;
  private final long stamp;

  AccumulateLocks(MemorySegment words, int worldRank) {
    this.words = words;
    this.stamp = worldRank + 1L;
  }

  /** Returns the stripe of the element that starts at this offset. */
  public static int stripeAt(long offset) {
    return (int) (offset >> ZONE_SHIFT) & (STRIPES - 1);
  }

  /** Returns the stripes of the bytes from {@code low} up to {@code high}. */
  public static int stripesOf(long low, long high) {
    long zones = ((high - 1) >> ZONE_SHIFT) - (low >> ZONE_SHIFT) + 1;
    if (zones >= STRIPES) {
      return ALL;
    }
    int run = ((1 << zones) - 1) << stripeAt(low);
    return (run | run >>> STRIPES) & ALL;
  }

  /** Takes one stripe if it is free or soon becomes so. */
  public boolean tryLock(int stripe) {
    long at = (long) stripe << LINE_SHIFT;
    assert Interleavings.point();
    return WORD.compareAndSet(words, at, 0L, stamp) || spinFor(at);
  }

  private boolean spinFor(long at) {
    for (int i = 0; i < SPINS; i++) {
      if ((long) WORD.getVolatile(words, at) == 0 && WORD.compareAndSet(words, at, 0L, stamp)) {
        return true;
      }
      Thread.onSpinWait();
    }
    return false;
  }

  public void unlock(int stripe) {
    assert Interleavings.point();
    WORD.setRelease(words, (long) stripe << LINE_SHIFT, 0L);
  }

  /** Returns the stripes that a world rank holds. */
  public int heldBy(int worldRank) {
    int stripes = 0;
    for (int stripe = 0; stripe < STRIPES; stripe++) {
      if ((long) WORD.getVolatile(words, (long) stripe << LINE_SHIFT) == worldRank + 1L) {
        stripes |= 1 << stripe;
      }
    }
    return stripes;
  }

  /** Returns the world ranks that hold any of these stripes. */
  public List<Long> holders(int stripes) {
    return IntStream.range(0, STRIPES)
        .filter(stripe -> (stripes >> stripe & 1) != 0)
        .mapToObj(stripe -> (long) WORD.getVolatile(words, (long) stripe << LINE_SHIFT) - 1)
        .filter(worldRank -> worldRank >= 0)
        .distinct()
        .toList();
  }

  /** Takes all of these stripes, or none. */
  @Outlined
  public boolean tryLockAll(int stripes) {
    for (int rest = stripes; rest != 0; rest &= rest - 1) {
      if (!tryLock(Integer.numberOfTrailingZeros(rest))) {
        unlockAll(stripes & ~rest);
        return false;
      }
    }
    return true;
  }

  @Outlined
  public void unlockAll(int stripes) {
    for (int rest = stripes; rest != 0; rest &= rest - 1) {
      unlock(Integer.numberOfTrailingZeros(rest));
    }
  }
}
