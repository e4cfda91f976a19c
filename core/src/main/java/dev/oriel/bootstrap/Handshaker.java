package dev.oriel.bootstrap;

import dev.oriel.config.Secret;
import dev.oriel.config.Settings;
import dev.oriel.spi.Link;
import dev.oriel.wire.Chunks;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Hello;
import dev.oriel.wire.Handshake.Purpose;
import dev.oriel.wire.PeerIds;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Every handshake in progress, and the proof of the secret with which each begins. */
public final class Handshaker {
  /** What an observer gets to see. */
  public interface Subject {
    /** Returns an encoded message of snapshot.proto. */
    byte[] snapshot(boolean withEndpoints);
  }

  /** One port, with the secret that opens it and the connections that have yet to prove that. */
  record Door(
      Secret secret,
      boolean forClients,
      SequencedSet<PendingHandshake> unproven,
      int maxUnproven) {}

  /** Observers, and connections that have not yet proved the secret, beyond one for each rank. */
  static final int MAX_STRANGERS = 256;

  private final Settings settings;
  private final AddressBook addressBook;
  private final Chunks chunks;
  private final LongSupplier clock;
  private final Subject subject;
  private final Negotiation negotiation;
  private final Door jobsDoor;
  private final Map<Link, PendingHandshake> open = new LinkedHashMap<>();

  public Handshaker(
      Settings settings,
      AddressBook addressBook,
      Chunks chunks,
      LongSupplier clock,
      Subject subject) {
    this.addressBook = addressBook;
    this.settings = settings;
    this.chunks = chunks;
    this.clock = clock;
    this.subject = subject;
    jobsDoor =
        new Door(settings.secret(), false, new LinkedHashSet<>(), MAX_STRANGERS + settings.size());
    this.negotiation = new Negotiation(settings.encryption());
  }

  /** Serves a link, and returns false if it is not in a handshake. */
  public boolean serve(Link link) {
    PendingHandshake pending = open.get(link);
    if (pending != null) {
      pending.serve();
    }
    return pending != null;
  }

  public boolean isEmpty() {
    return open.isEmpty();
  }

  public void expire(long now) {
    for (PendingHandshake pending : List.copyOf(open.values())) {
      if (pending.deadline != PendingHandshake.NO_DEADLINE
          && now - pending.deadline > 0
          && !pending.committed.getAsBoolean()) {
        pending.breakOff(
            "it did not answer within " + settings.failureTimeout().toMillis() / 1000.0 + " s");
      }
    }
  }

  public void closeAll() {
    List.copyOf(open.values()).forEach(PendingHandshake::close);
  }

  /** Begins the dialer's side, and runs {@code onTrust} once both ends have proved the secret. */
  PendingHandshake dial(Link link, int peer, Purpose purpose, Consumer<PendingHandshake> onTrust) {
    var hello =
        new Hello(
            Frame.PROTOCOL_VERSION,
            settings.job(),
            settings.size(),
            addressBook.self(),
            peer,
            purpose,
            isForRendezvous(purpose) ? 0 : addressBook.member(peer).token(),
            Secret.nonce(),
            settings.encryption());
    return dial(link, hello, onTrust);
  }

  PendingHandshake dial(Link link, Hello hello, Consumer<PendingHandshake> onTrust) {
    PendingHandshake pending = begin(link, jobsDoor);
    Secret secret = settings.secret();
    negotiation.greet(
        pending,
        hello,
        challenge -> {
          String binding = pending.binding();
          pending.isOthersMac =
              mac -> secret.accepts(mac, hello.statement(false, challenge.nonce(), binding));
          pending.send(
              new Handshake.Proof(secret.prove(hello.statement(true, challenge.nonce(), binding))));
          pending.expect(
              Handshake.Proof.class,
              proof -> {
                if (pending.isOthersMac.test(proof.mac())) {
                  pending.inbox.trust();
                  onTrust.accept(pending);
                } else {
                  pending.breakOff(PendingHandshake.UNPROVEN);
                }
              });
        });
    return pending;
  }

  /** The acceptor's choice, once the dialer has proved the secret. */
  interface Admission {
    /** Either refuses the connection, or sends {@code proof} and goes on with it. */
    void decide(PendingHandshake pending, Hello hello, Handshake.Proof proof);
  }

