package dev.oriel.wire;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.oriel.Encryption;
import dev.oriel.proto.Endpoint;
import dev.oriel.proto.Hello;
import dev.oriel.proto.Member;
import dev.oriel.proto.Refusal;
import dev.oriel.proto.Seat;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Handshake messages to and from protobuf. */
public final class HandshakeCodec {
  private HandshakeCodec() {}

  public static byte[] encode(Handshake message) {
    var out = dev.oriel.proto.Handshake.newBuilder();
    switch (message) {
      case Handshake.Hello m ->
          out.getHelloBuilder()
              .setVersion(m.version())
              .setJob(m.job())
              .setSize(m.size())
              .setFromRank(m.fromRank())
              .setToRank(m.toRank())
              .setPurpose(Hello.Purpose.valueOf(m.purpose().name()))
              .setToken(m.token())
              .setEncryption(Hello.Encryption.valueOf(m.encryption().name()))
              .setNonce(ByteString.fromHex(m.nonce()));
      case Handshake.StartTls m -> out.getHelloBuilder().setVersion(m.version()).setStartTls(true);
      case Handshake.Challenge m ->
          out.getChallengeBuilder().setNonce(ByteString.fromHex(m.nonce()));
      case Handshake.Proof m -> out.getProofBuilder().setMac(ByteString.fromHex(m.mac()));
      case Handshake.Refusal m ->
          out.getRefusalBuilder()
              .setKind(Refusal.Kind.valueOf(m.kind().name()))
              .setReason(m.reason())
              .setMac(ByteString.fromHex(m.mac()));
      case Handshake.Share m -> out.getShareBuilder().addAllTicket(m.ticket());
      case Handshake.Member m -> out.setMember(encode(m));
      case Handshake.Queued _ -> out.getQueuedBuilder();
      case Handshake.Seek m -> out.getSeekBuilder().addAllRanks(m.ranks());
      case Handshake.Found m -> out.getFoundBuilder().addAllSeats(encode(m.seats()));
      case Handshake.Welcome m ->
          out.getWelcomeBuilder()
              .addAllSeats(encode(m.seats()))
              .addAllContexts(m.contexts())
              .setMore(m.more());
      case Handshake.Absent m -> out.getAbsentBuilder().setRanks(m.ranks());
      case Handshake.Directory m ->
          out.getDirectoryBuilder()
              .addAllMembers(m.members().stream().map(HandshakeCodec::encode).toList());
    }
    return out.build().toByteArray();
  }

  private static List<Seat> encode(List<Handshake.Seat> seats) {
    return seats.stream().map(HandshakeCodec::encode).toList();
  }

  static Seat encode(Handshake.Seat seat) {
    return Seat.newBuilder().setPeer(seat.peer()).setMember(encode(seat.member())).build();
  }

  private static Member encode(Handshake.Member member) {
    var out =
        Member.newBuilder().setHost(member.host()).setToken(member.token()).setPid(member.pid());
    member.endpoints().forEach((transport, at) -> out.addEndpoints(encode(transport, at)));
    return out.build();
  }

  static Endpoint encode(String transport, InetSocketAddress at) {
    return Endpoint.newBuilder()
        .setTransport(transport)
        .setAddress(ByteString.copyFrom(at.getAddress().getAddress()))
        .setPort(at.getPort())
        .build();
  }

  public static Handshake decode(byte[] bytes) {
    try {
      return decode(dev.oriel.proto.Handshake.parseFrom(bytes));
    } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
      throw new ProtocolViolation(ProtocolViolation.FOREIGN, e);
    }
  }

  private static Handshake decode(dev.oriel.proto.Handshake in) {
    return switch (in.getBodyCase()) {
      case HELLO -> {
        Hello m = in.getHello();
        if (m.getStartTls()) {
          yield new Handshake.StartTls(m.getVersion());
        }
        yield new Handshake.Hello(
            m.getVersion(),
            m.getJob(),
            m.getSize(),
            m.getFromRank(),
            m.getToRank(),
            Handshake.Purpose.valueOf(m.getPurpose().name()),
            m.getToken(),
            hex(m.getNonce()),
            Encryption.valueOf(m.getEncryption().name()));
      }
      case CHALLENGE -> new Handshake.Challenge(hex(in.getChallenge().getNonce()));
      case PROOF -> new Handshake.Proof(hex(in.getProof().getMac()));
      case REFUSAL -> {
        Refusal m = in.getRefusal();
        boolean known = m.getKind() != Refusal.Kind.UNRECOGNIZED;
        yield new Handshake.Refusal(
            known ? Handshake.Kind.valueOf(m.getKind().name()) : Handshake.Kind.FINAL,
            m.getReason(),
            hex(m.getMac()));
      }
      case SHARE -> new Handshake.Share(in.getShare().getTicketList());
      case MEMBER -> decode(in.getMember());
      case QUEUED -> new Handshake.Queued();
      case SEEK -> new Handshake.Seek(in.getSeek().getRanksList());
      case FOUND -> new Handshake.Found(decode(in.getFound().getSeatsList()));
      case WELCOME -> {
        var m = in.getWelcome();
        yield new Handshake.Welcome(decode(m.getSeatsList()), m.getContextsList(), m.getMore());
      }
      case ABSENT -> new Handshake.Absent(in.getAbsent().getRanks());
      case DIRECTORY ->
          new Handshake.Directory(
              in.getDirectory().getMembersList().stream().map(HandshakeCodec::decode).toList());
      case BODY_NOT_SET -> throw new IllegalArgumentException("the kind of message is unknown");
    };
  }

  private static List<Handshake.Seat> decode(List<Seat> seats) {
    return seats.stream().map(HandshakeCodec::decode).toList();
  }

  static Handshake.Seat decode(Seat seat) {
    if (seat.getPeer() < 0) {
      throw new IllegalArgumentException("a peer's id is out of range");
    }
    return new Handshake.Seat(seat.getPeer(), decode(seat.getMember()));
  }

  private static Handshake.Member decode(Member member) {
    var endpoints = new HashMap<String, InetSocketAddress>();
    member.getEndpointsList().forEach(each -> endpoints.put(each.getTransport(), decode(each)));
    return new Handshake.Member(
        member.getHost(), Map.copyOf(endpoints), member.getToken(), member.getPid());
  }

  static InetSocketAddress decode(Endpoint endpoint) {
    try {
      InetAddress address = InetAddress.getByAddress(endpoint.getAddress().toByteArray());
      return new InetSocketAddress(address, endpoint.getPort());
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("an address has the wrong length", e);
    }
  }

  private static String hex(ByteString bytes) {
    return HexFormat.of().formatHex(bytes.toByteArray());
  }
}
