package dev.oriel.runtime;

import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.memory.Bulk;
import dev.oriel.memory.Ops;
import dev.oriel.memory.Part;
import dev.oriel.origin.Access;
import dev.oriel.origin.Operation;
import dev.oriel.origin.PendingReply;
import dev.oriel.origin.Pipeline;
import dev.oriel.origin.Transfer;
import dev.oriel.runtime.PendingRequest.Ticketed;
import dev.oriel.runtime.PendingRequest.Work;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Admits an operation to its epoch and carries it out: in place and without the engine lock if this
 * process maps the part, and otherwise through the target's pipeline.
 */
final class Issuer {

  private final WindowState window;
  private final Engine engine;
  private final TimeLimit timeLimit;
  private final InPlace inPlace;
  private final OperationCounters counters;

  Issuer(WindowState window) {
    this.window = window;
    this.engine = window.engine;
    this.timeLimit = window.timeLimit;
    this.inPlace = new InPlace(window);
    this.counters = engine.counters;
  }

  void put(Access access, long displacement, Element element, long bits) {
    Part part = access.part();
    if (part == null) {
      store(access, displacement, Frame.PUT_SERIES, Op.REPLACE, element, bits);
    } else {
      Ops.store(
          part.data(), admitInPlace(access, displacement, element.width()), element.width(), bits);
    }
  }

  long get(Access access, long displacement, Element element) {
    Part part = access.part();
    return part == null
        ? fetch(access, displacement, Frame.GET, Op.NO_OP, element, 0, 0, null)
        : Ops.load(
            part.data(), admitInPlace(access, displacement, element.width()), element.width());
  }

  long update(
      Access access, long displacement, Element element, Op op, long bits, boolean fetches) {
    Part part = access.part();
    if (part != null) {
      long offset = admitInPlace(access, displacement, element.width());
      inPlace.lockStripe(access, part, offset);
      return part.updateAndUnlock(offset, element, op, bits);
    } else if (fetches) {
      return fetch(access, displacement, Frame.FETCH, op, element, bits, 0, null);
    }
    store(access, displacement, Frame.ACCUMULATE_SERIES, op, element, bits);
    return 0;
  }

  /** Compares and swaps. The old value goes to {@code result} if there is one. */
  long swap(
      Access access,
      long displacement,
      Element element,
      long expected,
      long value,
      @Nullable MemorySegment result) {
    Part part = access.part();
    long old;
    if (part != null) {
      long offset = admitInPlace(access, displacement, element.width());
      inPlace.lockStripe(access, part, offset);
      old = part.swapAndUnlock(offset, element.width(), expected, value);
    } else if (result != null && !Checks.isConfined(result)) {
      return fetch(
          access,
          displacement,
          Frame.COMPARE_AND_SWAP,
          Op.REPLACE,
          element,
          value,
          expected,
          result);
    } else {
      old =
          fetch(
              access,
              displacement,
              Frame.COMPARE_AND_SWAP,
              Op.REPLACE,
              element,
              value,
              expected,
              null);
    }
    if (result != null) {
      Ops.store(result, 0, element.width(), old);
    }
    return old;
  }

  /** Puts a whole segment if that needs no {@link Transfer}. */
  boolean tryPut(Access access, long displacement, MemorySegment source) {
    long length = source.byteSize();
    Part part = access.part();
    if (length > 0 && part != null) {
      inPlace.put(access, part, admitInPlace(access, displacement, length), source);
      return true;
    }
    return length > 0
        && length < Frame.MIN_BORROWED
        && trySmall(access, displacement, source, true);
  }

  /** Gets a whole segment if that needs no {@link Transfer}. */
  boolean tryGet(Access access, long displacement, MemorySegment destination) {
    long length = destination.byteSize();
    Part part = access.part();
    if (length > 0 && part != null) {
      Bulk.copy(part.data(), admitInPlace(access, displacement, length), destination, 0, length);
      return true;
    }
    return length > 0
        && length < Frame.MIN_BORROWED
        && !Checks.isConfined(destination)
        && trySmall(access, displacement, destination, false);
  }

  Work issue(
      Access access,
      long displacement,
      Operation operation,
      boolean confinedSource,
      boolean confinedResult,
      boolean request) {
    Part part = access.part();
    Work work = PendingRequest.DONE;
    if (operation.length() == 0) {
      engine.locked(() -> checkEpoch(access, request));
    } else if (part != null) {
      Layout target = operation.target();
      long offset =
          (request ? access.isLocked() : access.isOpen())
              ? access.offset(displacement, target.low(), target.high())
              : admitSlowlyLocking(access, displacement, target.low(), target.high(), request);
      inPlace.apply(access, part, offset, operation);
    } else if (confinedResult || (confinedSource && operation.sourceBytes() > Frame.MAX_COPIED)) {
      stage(access, displacement, operation, request);
    } else {
      work =
          submit(
              access,
              displacement,
              operation,
              0,
              operation.length(),
              confinedSource,
              request,
              request);
    }
    counters.add(operation.length());
    return work;
  }

  /** An update that has begun cannot be withdrawn, so it awaits the grant first. */
  private void stage(Access access, long displacement, Operation operation, boolean request) {
    Staging.Submitter submitter =
        (piece, from, to) -> submit(access, displacement, piece, from, to, false, request, true);
    if (operation.source() != null) {
      Layout target = operation.target();
      engine.locked(
          () -> {
            admit(access, displacement, target.low(), target.high(), request);
            timeLimit.await(access, access.lockTicket());
          });
    }
    engine.staging.run(window, access, operation, submitter);
  }

