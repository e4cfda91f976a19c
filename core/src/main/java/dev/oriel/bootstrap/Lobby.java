package dev.oriel.bootstrap;

import static java.util.Objects.requireNonNull;

import dev.oriel.config.Settings;
import dev.oriel.spi.Link;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Handshake;
import dev.oriel.wire.Handshake.Hello;
import dev.oriel.wire.Handshake.Kind;
import dev.oriel.wire.Handshake.Member;
import dev.oriel.wire.Handshake.Seat;
import dev.oriel.wire.HandshakeCodec;
import dev.oriel.wire.ProtocolViolation;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The processes that wait at the rendezvous. At first rank 0 keeps it, and hands everybody the list
 * of members. In a running job any rank can, and newcomers wait there until survivors seek them.
 * The caller holds the engine lock.
 */
public final class Lobby {
  /** Who has the job's places. */
  public interface Holders {
    /** Says whether the process that has a world rank answers, once that is known. */
    void hail(int worldRank, Consumer<Boolean> answers);
  }

  /** So many members fit one message. */
  public static final int MEMBERS_PER_MESSAGE = 192;

  private static final int MAX_MEMBER_BYTES = Frame.MAX_COPIED / 256;
  private static final int MAX_LISTED = 20;
  private static final int MAX_REASON_CHARS = 2000;

  private final Settings settings;
  private final Handshaker handshaker;
  private final AddressBook addressBook;
  private final Holders holders;
  private final Map<Integer, Member> arrivals = new HashMap<>();
  private final Map<Integer, PendingHandshake> waiting = new TreeMap<>();

  /** The ranks that came and went before the job began, with the reasons. */
  private final TreeMap<Integer, String> lost = new TreeMap<>();

  /** Who has heard that the job is off. */
  private final Set<Integer> told = new HashSet<>();

  private int founders;

  /** Whether survivors have been here, so that the job which rank 0 meant to start runs already. */
  private boolean sought;

  private @Nullable String refusal;

  public Lobby(Settings settings, Handshaker handshaker, AddressBook addressBook, Holders holders) {
    this.settings = settings;
    this.handshaker = handshaker;
    this.addressBook = addressBook;
    this.holders = holders;
  }

  /** Counts rank 0 itself in. */
  public void open(Member own) {
    arrive(0, own);
  }

  /** Tells those who came which ranks have not, and returns the same words. */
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

  /** Returns what became of a rank that came and went, unless it has come back. */
  public @Nullable String loss() {
    return lost.isEmpty() || sought ? null : lost.firstEntry().getValue();
  }

  /** Tells those who came, and those who will, why the job is off. */
  public void giveUp(String reason) {
    refusal = reason;
    told.addAll(waiting.keySet());
    arrived().forEach(pending -> pending.refuse(Kind.FINAL, reason));
  }

  public boolean hasToldAll() {
    return told.size() >= settings.size() - 1;
  }

  /** Tells those who came that the job already runs. If it is {@code elsewhere}, they go there. */
  public void startNoJob(boolean elsewhere) {
    arrivals.remove(settings.rank());
    for (PendingHandshake pending : List.copyOf(waiting.values())) {
      pending.send(new Handshake.Queued());
      if (elsewhere) {
        pending.closeWhenSent();
      }
    }
  }

  private List<PendingHandshake> arrived() {
    return arrivals.keySet().stream().filter(waiting::containsKey).map(waiting::get).toList();
  }

  void admit(PendingHandshake pending, Hello hello, Handshake.Proof proof) {
    int rank = hello.fromRank();
    if (addressBook.isComplete()) {
      holders.hail(rank, answers -> enter(pending, rank, answers, proof));
    } else if (settings.rank() != 0) {
      pending.refuse(Kind.FINAL, "it is rank %d, not rank 0".formatted(settings.rank()));
    } else if (hello.size() != settings.size() && isFounder(rank)) {
      pending.refuse(
          Kind.FINAL, "its job has %d ranks, not %d".formatted(settings.size(), hello.size()));
    } else if (refusal != null && !told.add(rank)) {
      // It knows, and so is trying again. The next rank 0 will answer it.
      pending.close();
    } else {
      enter(pending, rank, rank == 0, proof);
    }
  }

