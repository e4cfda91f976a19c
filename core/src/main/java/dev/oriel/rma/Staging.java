package dev.oriel.rma;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.Span;
import dev.oriel.origin.Operation;
import dev.oriel.origin.Pipeline;
import dev.oriel.progress.Call;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Work;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Moves an operation's data through buffers of Oriel's own, a few pieces at a time. A segment that
 * is confined to the caller's thread needs that, because any thread may be the one to do the I/O.
 */
public final class Staging {
  private static final int PIECE_BYTES = Frame.MAX_LENGTH;
  private static final int PIECES_IN_FLIGHT = 8;

  /** Issues the positions {@code from} up to {@code to} of an operation, under the lock. */
  interface Submitter {
    Work submit(Operation operation, long from, long to);
  }

  private record Piece(
      Work work,
      long position,
      int length,
      @Nullable MemorySegment out,
      @Nullable MemorySegment in) {}

  private final Queue<MemorySegment> spare = new ArrayBlockingQueue<>(2 * PIECES_IN_FLIGHT);

  /**
   * Returns once it is done with the caller's buffers. An update cannot be withdrawn once it has
   * begun, so no interrupt ends it. The caller does not hold the lock.
   */
  void run(
      Call call, TimeLimit timeLimit, Pipeline pipeline, Operation operation, Submitter submitter) {
    var run = new Run(call, timeLimit, operation, submitter);
    if (operation.source() == null) {
      run.run();
      return;
    }
    boolean marks = operation.piece(0, PIECE_BYTES) < operation.sourceBytes();
    if (marks) {
      call.locked(() -> pipeline.mark(Simple.BEGIN_WRITE));
    }
    boolean refused = false;
    try {
      TimeLimit.despiteInterrupts(run);
    } catch (RmaException e) {
      refused = e.errorClass() == ErrorClass.RMA_RANGE;
      throw run.position > 0 ? TimeLimit.inDoubt(e, "the update has begun") : e;
    } finally {
      if (!refused && run.position > 0 && run.position < operation.sourceBytes()) {
        call.locked(pipeline::tear);
      }
      if (marks) {
        call.locked(() -> pipeline.mark(Simple.END_WRITE));
      }
    }
  }

  /** One operation. After a failure its buffers are left to the collector: frames may use them. */
  private final class Run implements Runnable {
    private final Call call;
    private final TimeLimit timeLimit;
    private final Operation operation;
    private final Submitter submitter;
    private final ArrayDeque<Piece> inFlight = new ArrayDeque<>(PIECES_IN_FLIGHT);
    private long position;

    Run(Call call, TimeLimit timeLimit, Operation operation, Submitter submitter) {
      this.call = call;
      this.timeLimit = timeLimit;
      this.operation = operation;
      this.submitter = submitter;
    }

    /** Goes on from where a wait last gave up. */
    @Override
    public void run() {
      while (position < operation.length() || !inFlight.isEmpty()) {
        if (position < operation.length() && inFlight.size() < PIECES_IN_FLIGHT) {
          submitNext();
        } else {
          finish(inFlight.getFirst());
          inFlight.removeFirst();
        }
      }
    }

    private void submitNext() {
      int length = operation.piece(position, PIECE_BYTES);
      Span source = operation.sourceAt(position);
      MemorySegment out = source == null ? null : take(length);
      if (source != null && out != null) {
        source.read(position, out, 0, length);
      }
      MemorySegment in = operation.result() == null ? null : take(length);
      Operation piece = operation.with(span(position, out), span(position, in));
      call.locked(
          () -> {
            Work work = submitter.submit(piece, position, position + length);
            inFlight.addLast(new Piece(work, position, length, out, in));
          });
      position += length;
    }

    private void finish(Piece piece) {
      call.locked(
          () -> {
            timeLimit.await(piece.work, 0);
            piece.work.finish();
          });
      Span result = operation.result();
      if (result != null && piece.in != null) {
        result.write(piece.position, piece.in, 0, piece.length);
      }
      give(piece.out);
      give(piece.in);
    }
  }

  public void clear() {
    spare.clear();
  }

  private static @Nullable Span span(long position, @Nullable MemorySegment buffer) {
    return buffer == null ? null : Span.from(position, buffer);
  }

  private MemorySegment take(int length) {
    if (length < Frame.MIN_BORROWED) {
      return MemorySegment.ofArray(new byte[length]);
    }
    MemorySegment buffer = spare.poll();
    return buffer != null ? buffer : MemorySegment.ofBuffer(ByteBuffer.allocateDirect(PIECE_BYTES));
  }

  private void give(@Nullable MemorySegment buffer) {
    if (buffer != null && buffer.isNative()) {
      var _ = spare.offer(buffer);
    }
  }
}
