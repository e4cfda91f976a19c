package dev.oriel.collective;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.oriel.wire.Control;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rank's tagged messages. Nothing here blocks, and the caller holds the engine lock.
 *
 * <p>A small message is sent unasked while the link has credit. Any other is only offered, and its
 * bytes follow once a receive has matched. So a receiver holds a bounded amount for each sender.
 */
public final class Mail {
  private static final int CREDIT_BATCH = Limits.MESSAGE_CREDIT_BYTES / 4;

  /** The state of both directions of one link. */
  private static final class Correspondent {
    int credit = Limits.MESSAGE_CREDIT_BYTES;
    final Map<Integer, Send> offered = new HashMap<>();

    int unreturnedCredit;
    int returnableCredit;
    int unacceptedOffers;
    final Map<Integer, Receive> accepted = new HashMap<>();
  }

  private final Peers peers;
  private final @Nullable Correspondent[] correspondents;
  private final Map<Integer, Mailbox> mailboxes = new HashMap<>();
  private final ArrayList<Send> sending = new ArrayList<>();
  private int lastOfferId;
  private boolean shut;

  public Mail(Peers peers, int jobSize) {
    this.peers = peers;
    this.correspondents = new Correspondent[jobSize];
  }

  public Mailbox open(int context) {
    return mailboxes.computeIfAbsent(context, _ -> new Mailbox());
  }

  /** Drops what has not been received. Receives that are already posted go on. */
  public void close(int context) {
    Mailbox mailbox = mailboxes.get(context);
    if (mailbox != null) {
      mailbox.closed = true;
      for (var arrived : List.of(mailbox.arrived(true), mailbox.arrived(false))) {
        arrived.forEach(this::drop);
        arrived.clear();
      }
      if (mailbox.posted.isEmpty()) {
        mailboxes.remove(context);
      }
    }
  }

  /** Makes sure that no receive touches its buffer again, because the program has left. */
  public void shut() {
    shut = true;
    mailboxes.values().forEach(mailbox -> mailbox.posted.clear());
    for (Correspondent correspondent : correspondents) {
      if (correspondent != null) {
        correspondent.accepted.values().forEach(Receive::loseBuffer);
      }
    }
  }

  public boolean isShut() {
    return shut;
  }

  /** Returns whether another message may be sent to a rank now. */
  public boolean maySend(int destination) {
    return correspondent(destination).offered.size() < Limits.OFFERS;
  }

  /** Sends a message, and returns null if it is already done with the data. */
  public @Nullable Send send(int destination, int context, int tag, MemorySegment data) {
    Correspondent to = correspondent(destination);
    Outbox outbox = peers.outbox(destination);
    long length = data.byteSize();
    if (length <= Frame.MAX_COPIED && length + Limits.ITEM_BYTES <= to.credit) {
      outbox.add(Frame.head(Frame.MESSAGE, (int) length, context), tag, data, 0, (int) length);
      to.credit -= (int) length + Limits.ITEM_BYTES;
      return null;
    }
    var send = new Send(destination, ++lastOfferId, data);
    to.offered.put(send.id, send);
    outbox.send(context, new Control.Offer(send.id, tag, length));
    return send;
  }

  public void post(Mailbox mailbox, Receive receive) {
    Envelope envelope = mailbox.takeMessage(receive);
    if (envelope == null) {
      mailbox.posted.addLast(receive);
    } else {
      deliver(envelope, receive);
    }
  }

  /** Makes sure that a receive touches its buffer no more. */
  public void cancel(Mailbox mailbox, Receive receive) {
    mailbox.posted.remove(receive);
    receive.buffer = MemorySegment.NULL;
  }

  public boolean hasBacklog() {
    return !sending.isEmpty();
  }

  /** Sends on the accepted messages, and returns whether anything moved. */
  public boolean pump() {
    boolean moved = false;
    for (int i = 0; i < sending.size(); i++) {
      moved |= sending.get(i).emit(peers.outbox(sending.get(i).destination));
    }
    if (moved) {
      sending.removeIf(Send::isDone);
    }
    return moved;
  }

  public void onMessage(int source, long head, int tag, MemorySegment body, long at) {
    int length = Frame.length(head);
    Correspondent from = correspondent(source);
    from.unreturnedCredit += length + Limits.ITEM_BYTES;
    if (from.unreturnedCredit > Limits.MESSAGE_CREDIT_BYTES) {
      throw new ProtocolViolation("it sent messages without credit");
    }
    MemorySegment data = length == 0 ? MemorySegment.NULL : body.asSlice(at, length);
    arrive(Frame.context(head), new Envelope(source, tag, length, data, 0));
  }

