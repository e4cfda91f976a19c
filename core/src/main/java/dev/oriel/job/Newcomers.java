package dev.oriel.job;

import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.bootstrap.AddressBook;
import dev.oriel.bootstrap.Lobby;
import dev.oriel.bootstrap.LocalPeers;
import dev.oriel.bootstrap.Welcomes;
import dev.oriel.config.Rendezvous;
import dev.oriel.config.Settings;
import dev.oriel.membership.Membership;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Waiter;
import dev.oriel.spi.Network;
import dev.oriel.support.Platform;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Handshake.Member;
import dev.oriel.wire.Handshake.Seat;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.Team;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds newcomers at the rendezvous, and makes them members. */
public final class Newcomers {
  private static final long FIRST_PAUSE_NANOS = 2_000_000;
  private static final long MAX_PAUSE_NANOS = 50_000_000;

  /** How long the lobby has to answer, and the news that a rank has left to arrive. */
  private static final long ANSWER_NANOS = 2_000_000_000L;

  private final Settings settings;
  private final Platform platform;
  private final Engine engine;
  private final Waiter waiter;
  private final Membership membership;
  private final Arrivals arrivals;
  private final AddressBook addressBook;
  private final LocalPeers localPeers;
  private final Lobby lobby;
  private final Welcomes welcomes;
  private final Map<Transport, Network> networks;
  private final AtomicBoolean busy = new AtomicBoolean();

  /** Where this rank listens, as it would write that at the rendezvous. */
  private @Nullable InetSocketAddress listening;

  private @Nullable List<Seat> found;
  private @Nullable String setback;

  public Newcomers(
      Settings settings,
      Platform platform,
      Engine engine,
      Waiter waiter,
      Membership membership,
      Arrivals arrivals,
      AddressBook addressBook,
      LocalPeers localPeers,
      Lobby lobby,
      Welcomes welcomes,
      Map<Transport, Network> networks) {
    this.settings = settings;
    this.platform = platform;
    this.engine = engine;
    this.waiter = waiter;
    this.membership = membership;
    this.arrivals = arrivals;
    this.addressBook = addressBook;
    this.localPeers = localPeers;
    this.lobby = lobby;
    this.welcomes = welcomes;
    this.networks = networks;
  }

  public void listensAt(Member own) {
    listening = own.endpoints().get(Transport.TCP.name());
  }

  /** Begins the one admission that a rank can have at a time, and returns its deadline. */
  public long begin() {
    if (busy.getAndSet(true)) {
      throw new RmaException(ErrorClass.OTHER, "another thread is waiting for new ranks");
    }
    return platform.nanoTime() + settings.joinTimeout().toNanos();
  }

  public void end() {
    busy.set(false);
  }

