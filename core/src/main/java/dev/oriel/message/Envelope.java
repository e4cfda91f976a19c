package dev.oriel.message;

import dev.oriel.layout.Copies;
import dev.oriel.wire.Limits;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A message that has been offered, or has arrived ahead of its receive. Once a receive has taken
 * it, the messenger uses the envelope for another.
 */
public final class Envelope {
  /** As an offer's id: the message came whole. */
  static final int NOT_OFFERED = -1;

  private static final int KEPT_BYTES = 64;

  /** The sender's world rank. */
  public int source;

  /** The program's tag, or a negative one for a step of a collective. */
  public long tag;

  public long length;

  /** For a step, the size of its sender's call. */
  public long callSize;

  int offerId;

  /** Starts with the bytes of a message that came whole. */
  MemorySegment data = MemorySegment.NULL;

  /** Where it waits for a receive, and its places in the queues there. */
  @Nullable MatchQueues queues;

  final Queues.Entry<Envelope> exact = new Queues.Entry<>(this);
  final Queues.Entry<Envelope> ofAny = new Queues.Entry<>(this);
  final Queues.Entry<Envelope> ofSource = new Queues.Entry<>(this);
  Queues.@Nullable Entry<Envelope> ofTag;

  boolean promised;

  static boolean isShort(long tag, long length) {
    return tag >= 0 && length <= Limits.SHORT_MESSAGE_BYTES;
  }

  Envelope set(int newSource, long newTag, long newLength, long newCallSize, int newOfferId) {
    source = newSource;
    tag = newTag;
    length = newLength;
    callSize = newCallSize;
    offerId = newOfferId;
    queues = null;
    promised = false;
    return this;
  }

  /** Copies the message out of the link's buffer, which the next read overwrites. */
  void keep(MemorySegment body, long at) {
    if (length > data.byteSize()) {
      data = MemorySegment.ofArray(new byte[(int) Math.max(length, Long.BYTES)]);
    }
    Copies.copy(body, at, data, 0, length);
  }

  boolean isWorthReusing() {
    return data.byteSize() <= KEPT_BYTES;
  }

  /** Keeps the sender from withdrawing the message, because the program has been told of it. */
  public void promise() {
    promised = true;
  }
}
