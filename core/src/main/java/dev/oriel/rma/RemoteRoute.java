package dev.oriel.rma;

import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.epoch.Access;
import dev.oriel.jit.Outlined;
import dev.oriel.layout.Element;
import dev.oriel.memory.Ops;
import dev.oriel.origin.Operation;
import dev.oriel.origin.PendingReply;
import dev.oriel.origin.Pipeline;
import dev.oriel.origin.Transfer;
import dev.oriel.progress.Call;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Work;
import dev.oriel.support.Checks;
import dev.oriel.support.Platform;
import dev.oriel.window.WindowOrigin;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Gives operations to the target's pipeline, under the engine lock. */
@Outlined
final class RemoteRoute implements Route {
  private static final String UNDER_WAY = "the update is still under way";

  private final Engine engine;
  private final Staging staging;
  private final OperationCounters counters;
  private final WindowOrigin window;
  private final TimeLimit timeLimit;
  private final Access access;
  private final Pipeline pipeline;

  RemoteRoute(
      Engine engine,
      Staging staging,
      OperationCounters counters,
      WindowOrigin window,
      Access access) {
    this.engine = engine;
    this.staging = staging;
    this.counters = counters;
    this.window = window;
    this.access = access;
    timeLimit = window.timeLimit;
    pipeline = access.pipeline();
    pipeline.lendBuffersWhile(() -> window.timeLimit.left() == Platform.FOREVER);
  }

  @Override
  public void put(long displacement, Element element, long bits) {
    store(displacement, Frame.PUT_SERIES, Op.REPLACE, element, bits);
  }

  @Override
  public long get(long displacement, Element element) {
    return fetch(displacement, Frame.GET, Op.NO_OP, element, 0, 0, null);
  }

  @Override
  public long update(long displacement, Element element, Op op, long bits, boolean fetches) {
    if (fetches) {
      return fetch(displacement, Frame.FETCH, op, element, bits, 0, null);
    }
    store(displacement, Frame.ACCUMULATE_SERIES, op, element, bits);
    return 0;
  }

  @Override
  public long swap(
      long displacement,
      Element element,
      long expected,
      long value,
      @Nullable MemorySegment result) {
    boolean waits = result == null || Checks.isConfined(result);
    long old =
        fetch(
            displacement,
            Frame.COMPARE_AND_SWAP,
            Op.REPLACE,
            element,
            value,
            expected,
            waits ? null : result);
    if (waits && result != null) {
      Ops.store(result, 0, element.width(), old);
    }
    return old;
  }

  @Override
  public boolean copy(long displacement, MemorySegment buffer, boolean puts, boolean request) {
    long length = buffer.byteSize();
    if (request || length >= Frame.MIN_BORROWED || (!puts && Checks.isConfined(buffer))) {
      return false;
    }
    engine.lock();
    try {
      long offset = admit(displacement, 0, length);
      long asked = puts ? 0 : length;
      if (pipeline.waitsForLink(asked)) {
        // To queue a long run of small operations would fill the heap with their descriptions.
        timeLimit.await(
            access.worldRank(),
            () -> !pipeline.waitsForLink(asked),
            () -> "room on the link to rank " + access.rank());
        offset = admit(displacement, 0, length);
      }
      boolean done = puts ? pipeline.tryPut(offset, buffer) : pipeline.tryGet(offset, buffer);
      if (done) {
        counters.add(length);
      }
      sendIfFull();
      return done;
    } finally {
      engine.unlock();
    }
  }

  @Override
  public boolean fetchInto(
      long displacement, Element element, Op op, long bits, MemorySegment result) {
    if (Checks.isConfined(result)) {
      return false;
    }
    fetch(displacement, Frame.FETCH, op, element, bits, 0, result);
    return true;
  }

  @Override
  public Work transfer(long displacement, Operation operation, boolean request) {
    Work work = Work.DONE;
    if (operation.confinedResult()
        || (operation.confinedSource() && operation.sourceBytes() > Frame.MAX_COPIED)) {
      if (!(pipeline.mayLend(operation.length()) && moveInPlace(displacement, operation))) {
        stage(displacement, operation);
      }
    } else {
      engine.lock();
      try {
        work = submit(displacement, operation, 0, operation.length(), request);
      } finally {
        engine.unlock();
      }
    }
    counters.add(operation.length());
    return work;
  }

