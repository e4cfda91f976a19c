package dev.oriel.message;

import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.oriel.message.Send.State;
import dev.oriel.wire.Control;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import dev.oriel.wire.Task;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One rank's tagged messages. Nothing here blocks, and the caller holds the engine lock.
 *
 * <p>A small message is sent unasked while the link has credit. Any other is only offered, and its
 * bytes follow once a receive has matched. The program's offers need credit too, and wait at the
 * sender for it. A short message goes in place of its offer. So a receiver holds a bounded amount
 * for each sender, unless its program waits for a message that is further back.
 */
public final class Messenger {
  private static final int CREDIT_BATCH = Limits.MESSAGE_CREDIT_BYTES / 4;
  private static final int OFFER_BATCH = Limits.OFFERS / 4;

  /** The state of both directions of one link. */
  private static final class PeerState implements Task {
    final int rank;

    int credit = Limits.MESSAGE_CREDIT_BYTES;
    long offerCredit = Limits.OFFERS;
    int lastOfferId;
    final ArrayDeque<Send> held = new ArrayDeque<>(0);
    final Map<Integer, Send> offered = new HashMap<>();
    final ArrayDeque<Send> sending = new ArrayDeque<>(0);

    int unreturnedCredit;
    int returnableCredit;
    int unreturnedOffers;
    int offeredSteps;
    int shortMessages;

    /** The program's receives and probes that wait for this rank. */
    int awaited;

    final Map<Integer, Envelope> offers = new HashMap<>();
    final Map<Integer, Receive> accepted = new HashMap<>();

    PeerState(int rank) {
      this.rank = rank;
    }

    /** Sends on the accepted messages. */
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
  }

  private final Peers peers;
  private final PeerTable<PeerState> states = new PeerTable<>();
  private final Map<Integer, MatchQueues> queuesByContext = new HashMap<>();

  /** The peers whose credit for offers is kept back. */
  private final Set<PeerState> throttled = new LinkedHashSet<>();

  private int awaitedFromAny;
  private boolean shut;

  public Messenger(Peers peers) {
    this.peers = peers;
  }

  public MatchQueues open(int context) {
    return queuesByContext.computeIfAbsent(context, _ -> new MatchQueues());
  }

  /** Drops what has not been received. Receives that are already posted go on. */
  public void close(int context) {
    MatchQueues queues = queuesByContext.get(context);
    if (queues == null) {
      return;
    }
    queues.closed = true;
    for (long tag : new long[] {ANY_TAG, MatchQueues.ANY_STEP}) {
      for (Envelope left; (left = queues.peek(ANY_SOURCE, tag)) != null; ) {
        queues.remove(left);
        drop(left);
      }
    }
    queues.notices.forEach((source, notice) -> onNotice(source, null, notice));
    queues.notices.clear();
    if (!queues.hasReceives()) {
      queuesByContext.remove(context);
    }
  }

  /** Makes sure that no receive touches its buffer again, because the program has left. */
  public void shut() {
    shut = true;
    states.values().forEach(peer -> peer.accepted.values().forEach(Receive::loseBuffer));
  }

  /** Lets go of all messages and buffers, once the links are closed. */
  public void clear() {
    queuesByContext.values().forEach(MatchQueues::clear);
    states.clear();
    throttled.clear();
  }

  public boolean isShut() {
    return shut;
  }

  /** Sends a message, and returns null if it is already done with the data. */
  public @Nullable Send send(int destination, int context, long tag, MemorySegment data) {
    PeerState to = peer(destination);
    Outbox outbox = peers.outbox(destination);
    long length = data.byteSize();
    // A collective's step matches apart from the program's messages, and so may pass them.
    boolean inTurn = tag < 0 || to.held.isEmpty();
    boolean isShort = Envelope.isShort(tag, length);
    long cost = isShort ? 0 : length + Limits.ITEM_BYTES;
    if (inTurn
        && (isShort ? to.offerCredit > 0 : length <= Frame.MAX_COPIED && cost <= to.credit)) {
      outbox.add(Frame.head(Frame.MESSAGE, (int) length, context), tag, data, 0, (int) length);
      to.credit -= (int) cost;
      to.offerCredit -= isShort ? 1 : 0;
      return null;
    }

    var send = new Send(outbox, destination, context, tag, data);
    if (tag < 0) {
      offer(to, send);
    } else {
      to.held.add(send);
      offerHeld(to);
    }
    return send;
  }

  /** Asks for a message back. The receiver's agent decides, unless it has not been offered yet. */
  public void withdraw(Send send) {
    if (send.state() == State.HELD) {
      send.become(State.WITHDRAWN);
    } else if (send.state() == State.OFFERED) {
      send.outbox.send(0, new Control.Withdraw(send.id));
    }
  }

  /** Makes sure that a send touches its data no more. It is withdrawn, or else ends early. */
  public void cancel(Send send) {
    withdraw(send);
    if (!send.isDone()) {
      send.breakOff();
    }
  }

