package dev.oriel.wire;

import dev.oriel.Encryption;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A message of handshake.proto, which documents each. Nonces and proofs are in hexadecimal. */
public sealed interface Handshake {
  record Hello(
      int version,
      String job,
      int size,
      int fromRank,
      int toRank,
      Purpose purpose,
      long token,
      String nonce,
      Encryption encryption)
      implements Handshake {
    /**
     * Returns what one end of this one connection between two ranks of one job proves.
     *
     * @param binding what identifies the TLS session, or nothing on a plain connection
     */
    public String statement(boolean dialer, String challenge, String binding) {
      // The job's name goes last, because it alone can contain the separator.
      return Stream.of(
              dialer ? "dialer" : "acceptor",
              version,
              size,
              fromRank,
              toRank,
              purpose,
              token,
              nonce,
              encryption,
              challenge,
              binding,
              job)
          .map(Object::toString)
          .collect(Collectors.joining("\n"));
    }

    /** As the dialer's rank, an observer. As the rank that an observer dials, whichever answers. */
    public static final int NO_RANK = -1;

    public boolean isFromObserver() {
      return fromRank == NO_RANK;
    }
  }

  enum Purpose {
    LINK,
    JOIN,
    PROBE,
    SEEK,
    WELCOME,
    CLIENT
  }

  record StartTls(int version) implements Handshake {}

  record Challenge(String nonce) implements Handshake {}

  record Proof(String mac) implements Handshake {}

  record Share(List<Long> ticket) implements Handshake {}

  record Refusal(Kind kind, String reason, String mac) implements Handshake {}

  enum Kind {
    FINAL,
    SUPERSEDED,
    EXPELLED,
    VACATED,
    TAKEN
  }

  /** One rank, with its address for each transport by name. */
  record Member(long host, Map<String, InetSocketAddress> endpoints, long token, long pid)
      implements Handshake {
    public Member at(Map<String, InetSocketAddress> others) {
      return new Member(host, others, token, pid);
    }
  }

  record Seat(int peer, Member member) {}

  record Queued() implements Handshake {}

  record Seek(List<Integer> ranks) implements Handshake {}

  record Found(List<Seat> seats) implements Handshake {}

  record Welcome(List<Seat> seats, List<Integer> contexts, boolean more) implements Handshake {}

  record Absent(String ranks) implements Handshake {}

  record Directory(List<Member> members) implements Handshake {}
}
