package dev.oriel.runtime;

import dev.oriel.origin.Access;
import dev.oriel.origin.DirectPath;
import dev.oriel.target.OriginSession;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.ControlCodec;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Routes one peer's frames to the part of this rank that they are for. Frames for a window that has
 * been released are late answers to epochs that were given up, and are dropped.
 */
final class Dispatcher implements Inbox.Handler {
  private final Engine engine;
  private final int worldRank;
  private boolean stopped;

  /** The window of the last frame, which is nearly always that of the next. */
  private @Nullable WindowState window;

  private int member;

  Dispatcher(Engine engine, int worldRank) {
    this.engine = engine;
    this.worldRank = worldRank;
  }

  void stop() {
    stopped = true;
  }

  @Override
  public boolean onFrame(long head, long offset, MemorySegment body, long at) {
    if (stopped) {
      return false;
    }
    if (Frame.kind(head) >= Frame.PUT_SERIES || Frame.kind(head) == Frame.LAYOUT) {
      OriginSession session = session(head);
      return session == null || session.onData(head, offset, body, at);
    }
    return onOtherFrame(head, offset, body, at);
  }

  private boolean onOtherFrame(long head, long offset, MemorySegment body, long at) {
    switch (Frame.kind(head)) {
      case Frame.CONTROL -> {
        return onControl(ControlCodec.decode(body, at, Frame.length(head)), head, body, at);
      }
      case Frame.REPLY -> {
        Access access = access(head);
        if (access != null) {
          access.completion().onReply(Frame.length(head), body, at);
        }
      }
      case Frame.MESSAGE -> engine.messenger.onMessage(worldRank, head, offset, body, at);
      default -> engine.messenger.onBody(worldRank, head, offset, body, at);
    }
    return true;
  }

  @Override
  public @Nullable MemorySegment landing(long head, long offset) {
    if (Frame.kind(head) == Frame.PUT) {
      OriginSession session = session(head);
      return session == null ? null : session.landing(offset, Frame.length(head));
    } else if (Frame.kind(head) == Frame.BODY) {
      return engine.messenger.landing(worldRank, head, offset);
    }
    Access access = Frame.kind(head) == Frame.REPLY ? access(head) : null;
    return access == null ? null : access.completion().landing(Frame.length(head));
  }

  @Override
  public void landed(long head, long offset, int bytes) {
    OriginSession session = Frame.kind(head) == Frame.PUT ? session(head) : null;
    if (session != null) {
      session.landed(bytes);
    }
    Access access = Frame.kind(head) == Frame.REPLY ? access(head) : null;
    if (access != null) {
      access.completion().landed(bytes);
    } else if (Frame.kind(head) == Frame.BODY) {
      engine.messenger.landed(worldRank, head, bytes);
    }
  }

  private boolean onControl(Control control, long head, MemorySegment body, long at) {
    if (control instanceof Simple message) {
      return onSimple(message, head, body, at);
    }
    switch (control) {
      case Control.Precheck _ -> {
        return toTarget(control, head, body, at);
      }
      case Control.Refused refused -> {
        Access access = access(head);
        if (access != null) {
          access.completion().onRefused(refused);
        }
      }
      case Control.Report(String text) -> {
        Access access = access(head);
        if (access != null) {
          access.onReport(text);
        }
      }
      case Control.KeyRequest _, Control.Key _, Control.Recall _, Control.Surrender _ ->
          onKeys(control, head);
      case Control.Departed notice ->
          engine.lifecycle.onDeparted(worldRank, Frame.context(head), notice);
      case Control.Failed failed -> engine.lifecycle.onRumour(worldRank, failed);
      case Control.Abort(int status) -> engine.lifecycle.onAbort(worldRank, status);
      default -> engine.messenger.onControl(worldRank, Frame.context(head), control);
    }
    return true;
  }

  private void onKeys(Control control, long head) {
    WindowState found = window(head);
    if (found == null) {
      return;
    }
    if (control instanceof Control.KeyRequest(int piece)) {
      found.exposure.keys().onRequest(member, piece, found.isUserMemory());
    } else if (control instanceof Control.Surrender) {
      found.exposure.keys().onSurrender(member);
    } else {
      DirectPath path = found.accessLocked(member).pipeline().directPath();
      if (path == null) {
        throw new ProtocolViolation("it sent " + control + " to a rank that asked for no key");
      }
      path.onControl(control);
    }
  }

  private boolean onSimple(Simple message, long head, MemorySegment body, long at) {
    switch (message) {
      case GRANT, ACK, POST -> {
        Access access = access(head);
        if (access != null && message == Simple.POST) {
          access.onPost();
        } else if (access != null) {
          access.completion().onSimple(message);
        }
      }
      case HEARTBEAT -> {}
      case ENDED -> {
        WindowState found = window(head);
        if (found != null) {
          found.onEnded(member);
        }
      }
      case LEAVING -> engine.membership.onLeft(worldRank);
      default -> {
        return toTarget(message, head, body, at);
      }
    }
    return true;
  }

  private boolean toTarget(Control control, long head, MemorySegment body, long at) {
    OriginSession session = session(head);
    return session == null || session.onControl(control, head, body, at);
  }

  private @Nullable OriginSession session(long head) {
    WindowState found = window(head);
    return found == null ? null : found.exposure.session(member);
  }

  private @Nullable Access access(long head) {
    WindowState found = window(head);
    return found == null ? null : found.accessLocked(member);
  }

  private @Nullable WindowState window(long head) {
    WindowState last = window;
    if (last != null && last.context == Frame.context(head) && !last.isReleased()) {
      return last;
    }
    window = null;
    WindowState found = engine.lifecycle.window(Frame.context(head));
    if (found != null) {
      member = found.team.memberOf(worldRank);
      window = found;
    }
    return found;
  }
}
