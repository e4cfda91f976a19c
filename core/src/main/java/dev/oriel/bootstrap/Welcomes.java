package dev.oriel.bootstrap;

import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Seat;
import dev.oriel.wire.Handshake.Welcome;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.ProtocolViolation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells newcomers that they are admitted. Every rank does so before its first link to one, so the
 * news does not depend on any one survivor. The caller holds the engine lock.
 */
public final class Welcomes {
  /** What a newcomer is told: its id, and the members with their contexts, as in a Welcome. */
  public record Admission(int self, List<Seat> seats, List<Integer> contexts) {}

  private final AddressBook addressBook;
  private final Set<Integer> due = new HashSet<>();
  private List<Integer> peers = List.of();
  private List<Integer> contexts = List.of();
  private @Nullable Admission received;

  public Welcomes(AddressBook addressBook) {
    this.addressBook = addressBook;
  }

  /** Says whom to welcome from now on, and what to tell them. */
  public void offer(List<Integer> newcomers, List<Integer> members, List<Integer> theirContexts) {
    due.clear();
    due.addAll(newcomers);
    peers = members;
    contexts = theirContexts;
  }

  /** Returns this rank's own welcome, once it has come. */
  public @Nullable Admission received() {
    return received;
  }

  boolean isDue(int peer) {
    return due.contains(peer);
  }

  void send(PendingHandshake pending, int peer, Runnable then) {
    for (int from = 0; from < peers.size(); from += Lobby.MEMBERS_PER_MESSAGE) {
      int to = Math.min(peers.size(), from + Lobby.MEMBERS_PER_MESSAGE);
      pending.send(
          new Welcome(
              peers.subList(from, to).stream()
                  .map(each -> addressBook.seatFor(pending.link, each))
                  .toList(),
              contexts.subList(from, to),
              to < peers.size()));
    }
    pending.expect(
        Handshake.Found.class,
        _ -> {
          due.remove(peer);
          pending.close();
          then.run();
        });
  }

  void receive(PendingHandshake pending, int self, Handshake.Proof proof) {
    pending.send(proof);
    expect(pending, new Admission(self, new ArrayList<>(), new ArrayList<>()));
  }

  private void expect(PendingHandshake pending, Admission admission) {
    pending.expect(
        Welcome.class,
        part -> {
          admission.seats.addAll(part.seats());
          admission.contexts.addAll(part.contexts());
          if (admission.seats.size() != admission.contexts.size()
              || admission.seats.size() > PeerIds.MAX_RANKS) {
            throw new ProtocolViolation(ProtocolViolation.FOREIGN);
          } else if (part.more()) {
            expect(pending, admission);
            return;
          }
          if (received == null && !addressBook.isComplete()) {
            received = admission;
          }
          pending.send(new Handshake.Found(List.of()));
          pending.closeWhenSent();
        });
  }
}
