package dev.oriel.bootstrap;

import dev.oriel.ErrorClass;
import dev.oriel.config.Secret;
import dev.oriel.config.Settings;
import dev.oriel.spi.Link;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Hello;
import dev.oriel.wire.Handshake.Kind;
import dev.oriel.wire.Handshake.Purpose;
import dev.oriel.wire.Inbox;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * Both ends of the handshake at a rank's port for clients. It has a secret of its own, and yields
 * nothing but a client's link: no place in the job, and no snapshot.
 */
public final class ClientHandshakes {
  /** At a rank: decides on a client that has proved the secret, and takes over its link. */
  public interface Gate {
    boolean isReady();

    boolean hasRoom();

    void admit(Link link, Inbox inbox);
  }

  /** At a client: hears how a handshake has ended. */
  public interface Outcome {
    void onTrusted(Link link, Inbox inbox);

    void onRefused(ErrorClass errorClass, String reason);

    /** Learns of a failure that may pass. */
    void onBroken(String reason);
  }

  private final Settings settings;
  private final Handshaker handshaker;

  /** They are apart from the job's, so that no crowd at this port keeps a rank out. */
  private final SequencedSet<PendingHandshake> unproven = new LinkedHashSet<>();

  public ClientHandshakes(Settings settings, Handshaker handshaker) {
    this.settings = settings;
    this.handshaker = handshaker;
  }

  /** Begins a client's side, towards the process with a token, or with 0 whichever answers. */
  public void dial(Link link, long wanted, Outcome outcome) {
    var hello =
        new Hello(
            Frame.PROTOCOL_VERSION,
            "",
            0,
            Hello.NO_RANK,
            Hello.NO_RANK,
            Purpose.CLIENT,
            wanted,
            Secret.nonce(),
            settings.encryption());
    PendingHandshake pending =
        handshaker.dial(
            link,
            hello,
            trusted ->
                trusted.handOverWhenSent(() -> outcome.onTrusted(trusted.link, trusted.inbox)));
    pending.onBroken = outcome::onBroken;
    pending.onRefusal =
        refusal -> {
          switch (refusal.kind()) {
            case FINAL -> outcome.onRefused(ErrorClass.ACCESS, refusal.reason());
            case TAKEN -> outcome.onRefused(ErrorClass.NO_MEM, refusal.reason());
            default -> outcome.onBroken(refusal.reason());
          }
        };
  }

  /**
   * Begins a rank's side. If more than {@code limit} have yet to prove the secret, the oldest goes.
   */
  public void accept(Link link, Secret secret, int limit, Gate gate) {
    handshaker.accept(
        link,
        new Handshaker.Door(secret, true, unproven, limit + Handshaker.MAX_STRANGERS),
        (pending, hello, proof) -> decide(pending, hello, proof, gate));
  }

  private void decide(PendingHandshake pending, Hello hello, Handshake.Proof proof, Gate gate) {
    if (hello.token() == 0 && !gate.isReady()) {
      pending.refuse(Kind.SUPERSEDED, "it is starting");
    } else if (!gate.hasRoom()) {
      pending.refuse(Kind.TAKEN, "it has as many clients as ORIEL_CLIENT_LIMIT allows");
    } else {

      pending.send(proof);
      pending.handOverWhenSent(() -> gate.admit(pending.link, pending.inbox));
    }
  }
}
