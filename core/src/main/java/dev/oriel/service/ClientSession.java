package dev.oriel.service;

import dev.oriel.ErrorClass;
import dev.oriel.config.HostPort;
import dev.oriel.membership.Keepalive;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Links;
import dev.oriel.progress.Outsider;
import dev.oriel.spi.Link;
import dev.oriel.spi.Log;
import dev.oriel.target.Exposure;
import dev.oriel.target.Guests;
import dev.oriel.wire.Control;
import dev.oriel.wire.ControlCodec;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.ProtocolViolation;
import dev.oriel.wire.Snapshot;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One client at this rank. All its frames come here, and it can reach only what this lets through:
 * look-ups, and handles on published windows.
 */
final class ClientSession implements Outsider, Guests.Policy {
  /** While so many bytes of answers wait for a client, none of its frames is handled. */
  private static final int MAX_QUEUED_BYTES = 256 << 10;

  /** A look-up of the longest name fits. */
  private static final int MAX_CONTROL_BYTES = 1024;

  final int peer;

  private final Clients clients;
  private final Links links;
  private final Outbox outbox;
  private final Guests guests;
  private final Keepalive keepalive;
  private final String address;
  private final boolean encrypted;

  private boolean live = true;
  private int handles;
  private long layoutBytes;

  /**
   * Whether its handles have sent anything since the last tick, and whether callers poll its link.
   */
  private boolean worked;

  private boolean polled;

  ClientSession(Clients clients, Link link) {
    this.clients = clients;
    links = clients.links;
    peer = links.add(this);
    outbox = links.outbox(peer);
    guests = new Guests(clients.target, peer, this);
    keepalive = new Keepalive(links, peer, clients.failureTimeout.toNanos());
    address = link.carrier().remoteAddress().map(at -> HostPort.of(at).toString()).orElse("");
    encrypted = link.isEncrypted();
  }

  @Override
  public boolean onFrame(long head, long offset, MemorySegment body, long at) {
    if (!live || outbox.pending() > MAX_QUEUED_BYTES) {
      return false;
    }
    keepalive.onHeard();
    try {
      return handle(head, offset, body, at);
    } catch (ProtocolViolation e) {
      // The text may quote the client, and goes to the log and to other clients.
      cutOff("it broke the protocol: " + String.valueOf(e.getMessage()).replaceAll("\\p{C}", "?"));
      return false;
    }
  }

  private boolean handle(long head, long offset, MemorySegment body, long at) {
    int context = Frame.context(head);
    boolean control = Frame.kind(head) == Frame.CONTROL;
    if (control && Frame.length(head) > MAX_CONTROL_BYTES) {
      throw new ProtocolViolation("it sent a control message of " + Frame.length(head) + " bytes");
    } else if (context > Frame.GUEST) {
      onWork();
      return control
          ? guests.onControl(ControlCodec.decode(body, at, Frame.length(head)), head, body, at)
          : guests.onData(head, offset, body, at);
    } else if (context != Contexts.JOB || !control) {
      throw new ProtocolViolation("it sent a frame that belongs to none of its handles");
    }
    Control message = ControlCodec.decode(body, at, Frame.length(head));
    if (message instanceof Control.Lookup question) {
      outbox.send(Contexts.JOB, clients.publications.answer(question));
    } else if (!keepalive.takes(message)) {
      throw new ProtocolViolation("it sent a message that only ranks may");
    }
    return true;
  }

  private void onWork() {
    worked = true;
    if (!polled) {
      polled = true;
      links.setPolled(peer, true);
    }
  }

  @Override
  public @Nullable MemorySegment landing(long head, long offset) {
    return live ? guests.landing(head, offset) : null;
  }

  @Override
  public void landed(long head, long offset, int bytes) {
    keepalive.onHeard();
    guests.landed(head, bytes);
  }

  void tick(long nanos) {
    if (polled && !worked) {
      polled = false;
      links.setPolled(peer, false);
    }
    worked = false;
    keepalive.tick(nanos);
  }

  /** Tells the client why, and ends its link once the current event is handled. */
  void cutOff(String reason) {
    if (live) {
      live = false;
      Log.warn(this + " is cut off, because " + reason);
      var fault =
          new Fault(ErrorClass.PROC_FAILED, "it has cut this client off, because " + reason);
      outbox.sendNow(Contexts.JOB, new Control.Evicted(fault));
      links.cutOff(peer, reason);
    }
  }

  @Override
  public void onLinkEnded(String reason) {
    live = false;
    guests.expelAll(new Fault(ErrorClass.PROC_FAILED, "a client has gone: " + reason));
    clients.remove(this);
  }

  @Override
  public @Nullable Exposure find(Control.Attach request) {
    return clients.publications.find(request);
  }

  @Override
  public @Nullable Fault onAttach() {
    if (handles == Limits.CLIENT_HANDLES) {
      throw new ProtocolViolation("it opened more than " + Limits.CLIENT_HANDLES + " handles");
    }
    Fault refusal = clients.addHandle();
    handles += refusal == null ? 1 : 0;
    return refusal;
  }

  @Override
  public void onDetach() {
    handles--;
    clients.removeHandle();
  }

  @Override
  public void onLayoutBytes(long change) {
    layoutBytes += change;
    clients.addLayoutBytes(change);
    if (change > 0 && !live) {
      throw new ProtocolViolation("its datatypes are too large");
    }
  }

  boolean isLive() {
    return live;
  }

  long layoutBytes() {
    return layoutBytes;
  }

  Snapshot.Client describe() {
    return new Snapshot.Client(PeerIds.clientNumber(peer), address, encrypted, handles);
  }

  @Override
  public String toString() {
    return "client " + PeerIds.clientNumber(peer) + (address.isEmpty() ? "" : " at " + address);
  }
}
