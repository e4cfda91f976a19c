package dev.oriel.message;

import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;

import dev.oriel.jit.Outlined;
import dev.oriel.message.Send.State;
import dev.oriel.wire.Control;
import dev.oriel.wire.Frame;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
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
  private static final int MAX_SPARE_ENVELOPES = 64;

  private record Correspondent(Outgoing to, Incoming from) {}

  private final Peers peers;
  private final PeerTable<Correspondent> correspondents = new PeerTable<>();
  private final Map<Integer, MatchQueues> queuesByContext = new HashMap<>();
  private final Incoming.Throttle throttle = new Incoming.Throttle();
  private final ArrayDeque<Envelope> spareEnvelopes = new ArrayDeque<>();

  /** The queues of the last message, which are nearly always those of the next. */
  private @Nullable MatchQueues recent;

  private int recentContext;
  private long stepsSent;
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
    queues.closedContext = context;
    for (long tag : new long[] {ANY_TAG, MatchQueues.ANY_STEP}) {
      for (Envelope left; (left = queues.peek(ANY_SOURCE, tag)) != null; ) {
        queues.remove(left);
        deliver(left, new Receive());
      }
    }
    queues.notices.forEach((source, notice) -> onNotice(source, null, notice));
    queues.notices.clear();
    forgetIfOver(queues);
  }

  /** Makes sure that no receive touches its buffer again, because the program has left. */
  public void shut() {
    shut = true;
    correspondents.values().forEach(peer -> peer.from.loseBuffers());
  }

  /** Lets go of all messages and buffers, once the links are closed. */
  public void clear() {
    queuesByContext.values().forEach(MatchQueues::clear);
    correspondents.clear();
    throttle.senders.clear();
  }

  public boolean isShut() {
    return shut;
  }

  /** Sends a message unasked if that is allowed, and returns whether it was. */
  public boolean trySend(int destination, int context, int tag, MemorySegment data) {
    return peer(destination).to.trySend(context, tag, data);
  }

  /** Sends any other message. A {@code synchronous} one is done only once a receive has matched. */
  public Send offer(
      int destination, int context, int tag, MemorySegment data, boolean synchronous) {
    return peer(destination).to.offer(context, tag, data, synchronous);
  }

  /** Sends a step of a collective call, and returns null if it is already done with the data. */
  public @Nullable Send sendStep(
      int destination,
      int context,
      long tag,
      long callSize,
      MemorySegment memory,
      long at,
      long length) {
    stepsSent++;
    return peer(destination).to.sendStep(context, tag, callSize, memory, at, length);
  }

  public long stepsSent() {
    return stepsSent;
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

  @Outlined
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

  /** Gives a message that is in no queue to a receive that is in none. */
  public void deliver(Envelope envelope, Receive receive) {
    Incoming from = peer(envelope.source).from;
    receive.match(envelope.source, envelope.tag, envelope.length, envelope.callSize);
    if (envelope.offerId == Envelope.NOT_OFFERED) {
      from.deliver(receive, envelope.data, 0);
    } else {
      from.accept(envelope, receive);
    }
    if (envelope.isWorthReusing() && spareEnvelopes.size() < MAX_SPARE_ENVELOPES) {
      spareEnvelopes.add(envelope);
    }
  }

  /** Makes sure that a receive touches its buffer no more. */
  public void cancel(MatchQueues queues, Receive receive) {
    unpost(queues, receive);
    receive.release();
    forgetIfOver(queues);
  }

  /** Counts a receive or a probe that begins or ceases to wait for a message not yet here. */
  public void countAwaited(int source, long tag, int change) {
    if (tag < ANY_TAG) {
      return;
    } else if (source == ANY_SOURCE) {
      throttle.awaitedFromAny += change;
    } else {
      peer(source).from.awaited += change;
    }
    throttle.review();
  }

  /** Takes a frame of any kind from {@link Frame#MESSAGE} to {@link Frame#CREDIT}. */
  public void onFrame(int source, long head, long offset, MemorySegment body, long at) {
    int kind = Frame.kind(head);
    switch (kind) {
      case Frame.MESSAGE -> onMessage(source, head, offset, body, at);
      case Frame.BODY ->
          peer(source).from.onBody(Frame.context(head), offset, body, at, Frame.length(head));
      case Frame.OFFER -> onOffer(source, Frame.context(head), offset, body, at);
      case Frame.CREDIT -> peer(source).to.onCredit(offset & 0xFFFFFFFFL, offset >>> 32);
      default -> peer(source).to.onAccept(Frame.context(head), offset, kind == Frame.DROP);
    }
  }

  private void onMessage(int source, long head, long tag, MemorySegment body, long start) {
    int length = Frame.length(head);
    long at = start;
    long callSize = 0;
    if (checked(tag) < 0 && length > 0) {
      if (length < Long.BYTES) {
        throw new ProtocolViolation("it sent a step without the size of its call");
      }
      callSize = Frame.word(body, at);
      at += Long.BYTES;
      length -= Long.BYTES;
    }
    Incoming from = peer(source).from;
    from.charge(tag, length);
    MatchQueues queues = queuesOf(Frame.context(head));
    Receive receive = receiveFor(queues, source, tag);
    if (receive != null) {
      receive.match(source, tag, length, callSize);
      from.deliver(receive, body, at);
    } else if (queues != null) {
      Envelope envelope = envelope().set(source, tag, length, callSize, Envelope.NOT_OFFERED);
      envelope.keep(body, at);
      queues.add(envelope);
      from.returnOfferCredit();
    }
  }

  public void onControl(int source, int context, Control control) {
    Correspondent peer = peer(source);
    switch (control) {
      case Control.Withdraw(int id) -> peer.from.onWithdraw(id);
      case Control.Withdrawn(int id, boolean refused) -> peer.to.onWithdrawn(id, refused);
      default -> onNotice(source, queuesOf(context), control);
    }
  }

  /** Returns the native memory where a BODY frame's payload belongs, if there is any. */
  public @Nullable MemorySegment landing(int source, long head, long position) {
    Receive receive = peer(source).from.receiveOf(Frame.context(head));
    return receive == null ? null : receive.landing(position, Frame.length(head));
  }

  /** Learns that some bytes are in the memory that {@link #landing} returned. */
  public void landed(int source, long head, int bytes) {
    Receive receive = peer(source).from.receiveOf(Frame.context(head));
    if (receive != null) {
      receive.received += bytes;
    }
  }

  /** Forgets the messages under way to and from a rank. Those that have arrived stay. */
  public void onFailed(int worldRank) {
    peer(worldRank).to.onFailed();
    peer(worldRank).from.onFailed();
  }

  private void onOffer(int source, int context, long tag, MemorySegment body, long at) {
    long id = Frame.word(body, at);
    long length = Frame.word(body, at + Long.BYTES);
    if (id < 0 || id > Integer.MAX_VALUE || length < 0) {
      throw new ProtocolViolation("it offered " + length + " bytes under the id " + id);
    }
    Incoming from = peer(source).from;
    long callSize = Frame.word(body, at + 2 * Long.BYTES);
    Envelope envelope = envelope().set(source, checked(tag), length, callSize, (int) id);
    from.onOffer(envelope);
    MatchQueues queues = queuesOf(context);
    Receive receive = receiveFor(queues, source, tag);
    if (receive != null) {
      deliver(envelope, receive);
    } else if (queues != null) {
      queues.add(envelope);
      from.returnOfferCredit();
    }
  }

  /**
   * Takes the receive for a message that has just come, or returns null if it has to wait for one.
   * Where none can come any more, the receive has no room, and so drops the message.
   */
  @Outlined
  private @Nullable Receive receiveFor(@Nullable MatchQueues queues, int source, long tag) {
    if (queues == null) {
      return new Receive();
    }
    Receive receive = shut ? null : queues.receiveFor(source, tag);
    if (receive != null) {
      unpost(queues, receive);
    }
    if (queues.isClosed()) {
      forgetIfOver(queues);
      return receive != null ? receive : new Receive();
    }
    return receive;
  }

  private void onNotice(int source, @Nullable MatchQueues queues, Control notice) {
    if (queues == null || queues.isClosed()) {
      if (notice instanceof Control.Awaiting question) {
        peers.outbox(source).send(question.replyTo(), new Control.Differs(question.call(), 0, 0));
      }
    } else if (!queues.reader.test(source, notice)) {
      queues.notices.put(source, notice);
    }
  }

  private static long checked(long tag) {
    if (tag > Integer.MAX_VALUE || tag == ANY_TAG || tag == MatchQueues.ANY_STEP) {
      throw new ProtocolViolation("it sent a message with the tag " + tag);
    }
    return tag;
  }

  private void unpost(MatchQueues queues, Receive receive) {
    if (queues.remove(receive)) {
      countAwaited(receive.source, receive.tag, -1);
    }
  }

  private Envelope envelope() {
    return spareEnvelopes.isEmpty() ? new Envelope() : spareEnvelopes.removeLast();
  }

  private @Nullable MatchQueues queuesOf(int context) {
    if (recent == null || recentContext != context) {
      recent = queuesByContext.get(context);
      recentContext = context;
    }
    return recent;
  }

  private void forgetIfOver(MatchQueues queues) {
    if (queues.isClosed() && !queues.hasReceives()) {
      queuesByContext.remove(queues.closedContext);
      recent = null;
    }
  }

  private Correspondent peer(int id) {
    Correspondent known = correspondents.get(id);
    return known != null
        ? known
        : correspondents.add(
            id, new Correspondent(new Outgoing(peers, id), new Incoming(peers, throttle, id)));
  }
}
