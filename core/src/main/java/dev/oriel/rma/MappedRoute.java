package dev.oriel.rma;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.jit.Outlined;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.memory.AccumulateLocks;
import dev.oriel.memory.Bulk;
import dev.oriel.memory.Ops;
import dev.oriel.memory.Part;
import dev.oriel.memory.Reduction;
import dev.oriel.memory.Span;
import dev.oriel.origin.Operation;
import dev.oriel.progress.Call;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Work;
import dev.oriel.window.WindowOrigin;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Carries out operations in a part that this process maps, without the engine lock.
 *
 * <p>The access's gate stands in for that lock. The epoch table opens it by a release store once
 * the epoch is open, and each operation reads it first, so the operation's stores follow the grant.
 * Only an operation that finds it shut asks the table.
 */
final class MappedRoute implements Route {

  /** Enough to share with the copy thread. */
  private static final int BULK_CHUNK_BYTES = 1 << 20;

  private final Engine engine;

  private final OperationCounters counters;
  private final WindowOrigin window;
  private final Access access;
  private final Part part;
  private final MemorySegment data;
  private final AccumulateLocks stripes;

  MappedRoute(Engine engine, OperationCounters counters, WindowOrigin window, Access access) {

    this.engine = engine;

    this.counters = counters;
    this.window = window;
    this.access = access;
    part = requireNonNull(access.part());
    data = part.data();
    stripes = part.stripes();
  }

  @Override
  public void put(long displacement, Element element, long bits) {
    if (element != Element.INT && access.admitsWord(displacement)) {
      data.set(JAVA_LONG_UNALIGNED, displacement * access.unit(), bits);
      counters.add(Long.BYTES);
    } else {
      Ops.store(data, admit(displacement, element.width()), element.width(), bits);
    }
  }

  @Override
  public long get(long displacement, Element element) {
    if (element != Element.INT && access.admitsWord(displacement)) {
      counters.add(Long.BYTES);
      return data.get(JAVA_LONG_UNALIGNED, displacement * access.unit());
    }
    return Ops.load(data, admit(displacement, element.width()), element.width());
  }

  @Override
  public long update(long displacement, Element element, Op op, long bits, boolean fetches) {
    return part.updateAndUnlock(
        lockStripe(admit(displacement, element.width())), element, op, bits);
  }

  @Override
  public long swap(
      long displacement,
      Element element,
      long expected,
      long value,
      @Nullable MemorySegment result) {
    int width = element.width();
    long old = part.swapAndUnlock(lockStripe(admit(displacement, width)), width, expected, value);
    if (result != null) {
      Ops.store(result, 0, width, old);
    }
    return old;
  }

  @Override
  public boolean copy(long displacement, MemorySegment buffer, boolean puts, boolean request) {
    long length = buffer.byteSize();
    if (!puts) {
      Bulk.copy(data, admit(displacement, length), buffer, 0, length);
    } else if (length == Long.BYTES) {
      // One store cannot be cut short.
      put(displacement, Element.LONG, buffer.get(JAVA_LONG_UNALIGNED, 0));
    } else {
      long offset = admit(displacement, length);
      boolean whole = false;
      access.writes().begin();
      try {
        Bulk.copy(buffer, 0, data, offset, length);
        whole = true;
      } finally {
        endWrite(whole);
      }
    }
    return true;
  }

  @Override
  @Outlined
  public Work transfer(long displacement, Operation operation, boolean request) {
    Layout layout = operation.target();
    long offset = admit(displacement, layout.low(), layout.high());
    Span target = Span.of(data, offset, layout);
    if (operation.kind() == Frame.GET) {
      target.copyTo(requireNonNull(operation.result()), operation.length());
    } else if (operation.kind() == Frame.PUT) {
      boolean whole = false;
      access.writes().begin();
      try {
        requireNonNull(operation.source()).copyTo(target, operation.length());
        whole = true;
      } finally {
        endWrite(whole);
      }
    } else {
      accumulate(offset, target, operation);
    }
    counters.add(operation.length());
    return Work.DONE;
  }

  @Override
  public void signal(long counter) {
    if (window.accesses.lazyLocks().any()) {
      engine.locked(() -> window.timeLimit.awaitGrants(null));
    }
    // The counter is updated by a plain store, which must not pass the data.
    VarHandle.releaseFence();
    update(counter, Element.LONG, Op.SUM, 1, false);
    if (part.waiterCount().any()) {
      engine.locked(this::wake);
    }
  }

  private void wake() {
    // Any bytes wake the target, and nudges would pile up without limit behind one that is paused.
    if (access.pipeline().outbox().pending() == 0) {
      access.nudge();
    }
    window.timeLimit.flush();
  }

  private long admit(long displacement, long length) {
    long offset = admit(displacement, 0, length);
    counters.add(length);
    return offset;
  }

  private long admit(long displacement, long low, long high) {
    if (access.isOpen()) {
      return access.offset(displacement, low, high);
    }
    engine.lock();
    try {
      return window.admit(access, displacement, low, high);
    } finally {
      engine.unlock();
    }
  }

  private void endWrite(boolean whole) {
    if (!whole && data.scope().isAlive()) {
      part.lockWord().setPoisoned(true);
    }
    access.writes().end();
  }

  /** Works in chunks, so that nobody waits long for a lock. */
  private void accumulate(long offset, Span target, Operation operation) {
    Layout layout = operation.target();
    long start = offset + layout.low();
    boolean bulk =
        Reduction.isBulk(operation.element(), target, operation.source(), operation.result());
    Call call = null;
    boolean begun = false;
    long position = 0;
    try {
      while (position < operation.length()) {
        int length = operation.piece(position, bulk ? BULK_CHUNK_BYTES : Frame.MAX_COPIED);
        int needed =
            layout.isContiguous()
                ? AccumulateLocks.stripesOf(start + position, start + position + length)
                : AccumulateLocks.stripesOf(start, offset + layout.high());
        window.checkLive();
        if (!stripes.tryLockAll(needed)) {
          call = call != null ? call : new Call(engine);
          awaitStripes(call, needed, begun);
        }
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
          stripes.unlockAll(needed);
        }
        position += length;
      }
    } catch (RmaException e) {
      throw begun ? TimeLimit.inDoubt(e, "the update has begun") : e;
    } finally {
      if (begun) {
        endWrite(position >= operation.sourceBytes());
      }
    }
  }

  /** Takes the accumulate lock of the element at an offset, and returns that offset. */
  private long lockStripe(long offset) {
    int stripe = AccumulateLocks.stripeAt(offset);
    if (!stripes.tryLock(stripe)) {
      awaitStripes(new Call(engine), 1 << stripe, false);
    }
    return offset;
  }

  /** No interrupt ends the wait of an update that has begun. */
  private void awaitStripes(Call call, int needed, boolean begun) {
    var attempt =
        Condition.of(
            Condition.ANYBODY,
            () -> tryStripes(needed),
            () ->
                "an accumulate lock on rank %d: held by world ranks %s"
                    .formatted(access.rank(), stripes.holders(needed)));
    Runnable wait = () -> call.locked(() -> window.timeLimit.retry(attempt, 0));
    if (begun) {
      TimeLimit.despiteInterrupts(wait);
    } else {
      wait.run();
    }
  }

  private boolean tryStripes(int needed) {
    window.checkLive();
    access.completion().checkAlive();
    return stripes.tryLockAll(needed);
  }
}