  /**
   * All waiting comes first, so that a call which gives up has not signalled. A large get reads the
   * target's memory until its reply has left, and a dynamic window may refuse a put.
   */
  @Override
  public void signal(long counter) {
    engine.lock();
    try {
      timeLimit.awaitGrants(access);
      long ticket = window.isDynamic() ? pipeline.flush() : pipeline.flushLocal();
      if (!access.isMet(ticket)) {
        timeLimit.await(access, ticket);
      }
      access.completion().throwFault();
      long offset = admit(counter, 0, Long.BYTES);
      pipeline.store(Frame.ACCUMULATE_SERIES, Op.SUM, Element.LONG, offset, 1);
      counters.add(Long.BYTES);
      timeLimit.flush();
    } finally {
      engine.unlock();
    }
  }

  private void store(long displacement, int kind, Op op, Element element, long bits) {
    engine.lock();
    try {
      pipeline.store(kind, op, element, admit(displacement, 0, element.width()), bits);
      counters.add(element.width());
      sendIfFull();
    } finally {
      engine.unlock();
    }
  }

  private long fetch(
      long displacement,
      int kind,
      Op op,
      Element element,
      long operand,
      long expected,
      @Nullable MemorySegment result) {
    engine.lock();
    try {
      long offset;
      do {
        offset = admit(displacement, 0, element.width());
      } while (result == null && timeLimit.awaitGrants(access));
      PendingReply reply = pipeline.fetch(kind, op, element, offset, operand, expected, result);
      counters.add(element.width());
      if (result != null) {
        sendIfFull();
        return 0;
      }
      try {
        timeLimit.await(access, reply.ticket());
      } catch (RmaException e) {
        finishFetch(reply.ticket(), op, e);
      }
      return access.completion().take(reply);
    } finally {
      engine.unlock();
    }
  }

  /** Goes on with a fetch whose wait gave up, if it is an update that the target will apply. */
  private void finishFetch(long ticket, Op op, RmaException cause) {
    if (op == Op.NO_OP) {
      throw cause;
    } else if (access.isQueued()) {
      throw TimeLimit.inDoubt(cause, UNDER_WAY);
    }
    try {
      TimeLimit.despiteInterrupts(() -> timeLimit.await(access, ticket));
    } catch (RmaException e) {
      throw TimeLimit.inDoubt(e, UNDER_WAY);
    }
  }

  /** Lends a confined buffer for the length of the call, and returns whether that could be done. */
  private boolean moveInPlace(long displacement, Operation operation) {
    engine.lock();
    try {
      long offset = admit(displacement, operation.target().low(), operation.target().high());
      if (access.isQueued()) {
        timeLimit.await(access, access.lockTicket());
      }
      Operation shared = pipeline.unconfine(operation, offset);
      if (shared != null
          && submit(displacement, shared, 0, shared.length(), true)
              instanceof Work.Operation work) {
        try {
          TimeLimit.despiteInterrupts(() -> timeLimit.await(work, 0));
        } catch (RmaException e) {
          pipeline.disown(work.ticket());
          throw operation.source() == null ? e : TimeLimit.inDoubt(e, "the update has begun");
        }
        work.finish();
      }
      return shared != null;
    } finally {
      engine.unlock();
    }
  }

  /** An update that has begun cannot be withdrawn, so it awaits the grant first. */
  private void stage(long displacement, Operation operation) {
    var call = new Call(engine);
    if (operation.source() != null) {
      call.locked(
          () -> {
            admit(displacement, operation.target().low(), operation.target().high());
            if (access.isQueued()) {
              timeLimit.await(access, access.lockTicket());
            }
          });
    }
    staging.run(
        call,
        timeLimit,
        pipeline,
        operation,
        (piece, from, to) -> submit(displacement, piece, from, to, true));
  }

  private Work submit(long displacement, Operation operation, long from, long to, boolean tracked) {
    long offset = admit(displacement, operation.target().low(), operation.target().high());
    if (tracked && window.isUserMemory() && operation.result() == null) {
      // The target does not say which operation it refused, so keep earlier ones apart.
      pipeline.flush();
    }
    var transfer = new Transfer(operation, offset, from, to, window.isDynamic());
    Work work =
        pipeline.submit(transfer) && tracked
            ? new Work.Operation(access, transfer, pipeline.ticketFor(transfer))
            : Work.DONE;
    sendIfFull();
    return work;
  }

  private long admit(long displacement, long low, long high) {
    return access.isOpen() && !pipeline.isCongested()
        ? access.offset(displacement, low, high)
        : window.admit(access, displacement, low, high);
  }

  private void sendIfFull() {
    if (pipeline.outbox().hasFullBatch()) {
      timeLimit.flush();
    }
  }
}