  private void enter(PendingHandshake pending, int rank, boolean taken, Handshake.Proof proof) {
    if (pending.hasEnded()) {
      return;
    } else if (taken || (waiting.containsKey(rank) && isFounder(rank))) {
      pending.refuse(Kind.TAKEN, "rank " + rank + " is already taken");
      return;
    }
    PendingHandshake earlier = waiting.put(rank, pending);
    if (earlier != null) {
      // It may have died with its host.
      arrivals.remove(rank);
      earlier.refuse(Kind.TAKEN, "a later process has come as rank " + rank);
    }
    lost.remove(rank);
    pending.onClosed =
        () -> {
          if (waiting.remove(rank, pending) && arrivals.remove(rank) != null && isFounder(rank)) {
            founders--;
          }
        };
    pending.send(proof);
    if (isFounder(rank)) {
      pending.onBroken =
          reason -> {
            String brief = reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS));
            lost.put(rank, "rank " + rank + " left before all had joined: " + brief);
          };
    } else {
      pending.send(new Handshake.Queued());
    }
    pending.expect(
        Member.class,
        member -> {
          if (HandshakeCodec.encode(member).length > MAX_MEMBER_BYTES) {
            throw new ProtocolViolation("its addresses would not fit the directory");
          }
          if (isFounder(rank)) {
            // A newcomer keeps its deadline, and shows that it lives by coming again.
            pending.deadline = PendingHandshake.NO_DEADLINE;
          }
          if (refusal != null) {
            pending.refuse(Kind.FINAL, refusal);
          } else {
            arrive(rank, member);
          }
        });
  }

  private boolean isFounder(int rank) {
    return !addressBook.isComplete() && !sought && rank < settings.size();
  }

  private void arrive(int rank, Member member) {
    arrivals.put(rank, member);
    if (!isFounder(rank) || ++founders < settings.size()) {
      return;
    }
    List<Member> members = IntStream.range(0, settings.size()).mapToObj(arrivals::remove).toList();
    for (int other = 1; other < settings.size(); other++) {
      PendingHandshake pending = requireNonNull(waiting.remove(other));
      for (int i = 0; i < members.size(); i += MEMBERS_PER_MESSAGE) {
        pending.send(
            new Handshake.Directory(
                members.subList(i, Math.min(members.size(), i + MEMBERS_PER_MESSAGE))));
      }
      pending.closeWhenSent();
    }
    InetAddress here = InetAddress.getLoopbackAddress();
    addressBook.found(members.stream().map(each -> AddressBook.placed(each, here)).toList());
  }

  void answerSeek(PendingHandshake pending, Handshake.Proof proof) {
    if (!sought && !addressBook.isComplete()) {
      waiting.values().forEach(each -> each.send(new Handshake.Queued()));
    }
    sought = true;
    pending.send(proof);
    pending.expect(
        Handshake.Seek.class,
        seek -> {
          pending.send(
              new Handshake.Found(
                  seek.ranks().stream()
                      .filter(arrivals::containsKey)
                      .limit(MEMBERS_PER_MESSAGE)
                      .map(rank -> new Seat(rank, requireNonNull(arrivals.get(rank))))
                      .toList()));
          pending.closeWhenSent();
        });
  }

  /**
   * Asks the lobby at the other end of a link who waits for these world ranks, and returns an
   * action that gives the question up.
   */
  public Runnable seek(
      Link link,
      InetAddress lobby,
      List<Integer> ranks,
      Consumer<List<Seat>> onFound,
      Consumer<String> onSetback) {
    PendingHandshake pending =
        handshaker.dial(
            link,
            0,
            Handshake.Purpose.SEEK,
            trusted -> {
              trusted.send(new Handshake.Seek(ranks));
              trusted.expect(
                  Handshake.Found.class,
                  found -> {
                    trusted.close();
                    onFound.accept(
                        found.seats().stream()
                            .map(
                                one ->
                                    new Seat(one.peer(), AddressBook.placed(one.member(), lobby)))
                            .toList());
                  });
            });
    pending.onBroken = onSetback;
    return pending::close;
  }
}
