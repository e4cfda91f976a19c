package dev.oriel.origin;

import dev.oriel.memory.Span;
import dev.oriel.spi.DirectAccess;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Limits;
import dev.oriel.wire.ProtocolViolation;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries a {@link Pipeline}'s large puts and gets past the target's agent, by {@link
 * DirectAccess}.
 *
 * <p>The two ways never overlap. A direct transfer begins once every earlier frame has been
 * answered, a lock request included, and stays at the head of the backlog until it has finished. So
 * the program's order holds, tickets pass in turn, and no epoch ends under a transfer. Only
 * consecutive direct transfers are in flight together.
 *
 * <p>Whatever cannot go directly goes on in frames, where the target can refuse it with a reason.
 */
final class DirectPath {
  /** Below this, the wait between the two ways costs more than the target's copy. */
  static final int MIN_BYTES = 32 << 10;

  /** Keeps the length of the backlog a bound on the memory that it takes. */
  private static final int MAX_RUN = 64;

  /** One stretch of a transfer that the adapter is working on. Pooled. */
  static final class Flight {
    @Nullable DirectPath path;
    @Nullable Transfer transfer;
    long position;
    int length;
  }

  private final Pipeline pipeline;
  private final LinkUsage usage;
  private final DirectAccess link;
  private final Map<Integer, Control.Key> keys = new HashMap<>();

  private Control.@Nullable Key lastKey;
  private boolean awaitsKey;
  private boolean shut;
  private boolean owesSurrender;

  /** Whether the target has been told that the adapter may be writing, and that has left. */
  private boolean marked;

  private boolean markSent;
  private int flights;
  private int runs;

  DirectPath(Pipeline pipeline, LinkUsage usage, DirectAccess link) {
    this.pipeline = pipeline;
    this.usage = usage;
    this.link = link;
  }

  void onControl(Control control) {
    if (control instanceof Control.Key key) {
      if (!awaitsKey) {
        throw new ProtocolViolation("it sent a key that was not asked for");
      }
      awaitsKey = false;
      shut |= !key.granted();
      keys.put(key.piece(), key);
    } else {
      shut = true;
      owesSurrender = true;
      surrenderIfIdle();
    }
  }

  boolean isOpen() {
    return !shut;
  }

  boolean isIdle() {
    return runs == 0 || pipeline.completion.isDead();
  }

  /** Adds a transfer to the last step of the backlog if it can, and otherwise in a new step. */
  void submit(Transfer transfer, @Nullable Step last) {
    if (last instanceof Run run && run.transfers.size() < MAX_RUN) {
      run.transfers.addLast(transfer);
      return;
    }
    var run = new Run();
    run.transfers.addLast(transfer);
    runs++;
    pipeline.enqueueUnlessSent(run);
  }

  /** Takes in what the adapter has finished on one link, and returns whether there was any. */
  static boolean collect(LinkUsage usage, DirectAccess link) {
    boolean moved = false;
    for (MemorySegment data = link.takeFinished(); data != null; data = link.takeFinished()) {
      Flight flight = usage.flights.removeFirst();
      if (flight.path != null && flight.transfer != null) {
        flight.path.finish(flight.transfer, flight.position, data, flight.length);
      }
      flight.path = null;
      flight.transfer = null;
      usage.spareFlights.addLast(flight);
      moved = true;
    }
    return moved;
  }

  private void finish(Transfer transfer, long position, MemorySegment data, int length) {
    flights--;
    surrenderIfIdle();
    Completion completion = pipeline.completion;
    if (completion.isDead()) {
      return;
    }
    Span result = transfer.operation().result();
    if (result != null && completion.isDisowned(transfer.ticket())) {
      completion.record(Completion.GIVEN_UP, transfer);
    } else if (result != null) {
      try {
        result.write(position, data, 0, length);
      } catch (IllegalStateException _) {
        completion.record(Completion.BUFFER_CLOSED, transfer);
      }
    }
    if (position + length == transfer.end()) {
      completion.confirm(transfer.ticket());
    }
  }

  private void surrenderIfIdle() {
    if (owesSurrender && flights == 0) {
      owesSurrender = false;
      pipeline.outbox().send(pipeline.context, new Control.Surrender());
    }
  }

