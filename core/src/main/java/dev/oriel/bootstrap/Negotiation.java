package dev.oriel.bootstrap;

import dev.oriel.Encryption;
import dev.oriel.spi.Link;
import dev.oriel.tls.Tls;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Challenge;
import dev.oriel.wire.Handshake.Hello;
import dev.oriel.wire.Handshake.StartTls;
import dev.oriel.wire.ProtocolViolation;
import java.io.IOException;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The opening of a handshake, which settles the protocol's version and whether there is TLS.
 *
 * <p>There is if either end wants it: behind a forwarded port, only one of them sees that the
 * connection leaves the host. Even an end that is set to {@code never} goes along, so that the two
 * can prove the secret, and the refusal which follows can be believed.
 */
final class Negotiation {
  static final StartTls START_TLS = new StartTls(Frame.PROTOCOL_VERSION);

  private final Encryption own;
  private @Nullable Tls tls;

  Negotiation(Encryption own) {
    this.own = own;
  }

  /** At the dialer: says hello, and awaits the challenge. */
  void greet(PendingHandshake pending, Hello hello, Consumer<Challenge> onChallenge) {
    boolean wanted = wantsTls(pending.link);
    pending.send(wanted ? START_TLS : hello);
    pending.expect(
        Handshake.class,
        answer -> {
          if (answer instanceof StartTls) {
            pending.startTls(
                tls(),
                true,
                () -> {
                  pending.send(hello);
                  pending.expect(Challenge.class, onChallenge);
                });
          } else if (answer instanceof Challenge challenge && !wanted) {
            onChallenge.accept(challenge);
          } else {
            throw new ProtocolViolation(ProtocolViolation.FOREIGN);
          }
        });
  }

  /** At the acceptor: awaits the hello. */
  void listen(PendingHandshake pending, Consumer<Hello> onHello) {
    pending.expect(
        Handshake.class,
        first -> {
          int version =
              switch (first) {
                case Hello hello -> hello.version();
                case StartTls(int asked) -> asked;
                default -> throw new ProtocolViolation(ProtocolViolation.FOREIGN);
              };
          if (version != Frame.PROTOCOL_VERSION) {
            String reason =
                "it speaks protocol version %d, not version %d; all ranks need the same release of Oriel"
                    .formatted(Frame.PROTOCOL_VERSION, version);
            pending.refuse(Handshake.Kind.FINAL, reason);
          } else if (first instanceof Hello hello && !wantsTls(pending.link)) {
            onHello.accept(hello);
          } else if (pending.link.isEncrypted()) {
            throw new ProtocolViolation(ProtocolViolation.FOREIGN);
          } else {
            pending.send(START_TLS);
            pending.startTls(tls(), false, () -> listen(pending, onHello));
          }
        });
  }

  /**
   * Returns why a dialer's setting rules it out, or null. Ranks must agree even where it makes no
   * difference yet, or a job could start whose later links fail.
   */
  @Nullable String disagreement(Link link, Encryption theirs, boolean isRank) {
    boolean refusesTls = own == Encryption.NEVER || theirs == Encryption.NEVER;
    return theirs != own && (isRank || (refusesTls && link.isEncrypted()))
        ? "its ORIEL_ENCRYPTION is %s, not %s".formatted(name(own), name(theirs))
        : null;
  }

  /** Returns whether this end must have TLS on a link that lacks it. */
  boolean wantsTls(Link link) {
    try {
      return !link.isEncrypted()
          && (own == Encryption.ALWAYS || (own == Encryption.AUTO && link.isExposed()));
    } catch (IOException _) {
      return true;
    }
  }

  Tls tls() {
    if (tls == null) {
      tls = new Tls();
    }
    return tls;
  }

  private static String name(Encryption encryption) {
    return encryption.name().toLowerCase(Locale.ROOT);
  }
}
