package dev.oriel.message;

import dev.oriel.Messages;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A wish for one message, and its progress. */
public final class Receive {
  final int source;
  final long tag;
  MemorySegment buffer;
  @Nullable Envelope envelope;
  Runnable listener = () -> {};

  /** Its place in its queue, while it is posted. */
  Queues.@Nullable Entry<Receive> entry;

  long order;

  /** The bytes that were asked of the sender, and those that have come. */
  long wanted;

  long received;
  boolean done;
  boolean bufferClosed;

  /** Wishes for a message from a world rank, or from {@link Messages#ANY_SOURCE}. */
  public Receive(int source, long tag, MemorySegment buffer) {
    this.source = source;
    this.tag = tag;
    this.buffer = buffer;
  }

  /** Returns the message, once one has matched. */
  public @Nullable Envelope envelope() {
    return envelope;
  }

  public boolean isDone() {
    return done;
  }

  /** Returns whether either end's buffer was closed before the message was in. */
  public boolean lostBuffer() {
    return bufferClosed;
  }

  /** Has a listener run when a message matches, and when all of it is in. */
  public void onProgress(Runnable newListener) {
    listener = newListener;
  }

  void loseBuffer() {
    buffer = MemorySegment.NULL;
    bufferClosed = true;
  }

  boolean expects(long position, int length) {
    return position == received && length <= wanted - received;
  }

  /** Stores what fits of the next piece of the message. */
  void fill(MemorySegment from, long at, long length) {
    try {
      if (received < buffer.byteSize()) {
        MemorySegment.copy(
            from, at, buffer, received, Math.min(length, buffer.byteSize() - received));
      }
    } catch (IllegalStateException _) {
      bufferClosed = true;
    }
    received += length;
  }
}