  public void post(MatchQueues queues, Receive receive) {
    Envelope envelope = queues.peek(receive.source, receive.tag);
    if (envelope == null) {
      queues.add(receive);
      countAwaited(receive.source, receive.tag, 1);
    } else {
      queues.remove(envelope);
      deliver(envelope, receive);
    }
  }

  /** Makes sure that a receive touches its buffer no more. */
  public void cancel(MatchQueues queues, Receive receive) {
    unpost(queues, receive);
    receive.buffer = MemorySegment.NULL;
  }

  /** Counts a receive or a probe that begins or ceases to wait for a message not yet here. */
  public void countAwaited(int source, long tag, int change) {
    if (tag < ANY_TAG) {
      return;
    } else if (source == ANY_SOURCE) {
      awaitedFromAny += change;
    } else {
      peer(source).awaited += change;
    }
    if (!throttled.isEmpty()) {
      List.copyOf(throttled).forEach(this::returnOfferCredit);
    }
  }

  public void onMessage(int source, long head, long tag, MemorySegment body, long at) {
    int length = Frame.length(head);
    PeerState from = peer(source);
    if (Envelope.isShort(tag, length)) {
      from.unreturnedOffers++;
      from.shortMessages++;
    } else {
      from.unreturnedCredit += length + Limits.ITEM_BYTES;
    }
    if (from.unreturnedCredit > Limits.MESSAGE_CREDIT_BYTES
        || from.unreturnedOffers > Limits.OFFERS) {
      throw new ProtocolViolation("it sent messages without credit");
    }
    MemorySegment data = length == 0 ? MemorySegment.NULL : body.asSlice(at, length);
    arrive(Frame.context(head), new Envelope(source, checked(tag), length, data, 0));
    returnOfferCredit(from);
  }

  public void onControl(int source, int context, Control control) {
    PeerState from = peer(source);
    switch (control) {
      case Control.Offer(int id, long tag, long length) ->
          onOffer(from, context, new Envelope(source, checked(tag), length, null, id));
      case Control.Accept(int id, long length) -> onAccept(from, takeOffered(from, id), length);
      case Control.Withdraw(int id) -> onWithdraw(from, id);
      case Control.Withdrawn(int id, boolean refused) -> {
        Send send = takeOffered(from, id);
        if (refused) {
          from.offered.put(id, send);
        }
        send.become(refused ? State.PROMISED : State.WITHDRAWN);
      }
      case Control.Credit(int bytes, int offers) -> {
        from.credit = (int) Math.min(Limits.MESSAGE_CREDIT_BYTES, (long) from.credit + bytes);
        from.offerCredit = Math.min(Limits.OFFERS, from.offerCredit + offers);
        offerHeld(from);
      }
      default -> onNotice(source, queuesByContext.get(context), control);
    }
  }

  public void onBody(int source, long head, long position, MemorySegment body, long at) {
    Map<Integer, Receive> accepted = peer(source).accepted;
    Receive receive = accepted.get(Frame.context(head));
    int length = Frame.length(head);
    if (receive == null || (length > 0 && !receive.expects(position, length))) {
      throw new ProtocolViolation("it sent part of a message that was not asked for");
    } else if (length > 0) {
      receive.fill(body, at, length);
    } else {
      accepted.remove(Frame.context(head));
      receive.bufferClosed |= position != receive.wanted || position != receive.received;
      receive.done = true;
      receive.listener.run();
    }
  }

  /** Returns the native memory where a BODY frame's payload belongs, if there is any. */
  public @Nullable MemorySegment landing(int source, long head, long position) {
    Receive receive = peer(source).accepted.get(Frame.context(head));
    int length = Frame.length(head);
    return receive != null
            && receive.expects(position, length)
            && receive.buffer.isNative()
            && position + length <= receive.buffer.byteSize()
        ? receive.buffer.asSlice(position, length)
        : null;
  }

  /** Learns that some bytes are in the memory that {@link #landing} returned. */
  public void landed(int source, long head, int bytes) {
    Receive receive = peer(source).accepted.get(Frame.context(head));
    if (receive != null) {
      receive.received += bytes;
    }
  }

  /** Forgets the messages under way to and from a rank. Those that have arrived stay. */
  public void onFailed(int worldRank) {
    PeerState peer = peer(worldRank);
    peer.held.clear();
    peer.offered.clear();
    peer.sending.clear();
    peer.accepted.clear();
    throttled.remove(peer);
  }

  private void offerHeld(PeerState to) {
    while (to.offerCredit > 0 && !to.held.isEmpty()) {
      Send send = to.held.removeFirst();
      if (send.state() == State.HELD) {
        to.offerCredit--;
        offer(to, send);
      }
    }
  }

  private static void offer(PeerState to, Send send) {
    if (send.sendIfShort()) {
      return;
    }
    do {
      send.id = ++to.lastOfferId & Integer.MAX_VALUE;
    } while (to.offered.putIfAbsent(send.id, send) != null);
    send.outbox.send(send.context, new Control.Offer(send.id, send.tag, send.data.byteSize()));
    send.become(State.OFFERED);
  }