  private enum Progress {
    ALL_BEGUN,
    MUST_WAIT,
    NEEDS_FRAMES
  }

  private Progress begin(Transfer transfer) {
    Completion completion = pipeline.completion;
    while (transfer.position() < transfer.end()) {
      if (shut || completion.isDisowned(transfer.ticket())) {
        return Progress.NEEDS_FRAMES;
      }
      Control.Key key = key((int) (transfer.targetOffset() / Limits.PIECE_BYTES));
      if (key == null || !completion.owesNothing()) {
        return Progress.MUST_WAIT;
      } else if (completion.wasLockRefused()) {
        return Progress.NEEDS_FRAMES;
      } else if (!transfer.fetches() && !pipeline.isExclusive() && !mark()) {
        return Progress.MUST_WAIT;
      }
      try {
        MemorySegment buffer = link.nextBuffer();
        if (buffer == null) {
          return Progress.MUST_WAIT;
        }
        beginFlight(transfer, key, buffer);
      } catch (IOException _) {
        shut = true;
      } catch (IllegalStateException _) {
        // The source's arena is closed, which the first frame finds too, and reports.
        return Progress.NEEDS_FRAMES;
      }
    }
    return Progress.ALL_BEGUN;
  }

  /**
   * Returns whether the target will find a write announced should this rank fail. Its queue pair
   * delivers in order, so the mark need only have left. An exclusive lock is such a mark already.
   */
  private boolean mark() {
    marked = marked || pipeline.emitMark(Simple.BEGIN_WRITE);
    if (marked && !markSent) {
      pipeline.outbox().write();
      markSent = pipeline.outbox().pending() == 0;
    }
    return markSent;
  }

  private void beginFlight(Transfer transfer, Control.Key key, MemorySegment buffer) {
    long position = transfer.position();
    long left = transfer.end() - position;
    long inPiece = transfer.targetOffset() % Limits.PIECE_BYTES;
    int length = (int) Math.min(Math.min(left, buffer.byteSize()), Limits.PIECE_BYTES - inPiece);
    Span source = transfer.operation().sourceAt(position);
    if (source != null) {
      source.read(position, buffer, 0, length);
      link.write(key.address() + inPiece, key.key(), length, length == left);
    } else {
      link.read(key.address() + inPiece, key.key(), length);
    }
    Flight flight = usage.spareFlights.isEmpty() ? new Flight() : usage.spareFlights.removeLast();
    flight.path = this;
    flight.transfer = transfer;
    flight.position = position;
    flight.length = length;
    usage.flights.addLast(flight);
    flights++;
    transfer.advance(length);
  }

  /** Returns the key to a piece of the target's part, or null once it has been asked for. */
  private Control.@Nullable Key key(int piece) {
    if (lastKey == null || lastKey.piece() != piece) {
      lastKey = keys.get(piece);
    }
    if (lastKey == null && !awaitsKey) {
      awaitsKey = true;
      pipeline.outbox().send(pipeline.context, new Control.KeyRequest(piece));
    }
    return lastKey;
  }

  /** Consecutive transfers, as one step that lasts until the last of them has finished. */
  private final class Run implements Step {
    final ArrayDeque<Transfer> transfers = new ArrayDeque<>(2);

    /** Whether the first transfer has turned to frames, after which it must not turn back. */
    private boolean framing;

    @Override
    public boolean emit() {
      while (!transfers.isEmpty()) {
        Transfer transfer = transfers.getFirst();
        Progress progress = framing ? Progress.NEEDS_FRAMES : begin(transfer);
        framing = progress == Progress.NEEDS_FRAMES;
        if (progress == Progress.MUST_WAIT || (framing && !emitFrames(transfer))) {
          return false;
        }
        framing = false;
        transfers.removeFirst();
      }
      if (flights > 0) {
        return false;
      } else if (marked) {
        pipeline.outbox().send(pipeline.context, Simple.END_WRITE);
        marked = markSent = false;
      }
      runs--;
      return true;
    }

    /** A put has promised an answer for its ticket, which a flush now gives. */
    private boolean emitFrames(Transfer transfer) {
      return flights == 0
          && transfer.emit()
          && (transfer.fetches()
              || pipeline.emitRequest(Simple.FLUSH, transfer.ticket(), transfer));
    }
  }
}
