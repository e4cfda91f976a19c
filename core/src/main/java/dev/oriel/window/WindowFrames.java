package dev.oriel.window;

import dev.oriel.epoch.Access;
import dev.oriel.progress.ContextHandler;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Gives a window's frames and events to its origin half or to its part. */
public record WindowFrames(WindowState window, LocalMembers localMembers)
    implements ContextHandler {
  @Override
  public boolean onFrame(int peer, long head, long offset, MemorySegment body, long at) {
    if (Frame.kind(head) != Frame.REPLY) {
      return window.exposure.session(peer).onData(head, offset, body, at);
    }
    access(peer).completion().onReply(Frame.length(head), body, at);
    return true;
  }

  @Override
  public @Nullable MemorySegment landing(int peer, long head, long offset) {
    return switch (Frame.kind(head)) {
      case Frame.PUT -> window.exposure.session(peer).landing(offset, Frame.length(head));
      case Frame.REPLY -> access(peer).completion().landing(Frame.length(head));
      default -> null;
    };
  }

  @Override
  public void landed(int peer, long head, int bytes) {
    if (Frame.kind(head) == Frame.PUT) {
      window.exposure.session(peer).landed(bytes);
    } else {
      access(peer).completion().landed(bytes);
    }
  }

  @Override
  public boolean onControl(int peer, Control control, long head, MemorySegment body, long at) {
    if (control == Simple.GRANT || control == Simple.ACK || control == Simple.CHANGED) {
      access(peer).completion().onSimple((Simple) control);
    } else if (control == Simple.POST) {
      access(peer).onPost();
    } else if (control == Simple.ENDED) {
      window.channel.onEnded(window.team.memberOf(peer));
    } else if (control instanceof Simple || !onRareControl(peer, control)) {
      return window.exposure.session(peer).onControl(control, head, body, at);
    }
    return true;
  }

  /** Returns false for a message that belongs in the order of its origin's operations. */
  private boolean onRareControl(int peer, Control control) {
    switch (control) {
      case Control.Refused refused -> access(peer).completion().onRefused(refused);
      case Control.Report(String text) -> access(peer).onReport(text);
      case Control.Departed notice ->
          window.exitBarrier.onNotice(window.team.memberOf(peer), notice);
      case Control.KeyRequest(long offset) -> window.exposure.keys().onRequest(peer, offset);
      case Control.Surrender(long start) -> window.exposure.keys().onSurrender(peer, start);
      case Control.Key _, Control.Recall _ -> access(peer).pipeline().onKeys(control);
      default -> {
        return false;
      }
    }
    return true;
  }

  @Override
  public void onLinked(int peer) {
    window.tellIfEnded(peer);
    if (window.team.group().rankOf(peer).isPresent()) {
      window.exposure.onLinked(peer);
    }
  }

  @Override
  public void onPeerFailed(int peer, Fault fault) {
    int member = window.team.group().rankOf(peer).orElse(-1);
    window.exposure.onFailed(peer, fault, localMembers.slotOf(member));
    if (member >= 0) {
      window.origin.onFailed(member, fault);

      window.exitBarrier.account(member);
    }
  }

  @Override
  public boolean isMappedBy(int peer) {
    return localMembers.mayStore(window.team.group().rankOf(peer).orElse(-1), window.memory);
  }

  @Override
  public void unmapOthers(Runnable then) {
    window.memory.unmapOthers(then);
  }

  @Override
  public void onHold() {
    window.origin.epochs.adoptQuickLocks();
  }

  @Override
  public void onStopped(Fault fault) {
    window.stop(fault);
  }

  private Access access(int peer) {
    return window.origin.accessLocked(window.team.memberOf(peer));
  }
}
