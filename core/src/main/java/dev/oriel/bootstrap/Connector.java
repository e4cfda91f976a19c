package dev.oriel.bootstrap;

import dev.oriel.Transport;
import dev.oriel.config.Settings;
import dev.oriel.spi.Link;
import dev.oriel.spi.Network;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Hello;
import dev.oriel.wire.Handshake.Kind;
import dev.oriel.wire.Handshake.Purpose;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Task;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens the one link between this rank and another, and once that has ended, probes whether the
 * other lives. It tries again and again, until the rank has failed. When both dial at once, the
 * lower peer's connection wins. The caller holds the engine lock.
 */
public final class Connector implements LinkMaker {
  /** Knows how things stand with the peers, and receives the outcomes. */
  public interface Listener {
    boolean isLinked(int peer);

    /** Returns whether a peer's link has ended. */
    boolean isSevered(int peer);

    boolean hasFailed(int peer);

    /** Returns why a peer may not come back, or null. */
    @Nullable String expulsion(int peer);

    void linked(int peer, Transport transport, Link link, Inbox inbox);

    void unlinked(int peer, Outcome outcome, String reason);

    /** Has the agent run a task after some time. */
    void schedule(Task task, long delayNanos);
  }

  /** What an attempt has shown that yields no link. */
  public enum Outcome {
    NO_ANSWER,
    /** This rank could not even begin it, as for want of descriptors. */
    OWN_TROUBLE,
    /** The process is no longer at its address. */
    VACANT,
    /** The process lives, but there will be no link to it. */
    ALIVE,
    /** The process says that this rank has been expelled. */
    EXPELLED
  }

  private static final long FIRST_PAUSE_NANOS = 1_000_000;
  private static final long MAX_PAUSE_NANOS = 250_000_000;

  public final TransportChoice choice;

  private final Settings settings;
  private final Handshaker handshaker;
  private final AddressBook addressBook;
  private final Lobby lobby;
  private final Welcomes welcomes;
  private final Map<Transport, Network> networks;
  private final Listener listener;
  private final LocalPeers localPeers;
  private final LongSupplier clock;

  /** For each peer, the connection that is about to become its link, or to probe it. */
  private final Map<Integer, PendingHandshake> opening = new HashMap<>();

  /** The peers that are wanted, with the number of attempts so far. */
  private final Map<Integer, Integer> attempts = new HashMap<>();

  /** When to dial those that are not being dialled. */
  private final Map<Integer, Long> postponed = new TreeMap<>();

  public Connector(
      Settings settings,
      Handshaker handshaker,
      AddressBook addressBook,
      Lobby lobby,
      Welcomes welcomes,
      Map<Transport, Network> networks,
      Listener listener,
      LocalPeers localPeers,
      LongSupplier clock) {
    this.localPeers = localPeers;
    this.settings = settings;
    this.handshaker = handshaker;
    this.addressBook = addressBook;
    this.lobby = lobby;
    this.welcomes = welcomes;
    this.networks = networks;
    this.listener = listener;
    this.clock = clock;
    this.choice = new TransportChoice(settings, addressBook, localPeers);
  }

  /** Asks for a link or a probe. The listener hears the outcome later, never during this call. */
  public void want(int peer) {
    attempts.put(peer, 0);
    postponed.put(peer, clock.getAsLong());
  }

  @Override
  public void dialWanted(long now) {
    if (postponed.isEmpty() || !addressBook.isComplete()) {
      return;
    }
    for (int peer : List.copyOf(postponed.keySet())) {
      Long due = postponed.get(peer);
      if (due != null && now - due >= 0) {
        postponed.remove(peer);
        dial(peer);
      }
    }
  }

  @Override
  public void accepted(Transport transport, Link link) {
    handshaker.accept(
        link,
        (pending, hello, proof) -> {
          switch (hello.purpose()) {
            case JOIN -> lobby.admit(pending, hello, proof);
            case SEEK -> lobby.answerSeek(pending, proof);
            case WELCOME -> welcomes.receive(pending, hello.toRank(), proof);
            case CLIENT -> pending.close();
            case LINK, PROBE -> admit(pending, transport, hello, proof);
          }
        });
  }

