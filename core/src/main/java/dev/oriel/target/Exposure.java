package dev.oriel.target;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.WindowFlavor;
import dev.oriel.layout.Layout;
import dev.oriel.memory.Journal;
import dev.oriel.memory.LockWord;
import dev.oriel.memory.Part;
import dev.oriel.memory.Regions;
import dev.oriel.memory.Span;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This rank's part of one window, as others reach it. */
public final class Exposure {
  final Target target;
  final Team team;
  Part part;
  final LockQueue locks;
  final Transactor transactor = new Transactor(this);

  /** Null unless the window is dynamic. */
  final @Nullable Regions regions;

  /** Whether every origin may operate, as it may from one fence to the next. */
  boolean fenced;

  @Nullable Fault withdrawn;

  private final PeerTable<OriginSession> sessions = new PeerTable<>();
  final Set<Guest> guests = new LinkedHashSet<>(0);
  private final IntUnaryOperator slotPeers;
  private final Keys keys;

  /** Whether there has been a fence, after which any member may come without a word. */
  private boolean everFenced;

  /** {@code slotPeers} gives the peer that has a slot in the lock word. */
  public Exposure(
      Target target, Team team, Part part, WindowFlavor flavor, IntUnaryOperator slotPeers) {
    this.slotPeers = slotPeers;
    this.target = target;
    this.team = team;
    this.part = part;
    this.locks = new LockQueue(part.lockWord(), team.rank());
    this.regions = flavor == WindowFlavor.DYNAMIC ? new Regions() : null;
    this.keys = new Keys(this, flavor);
  }

  /** Grants locks from now on whatever has been cut short. */
  public void ignorePoison() {
    locks.ignoresPoison = true;
  }

  /** Returns the session of a peer, which must be a member. */
  public OriginSession session(int peer) {
    OriginSession session = sessions.get(peer);
    return session != null ? session : admit(peer);
  }

  private OriginSession admit(int peer) {
    int context = team.context(team.memberOf(peer));
    var session =
        sessions.add(
            peer,
            new OriginSession(this, peer, context, false, new Layouts(Layout.MAX_NODES, _ -> {})));
    keys.subscribe(peer, session);
    return session;
  }

  private List<OriginSession> allSessions() {
    return Stream.concat(sessions.values().stream(), guests.stream().map(Guest::session)).toList();
  }

  /** Offers the keys to a member whose link is open, if it may be about to need them. */
  public void onLinked(int peer) {
    if (target.peers.directAccess(peer) != null && (everFenced || sessions.get(peer) != null)) {
      keys.subscribe(peer, session(peer));
    }
  }

  public Keys keys() {
    return keys;
  }

  public void setFenced(boolean open) {
    fenced = open;
    if (!everFenced) {
      everFenced = true;
      for (int member = 0; member < team.size(); member++) {
        onLinked(team.worldRank(member));
      }
    }
  }

  public long attach(MemorySegment region) {
    long address = regions().attach(region);
    keys.onAttached(region);
    return address;
  }

  /** An adapter can reach the region until the keys {@linkplain Keys#areBack are back}. */
  public void detach(MemorySegment region) {
    MemorySegment before = region.isNative() ? regions().at(region.address()) : null;
    regions().detach(region);
    if (before != null && regions().at(region.address()) == null) {
      keys.recall(before);
    }
    allSessions().forEach(OriginSession::returnBorrowed);
  }

  /** Reads a counter of this rank's own memory that others add to. */
  public long readCounter(long address) {
    if (regions == null) {
      return part.readCounter(address);
    }
    Span span = regions().span(address, Layout.block(Long.BYTES), 0, Long.BYTES);
    if (span == null) {
      throw new RmaException(
          ErrorClass.RMA_RANGE, "8 bytes at address %#x are not all attached".formatted(address));
    }
    long[] value = new long[1];
    span.read(0, MemorySegment.ofArray(value), 0, Long.BYTES);
    return value[0];
  }

  /** Stops touching the memory, at once and for good. Locks are still granted. */
  public void withdraw() {
    withdrawn =
        new Fault(
            ErrorClass.RMA_RANGE,
            "rank %d has closed the window and withdrawn its memory; to keep it exposed until every rank is done, call free()"
                .formatted(team.rank()));
    keys.recallAll();
    transactor.wakeWatchers();
    if (regions != null) {
      regions.clear();
    }
    allSessions().forEach(OriginSession::returnBorrowed);
  }