  public void onControl(int source, int context, Control control) {
    Correspondent from = correspondent(source);
    switch (control) {
      case Control.Offer(int id, int tag, long length) -> {
        if (++from.unacceptedOffers > 2 * Limits.OFFERS) {
          throw new ProtocolViolation("it offered more than " + Limits.OFFERS + " messages");
        }
        arrive(context, new Envelope(source, tag, length, null, id));
      }
      case Control.Accept(int id, long length) -> {
        Send send = from.offered.remove(id);
        if (send == null) {
          throw new ProtocolViolation("it accepted a message that was never offered");
        }
        send.accept(length);
        if (!send.isDone()) {
          sending.add(send);
        }
      }
      case Control.Credit(int bytes) ->
          from.credit = (int) Math.min(Limits.MESSAGE_CREDIT_BYTES, (long) from.credit + bytes);
      case Control.Abandon abandon when mailboxes.containsKey(context) ->
          open(context).onAbandon(abandon);
      default -> {}
    }
  }

  public void onBody(int source, long head, long position, MemorySegment body, long at) {
    Map<Integer, Receive> accepted = correspondent(source).accepted;
    Receive receive = accepted.get(Frame.context(head));
    int length = Frame.length(head);
    if (receive == null || position < 0 || length > receive.missingBytes) {
      throw new ProtocolViolation("it sent part of a message that was not asked for");
    }
    receive.fill(body, at, position, length);
    receive.bufferClosed |= length == 0;
    receive.missingBytes = length == 0 ? 0 : receive.missingBytes - length;
    if (receive.isDone()) {
      accepted.remove(Frame.context(head));
      receive.listener.run();
    }
  }

  /** Forgets the messages under way to and from a rank. Those that have arrived stay. */
  public void onFailed(int worldRank) {
    Correspondent correspondent = correspondent(worldRank);
    correspondent.offered.clear();
    correspondent.accepted.clear();
    sending.removeIf(send -> send.destination == worldRank);
  }

  private void arrive(int context, Envelope envelope) {
    Mailbox mailbox = mailboxes.get(context);
    Receive receive =
        mailbox == null ? null : mailbox.takeReceive(envelope.source(), envelope.tag());
    if (receive != null) {
      deliver(envelope, receive);
    } else if (mailbox == null || mailbox.closed) {
      drop(envelope);
    } else {
      mailbox.arrived(envelope.tag() < 0).addLast(kept(envelope));
    }
    if (mailbox != null && mailbox.closed && mailbox.posted.isEmpty()) {
      mailboxes.remove(context);
    }
  }

  /** The data lies in the link's buffer, which the next read overwrites. */
  private static Envelope kept(Envelope envelope) {
    MemorySegment data = envelope.data();
    if (data == null || data.byteSize() == 0) {
      return envelope;
    }
    MemorySegment copy = MemorySegment.ofArray(data.toArray(JAVA_BYTE));
    return new Envelope(envelope.source(), envelope.tag(), envelope.length(), copy, 0);
  }

  private void drop(Envelope envelope) {
    deliver(envelope, new Receive(envelope.source(), envelope.tag(), MemorySegment.NULL));
  }

  private void deliver(Envelope envelope, Receive receive) {
    Correspondent from = correspondent(envelope.source());
    receive.envelope = envelope;
    receive.listener.run();
    MemorySegment data = envelope.data();
    if (data == null) {
      from.unacceptedOffers--;
      receive.missingBytes = Math.min(envelope.length(), receive.buffer.byteSize());
      if (!receive.isDone()) {
        from.accepted.put(envelope.offerId(), receive);
      }
      peers
          .outbox(envelope.source())
          .send(0, new Control.Accept(envelope.offerId(), receive.missingBytes));
      return;
    }
    receive.fill(data, 0, 0, data.byteSize());
    from.returnableCredit += (int) data.byteSize() + Limits.ITEM_BYTES;
    if (from.returnableCredit >= CREDIT_BATCH) {
      peers.outbox(envelope.source()).send(0, new Control.Credit(from.returnableCredit));
      from.unreturnedCredit -= from.returnableCredit;
      from.returnableCredit = 0;
    }
  }

  private Correspondent correspondent(int worldRank) {
    Correspondent known = correspondents[worldRank];
    if (known == null) {
      known = new Correspondent();
      correspondents[worldRank] = known;
    }
    return known;
  }
}
