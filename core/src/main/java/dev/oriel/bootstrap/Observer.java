package dev.oriel.bootstrap;

import static dev.oriel.wire.ProtocolViolation.FOREIGN;

import dev.oriel.config.Rendezvous;
import dev.oriel.config.Secret;
import dev.oriel.config.Settings;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Hello;
import dev.oriel.wire.HandshakeCodec;
import dev.oriel.wire.ProtocolViolation;
import dev.oriel.wire.Snapshot;
import dev.oriel.wire.SnapshotCodec;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Map;

/** Asks ranks for their snapshots, from outside the job. Its calls block, and may overlap. */
public final class Observer {
  /** The other end has answered, but is no rank of this job or will not have this observer. */
  public static final class RefusedException extends IOException {
    private static final long serialVersionUID = 1;

    public RefusedException(String reason) {
      super(reason);
    }
  }

  public static final int ANY_RANK = Hello.NO_RANK;

  private static final int MAX_SNAPSHOT_BYTES = 64 << 20;

  private final Rendezvous rendezvous;
  private final Secret secret;

  /** Takes the secret from the variables, or else from where a rank would. */
  public Observer(String rendezvous, Map<String, String> variables) {
    this.rendezvous = Rendezvous.parse(rendezvous, false);
    this.secret = Settings.secret(variables, this.rendezvous);
  }

  public Rendezvous rendezvous() {
    return rendezvous;
  }

  /**
   * Returns what the rank at an address says of itself.
   *
   * @param rank the one expected there, or {@link #ANY_RANK} to be told all ranks' addresses too
   * @throws SocketTimeoutException if the rank kept this observer waiting for the limit in all
   */
  public Snapshot ask(InetSocketAddress address, int rank, Duration limit) throws IOException {
    var hello =
        new Hello(
            Frame.PROTOCOL_VERSION,
            "",
            0,
            Hello.NO_RANK,
            rank,
            Handshake.Purpose.LINK,
            0,
            Secret.nonce());
    try (var socket = new Socket(Proxy.NO_PROXY)) {
      var line = new Line(socket, limit.toNanos());
      line.connect(address);
      line.send(hello);
      String challenge = line.expect(Handshake.Challenge.class).nonce();
      line.send(new Handshake.Proof(secret.prove(hello.statement(true, challenge))));
      if (!secret.accepts(
          line.expect(Handshake.Proof.class).mac(), hello.statement(false, challenge))) {
        throw new RefusedException(PendingHandshake.UNPROVEN);
      }
      return SnapshotCodec.decode(line.body());
    } catch (ProtocolViolation _) {
      throw new RefusedException(FOREIGN);
    }
  }

  /** Frames on a blocking socket, whose waits share one limit. */
  private static final class Line {
    private final Socket socket;
    private long nanosLeft;

    Line(Socket socket, long limitNanos) {
      this.socket = socket;
      this.nanosLeft = limitNanos;
    }

    void connect(InetSocketAddress address) throws IOException {
      socket.setTcpNoDelay(true);
      long start = System.nanoTime();
      socket.connect(address, millisLeft());
      nanosLeft -= System.nanoTime() - start;
    }

    void send(Handshake message) throws IOException {
      byte[] body = HandshakeCodec.encode(message);
      var frame = ByteBuffer.wrap(new byte[Frame.HEADER_BYTES + body.length]);
      frame.order(ByteOrder.LITTLE_ENDIAN).putLong(Frame.head(Frame.CONTROL, body.length, 0));
      socket.getOutputStream().write(frame.put(Frame.HEADER_BYTES, body).array());
    }

    <T extends Handshake> T expect(Class<T> kind) throws IOException {
      Handshake message =
          HandshakeCodec.decode(frame(Frame.CONTROL, PendingHandshake.MAX_UNTRUSTED_BYTES));
      if (!kind.isInstance(message)) {
        throw new RefusedException(message instanceof Handshake.Refusal no ? no.reason() : FOREIGN);
      }
      return kind.cast(message);
    }

    byte[] body() throws IOException {
      var body = new ByteArrayOutputStream();
      byte[] piece;
      do {
        piece = frame(Frame.BODY, Math.min(Frame.MAX_LENGTH, MAX_SNAPSHOT_BYTES - body.size()));
        body.write(piece);
      } while (piece.length > 0);
      return body.toByteArray();
    }

    private byte[] frame(int kind, int maxBytes) throws IOException {
      long head =
          ByteBuffer.wrap(read(Frame.HEADER_BYTES)).order(ByteOrder.LITTLE_ENDIAN).getLong();
      if (Frame.kind(head) != kind || Frame.length(head) > maxBytes) {
        throw new RefusedException(FOREIGN);
      }
      return read(Frame.length(head));
    }

    private byte[] read(int length) throws IOException {
      byte[] bytes = new byte[length];
      for (int at = 0; at < length; ) {
        socket.setSoTimeout(millisLeft());
        long start = System.nanoTime();
        int read = socket.getInputStream().read(bytes, at, length - at);
        nanosLeft -= System.nanoTime() - start;
        if (read < 0) {
          throw new EOFException("it closed the connection");
        }
        at += read;
      }
      return bytes;
    }

    private int millisLeft() throws SocketTimeoutException {
      if (nanosLeft <= 0) {
        throw new SocketTimeoutException();
      }
      return Math.clamp(nanosLeft / 1_000_000, 1, Integer.MAX_VALUE);
    }
  }
}
