package dev.oriel.membership;

import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Opinion;
import dev.oriel.wire.Control.Roll;
import dev.oriel.wire.Control.Verdict;
import dev.oriel.wire.Peers;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** What this rank says in a roll call: its questions, its answers, and whom it shuns. */
record Rolls(
    Membership membership,
    Contacts contacts,
    Lease lease,
    FailureDetector time,
    LongSupplier clock,
    Peers peers,
    int jobContext) {

  void ask(int peer) {
    send(peer, question(false));
  }

  void askAll() {
    Roll question = question(false);
    for (int peer : membership.members().filter(one -> one != membership.self()).toArray()) {
      var _ = peers.outbox(peer);
      contacts.update(
          peer,
          contact -> {
            if (contact.linked && contact.shunned == null) {
              send(peer, contact.isStalled() ? question(true) : question);
            }
          });
    }
  }

  private Roll question(boolean stalled) {
    List<Contact> silent = contacts.all().stream().filter(Contact::isSilent).toList();
    List<Opinion> opinions = contacts.opinions(silent);
    long now = clock.getAsLong();
    boolean outnumbered = lease.isCalling() && lease.unansweredNanos() > time.doubtNanos() / 2;
    return new Roll(
        true, now, opinions, outnumbered ? lease.age(now) : 0, whyShunned(silent, ""), stalled);
  }

  void answer(Contact asker, Roll roll) {
    long now = clock.getAsLong();
    long renewedUntil = time.awakeNanos() + time.doubtNanos();
    if (roll.outnumberedNanos() > 0) {
      lease.alarm(now - roll.outnumberedNanos());
    }
    if (roll.stalled()) {
      asker.excuse();
    }
    asker.deafUntil = -1;
    var known = new ArrayList<Contact>();
    var opinions = new ArrayList<Opinion>();
    String reason = roll.reason();
    for (Opinion asked : roll.opinions()) {
      int peer = asked.peer();
      if (peer == membership.self()) {
        asker.deafUntil = asked.silentNanos() > time.doubtNanos() ? renewedUntil : -1;
        asker.deafSinceClock = now - asked.silentNanos();
      } else if (membership.isMember(peer)) {
        var _ = peers.outbox(peer);
        contacts.update(peer, known::add);
      } else {
        opinions.add(new Opinion(peer, Verdict.LOST, true, 0));
        reason = membership.failure(peer) != null ? membership.notice(peer).reason() : reason;
      }
    }
    known.forEach(contact -> contact.coveredUntil = lease.isCalling() ? -1 : renewedUntil);
    opinions.addAll(contacts.opinions(known));
    send(asker.peer, new Roll(false, roll.stamp(), opinions, 0, whyShunned(known, reason), false));
  }

  /** Returns whether any of them was not shunned before. */
  boolean shun(List<Contact> some, Function<Contact, String> why) {
    List<Contact> fresh = some.stream().filter(contact -> contact.shunned == null).toList();
    fresh.forEach(contact -> contact.shunned = why.apply(contact));
    // Where all sides go on, one that hears nobody must not stop those who still hear it.
    if (!fresh.isEmpty() && membership.isMajority(peer -> contacts.shunning(peer) == null)) {
      for (Contact contact : fresh) {
        send(contact.peer, contact.notice());
      }
    }
    return !fresh.isEmpty();
  }

  void send(int peer, Control control) {
    peers.outbox(peer).send(jobContext, control);
  }

  private static String whyShunned(List<Contact> some, String otherwise) {
    return some.stream()
        .map(contact -> contact.shunned)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(otherwise);
  }
}
