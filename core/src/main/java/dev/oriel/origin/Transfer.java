package dev.oriel.origin;

import static java.util.Objects.requireNonNull;

import dev.oriel.Op;
import dev.oriel.layout.Layout;
import dev.oriel.memory.Span;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.Outbox;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Cuts an operation, or a stretch of one, into frames as flow control lets them go. */
public final class Transfer implements Step {
  /** A delayed source up to this size is copied, which spares its flush a round trip. */
  private static final int MAX_KEPT_BYTES = 1024;

  private static final int PRECHECK_BYTES = 48;

  @Nullable Fault fault;

  private final long offset;
  private final long start;
  private final long end;
  private final boolean confinedSource;
  private final boolean lendsSource;

  private Operation operation;
  private long position;
  private boolean needsPrecheck;
  private boolean usesBuffers;
  private boolean broken;

  /** Whether the target has been told that this update has begun, and not that it has ended. */
  private boolean marked;

  private @Nullable Pipeline pipeline;
  private long ticket;
  private int slot;

  /**
   * Prepares the positions {@code from} up to {@code to} of an operation. A confined source, which
   * is lost when the call returns, must fit one frame.
   *
   * @param dynamic whether only the target knows if the bytes are in range
   */
  public Transfer(Operation operation, long offset, long from, long to, boolean dynamic) {
    this.operation = operation;
    this.offset = offset;
    this.start = from;
    this.position = from;
    this.end = to;
    this.confinedSource = operation.confinedSource();
    Span source = operation.sourceAt(from);
    lendsSource =
        !confinedSource
            && to - from >= Frame.MIN_BORROWED
            && source != null
            && source.nativeSlice(from, 1) != null;
    needsPrecheck = dynamic && operation.piece(0, Frame.MAX_COPIED) < operation.target().size();
    usesBuffers = lendsSource || fetches();
  }

  /** Returns whether it copies bytes that are consecutive at the target. */
  boolean suitsDirect() {
    return (operation.kind() == Frame.PUT || operation.kind() == Frame.GET)
        && target().isContiguous();
  }

  /** Returns the first offset that must be in range before any byte moves. */
  long checkedFrom() {
    return offset + target().low() + (needsPrecheck ? 0 : start);
  }

  long checkedBytes() {
    return needsPrecheck ? target().size() : end - start;
  }

  boolean hasBegun() {
    return position > start;
  }

  /** Returns whether its caller has given it up, and it still needs that caller's buffers. */
  boolean isDisowned() {
    return usesBuffers && position < end && requireNonNull(pipeline).completion.isDisowned(ticket);
  }

  Operation operation() {
    return operation;
  }

  long position() {
    return position;
  }

  long end() {
    return end;
  }

  /** Returns where in the part a contiguous transfer goes on. */
  long targetOffset() {
    return offset + target().low() + position;
  }

  void advance(int length) {
    position += length;
  }

  long ticket() {
    return ticket;
  }

  Layout target() {
    return operation.target();
  }

  boolean needsLayout() {
    return !target().isContiguous();
  }

  boolean fetches() {
    return operation.result() != null;
  }

  boolean usesBuffers() {
    return usesBuffers;
  }

  void begin(Pipeline owner, long ownTicket, int layoutSlot) {
    pipeline = owner;
    ticket = ownTicket;
    slot = layoutSlot;
  }

  /** Learns that its call returns before it is all sent. */
  void delayed() {
    Span source = operation.sourceAt(position);
    long left = Math.min(end, operation.sourceBytes()) - position;
    if (source == null || lendsSource || !(confinedSource || left <= MAX_KEPT_BYTES)) {
      usesBuffers = true;
      return;
    }
    try {
      operation = operation.with(source.copy(position, (int) left), operation.result());
    } catch (IllegalStateException _) {
      sourceLost();
    }
  }

