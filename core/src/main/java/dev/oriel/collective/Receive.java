package dev.oriel.collective;

import dev.oriel.Messages;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A wish for one message, and its progress. */
public final class Receive {
  /** As a tag: the next step of a collective, whatever its tag. */
  public static final int COLLECTIVE = Integer.MIN_VALUE;

  private final int source;
  final int tag;
  MemorySegment buffer;
  @Nullable Envelope envelope;
  long missingBytes;
  boolean bufferClosed;
  Runnable listener = () -> {};

  /** Wishes for a message from a world rank, or from {@link Messages#ANY_SOURCE}. */
  public Receive(int source, int tag, MemorySegment buffer) {
    this.source = source;
    this.tag = tag;
    this.buffer = buffer;
  }

  /** Returns the message, once one has matched. */
  public @Nullable Envelope envelope() {
    return envelope;
  }

  public boolean isDone() {
    return envelope != null && missingBytes == 0;
  }

  /** Returns whether the buffer's arena was closed before the message was in. */
  public boolean lostBuffer() {
    return bufferClosed;
  }

  /** Has a listener run when a message matches, and when all of it is in. */
  public void onProgress(Runnable newListener) {
    listener = newListener;
  }

  boolean matches(int fromRank, int withTag) {
    boolean tagMatches =
        tag == COLLECTIVE
            ? withTag < 0
            : tag == withTag || (tag == Messages.ANY_TAG && withTag >= 0);
    return tagMatches && (source == fromRank || source == Messages.ANY_SOURCE);
  }

  void loseBuffer() {
    buffer = MemorySegment.NULL;
    bufferClosed = true;
  }

  /** Stores what fits of a piece of the message. */
  void fill(MemorySegment from, long at, long position, long length) {
    try {
      if (position < buffer.byteSize()) {
        MemorySegment.copy(
            from, at, buffer, position, Math.min(length, buffer.byteSize() - position));
      }
    } catch (IllegalStateException _) {
      bufferClosed = true;
    }
  }
}
