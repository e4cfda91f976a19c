package dev.oriel.progress;

import dev.oriel.Transport;
import dev.oriel.spi.DirectAccess;
import dev.oriel.spi.Link;
import dev.oriel.spi.Log;
import dev.oriel.wire.Chunks;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.ProtocolViolation;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** This rank's end of the link to one other, from before it opens until after it closes. */
public final class Peer implements Inbox.Handler {
  public final int id;
  final Outbox outbox;

  /** Whether the links list it as having something to write, or a frame to offer again. */
  boolean busy;

  /** Whether anything has come since the failure detector last looked. */
  boolean heard = true;

  boolean closed;

  /**
   * Whether its network leaves the reading to callers, and whether one has read since the last
   * tick.
   */
  boolean leftToCallers;

  boolean polled;

  /** Who takes its frames in place of the dispatcher, if it is no rank of this job. */
  @Nullable Outsider outsider;

  /** Whether it is an outsider that callers do not poll. */
  boolean idle;

  private final Links links;

  private final Dispatcher dispatcher;
  private Inbox.Handler reader = this;
  private @Nullable Link link;
  private @Nullable Inbox inbox;
  private @Nullable DirectAccess direct;
  private Transport transport = Transport.AUTO;

  Peer(int id, Links links, Dispatcher dispatcher, Chunks chunks) {
    this.id = id;
    this.links = links;
    this.dispatcher = dispatcher;
    this.outbox = new Outbox(chunks, () -> links.markBusy(this));
  }

  void handTo(Outsider handler) {
    outsider = handler;
    idle = true;
    reader = handler;
  }

  void connect(Transport newTransport, Link newLink, Inbox newInbox) {
    transport = newTransport;
    link = newLink;
    inbox = newInbox;
    direct = newLink.directAccess();
    outbox.connect(newLink);
  }

  public @Nullable Link link() {
    return link;
  }

  @Nullable DirectAccess directAccess() {
    return direct;
  }

  public Transport transport() {
    return transport;
  }

  public boolean isEncrypted() {
    return link != null && link.isEncrypted();
  }

  boolean isStalled() {
    return inbox != null && inbox.isStalled();
  }

  /** Reads once and handles what came, and returns whether anything did. */
  boolean read() {
    return link != null
        && inbox != null
        && (link.mayRead() || inbox.isStalled())
        && read(link, inbox);
  }

  private boolean read(Link from, Inbox into) {
    try {
      boolean wasStalled = into.isStalled();
      boolean moved = into.poll(from, reader);
      heard |= moved;
      if (direct != null) {
        moved |= dispatcher.collect(id, direct);
      }
      outbox.checkUnread();
      if (isStalled()) {
        links.markBusy(this);
      } else if (wasStalled) {
        // The agent stopped watching for reads, and it may not be the thread that ended the stall.
        watch();
      }
      return moved;
    } catch (IOException e) {
      links.cutOff(id, e.getMessage() != null ? e.getMessage() : e.toString());
    } catch (ProtocolViolation e) {
      links.cutOff(id, "it broke the protocol: " + e.getMessage());
    } catch (OutOfMemoryError | InternalError e) {
      links.resign(id, "it could not handle a frame: " + e);
    } catch (RuntimeException e) {
      // The stream is out of step. Losing this link is better than losing the agent.
      String sender = outsider != null ? outsider.toString() : "rank " + PeerIds.rank(id);
      Log.warn("could not handle a frame from " + sender, e);
      links.cutOff(id, "one of its frames could not be handled: " + e);
    }
    return true;
  }

  @Override
  public boolean onFrame(long head, long offset, MemorySegment body, long at) {
    return inbox != null && dispatcher.onFrame(id, head, offset, body, at);
  }

  @Override
  public @Nullable MemorySegment landing(long head, long offset) {
    return inbox == null ? null : dispatcher.landing(id, head, offset);
  }

  @Override
  public void landed(long head, long offset, int bytes) {
    dispatcher.landed(id, head, bytes);
  }

  /** Tells the link which events the agent should wake for. */
  void watch() {
    if (link != null) {
      link.watch(!isStalled() && !leftToCallers, outbox.pending() > 0);
    }
  }

  /** Stops reading and writing, which is safe even in the middle of either. */
  void silence() {
    inbox = null;
    direct = null;

    outbox.connect(null);
  }

  void close() {
    closed = true;
    silence();
    outbox.close();
    if (link != null) {
      link.close();
      link = null;
    }
  }
}
