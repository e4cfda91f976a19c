package dev.oriel.bootstrap;

import static dev.oriel.wire.ProtocolViolation.FOREIGN;

import dev.oriel.Encryption;
import dev.oriel.config.Rendezvous;
import dev.oriel.config.Secret;
import dev.oriel.config.Settings;
import dev.oriel.spi.Link;
import dev.oriel.tls.Tls;
import dev.oriel.tls.TlsLink;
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
import java.net.InetAddress;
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
  private final Encryption encryption;

  /** Takes the secret from the variables, or else from where a rank would. */
  public Observer(String rendezvous, Map<String, String> variables) {
    this.rendezvous = Rendezvous.parse(rendezvous, false);
    this.secret = Settings.secret(variables, this.rendezvous);
    this.encryption = Settings.encryption(variables);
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
            Secret.nonce(),
            encryption);
    try (var socket = new Socket(Proxy.NO_PROXY)) {
      var line = new Line(new TimedSocket(socket, address, limit.toNanos()));
      boolean wanted = new Negotiation(encryption).wantsTls(line.link);
      line.send(wanted ? Negotiation.START_TLS : hello);
      Handshake answer = line.receive();
      String binding = "";
      if (wanted || answer instanceof Handshake.StartTls) {
        var _ = as(Handshake.StartTls.class, answer);
        binding = line.startTls();
        line.send(hello);
        answer = line.receive();
      }
      String challenge = as(Handshake.Challenge.class, answer).nonce();
      line.send(new Handshake.Proof(secret.prove(hello.statement(true, challenge, binding))));
      if (!secret.accepts(
          as(Handshake.Proof.class, line.receive()).mac(),
          hello.statement(false, challenge, binding))) {
        throw new RefusedException(PendingHandshake.UNPROVEN);
      }
      return SnapshotCodec.decode(line.body());
    } catch (ProtocolViolation _) {
      throw new RefusedException(FOREIGN);
    }
  }

  private static <T extends Handshake> T as(Class<T> kind, Handshake message) throws IOException {
    if (!kind.isInstance(message)) {
      throw new RefusedException(message instanceof Handshake.Refusal no ? no.reason() : FOREIGN);
    }
    return kind.cast(message);
  }

  /** Frames on a link that blocks. */
  private static final class Line {
    private Link link;

    Line(Link link) {
      this.link = link;
    }

    /** Returns the session's binding. */
    String startTls() throws IOException {
      TlsLink secured = new Tls().secure(link, true);
      link = secured;
      while (!secured.isEstablished()) {
        readSome(ByteBuffer.allocate(0));
      }
      return secured.binding();
    }

    void send(Handshake message) throws IOException {
      byte[] body = HandshakeCodec.encode(message);
      var frame = ByteBuffer.wrap(new byte[Frame.HEADER_BYTES + body.length]);
      frame.order(ByteOrder.LITTLE_ENDIAN).putLong(Frame.head(Frame.CONTROL, body.length, 0));
      link.write(frame.put(Frame.HEADER_BYTES, body).clear());
    }

    Handshake receive() throws IOException {
      return HandshakeCodec.decode(frame(Frame.CONTROL, PendingHandshake.MAX_UNTRUSTED_BYTES));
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
      ByteBuffer bytes = ByteBuffer.wrap(new byte[length]);
      while (bytes.hasRemaining()) {
        readSome(bytes);
      }
      return bytes.array();
    }

    private void readSome(ByteBuffer into) throws IOException {
      if (link.read(into) < 0) {
        throw new EOFException("it closed the connection");
      }
    }
  }

  /** A blocking socket, whose waits share one limit. It takes only buffers that have an array. */
  private static final class TimedSocket implements Link {
    private final Socket socket;
    private long nanosLeft;

    TimedSocket(Socket socket, InetSocketAddress address, long limitNanos) throws IOException {
      this.socket = socket;
      nanosLeft = limitNanos;
      socket.setTcpNoDelay(true);
      long start = System.nanoTime();
      socket.connect(address, millisLeft());
      nanosLeft -= System.nanoTime() - start;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
      socket.setSoTimeout(millisLeft());
      long start = System.nanoTime();
      int read =
          socket
              .getInputStream()
              .read(into.array(), into.arrayOffset() + into.position(), into.remaining());
      nanosLeft -= System.nanoTime() - start;
      into.position(into.position() + Math.max(read, 0));
      return read;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
      byte[] bytes = new byte[source.remaining()];
      source.get(bytes);
      socket.getOutputStream().write(bytes);
      return bytes.length;
    }

    @Override
    public void watch(boolean reads, boolean writes) {}

    @Override
    public InetAddress localAddress() {
      return socket.getLocalAddress();
    }

    @Override
    public boolean isExposed() throws IOException {
      return Link.isElsewhere(socket.getInetAddress());
    }

    @Override
    public void close() {}

    private int millisLeft() throws SocketTimeoutException {
      if (nanosLeft <= 0) {
        throw new SocketTimeoutException();
      }
      return Math.clamp(nanosLeft / 1_000_000, 1, Integer.MAX_VALUE);
    }
  }
}
