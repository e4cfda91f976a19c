package dev.oriel.origin;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.transaction.Script;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Outbox;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A transaction's one frame. */
final class TransactionStep implements Step {
  private final Pipeline pipeline;
  private final PendingReply reply;
  private final long head;
  private final long offset;
  private long[] steps;

  TransactionStep(Pipeline pipeline, PendingReply reply, Script script, boolean watches) {
    this.pipeline = pipeline;
    this.reply = reply;
    Op op = script.stores() > 0 ? Op.REPLACE : Op.NO_OP;
    int bytes = script.length() * Long.BYTES;
    head = Frame.head(Frame.TRANSACTION, op, Element.LONG, bytes, pipeline.context);
    offset = reply.missingBytes | (watches ? Frame.WATCHES : 0);
    steps = script.longs();
  }

  /** Lets the program change its transaction while this waits. */
  Step kept() {
    steps = Arrays.copyOf(steps, Frame.length(head) / Long.BYTES);
    return this;
  }

  @Override
  public boolean emit() {
    int bytes = Frame.length(head);
    if (!pipeline.admit(bytes, reply.cost)) {
      return false;
    }
    Outbox out = pipeline.outbox();
    int at = out.reserve(bytes);
    MemorySegment.copy(steps, 0, out.memory(), Frame.WORD, at, bytes / Long.BYTES);
    out.commit(head, offset, bytes);
    pipeline.completion.expect(reply);
    return true;
  }
}
