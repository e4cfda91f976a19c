package dev.oriel.origin;

import static java.util.Objects.requireNonNull;

import dev.oriel.memory.Span;
import dev.oriel.origin.KeyRing.Reach;
import dev.oriel.wire.Control;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;

/**
 * Moves a put or a get that is contiguous at the target by writes or reads, or else leaves it to
 * frames. Once it has begun directly, only the loss of its buffer stops it.
 */
final class DirectTransfer implements Step {
  /** Below this, a transfer does better to join the frames before it than to await their answer. */
  private static final int WAITS_FROM_BYTES = Frame.MIN_BORROWED;

  /** With these two, a heartbeat is never far behind, and little of a huge buffer is in use. */
  private static final int STRETCH_BYTES = 2 << 20;

  private static final int MAX_IN_PLACE = 8;

  private enum Way {
    UNDECIDED,
    DIRECT,
    FRAMES
  }

  private final DirectPipeline pipeline;
  private final Transfer transfer;
  private final long bytes;
  private Way way = Way.UNDECIDED;
  private boolean marked;
  private boolean mustCopy;

  DirectTransfer(DirectPipeline pipeline, Transfer transfer) {
    this.pipeline = pipeline;
    this.transfer = transfer;
    bytes = transfer.end() - transfer.position();
  }

  @Override
  public boolean emit() {
    if (way == Way.UNDECIDED) {
      way = choose();
    }
    if (way == Way.DIRECT) {
      pipeline.beginTransfer();
      if (!move()) {
        return false;
      }
      pipeline.endTransfer();
    }
    return way == Way.DIRECT || (way == Way.FRAMES && transfer.emit());
  }

  private Way choose() {
    boolean waits = bytes >= WAITS_FROM_BYTES && !transfer.isDisowned();
    Reach reach;
    if (transfer.isDisowned() || (!transfer.fetches() && pipeline.isInLongRun(bytes))) {
      reach = Reach.NO;
    } else if (pipeline.isSettled()) {
      reach = pipeline.keys.reach(transfer.checkedFrom(), transfer.checkedBytes());
    } else {
      Control.Key known = pipeline.keys.at(transfer.targetOffset());
      boolean hopeful = waits && (known == null || known.isGranted());
      reach = hopeful && pipeline.settlesSoon(transfer.ticket()) ? Reach.NOT_YET : Reach.NO;
    }
    if (reach == Reach.YES) {
      return Way.DIRECT;
    }
    return (reach == Reach.NOT_YET && waits) || pipeline.hasFlights() ? Way.UNDECIDED : Way.FRAMES;
  }

  /** Returns whether it is done with the link's direct access. */
  private boolean move() {
    while (transfer.position() < transfer.end() && way == Way.DIRECT) {
      if (!pipeline.link().hasRoom()) {
        return false;
      }
      try {
        if (transfer.isDisowned()) {
          way = Way.FRAMES;
        } else if (!moveStretch()) {
          return false;
        }
      } catch (IllegalStateException _) {
        // The buffer's arena is closed, which the first frame finds too, and reports.
        way = Way.FRAMES;
      }
    }
    // A put that is torn leaves its mark, which the target clears when it hears of the tear.
    if (marked && (way == Way.DIRECT || !transfer.hasBegun())) {
      pipeline.setMark(false);
    }
    return true;
  }

  private boolean moveStretch() {
    long position = transfer.position();
    long offset = transfer.targetOffset();
    Control.Key key = requireNonNull(pipeline.keys.at(offset));
    long left = Math.min(transfer.end() - position, key.start() + key.length() - offset);
    int length = (int) Math.min(left, STRETCH_BYTES);
    boolean reads = transfer.fetches();
    Operation operation = transfer.operation();
    Span span = requireNonNull(reads ? operation.result() : operation.source());
    MemorySegment own =
        !mustCopy && pipeline.mayLend(bytes) ? span.nativeSlice(position, length) : null;
    if (own != null && pipeline.inPlace() >= MAX_IN_PLACE) {
      return false;
    }
    if (!reads && (length < bytes ? !pipeline.isExclusive() : pipeline.canTear(bytes)) && !marked) {
      marked = true;
      pipeline.setMark(true);
      // The loop makes sure again of room for the data and the other mark.
      return true;
    }
    long address = DirectPipeline.addressOf(key, offset);
    int moved = own == null ? 0 : pipeline.link().moveInPlace(own, address, key.key(), reads);
    if (moved > 0) {
      pipeline.expect(reply(PendingReply.Kind.IN_PLACE, moved, 0));
    } else {
      mustCopy = true;
      moved = copy(span, key, length);
    }
    transfer.advance(moved);
    return moved > 0;
  }

  private int copy(Span span, Control.Key key, int wanted) {
    MemorySegment buffer = pipeline.link().nextBuffer(wanted);
    if (buffer == null) {
      return 0;
    }
    int length = (int) Math.min(wanted, buffer.byteSize());
    if (transfer.fetches()) {
      PendingReply reply = reply(PendingReply.Kind.DATA, length, length);
      reply.span = span;
      pipeline.read(key, transfer.targetOffset(), reply);
    } else {
      span.read(transfer.position(), buffer, 0, length);
      pipeline.write(key, transfer.targetOffset(), length);
    }
    return length;
  }

  /** A write's report does not prove that its data is in memory, so it passes no ticket. */
  private PendingReply reply(PendingReply.Kind kind, int length, int dataBytes) {
    boolean completes = transfer.fetches() && transfer.position() + length == transfer.end();
    PendingReply reply = pipeline.origin.reply(kind, completes ? transfer.ticket() : 0, dataBytes);
    reply.transfer = transfer;
    reply.position = transfer.position();
    return reply;
  }
}
