package dev.oriel.message;

import dev.oriel.message.Send.State;
import dev.oriel.wire.Control;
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
    peers
        .outbox(rank)
        .add(Frame.head(Frame.MESSAGE, (int) length, context), tag, data, 0, (int) length);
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
    int body = callSize == 0 && length == 0 ? 0 : Long.BYTES + (int) length;
    int to = outbox.reserve(body);
    if (body > 0) {
      outbox.memory().set(Frame.WORD, to, callSize);
      MemorySegment.copy(memory, at, outbox.memory(), to + Long.BYTES, length);
    }
    outbox.commit(Frame.head(Frame.MESSAGE, body, context), tag, body);
    credit -= (int) length + Limits.ITEM_BYTES;
    return null;
  }

  private boolean hasCredit(long length) {
    return length <= Frame.MAX_COPIED && length + Limits.ITEM_BYTES <= credit;
  }

  void onCredit(int bytes, int offers) {
    credit = (int) Math.min(Limits.MESSAGE_CREDIT_BYTES, (long) credit + bytes);
    offerCredit = Math.min(Limits.OFFERS, offerCredit + offers);
    offerHeld();
  }

  void onAccept(int id, long length) {
    Send send = takeOffered(id);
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
        if (!send.sendIfShort()) {
          announce(send);
        }
      }
    }
  }

  private void announce(Send send) {
    do {
      send.id = ++lastOfferId & Integer.MAX_VALUE;
    } while (offered.putIfAbsent(send.id, send) != null);
    send.outbox.send(
        send.context, new Control.Offer(send.id, send.tag, send.data.byteSize(), send.callSize));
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
