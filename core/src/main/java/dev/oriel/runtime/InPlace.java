package dev.oriel.runtime;

import dev.oriel.layout.Layout;
import dev.oriel.memory.AccumulateLocks;
import dev.oriel.memory.Part;
import dev.oriel.memory.Reduction;
import dev.oriel.memory.Span;
import dev.oriel.origin.Operation;
import dev.oriel.wire.Frame;

/** Carries out operations on a part that this process maps. Needs no engine lock. */
final class InPlace {
  private static final int YIELDS = 200;
  private static final long NAP_NANOS = 100_000;

  private final Engine engine;

  InPlace(Engine engine) {
    this.engine = engine;
  }

  void apply(Part part, long offset, Operation operation) {
    Span target = Span.of(part.data(), offset, operation.target());
    Span source = operation.source();
    Span result = operation.result();
    if (operation.kind() == Frame.PUT && source != null) {
      source.copyTo(target, operation.length());
    } else if (operation.kind() == Frame.GET && result != null) {
      target.copyTo(result, operation.length());
    } else {
      accumulate(part, offset, target, operation);
    }
  }

  /** Takes the accumulate lock of the element at an offset. */
  void lockStripe(Part part, long offset) {
    int stripe = AccumulateLocks.stripeAt(offset);
    if (!part.stripes().tryLock(stripe)) {
      lockStripes(part, 1 << stripe);
    }
  }

  /** Works in chunks, so that nobody waits long for a lock. */
  private void accumulate(Part part, long offset, Span target, Operation operation) {
    Layout layout = operation.target();
    long start = offset + layout.low();
    for (long position = 0; position < operation.length(); ) {
      int length = operation.piece(position, Frame.MAX_COPIED);
      int stripes =
          layout.isContiguous()
              ? AccumulateLocks.stripesOf(start + position, start + position + length)
              : AccumulateLocks.stripesOf(start, offset + layout.high());
      lockStripes(part, stripes);
      try {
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
  }

  private void lockStripes(Part part, int stripes) {
    for (int attempts = 0;
        !part.stripes().tryLockAll(stripes);
        attempts = Math.min(attempts + 1, YIELDS)) {
      if (attempts < YIELDS) {
        engine.platform.giveWay();
      } else {
        engine.checkRunning();
        Waits.checkInterrupt();
        engine.platform.park(NAP_NANOS);
      }
    }
  }
}
