package dev.oriel.membership;

import dev.oriel.wire.Control.Verdict;
import dev.oriel.wire.PeerIds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The answers to a roll call at one instant, and what they allow. */
final class Tally {
  /** Of two live ranks without a path, which must go, and the rank that is to see to it. */
  record Quarrel(Contact other, boolean otherLoses, Contact arbiter) {}

  /** The members that have lately answered, and those whose answer is not awaited. */
  private final List<Contact> witnesses = new ArrayList<>();

  private final List<Contact> out = new ArrayList<>();

  /** How many have long not heard this rank. They cannot answer, and will act by themselves. */
  private int deaf;

  private int awaited;
  private final FailureDetector time;

  Tally(Collection<Contact> contacts, FailureDetector time, long now) {
    this.time = time;
    for (Contact contact : contacts) {
      if (contact.isOut()) {
        out.add(contact);
      } else if (now - contact.echo < time.timeoutNanos / 2) {
        witnesses.add(contact);
      } else if (contact.isDeaf() && now - contact.deafSinceClock > time.timeoutNanos) {
        deaf++;
      } else {
        awaited++;
      }
    }
    for (Contact contact : contacts) {
      int hearers =
          contact.isOut() && isComplete()
              ? (int)
                  witnesses.stream().filter(one -> one.verdictOn(contact) == Verdict.HEARD).count()
              : 0;
      if (hearers != contact.hearers) {
        contact.hearers = hearers;
        contact.hearersSince = time.awakeNanos();
      }
    }
  }

  /** Returns whether every member has answered or is given up. Nothing is decided before. */
  boolean isComplete() {
    return awaited == 0;
  }

  /**
   * Returns a member that this rank cannot reach, though another has heard it for a while. The one
   * that is cut off from more ranks loses, so that one bad host expels no healthy ones.
   */
  @Nullable Quarrel quarrel(int self) {
    for (Contact other : out) {
      if (other.shunned == null
          && (other.isOverdue() || other.outlivesLink)
          && other.hearers > 0
          && time.awakeNanos() - other.hearersSince >= time.steadyNanos()
          && all(witness -> witness.verdictOn(other) != null)) {
        long cutsOfOther = 1L + witnesses.size() - other.hearers;
        long ownCuts = deaf + out.stream().filter(each -> each.shunned == null).count();
        boolean losesTie = !other.linked || PeerIds.rank(other.peer) > PeerIds.rank(self);
        // The two ends of one cut path have the same witnesses, and so turn to the same one.
        return new Quarrel(
            other,
            cutsOfOther == ownCuts ? losesTie : cutsOfOther > ownCuts,
            Collections.min(witnesses, Comparator.comparingInt(each -> each.peer)));
      }
    }
    return null;
  }

  /** Returns the members to shun: all that are missing, once nobody hears any of them. */
  List<Contact> toShun() {
    List<Contact> missing = out.stream().filter(contact -> contact.shunned == null).toList();
    boolean agreed =
        deaf == 0
            && missing.stream().anyMatch(Contact::isOverdue)
            && missing.stream().allMatch(this::isLostToAll);
    return agreed ? missing : List.of();
  }

  /**
   * Returns the members to expel: those that all others shun, and that have stopped by now. While
   * one of them is not yet lost, the rest wait, since hearing that one may keep up their leases.
   */
  List<Contact> toExpel() {
    boolean agreed =
        deaf == 0
            && out.stream()
                .allMatch(
                    each -> each.shunned != null && all(one -> one.shuns(each)) && hasLapsed(each));
    return agreed ? out.stream().filter(this::isLostToAll).toList() : List.of();
  }

  private boolean hasLapsed(Contact contact) {
    Predicate<@Nullable Verdict> lapsed = one -> one == Verdict.LOST || one == Verdict.STOPPED;
    return lapsed.test(contact.verdict())
        && all(witness -> lapsed.test(witness.verdictOn(contact)));
  }

  private boolean isLostToAll(Contact contact) {
    return contact.verdict() == Verdict.LOST
        && all(witness -> witness.verdictOn(contact) == Verdict.LOST);
  }

  private boolean all(Predicate<Contact> test) {
    return witnesses.stream().allMatch(test);
  }
}
