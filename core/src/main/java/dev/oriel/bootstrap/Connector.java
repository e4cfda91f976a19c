package dev.oriel.bootstrap;

import dev.oriel.Transport;
import dev.oriel.config.Settings;
import dev.oriel.spi.Link;
import dev.oriel.spi.Network;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Inbox;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens the one link between this rank and another. When both dial at once, the lower rank's
 * connection wins. The caller holds the engine lock.
 */
public final class Connector {
  /** Receives the outcomes. */
  public interface Listener {
    boolean isLinked(int rank);

    /** Returns why a rank counts as failed, and so may not come back. */
    @Nullable Fault failure(int rank);

    void linked(int rank, Transport transport, Link link, Inbox inbox);

    void unreachable(int rank, String reason);

    /** Learns from {@code byRank} that the job has declared this rank failed. */
    void expelled(int byRank, String reason);
  }

  private static final int MAX_ATTEMPTS = 3;
  private static final long REDIAL_NANOS = 1_000_000_000L;

  public final TransportChoice choice;

  private final Settings settings;
  private final Handshaker handshaker;
  private final AddressBook addressBook;
  private final Map<Transport, Network> networks;
  private final Listener listener;
  private final LinkUpgrade upgrade;
  private final LongSupplier clock;

  /** For each rank, the connection that is about to become its link. */
  private final Map<Integer, PendingHandshake> opening = new HashMap<>();

  /** When to dial the ranks that are wanted but not being dialled. */
  private final Map<Integer, Long> postponed = new TreeMap<>();

  public Connector(
      Settings settings,
      Handshaker handshaker,
      AddressBook addressBook,
      Map<Transport, Network> networks,
      Listener listener,
      LinkUpgrade upgrade,
      LongSupplier clock) {
    this.upgrade = upgrade;
    this.settings = settings;
    this.handshaker = handshaker;
    this.addressBook = addressBook;
    this.networks = networks;
    this.listener = listener;
    this.clock = clock;
    this.choice = new TransportChoice(settings, addressBook, upgrade);
  }

  /** Asks for a link. The listener hears the outcome later, never during this call. */
  public void want(int rank) {
    postponed.put(rank, clock.getAsLong());
  }

  /** Dials the ranks whose turn has come. */
  public void dialWanted(long now) {
    if (postponed.isEmpty() || !addressBook.isComplete()) {
      return;
    }
    for (int rank : List.copyOf(postponed.keySet())) {
      Long due = postponed.get(rank);
      if (due != null && now - due >= 0) {
        postponed.remove(rank);
        dial(rank, 1);
      }
    }
  }

  public void accepted(Transport transport, Link link) {
    handshaker.accept(
        link,
        (pending, hello, proof) -> {
          if (hello.joining()) {
            addressBook.admit(pending, hello.fromRank(), proof);
          } else {
            admit(pending, transport, hello.fromRank(), proof);
          }
        });
  }

  private void admit(
      PendingHandshake pending, Transport transport, int rank, Handshake.Proof proof) {
    Fault failure = listener.failure(rank);
    PendingHandshake own = opening.get(rank);
    if (failure != null) {
      pending.refuse(Handshake.Kind.EXPELLED, failure.reason());
    } else if (listener.isLinked(rank) || (own != null && settings.rank() < rank)) {
      pending.refuse(Handshake.Kind.SUPERSEDED, "");
    } else if (!choice.admits(rank, transport)) {
      pending.refuse(Handshake.Kind.FINAL, "its transport is rdma, which does not fall back");
    } else {
      if (own != null) {
        own.close();
      }
      opening.put(rank, pending);
      pending.onBroken = reason -> retry(rank, transport, 1, reason);
      pending.send(proof);
      answerUpgrade(pending, transport, rank);
    }
  }

  private void dial(int rank, int attempt) {
    if (listener.isLinked(rank) || listener.failure(rank) != null || opening.containsKey(rank)) {
      return;
    }
    Transport transport = choice.toDial(rank);
    InetSocketAddress address = addressBook.member(rank).endpoints().get(transport.name());
    Network network = networks.get(transport);
    if (address == null || network == null) {
      listener.unreachable(rank, "it offers no transport that this rank has");
      return;
    }
    String failed =
        "connecting to "
            + address.getAddress().getHostAddress()
            + " port "
            + address.getPort()
            + " failed: ";
    try {
      PendingHandshake pending =
          handshaker.dial(
              network.dial(address),
              rank,
              false,
              trusted -> offerUpgrade(trusted, transport, rank));
      opening.put(rank, pending);
      pending.onBroken =
          reason ->
              retry(rank, transport, pending.timedOut ? MAX_ATTEMPTS : attempt, failed + reason);
      pending.onRefusal = refusal -> refused(rank, refusal, failed);
    } catch (IOException e) {
      retry(rank, transport, attempt, failed + e.getMessage());
    }
  }

  /** A rank that is flooded with strangers may drop a handshake. A dead one refuses at once. */
  private void retry(int rank, Transport transport, int attempt, String reason) {
    opening.remove(rank);
    if (addressBook.isComplete() && choice.fallBack(rank, transport, reason)) {
      dial(rank, 1);
    } else if (attempt < MAX_ATTEMPTS && addressBook.isComplete()) {
      dial(rank, attempt + 1);
    } else {
      listener.unreachable(rank, reason);
    }
  }

  private void refused(int rank, Handshake.Refusal refusal, String failed) {
    opening.remove(rank);
    switch (refusal.kind()) {
      // Should the other's connection never come, the next attempt finds out why.
      case SUPERSEDED -> postponed.put(rank, clock.getAsLong() + REDIAL_NANOS);
      case EXPELLED -> listener.expelled(rank, refusal.reason());
      case FINAL -> listener.unreachable(rank, failed + refusal.reason());
    }
  }

  private void offerUpgrade(PendingHandshake pending, Transport transport, int rank) {
    LinkUpgrade.Offer offer = transport == Transport.TCP ? upgrade.offer(rank) : null;
    pending.send(new Handshake.Share(offer == null ? List.of() : offer.ticket()));
    if (offer == null) {
      finish(pending, transport, rank, null);
      return;
    }
    pending.onClosed = offer::declined;
    pending.expect(
        Handshake.Share.class,
        answer -> {
          pending.onClosed = () -> {};
          if (answer.ticket().isEmpty()) {
            offer.declined();
          }
          finish(
              pending,
              transport,
              rank,
              answer.ticket().isEmpty() ? null : offer.accepted(pending.link));
        });
  }

  private void answerUpgrade(PendingHandshake pending, Transport transport, int rank) {
    pending.expect(
        Handshake.Share.class,
        offer -> {
          Link shared = upgrade.take(pending.link, offer.ticket());
          if (!offer.ticket().isEmpty()) {
            pending.send(shared != null ? offer : new Handshake.Share(List.of()));
          }
          finish(pending, transport, rank, shared);
        });
  }

  private void finish(
      PendingHandshake pending, Transport transport, int rank, @Nullable Link shared) {
    if (shared != null) {
      pending.onClosed = shared::close;
    }
    pending.handOverWhenSent(
        () -> {
          opening.remove(rank);
          postponed.remove(rank);
          listener.linked(
              rank,
              shared != null ? Transport.SHM : transport,
              shared != null ? shared : pending.link,
              pending.inbox);
        });
  }
}
