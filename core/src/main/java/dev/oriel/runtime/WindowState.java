package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.WindowFlavor;
import dev.oriel.collective.ExitBarrier;
import dev.oriel.memory.Doorbells;
import dev.oriel.memory.Part;
import dev.oriel.origin.Access;
import dev.oriel.origin.Accesses;
import dev.oriel.origin.Epochs;
import dev.oriel.origin.TargetBounds;
import dev.oriel.target.Exposure;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One window at one rank: its origin side, its target side, and its life. It <em>ends</em> when the
 * program frees or closes it, and is <em>released</em> when every rank has.
 */
final class WindowState {
  /** What all ranks know about each other's parts. */
  record Shape(WindowFlavor flavor, IntToLongFunction sizes, IntUnaryOperator units) {}

  static final Fault ENDED = new Fault(ErrorClass.WIN, "the window has been freed or closed");

  final Engine engine;
  final Team team;
  final int size;
  final int context;
  final WindowFlavor flavor;
  final Accesses accesses;
  final Epochs epochs;
  final Exposure exposure;
  final ExitBarrier exitBarrier;
  final CollectiveSequence sequence;
  final TimeLimit timeLimit;

  /** The ranks whose parts this one can load and store, ascending. Their locks are never lazy. */
  final int[] localRanks;

  volatile String name = "";

  private final Shape shape;
  private volatile Part own;
  private final WindowMemory memory;
  private final LocalMembers localMembers;

  private volatile Info hints;
  private volatile boolean noLocks;

  /** Why calls are refused: the window has ended, or the rank has stopped. */
  private volatile @Nullable Fault refusal;

  /** Whether some call has thrown that. */
  private volatile boolean refused;

  private final BitSet endedMembers = new BitSet();
  private boolean released;

  /** The caller holds the engine lock. */
  WindowState(
      Engine engine,
      Team team,
      Shape shape,
      WindowMemory memory,
      LocalMembers localMembers,
      Info hints) {
    this.engine = engine;
    this.team = team;
    this.shape = shape;
    this.memory = memory;
    this.localMembers = localMembers;
    own = memory.own();
    timeLimit = new TimeLimit(engine, own.waiterCount());
    this.hints = hints;
    noLocks = Hints.noLocks(hints);
    size = team.size();
    context = team.context(team.rank());
    flavor = shape.flavor();
    localRanks = memory.localRanks();
    accesses = new Accesses(engine.origin, size, this::destination);
    epochs = new Epochs(accesses, team.rank());
    exposure = new Exposure(engine.target, team, own, isDynamic(), localMembers::memberIn);
    exitBarrier = new ExitBarrier(engine.links, team, this::release);
    sequence =
        new CollectiveSequence(
            engine,
            team,
            engine.messenger.open(context),
            this::absence,
            this::accessLocked,
            timeLimit);
    for (int rank : localRanks) {
      Doorbells.announce(cellAt(rank));
    }
  }

  private TargetBounds.Destination destination(int rank) {
    // Attached memory is reached by message even from its owner, so that one table guards it.
    Part part = isDynamic() ? null : memory.part(rank);
    long bytes = isDynamic() ? TargetBounds.DYNAMIC : byteSize(rank);
    return new TargetBounds.Destination(
        team.worldRank(rank),
        team.context(rank),
        bytes,
        unit(rank),
        part,
        localMembers.slotOf(team.rank()),
        new Doorbells(cellAt(rank), own.cell(localMembers.slotOf(rank))));
  }

  private MemorySegment cellAt(int rank) {
    Part part = memory.part(rank);
    return part == null ? MemorySegment.NULL : part.cell(localMembers.slotOf(team.rank()));
  }

  boolean isDynamic() {
    return flavor == WindowFlavor.DYNAMIC;
  }

  /** Returns whether the memory is the program's, so that only its owner knows if it is there. */
  boolean isUserMemory() {
    return flavor == WindowFlavor.CREATE || flavor == WindowFlavor.DYNAMIC;
  }

