package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.Status;
import dev.oriel.jit.Outlined;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Work;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import org.jspecify.annotations.Nullable;

/** A send or a receive of the program's that is under way. The caller holds the engine lock. */
abstract class MessageWork implements Work.Message {
  static final Fault BUFFER_CLOSED =
      new Fault(ErrorClass.BUFFER, "a buffer's arena was closed while its message was under way");

  final Channel channel;

  MessageWork(Channel channel) {
    this.channel = channel;
  }

  /** Returns true if the message has had no effect, and otherwise sees that it is over. */
  abstract boolean takeBack(RuntimeException cause);

  /**
   * Waits for the message. If the wait is cut short, the message is taken back or else finished.
   */
  @Outlined
  final @Nullable Status complete() {
    try {
      try {
        channel.timeLimit.await(this, 0);
      } catch (RuntimeException e) {
        if (takeBack(e)) {
          throw e;
        }
      }
      return finish();
    } finally {
      abandon();
    }
  }

  /** Waits for something that needs only another rank's agent. */
  final void awaitAgent(Condition condition) {
    TimeLimit.despiteInterrupts(() -> channel.timeLimit.await(condition, 0));
  }
}
