package dev.oriel.membership;

import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Opinion;
import dev.oriel.wire.Control.Verdict;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What this rank itself has seen of the members that it watches, and whom it has cut off. */
public final class Contacts {
  /** Keeps a member from changing anything at this rank. */
  public interface Isolator {
    /** Reads nothing more from a peer, and from now on probes whether its process lives. */
    void sever(int peer);

    /** Returns whether a peer can store into this rank's memory without a link. */
    boolean mayStore(int peer);

    /** Learns that only its ability to store keeps a peer from being expelled. */
    void onStopped(int peer, String reason);
  }

  private final Membership membership;
  private final FailureDetector time;
  private final LongSupplier clock;
  private final Isolator isolator;
  private final Map<Integer, Contact> byPeer = new TreeMap<>();

  public Contacts(
      Membership membership, FailureDetector time, LongSupplier clock, Isolator isolator) {
    this.membership = membership;
    this.time = time;
    this.clock = clock;
    this.isolator = isolator;
  }

  /** Begins to count a member's silence, because a link to it is wanted. */
  public void watch(int peer) {
    if (peer != membership.self() && membership.isMember(peer) && !byPeer.containsKey(peer)) {
      byPeer.put(peer, new Contact(peer, time, clock.getAsLong()));
    }
  }

  /** Notes a sign of life, or that the link is not being read, so that silence proves nothing. */
  public void onHeard(int peer, boolean stalled) {
    Contact contact = get(peer);
    if (contact != null) {
      contact.onHeard(stalled);
    }
  }

  /** Learns that an attempt to connect has failed, and whether the cause lay with this rank. */
  public void onSetback(int peer, String reason, boolean own) {
    Contact contact = get(peer);
    if (contact != null) {
      contact.setback = reason;
      contact.ownTrouble = own;
    }
  }

  /** Learns that there will be no more link to a member, which proves nothing about it. */
  public void onSevered(int peer, String reason) {
    update(
        peer,
        contact -> {
          if (contact.severed == null) {
            contact.severed = reason;
            isolator.sever(peer);
          }
        });
  }

  public boolean isLost(int peer) {
    Contact contact = get(peer);
    return contact != null && contact.isLost();
  }

  public boolean isSilent(int peer) {
    Contact contact = get(peer);
    return contact != null && contact.isSilent();
  }

  /** Returns why there will be no more link to a member, or null. */
  public @Nullable String severance(int peer) {
    Contact contact = get(peer);
    return contact == null ? null : contact.severed;
  }

  /** Returns why a member is shunned, or null. */
  public @Nullable String shunning(int peer) {
    Contact contact = get(peer);
    return contact == null ? null : contact.shunned;
  }

  /**
   * Returns the members that would be expelled, if they could not store into this rank's memory.
   */
  public List<Control.Failed> stopped() {
    return all().stream().filter(contact -> contact.stopped).map(Contact::notice).toList();
  }

  @Nullable Contact get(int peer) {
    return byPeer.get(peer);
  }

  Collection<Contact> all() {
    return byPeer.values();
  }

  /** Watches a peer and acts on its contact, if it is another member. */
  void update(int peer, Consumer<Contact> action) {
    watch(peer);
    Contact contact = get(peer);
    if (contact != null) {
      action.accept(contact);
    }
  }

  @Nullable Contact remove(int peer) {
    return byPeer.remove(peer);
  }

  /** Returns what this rank has to say of some members. */
  List<Opinion> opinions(List<Contact> some) {
    some.forEach(this::isolateIfLost);
    return some.stream()
        .<Opinion>mapMulti(
            (contact, out) -> {
              Verdict verdict = contact.verdict();
              if (verdict != null) {
                out.accept(
                    new Opinion(contact.peer, verdict, contact.shunned != null, contact.silence()));
              }
            })
        .toList();
  }

  /** Sees to it that a shunned member changes nothing here, before this rank calls it lost. */
  void isolateIfLost(Contact contact) {
    if (contact.shunned != null && contact.isLost()) {
      onSevered(contact.peer, contact.shunned);
      boolean named = contact.stopped;
      contact.stopped = isolator.mayStore(contact.peer);
      if (contact.stopped && !named) {
        isolator.onStopped(contact.peer, contact.shunned);
      }
    }
  }
}