  @Override
  public boolean emit() {
    Pipeline owner = requireNonNull(pipeline);
    if (!broken && isDisowned()) {
      breakOff(Completion.GIVEN_UP, position > 0 || owner.isExclusive());
    }
    if (needsPrecheck && !broken) {
      if (!owner.admit(PRECHECK_BYTES, 0)) {
        return false;
      }
      owner
          .outbox()
          .send(
              owner.context,
              needsLayout()
                  ? new Control.Precheck(offset, slot, end - position, 0)
                  : new Control.Precheck(checkedFrom(), 0, end - position, checkedBytes()));
      needsPrecheck = false;
    }
    try {
      // It goes on from the backlog after as much as an outbox holds, even if the link keeps up.
      for (long first = position; !broken && position < end; ) {
        if (position - first >= Limits.OUTBOX_BYTES || !emitFrame(owner)) {
          return false;
        } else if (position < end && !lendsSource && owner.outbox().hasFullBatch()) {
          // The target works on this frame while the next is copied.
          owner.outbox().write();
        }
      }
    } catch (IllegalStateException _) {
      owner.onFrameDropped();
      sourceLost();
    }
    if (broken && !owner.reportTear()) {
      return false;
    } else if (marked) {
      marked = false;
      owner.outbox().send(owner.context, Simple.END_WRITE);
    }
    // The frame whose answer would have borne the ticket never left, so a flush stands in for it.
    return !broken || !fetches() || owner.emitRequest(Simple.FLUSH, ticket, null);
  }

  private void sourceLost() {
    breakOff(Completion.BUFFER_CLOSED, position > start);
  }

  private void breakOff(Fault fault, boolean tears) {
    Pipeline owner = requireNonNull(pipeline);
    broken = true;
    owner.completion.record(fault, this);
    if (tears && operation.sourceAt(start) != null) {
      owner.tear();
    }
  }

  private boolean emitFrame(Pipeline owner) {
    int kind = operation.kind();
    boolean uncopied = kind == Frame.GET || (kind == Frame.PUT && lendsSource);
    int length =
        (int)
            Math.min(
                end - position,
                operation.piece(position, uncopied ? Frame.MAX_LENGTH : Frame.MAX_COPIED));
    Span source = operation.sourceAt(position);
    Span result = operation.result();
    boolean shaped = !target().isContiguous();
    int shapeBytes = shaped ? Frame.SHAPE_BYTES : 0;
    int dataBytes = source == null ? 0 : length;
    boolean marks = !marked && position + length < Math.min(end, operation.sourceBytes());
    // The first frame pays for both marks, so that nothing can hold the second one back.
    if (!owner.admit(
        shapeBytes + dataBytes + (marks ? 2 * Pipeline.MARK_BYTES : 0),
        result == null ? 0 : Limits.ITEM_BYTES + length)) {
      return false;
    } else if (marks) {
      marked = true;
      owner.outbox().send(owner.context, Simple.BEGIN_WRITE);
    }

    MemorySegment lent =
        source != null && lendsSource && length >= Frame.MIN_BORROWED
            ? source.slice(position, length)
            : null;
    if (lent != null && !lent.scope().isAlive()) {
      owner.onFrameDropped();
      sourceLost();
      return true;
    }
    int bodyBytes = shapeBytes + (lent == null ? dataBytes : 0);
    Outbox out = owner.outbox();
    int at = out.reserve(bodyBytes);
    if (shaped) {
      out.putWord(at, slot);
      out.putWord(at + Long.BYTES, position);
    }
    if (source != null && lent == null) {
      source.read(position, out.memory(), at + shapeBytes, length);
    }
    Op op = source == null ? Op.NO_OP : operation.op();
    long head =
        Frame.head(
            kind + (shaped ? Frame.SHAPED : 0), op, operation.element(), length, owner.context);
    out.commit(head, shaped ? offset : targetOffset(), bodyBytes);
    if (lent != null) {
      out.borrow(lent, this::sourceLost);
    }
    if (result != null) {
      owner.expectData(
          this, position + length == end ? ticket : ticket - 1, result, position, length);
    }
    position += length;
    return true;
  }
}
