package dev.oriel.bootstrap;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.oriel.spi.Link;
import dev.oriel.tls.Tls;
import dev.oriel.tls.TlsLink;
import dev.oriel.wire.Chunks;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.HandshakeCodec;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.ProtocolViolation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A connection that is still in its handshake: one expected message after another. */
final class PendingHandshake implements Inbox.Handler {
  /** A stranger's longest message. A refusal that names two jobs must fit. */
  static final int MAX_UNTRUSTED_BYTES = 1920;

  static final long NO_DEADLINE = Long.MAX_VALUE;
  static final String UNPROVEN = "it could not prove the job's secret";

  /** Both are replaced when TLS starts. */
  Link link;

  Inbox inbox = new Inbox(MAX_UNTRUSTED_BYTES);
  long deadline;

  /** While this holds, the other end may take the link for open, so this end must not give up. */
  BooleanSupplier committed = () -> false;

  /** Whether it broke off because nobody listens at the address. */
  boolean vacant;

  /** Hears why the handshake broke off. */
  Consumer<String> onBroken = _ -> {};

  /** Runs if the connection is closed, and not handed over. */
  Runnable onClosed = () -> {};

  /** Hears of a refusal, which may come in place of any message. */
  Consumer<Handshake.Refusal> onRefusal = refusal -> onBroken.accept(refusal.reason());

  /** This end's proof for a refusal, once the other end has earned it. */
  String ownMac = "";

  /** Tells whether a refusal's proof is the other end's. */
  Predicate<String> isOthersMac = _ -> false;

  private final Outbox outbox;
  private final Consumer<PendingHandshake> onEnd;
  private @Nullable Consumer<Handshake> next;
  private @Nullable Runnable afterSent;
  private boolean ended;

  PendingHandshake(Link link, Chunks chunks, long deadline, Consumer<PendingHandshake> onEnd) {
    this.link = link;
    this.deadline = deadline;
    this.onEnd = onEnd;
    outbox = new Outbox(chunks, () -> {});
    outbox.connect(link);
    link.watch(true, false);
  }

  void send(Handshake message) {
    outbox.send(0, HandshakeCodec.encode(message));
    link.watch(true, true);
  }

  /** Sends any number of bytes in BODY frames, and an empty one after them. */
  void sendBody(byte[] body) {
    MemorySegment bytes = MemorySegment.ofArray(body);
    int at = 0;
    int length;
    do {
      length = Math.min(body.length - at, Frame.MAX_COPIED);
      outbox.add(Frame.head(Frame.BODY, length, 0), at, bytes, at, length);
      at += length;
    } while (length > 0);
    link.watch(true, true);
  }

  <T extends Handshake> void expect(Class<T> kind, Consumer<T> handler) {
    next =
        message -> {
          if (!kind.isInstance(message)) {
            throw new ProtocolViolation(ProtocolViolation.FOREIGN);
          }
          handler.accept(kind.cast(message));
        };
  }

  /** Goes over to TLS once all is written. Whatever else has come in plain text is dropped. */
  void startTls(Tls tls, boolean dialer, Runnable then) {
    afterSent =
        () -> {
          afterSent = null;
          try {
            link = tls.secure(link, dialer);
          } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
          }
          inbox = new Inbox(MAX_UNTRUSTED_BYTES);
          outbox.connect(link);
          then.run();
          serve();
        };
  }

  /** Returns what ties a proof to this connection's TLS session, or nothing if it has none. */
  String binding() {
    try {
      return link.isEncrypted() ? ((TlsLink) link).binding() : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void refuse(Handshake.Kind kind, String reason) {
    send(new Handshake.Refusal(kind, reason, ownMac));
    closeWhenSent();
  }

  void closeWhenSent() {
    next = null;
    afterSent = this::close;
  }

  /** Gives the link and whatever has been read from it to a new owner, once all is written. */
  void handOverWhenSent(Runnable owner) {
    next = null;
    afterSent =
        () -> {
          end();
          owner.run();
        };
  }

  void serve() {
    try {
      outbox.write();
      if (afterSent == null) {
        inbox.poll(link, this);
      }
      if (!ended) {
        outbox.write();
        if (afterSent != null && outbox.pending() == 0) {
          afterSent.run();
        } else {
          link.watch(afterSent == null, outbox.pending() > 0);
        }
      }
    } catch (IOException | UncheckedIOException | ProtocolViolation e) {
      vacant = isVacant(e);
      breakOff(e.getMessage() != null ? e.getMessage() : e.toString());
    }
  }

  /** The JDK has one exception for a refusal and for the kernel's own time limit. */
  static boolean isVacant(Exception e) {
    return e instanceof ConnectException && !String.valueOf(e.getMessage()).contains("timed out");
  }

  boolean hasEnded() {
    return ended;
  }

  void breakOff(String reason) {
    if (!ended) {
      close();
      onBroken.accept(reason);
    }
  }

  void close() {
    if (!ended) {
      end();
      link.close();
      onClosed.run();
    }
  }

  private void end() {
    ended = true;
    onEnd.accept(this);
  }

  @Override
  public boolean onFrame(long head, long offset, MemorySegment body, long at) {
    if (ended || afterSent != null) {
      return false;
    }
    Consumer<Handshake> handler = next;
    if (handler == null || Frame.kind(head) != Frame.CONTROL) {
      throw new ProtocolViolation(ProtocolViolation.FOREIGN);
    }
    next = null;
    Handshake message =
        HandshakeCodec.decode(body.asSlice(at, Frame.length(head)).toArray(JAVA_BYTE));
    if (message instanceof Handshake.Refusal refusal) {
      close();
      boolean credible = refusal.kind() == Handshake.Kind.FINAL || isOthersMac.test(refusal.mac());
      onRefusal.accept(
          credible ? refusal : new Handshake.Refusal(Handshake.Kind.FINAL, UNPROVEN, ""));
    } else {
      handler.accept(message);
    }
    return true;
  }
}