  private static Send takeOffered(PeerState to, int id) {
    Send send = to.offered.remove(id);
    if (send == null) {
      throw new ProtocolViolation("it answered an offer that was never made");
    }
    return send;
  }

  private void onAccept(PeerState to, Send send, long length) {
    send.accept(length);
    if (!send.isDone()) {
      if (to.sending.isEmpty()) {
        peers.schedule(to);
      }
      to.sending.add(send);
    }
  }

  private void onOffer(PeerState from, int context, Envelope offer) {
    if ((offer.tag < 0 ? ++from.offeredSteps : ++from.unreturnedOffers) > Limits.OFFERS) {
      throw new ProtocolViolation("it offered more than " + Limits.OFFERS + " messages");
    } else if (from.offers.putIfAbsent(offer.offerId, offer) != null) {
      throw new ProtocolViolation("it offered two messages under one id");
    }
    arrive(context, offer);
    returnOfferCredit(from);
  }

  /** An offer that is gone has been accepted, which is answer enough. */
  private void onWithdraw(PeerState from, int id) {
    Envelope offer = from.offers.get(id);
    if (offer != null && offer.queues != null) {
      if (!offer.promised) {
        offer.queues.remove(offer);
        forget(from, offer);
      }
      peers.outbox(from.rank).send(0, new Control.Withdrawn(id, offer.promised));
    }
  }

  private void onNotice(int source, @Nullable MatchQueues queues, Control notice) {
    if (queues == null || queues.closed) {
      if (notice instanceof Control.Awaiting(long call, int replyTo)) {
        peers.outbox(source).send(replyTo, new Control.Differs(call, 0));
      }
    } else if (!queues.reader.test(source, notice)) {
      queues.notices.put(source, notice);
    }
  }

  private void forget(PeerState from, Envelope offer) {
    from.offers.remove(offer.offerId);
    from.offeredSteps -= offer.tag < 0 ? 1 : 0;
    returnOfferCredit(from);
  }

  private void returnOfferCredit(PeerState from) {
    if (from.unreturnedOffers < OFFER_BATCH) {
      return;
    }
    if (from.offers.size() + from.shortMessages >= OFFER_BATCH
        && from.awaited + awaitedFromAny == 0) {
      throttled.add(from);
    } else {
      throttled.remove(from);
      peers.outbox(from.rank).send(0, new Control.Credit(0, from.unreturnedOffers));
      from.unreturnedOffers = 0;
    }
  }

  private static long checked(long tag) {
    if (tag > Integer.MAX_VALUE || tag == ANY_TAG || tag == MatchQueues.ANY_STEP) {
      throw new ProtocolViolation("it sent a message with the tag " + tag);
    }
    return tag;
  }

  private void arrive(int context, Envelope envelope) {
    MatchQueues queues = queuesByContext.get(context);
    if (queues == null) {
      drop(envelope);
      return;
    }
    Receive receive = shut ? null : queues.receiveFor(envelope);
    if (receive != null) {
      unpost(queues, receive);
      deliver(envelope, receive);
    } else if (queues.closed) {
      drop(envelope);
    } else {
      if (envelope.data != null && envelope.length > 0) {
        // The data lies in the link's buffer, which the next read overwrites.
        envelope.data = MemorySegment.ofArray(envelope.data.toArray(JAVA_BYTE));
      }
      queues.add(envelope);
    }
    if (queues.closed && !queues.hasReceives()) {
      queuesByContext.remove(context);
    }
  }

  private void unpost(MatchQueues queues, Receive receive) {
    if (queues.remove(receive)) {
      countAwaited(receive.source, receive.tag, -1);
    }
  }

  private void drop(Envelope envelope) {
    deliver(envelope, new Receive(envelope.source, envelope.tag, MemorySegment.NULL));
  }

  private void deliver(Envelope envelope, Receive receive) {
    PeerState from = peer(envelope.source);
    receive.envelope = envelope;
    receive.listener.run();
    if (envelope.data == null) {
      forget(from, envelope);
      receive.wanted = Math.min(envelope.length, receive.buffer.byteSize());
      receive.done = receive.wanted == 0;
      if (!receive.done) {
        from.accepted.put(envelope.offerId, receive);
      }
      peers.outbox(from.rank).send(0, new Control.Accept(envelope.offerId, receive.wanted));
      return;
    }
    receive.fill(envelope.data, 0, envelope.length);
    receive.done = true;
    if (Envelope.isShort(envelope.tag, envelope.length)) {
      from.shortMessages--;
      returnOfferCredit(from);
      return;
    }
    from.returnableCredit += (int) envelope.length + Limits.ITEM_BYTES;
    if (from.returnableCredit >= CREDIT_BATCH) {
      peers.outbox(from.rank).send(0, new Control.Credit(from.returnableCredit, 0));
      from.unreturnedCredit -= from.returnableCredit;
      from.returnableCredit = 0;
    }
  }

  private PeerState peer(int id) {
    PeerState known = states.get(id);
    return known != null ? known : states.add(id, new PeerState(id));
  }
}