  private Work submit(
      Access access,
      long displacement,
      Operation operation,
      long from,
      long to,
      boolean confinedSource,
      boolean request,
      boolean tracked) {
    Layout target = operation.target();
    Pipeline pipeline = access.pipeline();
    engine.lock();
    try {
      long offset = admit(access, displacement, target.low(), target.high(), request);
      if (tracked && window.isUserMemory() && operation.result() == null) {
        // The target does not say which operation it refused, so keep earlier ones apart.
        pipeline.flush();
      }
      var transfer = new Transfer(operation, offset, from, to, window.isDynamic(), confinedSource);
      boolean inFlight = pipeline.submit(transfer);
      Work work =
          inFlight && tracked
              ? new Tracked(access, transfer, pipeline.ticketFor(transfer))
              : PendingRequest.DONE;
      sendIfFull(pipeline);
      return work;
    } finally {
      engine.unlock();
    }
  }

  private void store(
      Access access, long displacement, int kind, Op op, Element element, long bits) {
    Pipeline pipeline = access.pipeline();
    engine.lock();
    try {
      pipeline.store(
          pipeline.seriesHead(kind, op, element),
          admit(access, displacement, 0, element.width(), false),
          bits);
      counters.add(element.width());
      sendIfFull(pipeline);
    } finally {
      engine.unlock();
    }
  }

  private long fetch(
      Access access,
      long displacement,
      int kind,
      Op op,
      Element element,
      long operand,
      long expected,
      @Nullable MemorySegment result) {
    Pipeline pipeline = access.pipeline();
    engine.lock();
    try {
      long offset;
      do {
        offset = admit(access, displacement, 0, element.width(), false);
      } while (result == null && timeLimit.awaitGrants(access));
      PendingReply reply = pipeline.fetch(kind, op, element, offset, operand, expected, result);
      counters.add(element.width());
      if (result != null) {
        sendIfFull(pipeline);
        return 0;
      }
      try {
        timeLimit.await(access, reply.ticket());
      } catch (RmaException e) {
        finishFetch(access, reply.ticket(), op, e);
      }
      return access.completion().take(reply);
    } finally {
      engine.unlock();
    }
  }

  /** Goes on with a fetch whose wait gave up, if it is an update that the target will apply. */
  private void finishFetch(Access access, long ticket, Op op, RmaException cause) {
    String left = "the update is still under way";
    if (op == Op.NO_OP) {
      throw cause;
    } else if (access.isQueued()) {
      throw TimeLimit.inDoubt(cause, left);
    }
    try {
      TimeLimit.despiteInterrupts(() -> timeLimit.await(access, ticket));
    } catch (RmaException e) {
      throw TimeLimit.inDoubt(e, left);
    }
  }

  private boolean trySmall(Access access, long displacement, MemorySegment buffer, boolean puts) {
    Pipeline pipeline = access.pipeline();
    engine.lock();
    try {
      long offset = admit(access, displacement, 0, buffer.byteSize(), false);
      long asked = puts ? 0 : buffer.byteSize();
      if (pipeline.waitsForLink(asked)) {
        timeLimit.await(
            _ -> !pipeline.waitsForLink(asked),
            access.worldRank(),
            () -> "room on the link to rank " + access.rank());
        offset = admit(access, displacement, 0, buffer.byteSize(), false);
      }
      boolean done = puts ? pipeline.tryPut(offset, buffer) : pipeline.tryGet(offset, buffer);
      if (done) {
        counters.add(buffer.byteSize());
      }
      sendIfFull(pipeline);
      return done;
    } finally {
      engine.unlock();
    }
  }

  private void sendIfFull(Pipeline pipeline) {
    if (pipeline.outbox().hasFullBatch()) {
      engine.links.flush();
    }
  }

  private long admitInPlace(Access access, long displacement, long length) {
    long offset =
        access.isOpen()
            ? access.offset(displacement, 0, length)
            : admitSlowlyLocking(access, displacement, 0, length, false);
    counters.add(length);
    return offset;
  }

  /** Returns the operation's offset, once it is in an epoch and in range, and has room to queue. */
  private long admit(Access access, long displacement, long low, long high, boolean request) {
    boolean ready =
        (request ? access.isLocked() : access.isOpen()) && !access.pipeline().isCongested();
    return ready
        ? access.offset(displacement, low, high)
        : admitSlowly(access, displacement, low, high, request);
  }

  private long admitSlowlyLocking(
      Access access, long displacement, long low, long high, boolean request) {
    engine.lock();
    try {
      return admitSlowly(access, displacement, low, high, request);
    } finally {
      engine.unlock();
    }
  }

  private long admitSlowly(Access access, long displacement, long low, long high, boolean request) {
    while (true) {
      checkEpoch(access, request);
      long offset = access.offset(displacement, low, high);
      access.completion().checkAlive();
      if (!access.pipeline().isCongested()) {
        window.epochs.touch(access);
        return offset;
      }
      // Until it is empty, so that later operations need not queue at all.
      timeLimit.await(
          _ -> access.pipeline().isDrained(),
          access.worldRank(),
          () -> "rank " + access.rank() + " to grant its lock or take earlier operations");
    }
  }

  private void checkEpoch(Access access, boolean request) {
    if (window.epochs.isFencing()) {
      timeLimit.await(
          _ -> !window.epochs.isFencing(), Engine.ANYBODY, () -> "another thread's fence");
    }
    window.checkLive();
    window.epochs.checkOperation(access, request);
  }

  private record Tracked(Access access, Transfer transfer, long ticket) implements Ticketed {
    @Override
    public @Nullable Fault fault() {
      return access.completion().faultOf(transfer, ticket);
    }

    @Override
    public boolean isOver() {
      return access.completion().test(ticket);
    }

    @Override
    public @Nullable Status finish() {
      access.completion().check(transfer, ticket);
      return null;
    }

    @Override
    public int awaited() {
      return access.worldRank();
    }
  }
}
