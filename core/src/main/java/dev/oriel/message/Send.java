package dev.oriel.message;

import dev.oriel.wire.Frame;
import dev.oriel.wire.Outbox;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A message that is offered, and goes out once its receiver accepts it. */
public final class Send {
  /** How far a send has come. */
  public enum State {
    /** It waits at the sender, for credit for its offer. */
    HELD,
    OFFERED,
    /** It cannot be withdrawn, because a probe has reported it. */
    PROMISED,
    ACCEPTED,
    WITHDRAWN,
    DONE
  }

  final Outbox outbox;

  final int context;
  final long tag;
  final long callSize;
  MemorySegment data;
  int id;

  private State state = State.HELD;
  private long wanted;
  private long sent;

  /** What the outbox will have written once it is done with the bytes that it has borrowed. */
  private long lentUntil;

  private boolean brokenOff;
  private @Nullable Runnable listener;

  /** Whether it must wait for its receive, however short it is. */
  boolean synchronous;

  boolean dropped;

  Send(Outbox outbox, int context, long tag, long callSize, MemorySegment data) {
    this.outbox = outbox;
    this.context = context;
    this.tag = tag;
    this.callSize = callSize;
    this.data = data;
  }

  public State state() {
    return state;
  }

  public boolean isDone() {
    return state == State.DONE;
  }

  /** Returns whether a message that is done ended early, so that its receive fails. */
  public boolean lostBuffer() {
    return brokenOff;
  }

  /** Returns whether a message that is done met no receive, because none could come any more. */
  public boolean wasDropped() {
    return dropped;
  }

  /** Goes on from a copy, because the call that owned the data is over. */
  public void continueFrom(MemorySegment copy) {
    data = copy;
  }

  /** Has a listener run when the state changes. */
  public void onProgress(@Nullable Runnable newListener) {
    listener = newListener;
  }

  void become(State newState) {
    state = newState;
    if (listener != null) {
      listener.run();
    }
  }

  void accept(long bytes) {
    wanted = Math.min(bytes, data.byteSize());
    become(wanted == 0 ? State.DONE : State.ACCEPTED);
  }

  /** Lets go of the data. If the message is still wanted, it ends early. */
  void breakOff() {
    brokenOff = true;
    if (outbox.written() < lentUntil) {
      outbox.returnBorrowed();
    }
  }

  /** Adds frames while the outbox has room, and returns whether it added any. */
  boolean emit() {
    long before = sent;
    try {
      while (!brokenOff && sent < wanted && outbox.hasRoom()) {
        sent += data.isNative() && wanted >= Frame.MAX_LENGTH ? lendPiece() : copyPiece();
      }
    } catch (IllegalStateException _) {
      brokenOff = true;
    }
    // Zeros stand in for borrowed bytes whose arena is closed, so the verdict must wait for those.
    if (brokenOff || (sent == wanted && outbox.written() >= lentUntil)) {
      outbox.add(Frame.head(Frame.BODY, 0, id), brokenOff ? -1 : sent);
      become(State.DONE);
    }
    return sent != before || isDone();
  }

  private int copyPiece() {
    int length = (int) Math.min(wanted - sent, Frame.MAX_COPIED);
    outbox.add(Frame.head(Frame.BODY, length, id), sent, data, sent, length);
    return length;
  }

  private int lendPiece() {
    int length = (int) Math.min(wanted - sent, Frame.MAX_LENGTH);
    outbox.add(Frame.head(Frame.BODY, length, id), sent);
    outbox.borrow(data.asSlice(sent, length), () -> brokenOff = true);
    lentUntil = outbox.added();
    return length;
  }
}
