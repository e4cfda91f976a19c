package dev.oriel.bootstrap;

import static java.util.Objects.requireNonNull;

import dev.oriel.Transport;
import dev.oriel.config.Secret;
import dev.oriel.config.Settings;
import dev.oriel.spi.Link;
import dev.oriel.wire.Handshake.Member;
import dev.oriel.wire.Handshake.Seat;
import dev.oriel.wire.PeerIds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Where the job's processes are, by peer id. A loopback address stands for this rank's host. It
 * changes under the engine lock, and entries never do, so any thread may read it.
 */
public final class AddressBook {
  private static final InetSocketAddress NOWHERE =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final long token = HexFormat.fromHexDigitsToLong(Secret.nonce(), 0, 16) | 1;
  private final Map<Integer, Member> newcomers = new ConcurrentHashMap<>();
  private volatile List<Member> founders = List.of();
  private volatile int self;
  private volatile boolean complete;

  public AddressBook(Settings settings) {
    self = settings.rank();
  }

  /** Returns this rank's peer id, which is its world rank unless a running job has admitted it. */
  public int self() {
    return self;
  }

  /** Returns the number that tells this rank from any other that has had its address. */
  public long token() {
    return token;
  }

  /** Returns whether this rank is in a job. */
  public boolean isComplete() {
    return complete;
  }

  void found(List<Member> members) {
    founders = List.copyOf(members);
    complete = true;
  }

  /** Takes this rank's place in a running job. */
  public void joinLate(int peer, List<Seat> seats) {
    self = peer;
    seats.forEach(seat -> newcomers.put(seat.peer(), seat.member()));
    complete = true;
  }

  /** Adds a newcomer, as another rank has described it. */
  public void add(Seat seat, int informant) {
    InetAddress there = tcpEndpoint(informant).getAddress();
    newcomers.putIfAbsent(seat.peer(), moved(seat.member(), InetAddress::isLoopbackAddress, there));
  }

  public boolean has(int peer) {
    return (peer >= 0 && peer < founders.size()) || newcomers.containsKey(peer);
  }

  public Member member(int peer) {
    return peer < founders.size() ? founders.get(peer) : requireNonNull(newcomers.get(peer));
  }

  /** Returns the latest process of each world rank that has had one, in the order of the ranks. */
  public IntStream latest() {
    if (newcomers.isEmpty()) {
      return IntStream.range(0, founders.size());
    }
    var byRank = new TreeMap<Integer, Integer>();
    IntStream.concat(
            IntStream.range(0, founders.size()), newcomers.keySet().stream().mapToInt(peer -> peer))
        .forEach(peer -> byRank.merge(PeerIds.rank(peer), peer, Math::max));
    return byRank.values().stream().mapToInt(peer -> peer);
  }

  /** Returns where each world rank listens for TCP, or nothing until this one is in a job. */
  public List<InetSocketAddress> tcpEndpoints() {
    var endpoints = new ArrayList<InetSocketAddress>();
    for (int peer : latest().toArray()) {
      while (endpoints.size() < PeerIds.rank(peer)) {
        endpoints.add(NOWHERE);
      }
      endpoints.add(tcpEndpoint(peer));
    }
    return endpoints;
  }

  /** Returns whether a process has this one's addresses, and so cannot have its ports. */
  public boolean isOnOwnHost(int peer) {
    InetAddress there = tcpEndpoint(peer).getAddress();
    return there.isLoopbackAddress()
        || there.isAnyLocalAddress()
        || there.equals(tcpEndpoint(self).getAddress());
  }

  public InetSocketAddress tcpEndpoint(int peer) {
    return member(peer).endpoints().getOrDefault(Transport.TCP.name(), NOWHERE);
  }

  /** Describes a process to the other end of a link. */
  Seat seatFor(Link link, int peer) {
    return new Seat(peer, moved(member(peer), InetAddress::isLoopbackAddress, localAddress(link)));
  }

  /** Fills in the address of each endpoint that listens on all of its host's. */
  static Member placed(Member member, InetAddress address) {
    return moved(member, InetAddress::isAnyLocalAddress, address);
  }

  private static Member moved(Member member, Predicate<InetAddress> from, InetAddress to) {
    if (from.test(to)
        || member.endpoints().values().stream().noneMatch(at -> from.test(at.getAddress()))) {
      return member;
    }
    var endpoints = new HashMap<>(member.endpoints());
    endpoints.replaceAll(
        (_, at) -> from.test(at.getAddress()) ? new InetSocketAddress(to, at.getPort()) : at);
    return member.at(endpoints);
  }

  static InetAddress localAddress(Link link) {
    try {
      return link.localAddress();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
