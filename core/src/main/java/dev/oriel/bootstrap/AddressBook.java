package dev.oriel.bootstrap;

import dev.oriel.Transport;
import dev.oriel.config.Settings;
import dev.oriel.spi.Link;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Member;
import dev.oriel.wire.HandshakeCodec;
import dev.oriel.wire.ProtocolViolation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The list of the job's members. Rank 0 collects it and hands it to everybody, after which rank 0
 * is no longer special. The caller holds the engine lock.
 */
public final class AddressBook {
  private static final int MEMBERS_PER_MESSAGE = 256;
  private static final int MAX_LISTED = 20;
  private static final int MAX_REASON_CHARS = 2000;

  private final Settings settings;
  private final Handshaker handshaker;
  private final List<Member> members = new ArrayList<>();

  /** At rank 0: who has come. */
  private final Map<Integer, Member> arrivals = new HashMap<>();

  private final Map<Integer, PendingHandshake> waiting = new HashMap<>();

  /** At rank 0: the ranks that came and went, with the reasons. */
  private final TreeMap<Integer, String> lost = new TreeMap<>();

  /** At rank 0: who has heard that the job is off. */
  private final Set<Integer> told = new HashSet<>();

  /** Elsewhere: how the latest attempt to report stands. */
  private boolean admitted;

  private @Nullable PendingHandshake attempt;
  private @Nullable String setback;
  private @Nullable String refusal;
  private boolean refusalIsProven;
  private @Nullable String absent;

  public AddressBook(Settings settings, Handshaker handshaker) {
    this.settings = settings;
    this.handshaker = handshaker;
  }

  public boolean isComplete() {
    return members.size() == settings.size();
  }

  public Member member(int rank) {
    return members.get(rank);
  }

