package dev.oriel.runtime;

import dev.oriel.Transport;
import dev.oriel.origin.Origin;
import dev.oriel.spi.DirectAccess;
import dev.oriel.spi.Link;
import dev.oriel.spi.Log;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.ProtocolViolation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** This rank's end of the link to one other, from before it opens until after it closes. */
final class Peer {
  final int rank;
  final Outbox outbox;

  /** Whether the links list it as having something to write, or a frame to offer again. */
  boolean busy;

  /** Whether anything has come since the watchdog last looked, and when that last was so. */
  boolean heard = true;

  long heardAt;

  /**
   * Whether its network leaves the reading to callers, and whether one has read since the last
   * tick.
   */
  boolean muted;

  boolean polled;

  private final Links links;
  private final Origin origin;
  private final Dispatcher dispatcher;
  private @Nullable Link link;
  private @Nullable Inbox inbox;
  private @Nullable DirectAccess direct;
  private Transport transport = Transport.AUTO;

  Peer(Engine engine, Links links, int rank) {
    this.links = links;
    this.origin = engine.origin;
    this.rank = rank;
    this.dispatcher = new Dispatcher(engine, rank);
    this.outbox = new Outbox(engine.chunks, () -> links.markBusy(this));
  }

  void connect(Transport newTransport, Link newLink, Inbox newInbox) {
    transport = newTransport;
    link = newLink;
    inbox = newInbox;
    direct = newLink.directAccess();
    outbox.connect(newLink);
  }

  @Nullable Link link() {
    return link;
  }

  @Nullable DirectAccess directAccess() {
    return direct;
  }

  Transport transport() {
    return transport;
  }

  boolean isStalled() {
    return inbox != null && inbox.isStalled();
  }

  /** Reads once and handles what came, and returns whether anything did. */
  boolean read() {
    if (link == null || inbox == null) {
      return false;
    }
    try {
      boolean wasStalled = inbox.isStalled();
      boolean moved = inbox.poll(link, dispatcher);
      heard |= moved;
      if (direct != null) {
        moved |= origin.collect(rank, direct);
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
      links.broke(rank, e.getMessage() != null ? e.getMessage() : e.toString());
    } catch (ProtocolViolation e) {
      links.cutOff(rank, "it broke the protocol: " + e.getMessage());
    } catch (RuntimeException | OutOfMemoryError | InternalError e) {
      // The stream is out of step. Losing this peer is better than losing the agent.
      Log.warn("could not handle a frame from rank " + rank, e);
      links.cutOff(rank, "one of its frames could not be handled: " + e);
    }
    return true;
  }

  /** Tells the link which events the agent should wake for. */
  void watch() {
    if (link != null) {
      link.watch(!isStalled() && !muted, outbox.pending() > 0);
    }
  }

  /** Stops reading and writing, which is safe even in the middle of either. */
  void silence() {
    inbox = null;
    direct = null;
    dispatcher.stop();
    outbox.connect(null);
  }

  void close() {
    silence();
    outbox.close();
    if (link != null) {
      link.close();
      link = null;
    }
  }
}
