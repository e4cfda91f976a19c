package dev.oriel.target;

import static dev.oriel.Transaction.MAX_LONGS;
import static dev.oriel.Transaction.MAX_RECORDS;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.memory.Journal;
import dev.oriel.memory.Part;
import dev.oriel.transaction.Interpreter;
import dev.oriel.transaction.Results;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.Set;

/** Runs the transactions that come to one part in frames, and wakes those who await an update. */
final class Transactor {
  /** A few bytes can ask for a long search, so one read of a link could take seconds. */
  private static final int RECORDS_PER_TURN = 4 * MAX_RECORDS;

  private final Exposure exposure;
  private final Set<Replies> watchers = new LinkedHashSet<>(0);

  private int recordsInTurn;

  Transactor(Exposure exposure) {
    this.exposure = exposure;
  }

  /**
   * Answers or refuses a frame, or returns false if it must wait for a local rank's transaction, or
   * let the agent do other work first.
   */
  boolean apply(Replies replies, long head, long offset, MemorySegment body, long at) {
    int bytes = Frame.length(head);
    int resultBytes = Frame.answerBytes(head, offset);
    if (Math.max(bytes, resultBytes) > MAX_LONGS * Long.BYTES
        || (bytes | resultBytes) % Long.BYTES != 0
        || exposure.regions != null) {
      throw new ProtocolViolation("it sent a transaction whose size or window does not suit");
    }
    if (recordsInTurn > RECORDS_PER_TURN) {
      recordsInTurn = 0;
      return false;
    }
    Part part = exposure.part;
    Fault refusal = exposure.withdrawn;
    if (refusal == null && !part.stripes().tryLock(Journal.STRIPE)) {
      refusal = exposure.stuckOn(1 << Journal.STRIPE);
      if (refusal == null) {
        return false;
      }
    }
    if (refusal != null) {
      replies.refuse(refusal, true);
      return true;
    }
    Interpreter interpreter = exposure.target.interpreter;
    long[] results;
    boolean wakes;
    try {
      int length = bytes / Long.BYTES;
      long[] steps = exposure.target.stepBuffer(length);
      MemorySegment.copy(body, Frame.WORD, at, steps, 0, length);
      boolean mayUpdate = Frame.op(head) != Op.NO_OP;
      results = interpreter.run(part.data(), steps, length, resultBytes / Long.BYTES, mayUpdate);
      wakes = interpreter.hasUpdated() && part.journal().takeWatch();
      if ((offset & Frame.WATCHES) != 0 && Results.isStuck(results)) {
        part.journal().watch();
        watchers.add(replies);
      }
    } catch (RmaException | IllegalStateException e) {
      ErrorClass kind = e instanceof RmaException known ? known.errorClass() : ErrorClass.RMA_RANGE;
      replies.refuse(new Fault(kind, String.valueOf(e.getMessage())), true);
      return true;
    } finally {
      recordsInTurn += interpreter.records();
      part.stripes().unlock(Journal.STRIPE);
    }
    if (wakes) {
      wakeWatchers();
    }
    replies.longs(results, interpreter.resultLength());
    return true;
  }

  /** Has them all try again. Any of them that still cannot go on asks anew. */
  void wakeWatchers() {
    if (!watchers.isEmpty()) {
      watchers.forEach(watcher -> watcher.send(Simple.CHANGED));
      watchers.clear();
    }
  }

  void forget(Replies replies) {
    watchers.remove(replies);
  }
}
