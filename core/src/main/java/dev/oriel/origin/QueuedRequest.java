package dev.oriel.origin;

import dev.oriel.wire.Control.Simple;
import org.jspecify.annotations.Nullable;

/** A message with an answer, which waits for its turn in a pipeline's backlog. */
final class QueuedRequest implements Step {
  private final Pipeline pipeline;
  private final Simple message;
  private final long ticket;
  private final @Nullable Transfer transfer;
  private boolean cancelled;

  QueuedRequest(Pipeline pipeline, Simple message, long ticket, @Nullable Transfer transfer) {
    this.pipeline = pipeline;
    this.message = message;
    this.ticket = ticket;
    this.transfer = transfer;
  }

  /** Has a cancel follow it, if it asks for a lock and has one of these tickets. */
  void cancelLock(long first, long last) {
    cancelled |= message.isLock() && ticket >= first && ticket <= last;
  }

  @Override
  public boolean emit() {
    boolean sent = pipeline.emitRequest(message, ticket, transfer);
    if (sent && cancelled) {
      pipeline.outbox().send(pipeline.context, Simple.CANCEL);
    }
    return sent;
  }
}