  /** Ends the clients' handles, since the window is no longer published. */
  public void evictClients() {
    List<Guest> clients = guests.stream().filter(Guest::isClient).toList();
    Guest.expel(clients, Guests.NO_WINDOW);
    // Last, because one may have been granted another's lock, and no answer may follow this.
    clients.forEach(guest -> guest.session().send(new Control.Evicted(Guests.NO_WINDOW)));
  }

  /** Forgets every origin, before the memory is released. */
  public void end() {
    keys.destroy();
    withdraw();
    sessions.values().forEach(OriginSession::discard);

    for (Guest guest : List.copyOf(guests)) {
      guest.session().discard();
      guest.session().send(new Control.Evicted(Guests.NO_WINDOW));
      guest.remove();
    }
    sessions.clear();
    part = Part.NONE;
  }

  /**
   * Frees whatever a failed origin held or waited for.
   *
   * @param slot its slot in the lock word, or -1 if it cannot have mapped the part
   */
  public void onFailed(int origin, Fault fault, int slot) {
    // Poison must come before the release of any lock.
    if (keys.onFailed(origin) || (slot >= 0 && part.isShared() && part.writes(slot).any())) {
      locks.poison(OriginSession.WRITER, fault);
    }
    OriginSession session = sessions.get(origin);
    if (session != null) {
      session.poisonIfTorn(fault);
    }
    Guest.expel(guests.stream().filter(guest -> guest.peer() == origin).toList(), fault);
    if (session != null) {
      session.release();
    }

    if (slot >= 0) {
      int held = part.stripes().heldBy(origin);
      if ((held & 1 << Journal.STRIPE) != 0) {
        part.journal().rollBack(part.data());
      }
      part.stripes().unlockAll(held);
      // It may have died between an update and its nudge.
      transactor.wakeWatchers();
      locks.reclaim(slot, fault);
    }
  }

  /**
   * Returns why not to wait for these accumulate locks, or null. The wait holds up a link, on which
   * the word may come that is needed to expel their holder.
   */
  @Nullable Fault stuckOn(int stripes) {
    for (long holder : part.stripes().holders(stripes)) {
      if (target.isLost.test((int) holder)) {
        return new Fault(
            ErrorClass.PROC_FAILED,
            "rank %d has stopped in the middle of an accumulate or transaction on this part"
                .formatted(PeerIds.rank((int) holder)));
      }
    }
    return null;
  }

  /** Returns who holds the lock, whether by a bit in the word or by message. */
  public List<LockRequest> holders() {
    var holders = new ArrayList<LockRequest>();
    LockWord.Holders local = part.lockWord().holders();
    for (int slot = 0; slot < LockWord.SLOTS; slot++) {
      if ((local.slots() >>> slot & 1) != 0) {
        holders.add(new LockRequest(slotPeers.applyAsInt(slot), false, local.exclusive(), 0));
      }
    }
    allSessions().stream()
        .filter(OriginSession::holdsLock)
        .forEach(session -> holders.add(session.request()));

    return holders;
  }

  /** Returns who waits for the lock, in the queue's order. */
  public List<LockRequest> waiters() {
    return locks.waiters().stream().map(OriginSession::request).toList();
  }

  /** Lets time pass, and names the clients whose locks have kept others waiting beyond a limit. */
  public void findHogs(long nanos, long limitNanos, IntConsumer hog) {
    if (!locks.waiters().isEmpty()) {
      for (Guest guest : guests) {
        if (guest.isClient()
            && guest.session().holdsLock()
            && guest.session().addBlocking(nanos) > limitNanos) {
          hog.accept(guest.peer());
        }
      }
    }
  }

  String describeLock() {
    return "held by "
        + holders().stream().map(this::describe).toList()
        + ", queue "
        + waiters().stream().map(this::describe).toList();
  }

  private String describe(LockRequest request) {
    int peer = request.peer();
    String handle = request.byHandle() ? "a handle of " : "";
    return (PeerIds.isOutsider(peer)
            ? "client " + PeerIds.clientNumber(peer)
            : handle + "rank " + team.memberOf(peer))
        + (request.exclusive() ? " exclusive" : " shared");
  }

  private Regions regions() {
    if (regions == null) {
      throw new Fault(ErrorClass.RMA_FLAVOR, "the window is not dynamic").exception();
    }
    return regions;
  }
}
