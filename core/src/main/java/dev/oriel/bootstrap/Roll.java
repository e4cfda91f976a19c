package dev.oriel.bootstrap;

import dev.oriel.Transport;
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
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The list of the job's members. Rank 0 collects it and hands it to everybody, after which rank 0
 * is no longer special. The caller holds the engine lock.
 */
public final class Roll {
  private static final int MEMBERS_PER_MESSAGE = 256;
  private static final int MAX_LISTED = 20;

  private final Settings settings;
  private final Conversations conversations;
  private final List<Member> members = new ArrayList<>();

  /** At rank 0: who has come. */
  private final Map<Integer, Member> arrivals = new HashMap<>();

  private final Map<Integer, Conversation> waiting = new HashMap<>();

  /** Elsewhere: how the latest attempt to report stands. */
  private boolean admitted;

  private @Nullable Conversation attempt;
  private @Nullable String setback;
  private @Nullable String refusal;

  public Roll(Settings settings, Conversations conversations) {
    this.settings = settings;
    this.conversations = conversations;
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

  /** Reports to rank 0 over a new link. */
  public void report(Link link, InetAddress rankZero, Member own) {
    admitted = false;
    setback = null;
    refusal = null;
    if (attempt != null) {
      attempt.close();
    }
    Conversation conversation =
        conversations.dial(
            link,
            0,
            true,
            (trusted, _) -> {
              admitted = true;
              trusted.deadline = Conversation.NO_DEADLINE;
              // A rank on rank 0's host is wherever each of the others finds rank 0.
              trusted.send(rankZero.isLoopbackAddress() ? own : placed(own, localAddress(link)));
              expectDirectory(trusted, rankZero);
            });
    attempt = conversation;
    conversation.onBroken = reason -> setback = reason;
    conversation.onRefusal = answer -> refusal = answer.reason();
  }

  /** Returns whether rank 0 has accepted the latest report. */
  public boolean isAdmitted() {
    return admitted;
  }

  /** Returns why the latest report failed, if another might succeed. */
  public @Nullable String setback() {
    return setback;
  }

  /** Returns why rank 0 will not have this rank. */
  public @Nullable String refusal() {
    return refusal;
  }

  /** Tells those who came which ranks did not, and returns the same words. */
  public String giveUp() {
    var missing =
        IntStream.range(0, settings.size())
            .filter(rank -> !arrivals.containsKey(rank))
            .boxed()
            .toList();
    String more =
        missing.size() > MAX_LISTED ? " and " + (missing.size() - MAX_LISTED) + " more" : "";
    String reason =
        "ranks %s%s of %d did not join within %s s"
            .formatted(
                missing.subList(0, Math.min(missing.size(), MAX_LISTED)),
                more,
                settings.size(),
                settings.joinTimeout().toMillis() / 1000.0);
    refusal = reason;
    waiting.values().forEach(conversation -> conversation.refuse(Handshake.Kind.FINAL, reason));
    return reason;
  }

  void admit(Conversation conversation, int rank, Handshake.Proof proof) {
    if (refusal != null || isComplete() || settings.rank() != 0 || waiting.containsKey(rank)) {
      conversation.refuse(
          Handshake.Kind.FINAL, refusal != null ? refusal : "rank " + rank + " is already taken");
      return;
    }
    waiting.put(rank, conversation);
    conversation.onBroken =
        _ -> {
          waiting.remove(rank);
          arrivals.remove(rank);
        };
    conversation.send(proof);
    conversation.expect(
        Member.class,
        member -> {
          if (HandshakeCodec.encode(member).length > Frame.MAX_COPIED / MEMBERS_PER_MESSAGE) {
            throw new ProtocolViolation("its addresses would not fit the directory");
          }
          conversation.deadline = Conversation.NO_DEADLINE;
          arrive(rank, member);
        });
  }

  private void arrive(int rank, Member member) {
    arrivals.put(rank, member);
    if (arrivals.size() < settings.size()) {
      return;
    }
    IntStream.range(0, settings.size()).mapToObj(arrivals::get).forEach(members::add);
    for (Conversation conversation : waiting.values()) {
      for (int i = 0; i < members.size(); i += MEMBERS_PER_MESSAGE) {
        conversation.send(
            new Handshake.Directory(
                members.subList(i, Math.min(members.size(), i + MEMBERS_PER_MESSAGE))));
      }
      conversation.closeWhenSent();
    }
    members.replaceAll(each -> placed(each, InetAddress.getLoopbackAddress()));
    waiting.clear();
    arrivals.clear();
  }

  private void expectDirectory(Conversation conversation, InetAddress rankZero) {
    members.clear();
    expectMore(conversation, rankZero);
  }

  private void expectMore(Conversation conversation, InetAddress rankZero) {
    conversation.expect(
        Handshake.Directory.class,
        directory -> {
          if (members.size() + directory.members().size() > settings.size()) {
            throw new ProtocolViolation("it listed more than " + settings.size() + " ranks");
          }
          directory.members().forEach(member -> members.add(placed(member, rankZero)));
          if (isComplete()) {
            conversation.close();
          } else {
            expectMore(conversation, rankZero);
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
