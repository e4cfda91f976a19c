package dev.oriel.message;

import dev.oriel.wire.Limits;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A message that has arrived or been offered. */
public final class Envelope {
  /** The sender's world rank. */
  public final int source;

  /** The program's tag, or a negative one for a step of a collective. */
  public final long tag;

  public final long length;
  final int offerId;

  /** The bytes, or null while the sender still has them. */
  @Nullable MemorySegment data;

  /** Where it waits for a receive, and its places in the queues there. */
  @Nullable MatchQueues queues;

  Queues.@Nullable Entry<Envelope> entry;

  boolean promised;

  Envelope(int source, long tag, long length, @Nullable MemorySegment data, int offerId) {
    this.source = source;
    this.tag = tag;
    this.length = length;
    this.data = data;
    this.offerId = offerId;
  }

  static boolean isShort(long tag, long length) {
    return tag >= 0 && length <= Limits.SHORT_MESSAGE_BYTES;
  }

  /** Keeps the sender from withdrawing the message, because the program has been told of it. */
  public void promise() {
    promised = true;
  }
}