  void accept(Link link, Admission admission) {
    accept(link, jobsDoor, admission);
  }

  void accept(Link link, Door door, Admission admission) {
    if (door.unproven.size() >= door.maxUnproven) {
      // The oldest goes, so that idle strangers cannot lock out those who have the secret.
      door.unproven.getFirst().close();
    }
    PendingHandshake pending = begin(link, door);
    door.unproven.add(pending);
    negotiation.listen(pending, hello -> challenge(pending, hello, door, admission));
  }

  private void challenge(PendingHandshake pending, Hello hello, Door door, Admission admission) {
    if (door.forClients != (hello.purpose() == Purpose.CLIENT)) {
      pending.refuse(
          Handshake.Kind.FINAL,
          door.forClients
              ? "this port is for clients alone"
              : "this port is the job's own; clients use that of ORIEL_CLIENT_LISTEN");
      return;
    }
    Secret secret = door.secret;
    String variable = door.forClients ? "ORIEL_CLIENT_SECRET" : "ORIEL_SECRET";
    String nonce = Secret.nonce();
    String binding = pending.binding();
    pending.send(new Handshake.Challenge(nonce));
    pending.expect(
        Handshake.Proof.class,
        proof -> {
          if (!secret.accepts(proof.mac(), hello.statement(true, nonce, binding))) {
            String relay = binding.isEmpty() ? "" : ", and that no proxy on the way ends TLS";
            pending.refuse(
                Handshake.Kind.FINAL, "its secret is different; check " + variable + relay);
            return;
          }
          pending.ownMac = secret.prove(hello.statement(false, nonce, binding));
          if (hello.token() != 0 && hello.token() != addressBook.token()) {
            pending.refuse(Handshake.Kind.VACATED, "another process has its address");
            return;
          }
          boolean isRank = !door.forClients && !hello.isFromObserver();
          String mismatch = door.forClients ? null : mismatch(hello);
          if (mismatch == null) {
            mismatch = negotiation.disagreement(pending.link, hello.encryption(), isRank);
          }
          if (mismatch != null) {
            pending.refuse(Handshake.Kind.FINAL, mismatch);
            return;
          }
          if (!door.forClients && hello.isFromObserver()) {
            // It keeps a stranger's limits, and nothing more is read from it.
            pending.send(new Handshake.Proof(pending.ownMac));
            pending.sendBody(subject.snapshot(hello.toRank() == Hello.NO_RANK));
            pending.closeWhenSent();
            return;
          }
          door.unproven.remove(pending);
          pending.inbox.trust();
          admission.decide(pending, hello, new Handshake.Proof(pending.ownMac));
        });
  }

  private @Nullable String mismatch(Hello hello) {
    if (hello.isFromObserver()) {
      return hello.toRank() == Hello.NO_RANK ? null : wrongAddressee(hello);
    } else if (!hello.job().equals(settings.job())) {
      return "it belongs to job '%s', not '%s'".formatted(settings.job(), hello.job());
    } else if (hello.fromRank() < 0
        || (hello.purpose() == Purpose.JOIN
            && hello.fromRank() >= Math.min(hello.size(), PeerIds.MAX_RANKS))) {
      return "its job has no rank " + hello.fromRank();
    } else if (isForRendezvous(hello.purpose())) {
      return null;
    }
    return PeerIds.rank(hello.fromRank()) == settings.rank()
        ? "rank " + settings.rank() + " is already taken"
        : wrongAddressee(hello);
  }

  private static boolean isForRendezvous(Purpose purpose) {
    return purpose == Purpose.JOIN || purpose == Purpose.SEEK;
  }

  private @Nullable String wrongAddressee(Hello hello) {
    return hello.toRank() >= 0 && PeerIds.rank(hello.toRank()) == settings.rank()
        ? null
        : "it is rank %d, not rank %d".formatted(settings.rank(), hello.toRank());
  }

  private PendingHandshake begin(Link link, Door door) {
    var pending =
        new PendingHandshake(
            link,
            chunks,
            clock.getAsLong() + settings.failureTimeout().toNanos(),
            ended -> forget(ended, door));
    open.put(link, pending);
    return pending;
  }

  private void forget(PendingHandshake pending, Door door) {
    open.remove(pending.link.carrier());
    door.unproven.remove(pending);
  }
}