  private void admit(
      PendingHandshake pending, Transport transport, Hello hello, Handshake.Proof proof) {
    int peer = hello.fromRank();
    String expulsion = listener.expulsion(peer);
    PendingHandshake own = opening.get(peer);
    boolean known = addressBook.isComplete() ? addressBook.has(peer) : peer < settings.size();
    if (expulsion != null) {
      pending.refuse(Kind.EXPELLED, expulsion);
    } else if (hello.purpose() == Purpose.PROBE) {
      pending.send(proof);
      pending.closeWhenSent();
    } else if (!known || hello.toRank() != addressBook.self()) {
      // One of the two is a newcomer, and this rank is about to hear of that.
      pending.close();
    } else if (listener.isSevered(peer)) {
      pending.refuse(Kind.FINAL, "it has had a link to this rank, which has ended");
    } else if (listener.isLinked(peer)
        || (own != null && (addressBook.self() < peer || own.committed.getAsBoolean()))) {
      pending.refuse(Kind.SUPERSEDED, "");
    } else if (!choice.admits(peer, transport)) {
      pending.refuse(Kind.FINAL, "its transport is rdma, which does not fall back");
    } else {
      if (own != null) {
        own.close();
      }
      opening.put(peer, pending);
      pending.onBroken = reason -> ended(peer, Outcome.NO_ANSWER, reason);
      pending.send(proof);
      commit(pending, peer);
      answerUpgrade(pending, transport, peer);
    }
  }

  private void dial(int peer) {
    if (listener.isLinked(peer) || listener.hasFailed(peer) || !addressBook.has(peer)) {
      attempts.remove(peer);
      return;
    } else if (opening.containsKey(peer)) {
      return;
    }
    Purpose purpose = purpose(peer);
    Transport transport = purpose == Purpose.LINK ? choice.toDial(peer) : Transport.TCP;
    InetSocketAddress address = addressBook.member(peer).endpoints().get(transport.name());
    Network network = networks.get(transport);
    if (address == null || network == null) {
      ended(peer, Outcome.ALIVE, "it offers no transport that this rank has");
      return;
    }
    String failed =
        "connecting to %s port %d failed: "
            .formatted(address.getAddress().getHostAddress(), address.getPort());
    try {
      PendingHandshake pending =
          handshaker.dial(
              network.dial(address, addressBook.member(peer).endpoints()),
              peer,
              purpose,
              trusted -> proceed(trusted, purpose, transport, peer));
      opening.put(peer, pending);
      pending.onBroken =
          reason ->
              broke(
                  peer,
                  transport,
                  pending.vacant ? Outcome.VACANT : Outcome.NO_ANSWER,
                  failed + reason);
      pending.onRefusal = refusal -> refused(pending, peer, refusal, failed);
    } catch (IOException e) {
      boolean remote = e instanceof ConnectException || e instanceof NoRouteToHostException;
      Outcome outcome = remote ? Outcome.NO_ANSWER : Outcome.OWN_TROUBLE;
      broke(
          peer,
          transport,
          PendingHandshake.isVacant(e) ? Outcome.VACANT : outcome,
          failed + e.getMessage());
    }
  }

  private Purpose purpose(int peer) {
    if (listener.isSevered(peer)) {
      return Purpose.PROBE;
    } else if (welcomes.isDue(peer)) {
      return Purpose.WELCOME;
    }
    // Only TCP shows that an address is vacant, so it takes turns with an adapter that fails.
    boolean looks =
        choice.toDial(peer) == Transport.RDMA && attempts.getOrDefault(peer, 0) % 2 == 1;
    return looks ? Purpose.PROBE : Purpose.LINK;
  }

