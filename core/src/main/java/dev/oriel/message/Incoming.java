package dev.oriel.message;

import dev.oriel.jit.Outlined;
import dev.oriel.wire.Control;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.Peers;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The messages from one rank: the credit that they use up, the offers, and the bodies. */
final class Incoming {
  private static final int CREDIT_BATCH = Limits.MESSAGE_CREDIT_BYTES / 4;
  private static final int OFFER_BATCH = Limits.OFFERS / 4;

  /** The senders whose credit for offers is kept back, unless the program waits for one of them. */
  static final class Throttle {
    final Set<Incoming> senders = new LinkedHashSet<>();
    int awaitedFromAny;

    void review() {
      if (!senders.isEmpty()) {
        List.copyOf(senders).forEach(Incoming::returnOfferCredit);
      }
    }
  }

  private final Peers peers;
  private final Throttle throttle;
  private final int rank;

  private int unreturnedCredit;
  private int returnableCredit;
  private int unreturnedOffers;
  private int offeredSteps;
  private int shortMessages;

  /** The program's receives and probes that wait for this rank. */
  int awaited;

  private final Map<Integer, Envelope> offers = new HashMap<>();
  private final Map<Integer, Receive> accepted = new HashMap<>();

  Incoming(Peers peers, Throttle throttle, int rank) {
    this.peers = peers;
    this.throttle = throttle;
    this.rank = rank;
  }

  /** Counts a message that came whole. */
  void charge(long tag, int length) {
    if (Envelope.isShort(tag, length)) {
      unreturnedOffers++;
      shortMessages++;
    } else {
      unreturnedCredit += length + Limits.ITEM_BYTES;
    }
    if (unreturnedCredit > Limits.MESSAGE_CREDIT_BYTES || unreturnedOffers > Limits.OFFERS) {
      throw new ProtocolViolation("it sent messages without credit");
    }
  }

  /** Gives a message that came whole to the receive that has matched it. */
  @Outlined
  void deliver(Receive receive, MemorySegment data, long at) {
    receive.fill(data, at, receive.length());
    receive.finish(true);
    if (Envelope.isShort(receive.tag, receive.length())) {
      shortMessages--;
      returnOfferCredit();
      return;
    }
    returnableCredit += (int) receive.length() + Limits.ITEM_BYTES;
    if (returnableCredit >= CREDIT_BATCH) {
      giveCredit(returnableCredit, 0);
      unreturnedCredit -= returnableCredit;
      returnableCredit = 0;
    }
  }

  void onOffer(Envelope offer) {
    if ((offer.tag < 0 ? ++offeredSteps : ++unreturnedOffers) > Limits.OFFERS) {
      throw new ProtocolViolation("it offered more than " + Limits.OFFERS + " messages");
    } else if (offers.putIfAbsent(offer.offerId, offer) != null) {
      throw new ProtocolViolation("it offered two messages under one id");
    }
  }

  /** Asks for an offered message, on behalf of the receive that has matched it. */
  void accept(Envelope offer, Receive receive) {
    forget(offer);
    if (receive.wanted == 0) {
      receive.finish(true);
    } else {
      accepted.put(offer.offerId, receive);
      receive.tell();
    }
    int kind = receive.drops ? Frame.DROP : Frame.ACCEPT;
    peers.outbox(rank).add(Frame.head(kind, 0, offer.offerId), receive.wanted);
  }

  /** An offer that is gone has been accepted, which is answer enough. */
  void onWithdraw(int id) {
    Envelope offer = offers.get(id);
    if (offer != null && offer.queues != null) {
      if (!offer.promised) {
        offer.queues.remove(offer);
        forget(offer);
      }
      peers.outbox(rank).send(0, new Control.Withdrawn(id, offer.promised));
    }
  }

  void onBody(int id, long position, MemorySegment body, long at, int length) {
    Receive receive = accepted.get(id);
    if (receive == null || (length > 0 && !receive.expects(position, length))) {
      throw new ProtocolViolation("it sent part of a message that was not asked for");
    } else if (length > 0) {
      receive.fill(body, at, length);
    } else {
      accepted.remove(id);
      receive.finish(position == receive.wanted && position == receive.received);
    }
  }

  /** Returns the receive that takes the body of an offered message. */
  @Nullable Receive receiveOf(int id) {
    return accepted.get(id);
  }

  void loseBuffers() {
    accepted.values().forEach(Receive::loseBuffer);
  }

  void onFailed() {
    accepted.clear();
    throttle.senders.remove(this);
  }

  void returnOfferCredit() {
    if (unreturnedOffers < OFFER_BATCH) {
      return;
    }
    if (offers.size() + shortMessages >= OFFER_BATCH && awaited + throttle.awaitedFromAny == 0) {
      throttle.senders.add(this);
    } else {
      throttle.senders.remove(this);
      giveCredit(0, unreturnedOffers);
      unreturnedOffers = 0;
    }
  }

  private void giveCredit(int bytes, int moreOffers) {
    peers.outbox(rank).add(Frame.head(Frame.CREDIT, 0, 0), (long) moreOffers << 32 | bytes);
  }

  private void forget(Envelope offer) {
    offers.remove(offer.offerId);
    offeredSteps -= offer.tag < 0 ? 1 : 0;
    returnOfferCredit();
  }
}