  MemorySegment memory() {
    return own.data();
  }

  /** Returns a rank's part if this process maps it, and otherwise no bytes. */
  MemorySegment mapped(int rank) {
    Part part = memory.part(rank);
    return part == null ? MemorySegment.NULL : part.data();
  }

  int unit(int rank) {
    return shape.units().applyAsInt(rank);
  }

  long byteSize(int rank) {
    return shape.sizes().applyAsLong(rank);
  }

  Info hints() {
    return hints;
  }

  boolean noLocks() {
    return noLocks;
  }

  void setHints(Info newHints) {
    hints = newHints;
    noLocks = Hints.noLocks(newHints);
    if (noLocks) {
      epochs.forbidQuickLocks();
    }
  }

  void checkLive() {
    Fault fault = refusal;
    if (fault != null) {
      refused = true;
      throw fault.exception();
    }
  }

  /** Returns whether the rank has stopped, and no call on this window has said so yet. */
  boolean hasStoppedUnnoticed() {
    return engine.isStopped() && !refused;
  }

  boolean isLive() {
    return refusal == null;
  }

  boolean hasEnded() {
    return ENDED.equals(refusal);
  }

  boolean isReleased() {
    return released;
  }

  /** Returns the access to a rank. The caller does not hold the engine lock. */
  Access access(int rank) {
    Access access = accesses.existing(rank);
    return access != null ? access : createAccess(rank);
  }

  private Access createAccess(int rank) {
    engine.lock();
    try {
      return accessLocked(rank);
    } finally {
      engine.unlock();
    }
  }

  Access accessLocked(int rank) {
    Access access = accesses.existing(rank);
    if (access == null) {
      access = accesses.create(rank);
      Fault failure = engine.membership.failure(team.worldRank(rank));
      if (failure != null) {
        access.fail(failure);
      }
    }
    return access;
  }

  /** Refuses all further calls, and enters the barrier after which the memory is released. */
  void end() {
    refusal = ENDED;
    epochs.forbidQuickLocks();
    if (!engine.isStopped()) {
      engine.links.linked().forEach(this::tellIfEnded);
      exitBarrier.enter();
    }
    engine.waits.changed();
    engine.links.flush();
  }

  void tellIfEnded(Peer peer) {
    if (hasEnded()) {
      team.group()
          .rankOf(peer.rank)
          .ifPresent(member -> peer.outbox.send(team.context(member), Simple.ENDED));
    }
  }

  void onEnded(int member) {
    endedMembers.set(member);
  }

  /** Returns why a rank will make no more calls on this window, or null if it may. */
  @Nullable Fault absence(int member) {
    Fault fault = refusal != null ? refusal : engine.membership.absence(team.worldRank(member));
    if (fault == null && endedMembers.get(member)) {
      return new Fault(
          ErrorClass.PROC_FAILED, "rank " + member + " has freed or closed the window");
    }
    return fault;
  }

  void onFailed(int member, Fault fault) {
    epochs.forbidQuickLocks();
    Access access = accesses.existing(member);
    if (access != null) {
      access.fail(fault);
    }
    exposure.onFailed(member, fault, localMembers.slotOf(member) >= 0);
    localMembers.onFailed(member, fault, exposure);
    exitBarrier.account(member);
  }

  boolean checkLocalMembers() {
    return !released && localMembers.check(exposure);
  }

  /** Fails every call, because the rank is out of the job. The memory stays until it closes. */
  void stop(Fault fault) {
    if (refusal == null) {
      refusal = fault;
    }
    epochs.forbidQuickLocks();
    accesses.forEach(access -> access.fail(fault));
  }

  void release() {
    if (!released) {
      released = true;
      stop(ENDED);
      exposure.end();
      engine.messenger.close(context);
      engine.lifecycle.remove(this);
      memory.release();
      // The program may keep the window, which must not keep the program's memory.
      own = Part.NONE;
      accesses.clear();
      engine.waits.changed();
    }
  }
}
