package dev.oriel.progress;

import static java.util.Objects.requireNonNull;

import dev.oriel.jit.Outlined;
import dev.oriel.membership.ExitBarrier;
import dev.oriel.message.Messenger;
import dev.oriel.origin.Origin;
import dev.oriel.spi.DirectAccess;
import dev.oriel.wire.Control;
import dev.oriel.wire.ControlCodec;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Peers;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Gives each frame to the messenger, or to the handler of its context. Frames for a window that has
 * been released are late answers to epochs that were given up, and are dropped.
 */
public record Dispatcher(Peers peers, Contexts contexts, Messenger messenger, Origin origin) {

  @Outlined
  boolean onFrame(int peer, long head, long offset, MemorySegment body, long at) {
    switch (Frame.kind(head)) {
      case Frame.CONTROL -> {
        return onControl(peer, ControlCodec.decode(body, at, Frame.length(head)), head, body, at);
      }
      case Frame.MESSAGE, Frame.BODY, Frame.OFFER, Frame.ACCEPT, Frame.DROP, Frame.CREDIT ->
          messenger.onFrame(peer, head, offset, body, at);
      default -> {
        ContextHandler handler = contexts.get(Frame.context(head));
        return handler == null || handler.onFrame(peer, head, offset, body, at);
      }
    }
    return true;
  }

  private boolean onControl(int peer, Control control, long head, MemorySegment body, long at) {
    ContextHandler handler = contexts.get(Frame.context(head));
    if (control instanceof Control.AboutMessages) {
      messenger.onControl(peer, Frame.context(head), control);
    } else if (handler != null) {
      return handler.onControl(peer, control, head, body, at);
    } else if (control instanceof Control.Departed notice) {
      ExitBarrier.answerLate(peers, peer, notice);
    }
    return true;
  }

  @Outlined
  @Nullable MemorySegment landing(int peer, long head, long offset) {
    if (Frame.kind(head) == Frame.BODY) {
      return messenger.landing(peer, head, offset);
    }
    ContextHandler handler = contexts.get(Frame.context(head));
    return handler == null ? null : handler.landing(peer, head, offset);
  }

  @Outlined
  void landed(int peer, long head, int bytes) {
    if (Frame.kind(head) == Frame.BODY) {
      messenger.landed(peer, head, bytes);
    } else {
      requireNonNull(contexts.get(Frame.context(head))).landed(peer, head, bytes);
    }
  }

  /** Takes in the direct transfers that have finished on a link, and says if there were any. */
  boolean collect(int peer, DirectAccess link) {
    return origin.collect(peer, link);
  }
}
