package dev.oriel.membership;

import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Opinion;
import dev.oriel.wire.Control.Roll;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.Peers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;

/**
 * Decides what becomes of members that fall silent, and of this rank if it is cut off. A rank that
 * misses a peer asks all members, which renews its {@link Lease} and yields a {@link Tally}.
 * docs/protocol.md argues why no two sides go on.
 */
public final class RollCall {
  /** What the roll call needs done. Each may call back. */
  public interface Listener {

    /** Learns that a member has exited or is expelled. */
    void onFailed(int peer, String reason);

    /** Learns that this rank may have been expelled, or that a majority has confirmed it. */
    void hold(boolean lapsed);

    /** Learns that this rank must stop. */
    void resign(String reason);
  }

  private final Membership membership;
  private final FailureDetector time;
  private final LongSupplier clock;
  private final Peers peers;
  private final Listener listener;
  private final boolean requiresMajority;
  private final Contacts contacts;
  private final Lease lease;
  private final Rolls rolls;

  /** The failures that this rank may not count on, since they may follow from its own expulsion. */
  private final Map<Integer, String> unconfirmed = new LinkedHashMap<>();

  /** The awake time at which a member last came or went. */
  private long changedAt;

  private boolean held;
  private boolean reviewDue;
  private boolean ended;

  public RollCall(
      Membership membership,
      Contacts contacts,
      FailureDetector time,
      LongSupplier clock,
      Peers peers,
      int jobContext,
      Listener listener,
      boolean requiresMajority) {
    this.membership = membership;
    this.contacts = contacts;
    this.time = time;
    this.clock = clock;
    this.peers = peers;
    this.listener = listener;
    this.requiresMajority = requiresMajority;
    lease = new Lease(membership, time, contacts, requiresMajority, clock.getAsLong());
    rolls = new Rolls(membership, contacts, lease, time, clock, peers, jobContext);
  }

  public void onLinked(int peer) {
    contacts.update(peer, contact -> contact.linked = true);
    contacts.onHeard(peer, false);
    if (lease.isCalling()) {
      rolls.ask(peer);
    }
  }

  /** Learns that a member's process lives, and that there will be no more link to it. */
  public void onAlive(int peer, String reason) {
    contacts.onSevered(peer, reason);
    contacts.update(peer, contact -> contact.outlivesLink = true);
    reviewSoon();
  }

  /**
   * Learns that a member's address is vacant. A firewall can say that too, so it proves an exit
   * only after the link has ended, or of a neighbour, whose exit nobody else may be left to see.
   */
  public void onVacant(int peer, String reason) {
    Contact contact = contacts.get(peer);
    if (contact != null && contact.severed != null) {
      onGone(peer, contact.shunned != null ? contact.shunned : contact.severed);
    } else if (membership.neighbours().anyMatch(neighbour -> neighbour == peer)) {
      String earlier = contact == null ? null : contact.setback;
      onGone(
          peer, earlier == null || earlier.equals(reason) ? reason : earlier + "; then " + reason);
    } else {
      contacts.onSetback(peer, reason, false);
    }
  }

  /** Learns that a member has exited, or that a majority has expelled it. */
  public void onGone(int peer, String reason) {
    if (isOver() || !membership.isMember(peer)) {
      return;
    } else if (lease.hasLapsed(clock.getAsLong())) {
      unconfirmed.putIfAbsent(peer, reason);
      reviewSoon();
    } else {
      listener.onFailed(peer, reason);
    }
  }

  /** Learns that a peer is no longer a member. */
  public void forget(int peer) {
    unconfirmed.remove(peer);
    Contact contact = contacts.remove(peer);
    if (contact != null) {
      lease.onGone(contact, clock.getAsLong());
      contact.endHails(false);
    }
    if (lease.isCalling()) {
      reviewSoon();
    }
  }

  /** Learns that the job has started, or that a member has come or gone. */
  public void onViewChanged() {
    changedAt = time.awakeNanos();
  }

  /** Tells whether another member answers, once it has or else has failed. */
  public void hail(int peer, Consumer<Boolean> answered) {
    contacts.update(peer, contact -> contact.hails.add(answered));
    rolls.ask(peer);
  }

  /** Decides nothing more, because this rank has stopped. */
  public void end() {
    ended = true;
  }

  private boolean isOver() {
    return ended || membership.isFinished();
  }

  public void onRoll(int from, Roll roll) {
    Contact sender = contacts.get(from);
    if (isOver() || sender == null || sender.shunned != null) {
      return;
    }
    for (Opinion opinion : roll.opinions()) {
      if (opinion.shunned()) {
        contacts.update(
            opinion.peer(), contact -> rolls.shun(List.of(contact), _ -> roll.reason()));
      }
    }
    if (roll.asks()) {
      rolls.answer(sender, roll);
    } else {
      sender.onAnswer(roll, clock.getAsLong());
      reviewSoon();
    }
  }

