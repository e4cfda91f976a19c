package dev.oriel.job;

import dev.oriel.bootstrap.AddressBook;
import dev.oriel.membership.Membership;
import dev.oriel.wire.Control;
import dev.oriel.wire.Handshake.Seat;
import dev.oriel.wire.PeerIds;

/** Makes members of the newcomers that have been admitted, and passes the news of them on. */
public record Arrivals(
    JobSender sender, Membership membership, AddressBook addressBook, RankFailures failures) {

  /** Adds a newcomer that another rank has described. */
  void onJoined(Seat seat, int informant, boolean settled) {
    int peer = seat.peer();
    int rank = PeerIds.rank(peer);
    if (peer > membership.lastHolder(rank)
        && !membership.isBygone(peer)
        && rank != PeerIds.rank(membership.self())) {
      if (membership.holder(rank) != Membership.NOBODY) {
        failures.expel(membership.holder(rank), "another process has taken its place");
      }
      addressBook.add(seat, informant);
      membership.add(peer, settled);
      sender.tellLinked(joined(peer));
      failures.closeRing();
    } else if (settled) {
      settle(peer);
    }
  }

  /** Learns that every survivor knows of a newcomer. */
  void settle(int peer) {
    if (membership.settle(peer)) {
      sender.tellLinked(joined(peer));
    }
  }

  /** Tells a rank of every member that has joined late. */
  void introduceAll(int peer) {
    if (membership.generation() > 0) {
      membership
          .members()
          .filter(one -> PeerIds.generation(one) > 0)
          .forEach(one -> sender.send(peer, joined(one)));
    }
  }

  private Control joined(int peer) {
    return new Control.Joined(new Seat(peer, addressBook.member(peer)), membership.isSettled(peer));
  }
}
