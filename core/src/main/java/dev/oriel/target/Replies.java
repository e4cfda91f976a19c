package dev.oriel.target;

import dev.oriel.memory.Numbers;
import dev.oriel.memory.Span;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.Peers;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What a target sends back to one origin on one window. */
final class Replies {
  private final Peers peers;
  private final int worldRank;
  private final int context;
  private @Nullable Outbox outbox;

  /** Whether a reply in the outbox may still be reading window memory. */
  private boolean lent;

  private boolean refusedSinceAnswer;

  Replies(Peers peers, int worldRank, int context) {
    this.peers = peers;
    this.worldRank = worldRank;
    this.context = context;
  }

  void answer(Simple message) {
    answering().send(context, message);
  }

  void value(long bits, int width) {
    Outbox out = answeringWithData();
    int at = out.reserve(width);
    Numbers.store(out.memory(), at, width, bits);
    out.commit(Frame.head(Frame.REPLY, width, context), 0, width);
  }

  void longs(long[] values, int count) {
    Outbox out = answeringWithData();
    int bytes = count * Long.BYTES;
    int at = out.reserve(bytes);
    MemorySegment.copy(values, 0, out.memory(), Frame.WORD, at, count);
    commit(bytes);
  }

  void copy(MemorySegment memory, long offset, int length) {
    answeringWithData().add(Frame.head(Frame.REPLY, length, context), 0, memory, offset, length);
  }

  /** Answers a get: from window memory itself if that pays, and otherwise by copies. */
  void data(Span span, long position, int length) {
    Outbox out = answeringWithData();
    MemorySegment direct = length >= Frame.MIN_BORROWED ? span.nativeSlice(position, length) : null;
    if (direct != null && direct.scope().isAlive()) {
      out.add(Frame.head(Frame.REPLY, length, context), 0);
      // Too late to refuse: only cutting the stream keeps the origin from taking zeros for data.
      out.borrow(
          direct, () -> peers.resign(worldRank, "its window memory was closed during a get"));
      lent = true;
      return;
    }
    for (int done = 0; done < length; done += Frame.MAX_COPIED) {
      int piece = Math.min(length - done, Frame.MAX_COPIED);
      int at = out.reserve(piece);
      span.read(position + done, out.memory(), at, piece);
      out.commit(Frame.head(Frame.REPLY, piece, context), 0, piece);
      // One read may ask for megabytes. The origin can take this piece while the next is gathered.
      if (out.hasFullBatch()) {
        out.write();
      }
    }
  }

  /** Returns room for a fetch's result, at its positions. {@link #commit} sends it. */
  Span reserve(long position, int length) {
    Outbox out = answeringWithData();
    int at = out.reserve(length);
    return Span.from(position, out.memory().asSlice(at, length));
  }

  void commit(int length) {
    outbox().commit(Frame.head(Frame.REPLY, length, context), 0, length);
  }

  void refuse(Fault fault, boolean answers) {
    if (answers) {
      answering().send(context, new Control.Refused(fault, true));
    } else if (!refusedSinceAnswer) {
      refusedSinceAnswer = true;
      outbox().send(context, new Control.Refused(fault, false));
    }
  }

  /** Makes sure that no reply reads window memory from now on. */
  void returnBorrowed() {
    if (lent) {
      lent = false;
      outbox().returnBorrowed();
    }
  }

  /** Sends a message that is outside the order of answers. */
  void send(Control control) {
    outbox().send(context, control);
  }

  /** One read can ask for a gigabyte, so the check after each read would come too late. */
  private Outbox answeringWithData() {
    outbox().checkUnread();
    return answering();
  }

  /** Never throws, because a lock is granted or refused during another origin's frame. */
  private Outbox answering() {
    refusedSinceAnswer = false;
    return outbox();
  }

  private Outbox outbox() {
    if (outbox == null) {
      outbox = peers.outbox(worldRank);
    }
    return outbox;
  }
}