  /** Takes the first word on two ranks, so that they cannot both lose. */
  public void onDispute(int from, Control.Dispute dispute) {
    IntPredicate stands = peer -> membership.isMember(peer) && contacts.shunning(peer) == null;
    if (!isOver() && stands.test(from) && stands.test(dispute.winner())) {
      contacts.update(
          dispute.loser(), contact -> rolls.shun(List.of(contact), _ -> dispute.reason()));
    }
  }

  private void reviewSoon() {
    if (!reviewDue) {
      reviewDue = true;
      peers.schedule(
          () -> {
            reviewDue = false;
            review(false);
            return true;
          });
    }
  }

  /** Does what time or news has made due. With {@code beats}, a roll call is repeated. */
  public void review(boolean beats) {
    if (isOver()) {
      return;
    }
    long now = clock.getAsLong();
    if (lease.isCalling()) {
      lease.renew(now);
    }
    boolean lapsed = lease.hasLapsed(now);
    if (lapsed != held) {
      held = lapsed;
      listener.hold(lapsed);
    }
    if (!lapsed) {
      new LinkedHashMap<>(unconfirmed).forEach(listener::onFailed);
    }
    boolean begins = !lease.isCalling();
    boolean needed =
        lease.needsConfirmation()
            || contacts.all().stream()
                .anyMatch(one -> one.isStalled() || (one.isTroubled() && one.isOwnConcern()));
    lease.setCalling(needed);
    if (!needed) {
      return;
    }
    if (begins || beats) {
      rolls.askAll();
    }
    // A rank that has just woken needs some time to be answered.
    boolean expired = lapsed && lease.unansweredNanos() > time.timeoutNanos / 2;
    if (expired || !isMajority(peer -> !outlivesLink(peer))) {
      listener.resign(whyOutnumbered(now));
    } else if (!lapsed) {
      decide(now);
    }
  }

  private void decide(long now) {
    for (Contact contact : contacts.all()) {
      if (contact.ownTrouble && contact.isOverdue() && contact.severed == null) {
        listener.resign("it could not connect to " + name(contact.peer) + ": " + contact.setback);
        return;
      }
    }
    var tally = new Tally(contacts.all(), time, now);
    if (!tally.isComplete()
        || contacts.all().size() + 1 < membership.members().count()
        || !isMajority(peer -> isOnThisSide(peer, now))) {
      return;
    }
    Tally.Quarrel quarrel = tally.quarrel(membership.self());
    if (quarrel != null) {
      int other = quarrel.other().peer;
      int self = membership.self();
      String reason = complaint(quarrel.other());
      rolls.send(
          quarrel.arbiter().peer,
          quarrel.otherLoses()
              ? new Control.Dispute(other, self, reason)
              : new Control.Dispute(
                  self, other, "it has no path to " + name(other) + ": " + reason));
    } else if (rolls.shun(tally.toShun(), this::complaint)) {
      rolls.askAll();
      reviewSoon();
    } else {
      List.copyOf(contacts.all()).forEach(contacts::isolateIfLost);
      // A member that has gone may have renewed their leases up to its end, unseen from here.
      if (time.awakeNanos() - changedAt > time.expiryNanos()) {
        tally.toExpel().forEach(each -> listener.onFailed(each.peer, String.valueOf(each.shunned)));
      }
    }
  }

  private boolean outlivesLink(int peer) {
    Contact contact = contacts.get(peer);
    return contact != null && contact.outlivesLink && contact.shunned == null;
  }

  private boolean isOnThisSide(int peer, long now) {
    Contact contact = contacts.get(peer);
    return (contact == null || !contact.isOut())
        && lease.hasAnswered(peer, now - time.timeoutNanos / 2);
  }

  private boolean isMajority(IntPredicate side) {
    return !requiresMajority || membership.isMajority(side);
  }

  private String complaint(Contact contact) {
    if (contact.severed != null) {
      return contact.severed;
    } else if (contact.setback != null) {
      return contact.setback;
    }
    return "%s heard nothing from it for %s s"
        .formatted(name(membership.self()), Math.round(time.timeoutNanos / 1e6) / 1000.0);
  }

  private String whyOutnumbered(long now) {
    int[] side = membership.members().filter(peer -> isOnThisSide(peer, now)).toArray();
    String example =
        contacts.all().stream()
            .filter(Contact::isSilent)
            .findFirst()
            .map(contact -> "; of " + name(contact.peer) + ": " + complaint(contact))
            .orElse("");
    return "it is cut off from the majority, and reaches only %d of the %d ranks, itself included%s"
        .formatted(side.length, membership.members().count(), example);
  }

  private static String name(int peer) {
    return "rank " + PeerIds.rank(peer);
  }
}
