package dev.oriel.target;

import dev.oriel.ErrorClass;
import dev.oriel.layout.Layout;
import dev.oriel.memory.LockWord;
import dev.oriel.memory.Part;
import dev.oriel.memory.Regions;
import dev.oriel.memory.Span;
import dev.oriel.wire.Fault;
import dev.oriel.wire.PeerTable;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** This rank's part of one window, as others reach it. */
public final class Exposure {
  final Target target;
  final Team team;
  Part part;
  final LockQueue locks;

  /** Null unless the window is dynamic. */
  final @Nullable Regions regions;

  /** Whether every origin may operate, as it may from one fence to the next. */
  boolean fenced;

  @Nullable Fault withdrawn;

  private final PeerTable<OriginSession> sessions = new PeerTable<>();
  private final IntUnaryOperator slotPeers;
  private final Keys keys = new Keys(this);

  /** The failed ranks whose processes still exist, by world rank. */
  private final Map<Integer, Fault> stuck = new HashMap<>();

  /** {@code slotPeers} gives the peer that has a slot in the lock word. */
  public Exposure(
      Target target, Team team, Part part, boolean dynamic, IntUnaryOperator slotPeers) {
    this.slotPeers = slotPeers;
    this.target = target;
    this.team = team;
    this.part = part;
    this.locks = new LockQueue(part.lockWord(), team.rank());
    this.regions = dynamic ? new Regions() : null;
  }

  /** Returns the session of a peer, which must be a member or have been admitted. */
  public OriginSession session(int peer) {
    OriginSession session = sessions.get(peer);
    return session != null ? session : admit(peer, team.context(team.memberOf(peer)));
  }

  /** Lets a peer in, a member or not, whose id for this window is {@code replyContext}. */
  public OriginSession admit(int peer, int replyContext) {
    return sessions.add(peer, new OriginSession(this, peer, replyContext));
  }

  public Keys keys() {
    return keys;
  }

  public void setFenced(boolean open) {
    fenced = open;
  }

  public long attach(MemorySegment region) {
    return regions().attach(region);
  }

  public void detach(MemorySegment region) {
    regions().detach(region);
    sessions.values().forEach(OriginSession::returnBorrowed);
  }

  /** Reads a counter of this rank's own memory that others add to. */
  public long readCounter(long address) {
    if (regions == null) {
      return part.readCounter(address);
    }
    Span span = regions().span(address, Layout.block(Long.BYTES), 0, Long.BYTES);
    if (span == null) {
      throw new Fault(
              ErrorClass.RMA_RANGE,
              "8 bytes at address %#x are not all attached".formatted(address))
          .exception();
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
    keys.recall();
    if (regions != null) {
      regions.clear();
    }
    sessions.values().forEach(OriginSession::returnBorrowed);
  }

  /** Forgets every origin, before the memory is released. */
  public void end() {
    keys.destroy();
    withdraw();
    sessions.values().forEach(OriginSession::discard);
    sessions.clear();
    part = Part.NONE;
  }

  /**
   * Frees whatever an origin that has been cut off held or waited for. One that may have mapped the
   * part can still write to it, and so keeps a lock that it holds until {@link #reclaim}.
   */
  public void onFailed(int origin, Fault fault, boolean mayHaveMapped) {
    keys.onSurrender(origin);
    OriginSession session = sessions.get(origin);
    if (session != null && mayHaveMapped && session.holdsLock()) {
      session.onFailed(fault);
    } else if (session != null) {
      session.expel(fault);
    }
  }

  /** While on, nobody can take the lock without the agent. */
  public void guard(boolean on) {
    part.lockWord().setGuarded(on);
  }

  /** Poisons the part if a failed rank that maps it is in the middle of an update. */
  public void checkWrites(int slot, Fault fault) {
    if (part.isShared() && part.writes(slot).any()) {
      locks.poison(OriginSession.WRITER, fault);
    }
  }

  /** Frees the locks of a rank that mapped the part, once its process has exited. */
  public void reclaim(int slot, Fault fault) {
    int worldRank = slotPeers.applyAsInt(slot);
    stuck.remove(worldRank);
    part.stripes().unlockAll(part.stripes().heldBy(worldRank));
    locks.reclaim(slot, fault);
    onFailed(worldRank, fault, false);
  }

  /** Refuses whoever would wait for the locks of a failed rank whose process still exists. */
  public void refuseBehind(int slot, Fault fault) {
    int worldRank = slotPeers.applyAsInt(slot);
    stuck.put(worldRank, fault);
    locks.refuseBehind(slot, session(worldRank), fault);
  }

  /** Returns the failure of a rank that holds one of these accumulate locks and is stuck. */
  @Nullable Fault stuckOn(int stripes) {
    for (var failed : stuck.entrySet()) {
      if ((part.stripes().heldBy(failed.getKey()) & stripes) != 0) {
        return failed.getValue();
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
        holders.add(LockRequest.held(slotPeers.applyAsInt(slot), local.exclusive()));
      }
    }
    sessions
        .values()
        .forEach(
            session -> {
              if (session.holdsLock()) {
                holders.add(session.request());
              }
            });
    return holders;
  }

  /** Returns who waits for the lock, in the queue's order. */
  public List<LockRequest> waiters() {
    return locks.waiters().stream().map(OriginSession::request).toList();
  }

  String describeLock() {
    return "held by "
        + holders().stream().map(this::describe).toList()
        + ", queue "
        + waiters().stream().map(this::describe).toList();
  }

  private String describe(LockRequest request) {
    OptionalInt rank = team.group().rankOf(request.peer());
    return (rank.isPresent() ? "rank " + rank.getAsInt() : "peer " + request.peer())
        + (request.exclusive() ? " exclusive" : " shared");
  }

  private Regions regions() {
    if (regions == null) {
      throw new Fault(ErrorClass.RMA_FLAVOR, "the window is not dynamic").exception();
    }
    return regions;
  }
}
