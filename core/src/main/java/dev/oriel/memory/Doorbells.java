package dev.oriel.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * How two ranks of a window tell each other of a post, a complete or a barrier without a link.
 *
 * <p>A rank that maps another's part has a cell in its header, and counts each event there. That
 * costs one cache line's transfer, and no frame to write or to match. Each direction stands alone,
 * since one rank may map the other without being mapped. The caller holds the engine lock.
 */
@SuppressWarnings("EnumOrdinal")
public final class Doorbells {
  /** What a ring stands for. */
  public enum Kind {
    POST,
    COMPLETE,
    BARRIER
  }

  static final int CELL_BYTES = 64;

  private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();
  private static final int KINDS = Kind.values().length;
  private static final long ANNOUNCED = (long) KINDS * Long.BYTES;

  private final MemorySegment out;
  private final MemorySegment in;
  private final long[] sent = new long[KINDS];
  private final long[] taken = new long[KINDS];

  /** Takes this rank's cell at the other, and the other's here. Either may be empty. */
  public Doorbells(MemorySegment out, MemorySegment in) {
    this.out = out;
    this.in = in;
  }

  /** Says that this rank will ring. It must do so before the window is in use. */
  public static void announce(MemorySegment cell) {
    if (isThere(cell)) {
      WORD.setVolatile(cell, ANNOUNCED, 1L);
    }
  }

  /** Returns whether the other rank rings instead of sending frames. */
  public boolean areExpected() {
    return isThere(in) && (long) WORD.getAcquire(in, ANNOUNCED) != 0;
  }

  /** Rings, after this rank's earlier stores. Returns false if a frame must be sent instead. */
  public boolean ring(Kind kind) {
    if (!isThere(out)) {
      return false;
    }
    assert Interleavings.point();
    WORD.setRelease(out, (long) kind.ordinal() * Long.BYTES, ++sent[kind.ordinal()]);
    return true;
  }

  /** Returns whether a ring has come that has not been taken. */
  public boolean has(Kind kind) {
    return isThere(in)
        && (long) WORD.getAcquire(in, (long) kind.ordinal() * Long.BYTES) > taken[kind.ordinal()];
  }

  /** Takes one ring, and returns whether there was one. */
  public boolean take(Kind kind) {
    boolean came = has(kind);
    if (came) {
      taken[kind.ordinal()]++;
    }
    return came;
  }

  /** Another thread may have freed the window during the caller's wait. */
  private static boolean isThere(MemorySegment cell) {
    return cell.byteSize() > 0 && cell.scope().isAlive();
  }
}
