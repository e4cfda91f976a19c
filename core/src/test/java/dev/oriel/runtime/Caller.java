package dev.oriel.runtime;

import dev.oriel.Encryption;
import dev.oriel.Transport;
import dev.oriel.config.Proofs;
import dev.oriel.spi.Link;
import dev.oriel.spi.Network;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Hello;
import dev.oriel.wire.HandshakeCodec;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The other end of one handshake with a {@link LoneRank}. */
final class Caller {
  static final Handshake.Member MEMBER =
      new Handshake.Member(
          0, Map.of("TCP", new InetSocketAddress(InetAddress.getLoopbackAddress(), 1)), 0, 0);

  private static final byte TLS_HANDSHAKE_RECORD = 0x16;

  final ScriptedLink link = new ScriptedLink();
  final List<Handshake> heard = new ArrayList<>();

  /** What it was sent as an observer. */
  final ByteArrayOutputStream snapshot = new ByteArrayOutputStream();

  private final LoneRank rank;
  private final boolean dials;
  private Hello hello = hello(1, true);
  private String challenge = "";

  private Caller(LoneRank rank, boolean dials) {
    this.rank = rank;
    this.dials = dials;
    link.onWrite = this::hear;
  }

  /** Connects to the rank. */
  static Caller dialling(LoneRank rank) {
    var caller = new Caller(rank, true);
    rank.node.connector.accepted(Transport.TCP, caller.link);
    return caller;
  }

  /** Connects to the rank's port for clients. */
  static Caller dialling(LoneService service) {
    var caller = new Caller(service.rank, true);
    service.port.accepted(caller.link);
    return caller;
  }

  /** Sits where the rank expects rank 0's rendezvous. */
  static Caller reportedTo(LoneRank rank) {
    var caller = new Caller(rank, false);
    rank.node.report.begin(caller.link, InetAddress.getLoopbackAddress(), MEMBER);
    rank.serve(caller.link);
    return caller;
  }

  /** Sits where rank 0, after the rendezvous, expects rank 1. */
  static Caller dialledBy(LoneRank rank) {
    var caller = new Caller(rank, false);
    rank.node.networks.put(Transport.TCP, new Dialler(new ArrayList<>(List.of(caller.link))));
    rank.node.links.peer(1);
    rank.node.connector.dialWanted(0);
    rank.serve(caller.link);
    return caller;
  }

  /** Returns rank 0, at whose rendezvous so many ranks have arrived, itself included. */
  static LoneRank rankZero(int arrivals) {
    return rankZero(new LoneRank(0), arrivals);
  }

  static LoneRank rankZero(LoneRank rank, int arrivals) {
    rank.node.lobby.open(MEMBER);
    for (int other = LoneRank.SIZE - 1; other > LoneRank.SIZE - arrivals; other--) {
      dialling(rank).say(hello(other, true)).prove().say(MEMBER);
    }
    return rank;
  }

  static Hello hello(int fromRank, boolean joining) {
    return new Hello(
        Frame.PROTOCOL_VERSION,
        LoneRank.JOB,
        LoneRank.SIZE,
        fromRank,
        0,
        joining ? Handshake.Purpose.JOIN : Handshake.Purpose.LINK,
        0,
        "00".repeat(16),
        Encryption.AUTO);
  }

  static Hello observing(int toRank) {
    return new Hello(
        Frame.PROTOCOL_VERSION,
        "",
        0,
        Hello.NO_RANK,
        toRank,
        Handshake.Purpose.LINK,
        0,
        "00".repeat(16),
        Encryption.AUTO);
  }

  Caller say(Handshake message) {
    note(message);
    link.feedControl(0, HandshakeCodec.encode(message));
    rank.serve(link);
    return this;
  }

  Caller prove() {
    return say(proof(LoneRank.SECRET));
  }

  Handshake.Proof proof(String secret) {
    return Proofs.of(secret, dials, hello, challenge);
  }

  /** A handshake's messages are small, so each write holds whole frames. */
  private void hear(ByteBuffer bytes) {
    bytes.order(ByteOrder.LITTLE_ENDIAN);
    if (bytes.hasRemaining() && bytes.get(0) == TLS_HANDSHAKE_RECORD) {
      return;
    }
    while (bytes.hasRemaining() && !rank.node.handshaker.isEmpty() && !isHandedOver()) {
      long head = bytes.getLong();
      byte[] body = new byte[Frame.length(head)];
      bytes.position(bytes.position() + Long.BYTES).get(body);
      if (Frame.kind(head) == Frame.BODY) {
        snapshot.writeBytes(body);
      } else {
        heard.add(HandshakeCodec.decode(body));
        note(heard.getLast());
      }
    }
  }

  boolean isHandedOver() {
    return rank.node.links.linked().stream().anyMatch(peer -> link.equals(peer.link()));
  }

  private void note(Handshake message) {
    if (message instanceof Hello said) {
      hello = said;
    } else if (message instanceof Handshake.Challenge(String nonce)) {
      challenge = nonce;
    }
  }

  /** Hands out the given links, and then ones on which nobody answers. */
  record Dialler(List<Link> links) implements Network {
    @Override
    public InetSocketAddress listen(InetSocketAddress address, Consumer<Link> acceptor) {
      return address;
    }

    @Override
    public InetSocketAddress listen(InetSocketAddress address) {
      return address;
    }

    @Override
    public Link dial(InetSocketAddress address) {
      return links.isEmpty() ? new ScriptedLink() : links.removeFirst();
    }

    @Override
    public void wake() {}

    @Override
    public void close() {}
  }
}
