package dev.oriel.membership;

import java.util.Comparator;
import java.util.stream.Stream;

/**
 * This rank's assurance that no majority can have expelled it. That holds for the failure timeout
 * from the last time at which it heard all its peers, or a majority answered its roll call.
 */
final class Lease {
  private final Membership membership;
  private final FailureDetector time;
  private final Contacts contacts;
  private final boolean required;

  /** The latest stamp that a majority has answered, and the awake time of the last such news. */
  private long confirmedAt;

  private long progressAt;

  /** Whether a peer has found no majority since some time, and which. */
  private boolean alarmed;

  private long alarmAt;

  /** Stays set until a majority answers, since frames that waited in a buffer prove nothing. */
  private boolean lapsed;

  private boolean calling;

  Lease(
      Membership membership, FailureDetector time, Contacts contacts, boolean required, long now) {
    this.membership = membership;
    this.time = time;
    this.contacts = contacts;
    this.required = required;
    confirmedAt = now;
  }

  /** Returns how long ago this rank was last sure of its place. */
  long age(long now) {
    long age = alarmed ? now - alarmAt : 0;
    for (Contact contact : contacts.all()) {
      if (contact.isOwnConcern()) {
        age = Math.max(age, now - contact.heardAtClock);
      }
      if (contact.isDeaf()) {
        age = Math.max(age, now - contact.deafSinceClock);
      }
    }
    return Math.min(age, now - confirmedAt);
  }

  boolean hasLapsed(long now) {
    lapsed |= required && age(now) > time.timeoutNanos;
    return lapsed;
  }

  /** Learns that a peer has been without a majority since then, and so perhaps this rank too. */
  void alarm(long since) {
    if (!alarmed || since - alarmAt < 0) {
      alarmed = true;
      alarmAt = since;
    }
  }

  /** A peer's exit does not make up for a long time in which this rank has not heard it. */
  void onGone(Contact contact, long now) {
    long since = contact.heardAtClock;
    if (contact.isOwnConcern() && now - since > time.doubtNanos() && since - confirmedAt > 0) {
      alarm(since);
    }
  }

  boolean needsConfirmation() {
    return lapsed || alarmed;
  }

  /** Learns whether this rank is calling the roll. */
  void setCalling(boolean calls) {
    if (calls && !calling) {
      progressAt = time.awakeNanos();
    }
    calling = calls;
  }

  boolean isCalling() {
    return calling;
  }

  /** Returns for how long this rank has called the roll, awake, without a majority's answer. */
  long unansweredNanos() {
    return time.awakeNanos() - progressAt;
  }

  /** Counts the answers. */
  void renew(long now) {
    var stamps =
        Stream.concat(Stream.of(now), contacts.all().stream().map(contact -> contact.echo));
    stamps
        .filter(stamp -> stamp - confirmedAt > 0)
        .distinct()
        .sorted(Comparator.comparingLong(stamp -> now - stamp))
        .filter(stamp -> !required || membership.isMajority(peer -> hasAnswered(peer, stamp)))
        .findFirst()
        .ifPresent(
            stamp -> {
              confirmedAt = stamp;
              progressAt = time.awakeNanos();
              lapsed &= now - stamp > time.timeoutNanos;
              alarmed &= alarmAt - stamp > 0;
            });
  }

  /** Returns whether a member is this rank, or has answered a roll call of that time or later. */
  boolean hasAnswered(int peer, long stamp) {
    Contact contact = contacts.get(peer);
    return peer == membership.self()
        || (contact != null && contact.shunned == null && contact.echo - stamp >= 0);
  }
}
