package dev.oriel.message;

import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;

import dev.oriel.layout.Copies;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A wish for one message, and its progress. One that is done can {@link #expect} another. */
public final class Receive {
  /** Its place in its queue, while it is posted. */
  final Queues.Entry<Receive> entry = new Queues.Entry<>(this);

  long order;

  /** What it wishes for until a message has matched, and then what that has. */
  int source;

  long tag;

  /** The bytes that were asked of the sender, and those that have come. */
  long wanted;

  long received;

  /** Whether it has never expected anything, and so serves to drop a message. */
  boolean drops = true;

  private MemorySegment memory = MemorySegment.NULL;
  private long start;
  private long capacity;
  private long length;
  private long callSize;
  private boolean matched;
  private boolean done;
  private boolean bufferClosed;
  private @Nullable Runnable listener;

  /** Wishes for a message from a world rank or from any, into some bytes of memory. */
  public Receive expect(int fromRank, long withTag, MemorySegment into, long at, long bytes) {
    source = fromRank;
    tag = withTag;
    memory = into;
    start = at;
    capacity = bytes;
    received = 0;
    drops = false;
    matched = false;
    done = false;
    bufferClosed = false;
    listener = null;
    return this;
  }

  public boolean isMatched() {
    return matched;
  }

  /** Returns the sender's world rank. Like the next three, it needs a match. */
  public int sender() {
    return source;
  }

  public long tag() {
    return tag;
  }

  public long length() {
    return length;
  }

  public long callSize() {
    return callSize;
  }

  public boolean isDone() {
    return done;
  }

  /** Returns whether either end's buffer was closed before the message was in. */
  public boolean lostBuffer() {
    return bufferClosed;
  }

  /** Has a listener run when a message matches, and when all of it is in. */
  public void onProgress(@Nullable Runnable newListener) {
    listener = newListener;
  }

  /** Lets go of the memory. The rest of a message that is under way is dropped. */
  public void release() {
    memory = MemorySegment.NULL;
    capacity = 0;
  }

  boolean hasWildcard() {
    return source == ANY_SOURCE || tag == ANY_TAG;
  }

  void match(int sender, long messageTag, long messageLength, long messageCallSize) {
    source = sender;
    tag = messageTag;
    length = messageLength;
    callSize = messageCallSize;
    wanted = Math.min(length, capacity);
    matched = true;
  }

  void finish(boolean whole) {
    bufferClosed |= !whole;
    done = true;
    tell();
  }

  void tell() {
    if (listener != null) {
      listener.run();
    }
  }

  void loseBuffer() {
    release();
    bufferClosed = true;
  }

  boolean expects(long position, int bytes) {
    return position == received && bytes <= wanted - received;
  }

  /** Returns the native memory where the next piece belongs, if there is any. */
  @Nullable MemorySegment landing(long position, int bytes) {
    return expects(position, bytes) && memory.isNative() && position + bytes <= capacity
        ? memory.asSlice(start + position, bytes)
        : null;
  }

  /** Stores what fits of the next piece of the message. */
  void fill(MemorySegment from, long at, long bytes) {
    try {
      if (received < capacity) {
        Copies.copy(from, at, memory, start + received, Math.min(bytes, capacity - received));
      }
    } catch (IllegalStateException _) {
      bufferClosed = true;
    }
    received += bytes;
  }
}
