package dev.oriel.message;

import dev.oriel.layout.Copies;
import dev.oriel.message.Send.State;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import dev.oriel.wire.Task;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The messages to one rank, and the credit for them. As a task, it sends the accepted ones on. */
final class Outgoing implements Task {
  private final Peers peers;
  private final int rank;

  private int credit = Limits.MESSAGE_CREDIT_BYTES;
  private long offerCredit = Limits.OFFERS;
  private int lastOfferId;
  private final ArrayDeque<Send> held = new ArrayDeque<>(0);
  private final Map<Integer, Send> offered = new HashMap<>();
  private final ArrayDeque<Send> sending = new ArrayDeque<>(0);

  Outgoing(Peers peers, int rank) {
    this.peers = peers;
    this.rank = rank;
  }

  boolean trySend(int context, int tag, MemorySegment data) {
    long length = data.byteSize();
    boolean isShort = Envelope.isShort(tag, length);
    if (!held.isEmpty() || (isShort ? offerCredit == 0 : !hasCredit(length))) {
      return false;
    }
    write(peers.outbox(rank), context, tag, 0, data, 0, (int) length);
    credit -= isShort ? 0 : (int) length + Limits.ITEM_BYTES;
    offerCredit -= isShort ? 1 : 0;
    return true;
  }

  Send offer(int context, int tag, MemorySegment data, boolean synchronous) {
    var send = new Send(peers.outbox(rank), context, tag, 0, data);
    send.synchronous = synchronous;
    held.add(send);
    offerHeld();
    return send;
  }

  /** A step matches apart from the program's messages, and so may pass those that are held. */
  @Nullable Send sendStep(
      int context, long tag, long callSize, MemorySegment memory, long at, long length) {
    Outbox outbox = peers.outbox(rank);
    if (!hasCredit(length)) {
      var send = new Send(outbox, context, tag, callSize, memory.asSlice(at, length));
      announce(send);
      return send;
    }
    write(outbox, context, tag, callSize, memory, at, (int) length);
    credit -= (int) length + Limits.ITEM_BYTES;
    return null;
  }

  /**
   * Adds a whole message. A step starts with the size of its call, unless there is nothing to say.
   */
  private static void write(
      Outbox outbox,
      int context,
      long tag,
      long callSize,
      MemorySegment memory,
      long at,
      int length) {
    int lead = tag < 0 && (callSize != 0 || length > 0) ? Long.BYTES : 0;
    int to = outbox.reserve(lead + length);
    // Room for a word is always reserved, and a message without one overwrites it.
    outbox.putWord(to, callSize);
    Copies.copy(memory, at, outbox.memory(), to + lead, length);
    outbox.commit(Frame.head(Frame.MESSAGE, lead + length, context), tag, lead + length);
  }

  private boolean hasCredit(long length) {
    return length <= Frame.MAX_COPIED && length + Limits.ITEM_BYTES <= credit;
  }

  void onCredit(long bytes, long offers) {
    credit = (int) Math.min(Limits.MESSAGE_CREDIT_BYTES, credit + bytes);
    offerCredit = Math.min(Limits.OFFERS, offerCredit + offers);
    offerHeld();
  }

  void onAccept(int id, long length, boolean dropped) {
    if (length < 0) {
      throw new ProtocolViolation("it asked for " + length + " bytes of a message");
    }
    Send send = takeOffered(id);
    send.dropped = dropped;
    send.accept(length);
    if (!send.isDone()) {
      if (sending.isEmpty()) {
        peers.schedule(this);
      }
      sending.add(send);
    }
  }

  void onWithdrawn(int id, boolean refused) {
    Send send = takeOffered(id);
    if (refused) {
      offered.put(id, send);
    }
    send.become(refused ? State.PROMISED : State.WITHDRAWN);
  }

  void onFailed() {
    held.clear();
    offered.clear();
    sending.clear();
  }

  @Override
  public boolean run() {
    boolean moved = false;
    while (!sending.isEmpty() && sending.getFirst().emit()) {
      moved = true;
      if (sending.getFirst().isDone()) {
        sending.removeFirst();
      }
    }
    return moved;
  }

  @Override
  public boolean hasWork() {
    return !sending.isEmpty();
  }

  private void offerHeld() {
    while (offerCredit > 0 && !held.isEmpty()) {
      Send send = held.removeFirst();
      if (send.state() == State.HELD) {
        offerCredit--;
        if (!sendIfShort(send)) {
          announce(send);
        }
      }
    }
  }

  /** Returns whether the message has gone in place of its offer. */
  private static boolean sendIfShort(Send send) {
    if (send.synchronous || !Envelope.isShort(send.tag, send.data.byteSize())) {
      return false;
    }
    try {
      write(send.outbox, send.context, send.tag, 0, send.data, 0, (int) send.data.byteSize());
    } catch (IllegalStateException _) {
      return false; // An offer lets the receiver learn of the closed arena.
    }
    send.become(State.DONE);
    return true;
  }

  private void announce(Send send) {
    do {
      send.id = ++lastOfferId & Integer.MAX_VALUE;
    } while (offered.putIfAbsent(send.id, send) != null);
    int at = send.outbox.reserve(Frame.OFFER_BYTES);
    send.outbox.putWord(at, send.id);
    send.outbox.putWord(at + Long.BYTES, send.data.byteSize());
    send.outbox.putWord(at + 2 * Long.BYTES, send.callSize);
    send.outbox.commit(Frame.head(Frame.OFFER, 0, send.context), send.tag, Frame.OFFER_BYTES);
    send.become(State.OFFERED);
  }

  private Send takeOffered(int id) {
    Send send = offered.remove(id);
    if (send == null) {
      throw new ProtocolViolation("it answered an offer that was never made");
    }
    return send;
  }
}