  /**
   * At one rank: waits for a newcomer in place of each of some members, and for some more. Returns
   * them in that order, under ids that no process has had.
   */
  public List<Seat> seek(Team team, List<Integer> vacated, int added, long deadline) {
    engine.locked(() -> checkScope(team, vacated.size() + added));
    if (vacated.isEmpty() && added == 0) {
      return List.of();
    }
    for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, MAX_PAUSE_NANOS)) {
      List<Integer> ranks = engine.get(() -> places(team, vacated, added));
      var seats = new HashMap<Integer, Member>();
      for (Seat seat : ask(ranks)) {
        // One that has been admitted before, and has failed, may not have left the lobby.
        if (addressBook
            .latest()
            .noneMatch(peer -> addressBook.member(peer).token() == seat.member().token())) {
          seats.put(seat.peer(), seat.member());
        }
      }
      List<Integer> missing =
          engine.get(() -> ranks.stream().filter(r -> !seats.containsKey(r) || isHeld(r)).toList());
      if (missing.isEmpty()) {
        int generation = engine.get(membership::generation) + 1;
        return ranks.stream()
            .map(rank -> new Seat(PeerIds.of(rank, generation), requireNonNull(seats.get(rank))))
            .toList();
      }
      checkHope(missing, deadline);
      long nanos = pause;
      engine.locked(() -> waiter.await(_ -> false, 0, nanos, null));
    }
  }

  /** The newcomers change what a majority is, so every rank that makes calls must have a say. */
  private void checkScope(Team team, int wanted) {
    if (wanted > Lobby.MEMBERS_PER_MESSAGE) {
      throw new RmaException(
          ErrorClass.ARG,
          "one call admits %d ranks at most, not %d".formatted(Lobby.MEMBERS_PER_MESSAGE, wanted));
    } else if (membership.generation() == PeerIds.MAX_GENERATION) {
      throw new RmaException(
          ErrorClass.OTHER, "a job can admit ranks only " + PeerIds.MAX_GENERATION + " times");
    }
    if (!waiter.await(_ -> outsiders(team).length == 0, 0, ANSWER_NANOS, null)) {
      throw new RmaException(
          ErrorClass.COMM,
          "only a communicator of all live ranks can admit new ones, and this one lacks world rank "
              + PeerIds.rank(outsiders(team)[0]));
    }
  }

  private int[] outsiders(Team team) {
    return membership
        .members()
        .filter(peer -> membership.isActive(peer) && team.group().rankOf(peer).isEmpty())
        .toArray();
  }

  private List<Integer> places(Team team, List<Integer> vacated, int added) {
    Group taken = team.worldGroup();
    return IntStream.concat(
            vacated.stream().mapToInt(taken::worldRank),
            IntStream.range(0, PeerIds.MAX_RANKS)
                .filter(rank -> !isHeld(rank) && taken.rankOf(rank).isEmpty())
                .limit(added))
        .boxed()
        .toList();
  }

  private boolean isHeld(int worldRank) {
    return membership.holder(worldRank) != Membership.NOBODY;
  }

  /** Asks the lobby. If none answers, this rank becomes it where the rendezvous allows that. */
  private List<Seat> ask(List<Integer> ranks) {
    Rendezvous rendezvous = settings.rendezvous();
    try {
      return askAt(rendezvous.locate(), ranks);
    } catch (IOException e) {
      setback = e.getMessage();
    }
    try {
      if (listening != null && !rendezvous.hasMoved()) {
        rendezvous.takeOver(listening, addressBook.tcpEndpoints());
      }
    } catch (IOException e) {
      setback = "it cannot be written: " + e;
    }
    return List.of();
  }

  private List<Seat> askAt(InetSocketAddress address, List<Integer> ranks) throws IOException {
    engine.lock();
    try {
      engine.checkRunning();
      found = null;
      setback = null;
      Runnable giveUp =
          lobby.seek(
              requireNonNull(networks.get(Transport.TCP)).dial(address),
              address.getAddress(),
              ranks,
              seats -> found = seats,
              reason -> setback = reason);
      try {
        waiter.await(_ -> found != null || setback != null, 0, ANSWER_NANOS, null);
      } finally {
        giveUp.run();
      }
      List<Seat> seats = found;
      if (seats == null) {
        throw new IOException(setback != null ? setback : "nobody answers there");
      }
      return seats;
    } finally {
      engine.unlock();
    }
  }

  private void checkHope(List<Integer> missing, long deadline) {
    for (int rank : missing) {
      if (settings.rendezvous().isLost(rank)) {
        throw new RmaException(
            ErrorClass.PROC_FAILED, "rank " + rank + " has failed, and will not be started again");
      }
    }
    if (platform.nanoTime() - deadline >= 0) {
      List<Integer> held = engine.get(() -> missing.stream().filter(this::isHeld).toList());
      throw new RmaException(
          ErrorClass.TIMEOUT,
          "no new process joined as world ranks %s within %s s, at %s%s%s"
              .formatted(
                  missing,
                  settings.joinTimeout().toMillis() / 1000.0,
                  settings.rendezvous(),
                  setback == null ? "" : ": " + setback,
                  held.isEmpty() ? "" : "; the old processes of " + held + " have not ended"));
    }
  }

  /** Under the engine lock: makes members of the newcomers that a peer has found for a team. */
  public void admit(Team team, List<Seat> seats, int finder) {
    engine.checkRunning();
    seats.forEach(seat -> arrivals.onJoined(seat, finder, false));
    var peers = new ArrayList<Integer>();
    var contexts = new ArrayList<Integer>();
    for (int member = 0; member < team.size(); member++) {
      peers.add(team.worldRank(member));
      contexts.add(team.context(member));
    }
    for (int peer : membership.members().toArray()) {
      if (team.group().rankOf(peer).isEmpty()) {
        peers.add(peer);
        contexts.add(0);
      }
    }
    welcomes.offer(seats.stream().map(Seat::peer).toList(), peers, contexts);
    waiter.share(localPeers.ranksOnHost());
  }

  /** At a newcomer: returns the team of its world. */
  public static Team worldOf(Welcomes.Admission admission) {
    int size = (int) admission.contexts().stream().takeWhile(context -> context != 0).count();
    Group group = Group.of(admission.seats().stream().limit(size).mapToInt(Seat::peer).toArray());
    int own =
        group
            .rankOf(admission.self())
            .orElseThrow(
                () -> new Fault(ErrorClass.OTHER, "the job's welcome omits this rank").exception());
    return new Team(group, own, admission.contexts()::get);
  }

  /** At a newcomer: takes over the job's members, and from now on welcomes the other newcomers. */
  public void enter(Welcomes.Admission admission) {
    int self = admission.self();
    List<Integer> peers = admission.seats().stream().map(Seat::peer).toList();
    List<Integer> fellows =
        peers.stream()
            .filter(peer -> PeerIds.generation(peer) == PeerIds.generation(self))
            .toList();
    membership.restartAs(self);
    peers.forEach(
        peer -> membership.add(peer, PeerIds.generation(peer) < PeerIds.generation(self)));
    addressBook.joinLate(self, admission.seats());
    welcomes.offer(fellows, peers, admission.contexts());
    lobby.startNoJob(false);
  }

  /** Learns that all of a team know its newcomers. */
  public void settle(Team team) {
    engine.locked(
        () -> IntStream.range(0, team.size()).map(team::worldRank).forEach(arrivals::settle));
  }

  /** At the rank that has sought: brings the rendezvous up to date. */
  public void publish(boolean admitted) {
    Rendezvous rendezvous = settings.rendezvous();
    if (admitted && !rendezvous.hasMoved()) {
      rendezvous.publishRanks(addressBook.tcpEndpoints());
    }
    rendezvous.withdraw();
  }
}
