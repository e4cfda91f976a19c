package dev.oriel.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.oriel.RmaException;
import dev.oriel.layout.Layout;
import dev.oriel.memory.AccumulateLocks;
import dev.oriel.memory.Bulk;
import dev.oriel.memory.Part;
import dev.oriel.memory.Reduction;
import dev.oriel.memory.Span;
import dev.oriel.origin.Access;
import dev.oriel.origin.Operation;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;

/** Carries out operations on a part that this process maps. Needs no engine lock. */
final class InPlace {
  private static final int YIELDS = 200;
  private static final long NAP_NANOS = 100_000;

  /** Time enough for the owner to free the locks of a process that has exited. */
  private static final long RECLAIM_NANOS = 2_000_000_000L;

  /** A sum in place does this much in about the time that other ops take for their 64 KiB. */
  private static final int SUM_CHUNK_BYTES = 1 << 20;

  private final WindowState window;
  private final Engine engine;

  InPlace(WindowState window) {
    this.window = window;
    this.engine = window.engine;
  }

  void put(Access access, Part part, long offset, MemorySegment source) {
    long length = source.byteSize();
    if (length == Long.BYTES) {
      // One store cannot be cut short.
      part.data().set(JAVA_LONG_UNALIGNED, offset, source.get(JAVA_LONG_UNALIGNED, 0));
      return;
    }
    boolean whole = false;
    access.writes().begin();
    try {
      Bulk.copy(source, 0, part.data(), offset, length);
      whole = true;
    } finally {
      endWrite(access, part, whole);
    }
  }

  void apply(Access access, Part part, long offset, Operation operation) {
    Span target = Span.of(part.data(), offset, operation.target());
    Span source = operation.source();
    Span result = operation.result();
    if (operation.kind() == Frame.PUT && source != null) {
      boolean whole = false;
      access.writes().begin();
      try {
        source.copyTo(target, operation.length());
        whole = true;
      } finally {
        endWrite(access, part, whole);
      }
    } else if (operation.kind() == Frame.GET && result != null) {
      target.copyTo(result, operation.length());
    } else {
      accumulate(access, part, offset, target, operation);
    }
  }

  private static void endWrite(Access access, Part part, boolean whole) {
    if (!whole && part.data().scope().isAlive()) {
      part.lockWord().setPoisoned(true);
    }
    access.writes().end();
  }

  /** Takes the accumulate lock of the element at an offset. */
  void lockStripe(Access access, Part part, long offset) {
    int stripe = AccumulateLocks.stripeAt(offset);
    if (!part.stripes().tryLock(stripe)) {
      lockStripes(access, part, 1 << stripe, 0, false);
    }
  }

  /** Works in chunks, so that nobody waits long for a lock. */
  private void accumulate(Access access, Part part, long offset, Span target, Operation operation) {
    Layout layout = operation.target();
    long start = offset + layout.low();
    long waited = 0;
    boolean sums =
        Reduction.sumsInPlace(
            operation.element(), operation.op(), target, operation.source(), operation.result());
    boolean begun = false;
    long position = 0;
    try {
      while (position < operation.length()) {
        int length = operation.piece(position, sums ? SUM_CHUNK_BYTES : Frame.MAX_COPIED);
        int stripes =
            layout.isContiguous()
                ? AccumulateLocks.stripesOf(start + position, start + position + length)
                : AccumulateLocks.stripesOf(start, offset + layout.high());
        window.checkLive();
        waited = lockStripes(access, part, stripes, waited, begun);
        try {
          if (!begun && operation.source() != null) {
            access.writes().begin();
            begun = true;
          }
          Reduction.apply(
              operation.element(),
              operation.op(),
              target,
              operation.sourceAt(position),
              operation.result(),
              position,
              length);
        } finally {
          part.stripes().unlockAll(stripes);
        }
        position += length;
      }
    } catch (RmaException e) {
      throw begun ? TimeLimit.inDoubt(e, "the update has begun") : e;
    } finally {
      if (begun) {
        endWrite(access, part, position >= operation.sourceBytes());
      }
    }
  }

  /**
   * Takes and returns how long the call has waited. An update that has begun is not interrupted.
   */
  private long lockStripes(
      Access access, Part part, int stripes, long waitedBefore, boolean begun) {
    for (int yields = 0; yields < YIELDS; yields++) {
      if (part.stripes().tryLockAll(stripes)) {
        return waitedBefore;
      }
      engine.platform.giveWay();
    }
    long start = engine.platform.nanoTime();
    long waited = waitedBefore;
    while (!part.stripes().tryLockAll(stripes)) {
      long here = engine.platform.nanoTime() - start;
      if (!begun) {
        Waiter.checkInterrupt();
      }
      window.timeLimit.check(
          waited,
          waitedBefore + here,
          () ->
              "an accumulate lock on rank %d: held by world ranks %s"
                  .formatted(access.rank(), part.stripes().holders(stripes)));
      waited = waitedBefore + here;
      engine.locked(() -> checkHolders(access, part, here > RECLAIM_NANOS ? stripes : 0));
      TimeLimit.despiteInterrupts(() -> engine.platform.park(NAP_NANOS));
    }
    return waited;
  }

  private void checkHolders(Access access, Part part, int stripes) {
    window.checkLive();
    access.completion().checkAlive();
    for (int worldRank : engine.membership.crashed()) {
      if ((part.stripes().heldBy(worldRank) & stripes) != 0) {
        Fault.throwIfAny(engine.membership.failure(worldRank));
      }
    }
  }
}
