package dev.oriel.collective;

import dev.oriel.wire.Frame;
import dev.oriel.wire.Outbox;
import java.lang.foreign.MemorySegment;

/** A message that was offered, and goes out once its receiver accepts it. */
public final class Send {
  final int destination;
  final int id;
  private MemorySegment data;
  private long wanted = -1;
  private long sent;
  private boolean bufferClosed;
  private boolean brokenOff;
  private Runnable listener = () -> {};

  Send(int destination, int id, MemorySegment data) {
    this.destination = destination;
    this.id = id;
    this.data = data;
  }

  public boolean isAccepted() {
    return wanted >= 0;
  }

  public boolean isDone() {
    return sent == wanted;
  }

  /** Returns whether the buffer's arena was closed before the message was out. */
  public boolean lostBuffer() {
    return bufferClosed;
  }

  /** Goes on from a copy, because the call that owned the data is over. */
  public void continueFrom(MemorySegment copy) {
    data = copy;
  }

  /** Lets go of the data. If the message is still wanted, it ends early and its receive fails. */
  public void breakOff() {
    brokenOff = true;
  }

  /** Has a listener run when the message is accepted, and when it is done. */
  public void onProgress(Runnable newListener) {
    listener = newListener;
  }

  void accept(long bytes) {
    listener.run();
    wanted = Math.min(bytes, data.byteSize());
  }

  /** Adds frames while the outbox has room, and returns whether it added any. */
  boolean emit(Outbox outbox) {
    long before = sent;
    try {
      while (!brokenOff && sent < wanted && outbox.hasRoom()) {
        int length = (int) Math.min(wanted - sent, Frame.MAX_COPIED);
        outbox.add(Frame.head(Frame.BODY, length, id), sent, data, sent, length);
        sent += length;
      }
    } catch (IllegalStateException _) {
      bufferClosed = true;
    }
    if ((brokenOff || bufferClosed) && sent < wanted) {
      // An empty frame ends the message early.
      outbox.add(Frame.head(Frame.BODY, 0, id), sent, MemorySegment.NULL, 0, 0);
      sent = wanted;
    }
    if (isDone()) {
      listener.run();
    }
    return sent != before;
  }
}
