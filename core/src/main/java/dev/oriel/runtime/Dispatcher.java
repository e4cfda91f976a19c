package dev.oriel.runtime;

import dev.oriel.origin.Access;
import dev.oriel.origin.DirectPath;
import dev.oriel.target.Visit;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Signal;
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
      Visit visit = visit(head);
      return visit == null || visit.onData(head, offset, body, at);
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
      case Frame.MESSAGE -> engine.mail.onMessage(worldRank, head, offset, body, at);
      default -> engine.mail.onBody(worldRank, head, offset, body, at);
    }
    return true;
  }

  @Override
  public @Nullable MemorySegment landing(long head, long offset) {
    if (Frame.kind(head) == Frame.PUT) {
      Visit visit = visit(head);
      return visit == null ? null : visit.landing(offset, Frame.length(head));
    } else if (Frame.kind(head) == Frame.BODY) {
      return engine.mail.landing(worldRank, head, offset);
    }
    Access access = Frame.kind(head) == Frame.REPLY ? access(head) : null;
    return access == null ? null : access.completion().landing(Frame.length(head));
  }

  @Override
  public void landed(long head, long offset, int bytes) {
    Visit visit = Frame.kind(head) == Frame.PUT ? visit(head) : null;
    if (visit != null) {
      visit.landed(bytes);
    }
    Access access = Frame.kind(head) == Frame.REPLY ? access(head) : null;
    if (access != null) {
      access.completion().landed(bytes);
    } else if (Frame.kind(head) == Frame.BODY) {
      engine.mail.landed(worldRank, head, bytes);
    }
  }

  private boolean onControl(Control control, long head, MemorySegment body, long at) {
    if (control instanceof Signal signal) {
      return onSignal(signal, head, body, at);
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
          engine.roster.onDeparted(worldRank, Frame.context(head), notice);
      case Control.Failed failed -> engine.roster.onRumour(worldRank, failed);
      case Control.Abort(int status) -> engine.roster.onAbort(worldRank, status);
      default -> engine.mail.onControl(worldRank, Frame.context(head), control);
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

  private boolean onSignal(Signal signal, long head, MemorySegment body, long at) {
    switch (signal) {
      case GRANT, ACK, POST -> {
        Access access = access(head);
        if (access != null && signal == Signal.POST) {
          access.onPost();
        } else if (access != null) {
          access.completion().onSignal(signal);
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
        return toTarget(signal, head, body, at);
      }
    }
    return true;
  }

  private boolean toTarget(Control control, long head, MemorySegment body, long at) {
    Visit visit = visit(head);
    return visit == null || visit.onControl(control, head, body, at);
  }

  private @Nullable Visit visit(long head) {
    WindowState found = window(head);
    return found == null ? null : found.exposure.visit(member);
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
    WindowState found = engine.roster.window(Frame.context(head));
    if (found != null) {
      member = found.team.memberOf(worldRank);
      window = found;
    }
    return found;
  }
}