  /** Returns where each rank listens for TCP, or nothing until all have joined. */
  public List<InetSocketAddress> tcpEndpoints() {
    var endpoints = new ArrayList<InetSocketAddress>();
    for (int rank = 0; isComplete() && rank < members.size(); rank++) {
      InetSocketAddress endpoint = members.get(rank).endpoints().get(Transport.TCP.name());
      endpoints.add(
          endpoint != null ? endpoint : new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }
    return endpoints;
  }

  /** Counts rank 0 itself in. */
  public void open(Member own) {
    arrive(0, own);
  }

  /** Reports to rank 0 over a new link, with a {@link Member} or else a refusal to be one. */
  public void report(Link link, InetAddress rankZero, Handshake own) {
    admitted = false;
    setback = null;
    refusal = null;
    if (attempt != null) {
      attempt.close();
    }
    PendingHandshake pending =
        handshaker.dial(
            link,
            0,
            true,
            trusted -> {
              admitted = true;
              trusted.deadline = PendingHandshake.NO_DEADLINE;
              if (own instanceof Member member) {
                // A rank on rank 0's host is wherever each of the others finds rank 0.
                trusted.send(
                    rankZero.isLoopbackAddress() ? member : placed(member, localAddress(link)));
                members.clear();
                expectDirectory(trusted, rankZero);
              } else {
                trusted.onClosed = () -> setback = "this rank has withdrawn";
                trusted.send(own);
                trusted.closeWhenSent();
              }
            });
    attempt = pending;
    pending.onBroken = reason -> setback = reason;
    pending.onRefusal =
        answer -> {
          refusal = answer.reason();
          refusalIsProven = pending.isOthersMac.test(answer.mac());
        };
  }

  /** Returns whether rank 0 has accepted the latest report. */
  public boolean isAdmitted() {
    return admitted;
  }

  /** Returns why the latest report broke off. */
  public @Nullable String setback() {
    return setback;
  }

  /** Returns why rank 0 will not have this rank. */
  public @Nullable String refusal() {
    return refusal;
  }

  /** Returns whether the refusal came from a process that knows the job's secret. */
  public boolean isRefusalProven() {
    return refusalIsProven;
  }

  /** Returns the missing ranks in words, as far as rank 0 has told this one. */
  public @Nullable String absent() {
    return absent;
  }

  /** At rank 0: tells those who came which ranks have not, and returns the same words. */
  public String callAbsent() {
    var missing =
        IntStream.range(0, settings.size())
            .filter(rank -> !arrivals.containsKey(rank))
            .boxed()
            .toList();
    String more =
        missing.size() > MAX_LISTED ? " and " + (missing.size() - MAX_LISTED) + " more" : "";
    String ranks =
        "ranks %s%s of %d"
            .formatted(
                missing.subList(0, Math.min(missing.size(), MAX_LISTED)), more, settings.size());
    arrived().forEach(pending -> pending.send(new Handshake.Absent(ranks)));
    return ranks;
  }

  /** At rank 0: returns what became of a rank that came and went, unless it has come back. */
  public @Nullable String loss() {
    return lost.isEmpty() ? null : lost.firstEntry().getValue();
  }

  /** At rank 0: tells those who came, and those who will, why the job is off. */
  public void giveUp(String reason) {
    refusal = reason;
    told.addAll(waiting.keySet());
    arrived().forEach(pending -> pending.refuse(Handshake.Kind.FINAL, reason));
  }

  public boolean hasToldAll() {
    return told.size() == settings.size() - 1;
  }

  private List<PendingHandshake> arrived() {
    return arrivals.keySet().stream().filter(waiting::containsKey).map(waiting::get).toList();
  }

  void admit(PendingHandshake pending, int rank, Handshake.Proof proof) {
    if (refusal != null && !told.add(rank)) {
      // It knows, and so is trying again. The next rank 0 will answer it.
      pending.close();
      return;
    } else if (isComplete() || settings.rank() != 0 || waiting.containsKey(rank)) {
      pending.refuse(Handshake.Kind.FINAL, "rank " + rank + " is already taken");
      return;
    }
    waiting.put(rank, pending);
    lost.remove(rank);
    pending.onBroken =
        reason -> {
          waiting.remove(rank);
          arrivals.remove(rank);
          String brief = reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS));
          lost.put(rank, "rank " + rank + " left before all had joined: " + brief);
        };
    pending.send(proof);
    pending.expect(
        Member.class,
        member -> {
          if (HandshakeCodec.encode(member).length > Frame.MAX_COPIED / MEMBERS_PER_MESSAGE) {
            throw new ProtocolViolation("its addresses would not fit the directory");
          }
          pending.deadline = PendingHandshake.NO_DEADLINE;
          if (refusal != null) {
            pending.refuse(Handshake.Kind.FINAL, refusal);
          } else {
            arrive(rank, member);
          }
        });
  }

  private void arrive(int rank, Member member) {
    arrivals.put(rank, member);
    if (arrivals.size() < settings.size()) {
      return;
    }
    IntStream.range(0, settings.size()).mapToObj(arrivals::get).forEach(members::add);
    for (PendingHandshake pending : waiting.values()) {
      for (int i = 0; i < members.size(); i += MEMBERS_PER_MESSAGE) {
        pending.send(
            new Handshake.Directory(
                members.subList(i, Math.min(members.size(), i + MEMBERS_PER_MESSAGE))));
      }
      pending.closeWhenSent();
    }
    members.replaceAll(each -> placed(each, InetAddress.getLoopbackAddress()));
    waiting.clear();
    arrivals.clear();
  }

  private void expectDirectory(PendingHandshake pending, InetAddress rankZero) {
    pending.expect(
        Handshake.class,
        message -> {
          switch (message) {
            case Handshake.Absent(String ranks) -> absent = ranks;
            case Handshake.Directory(List<Member> more) -> {
              if (members.size() + more.size() > settings.size()) {
                throw new ProtocolViolation("it listed more than " + settings.size() + " ranks");
              }
              more.forEach(member -> members.add(placed(member, rankZero)));
            }
            default -> throw new ProtocolViolation(ProtocolViolation.FOREIGN);
          }
          if (isComplete()) {
            pending.close();
          } else {
            expectDirectory(pending, rankZero);
          }
        });
  }

  /** Fills in the address of each endpoint that listens on all of its host's. */
  private static Member placed(Member member, InetAddress address) {
    if (member.endpoints().values().stream().noneMatch(at -> at.getAddress().isAnyLocalAddress())) {
      return member;
    }
    var endpoints = new HashMap<>(member.endpoints());
    endpoints.replaceAll(
        (_, at) ->
            at.getAddress().isAnyLocalAddress()
                ? new InetSocketAddress(address, at.getPort())
                : at);
    return new Member(member.host(), endpoints);
  }

  private static InetAddress localAddress(Link link) {
    try {
      return link.localAddress();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