  private void proceed(PendingHandshake pending, Purpose purpose, Transport transport, int peer) {
    if (purpose == Purpose.LINK) {
      commit(pending, peer);
      offerUpgrade(pending, transport, peer);
    } else if (purpose == Purpose.WELCOME) {
      welcomes.send(pending, peer, () -> pause(peer, 0));
    } else {
      pending.close();
      if (listener.isSevered(peer)) {
        listener.unlinked(peer, Outcome.ALIVE, "");
      }
      pause(peer);
    }
  }

  /** A link that one end has opened is the pair's last, so only the roll call may give it up. */
  private void commit(PendingHandshake pending, int peer) {
    pending.committed = () -> !listener.isSevered(peer) && !listener.hasFailed(peer);
  }

  private void broke(int peer, Transport transport, Outcome outcome, String reason) {
    if (choice.fallBack(peer, transport, reason)) {
      pause(peer, 0);
    } else {
      boolean proves = transport == Transport.TCP || outcome != Outcome.VACANT;
      ended(peer, proves ? outcome : Outcome.NO_ANSWER, reason);
    }
  }

  private void refused(
      PendingHandshake pending, int peer, Handshake.Refusal refusal, String failed) {
    if (!pending.isOthersMac.test(refusal.mac()) || refusal.kind() == Kind.VACATED) {
      ended(peer, Outcome.VACANT, failed + refusal.reason());
    } else if (refusal.kind() == Kind.SUPERSEDED) {
      // Should the other's connection never come, the next attempt finds out why.
      pause(peer, longestPause());
    } else if (refusal.kind() == Kind.EXPELLED) {
      ended(peer, Outcome.EXPELLED, refusal.reason());
    } else {
      ended(peer, Outcome.ALIVE, failed + refusal.reason());
    }
  }

  private void ended(int peer, Outcome outcome, String reason) {
    pause(peer);
    listener.unlinked(peer, outcome, reason);
  }

  private void pause(int peer) {
    Integer made = attempts.computeIfPresent(peer, (_, count) -> count + 1);
    long doubled = FIRST_PAUSE_NANOS << Math.min(made == null ? 0 : made - 1, 20);
    pause(peer, Math.min(doubled, longestPause()));
  }

  private void pause(int peer, long nanos) {
    opening.remove(peer);
    if (attempts.containsKey(peer)) {
      postponed.put(peer, clock.getAsLong() + nanos);
      // The agent dials whenever it wakes.
      listener.schedule(() -> false, nanos);
    }
  }

  private long longestPause() {
    return Math.clamp(settings.failureTimeout().toNanos() / 20, FIRST_PAUSE_NANOS, MAX_PAUSE_NANOS);
  }

  private void offerUpgrade(PendingHandshake pending, Transport transport, int peer) {
    LocalPeers.RingOffer offer = transport == Transport.TCP ? localPeers.offer(peer) : null;
    pending.send(new Handshake.Share(offer == null ? List.of() : offer.ticket()));
    if (offer == null) {
      finish(pending, transport, peer, null);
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
              peer,
              answer.ticket().isEmpty() ? null : offer.accepted(pending.link.carrier()));
        });
  }

  private void answerUpgrade(PendingHandshake pending, Transport transport, int peer) {
    pending.expect(
        Handshake.Share.class,
        offer -> {
          // Only doorbells cross the socket of a shared link, so it has no more use for TLS.
          Link shared = localPeers.take(pending.link.carrier(), offer.ticket());
          if (!offer.ticket().isEmpty()) {
            pending.send(shared != null ? offer : new Handshake.Share(List.of()));
          }
          finish(pending, transport, peer, shared);
        });
  }

  private void finish(
      PendingHandshake pending, Transport transport, int peer, @Nullable Link shared) {
    if (shared != null) {
      pending.onClosed = shared::close;
    }
    pending.handOverWhenSent(
        () -> {
          opening.remove(peer);
          postponed.remove(peer);
          attempts.remove(peer);
          choice.onLinked(peer, transport);
          listener.linked(
              peer,
              shared != null ? Transport.SHM : transport,
              shared != null ? shared : pending.link,
              pending.inbox);
        });
  }
}
