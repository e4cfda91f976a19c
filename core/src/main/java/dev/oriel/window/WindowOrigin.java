package dev.oriel.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.WindowFlavor;
import dev.oriel.epoch.Access;
import dev.oriel.epoch.Accesses;
import dev.oriel.epoch.Epochs;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Checks;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A window as far as locks and operations need it. It knows its targets, and no team. */
public final class WindowOrigin {
  public static final Fault ENDED =
      new Fault(ErrorClass.WIN, "the window has been freed or closed");

  public final int size;

  /** This rank's own part, or -1 if it has none. */
  public final int self;

  public final Accesses accesses;
  public final Epochs epochs;
  public final TimeLimit timeLimit;

  /** The ranks whose parts this one can load and store, ascending. Their locks are never lazy. */
  public final int[] localRanks;

  public final WindowFlavor flavor;

  private final Engine engine;
  final Function<Access, @Nullable Fault> failures;
  private volatile boolean noLocks;

  /** Why calls are refused: the window has ended, or the rank has stopped. */
  private volatile @Nullable Fault refusal;

  /** Whether some call has thrown that. */
  private volatile boolean refused;

  WindowOrigin(
      Engine engine,
      Function<Access, @Nullable Fault> failures,
      Accesses accesses,
      TimeLimit timeLimit,
      WindowFlavor flavor,
      int self,
      int[] localRanks) {
    this.engine = engine;
    this.failures = failures;
    this.accesses = accesses;
    this.timeLimit = timeLimit;
    this.flavor = flavor;
    this.self = self;
    this.localRanks = localRanks;
    size = accesses.size();
    epochs = new Epochs(accesses, self);
  }

  public boolean isClient() {
    return self < 0;
  }

  public boolean isDynamic() {
    return flavor == WindowFlavor.DYNAMIC;
  }

  /** Returns whether the memory is the program's, so that only its owner knows if it is there. */
  public boolean isUserMemory() {
    return flavor == WindowFlavor.CREATE || isDynamic();
  }

  void setNoLocks(boolean promised) {
    noLocks = promised;
    if (promised) {
      epochs.forbidQuickLocks();
    }
  }

  public void checkLocksAllowed() {
    if (noLocks) {
      throw new RmaException(ErrorClass.RMA_SYNC, "the window's hints promise no_locks");
    }
  }

  public void checkLive() {
    Fault fault = refusal;
    if (fault != null) {
      refused = true;
      throw fault.exception();
    }
  }

  /** Memory that was freed or unmapped in mid-operation shows as a closed arena. */
  public RuntimeException explain(RuntimeException e) {
    Fault fault = refusal;
    return fault != null && e instanceof IllegalStateException ? fault.exception() : e;
  }

  public boolean isLive() {
    return refusal == null;
  }

  public boolean hasEnded() {
    return ENDED.equals(refusal);
  }

  /** Returns whether the rank has stopped, and no call on this window has said so yet. */
  public boolean hasStoppedUnnoticed() {
    return engine.isStopped() && !refused;
  }

  /** Checks the window and then a rank, and returns false for PROC_NULL. */
  public boolean checkTarget(int rank) {
    checkLive();
    return Checks.target(rank, size);
  }

  public boolean checkTarget(int rank, long displacement) {
    boolean real = checkTarget(rank);
    if (displacement < 0 && !isDynamic()) {
      throw new RmaException(ErrorClass.DISP, "the displacement " + displacement + " is negative");
    }
    return real;
  }

  /** Returns the access to a rank, for a caller that does not hold the engine lock. */
  public Access access(int rank) {
    Access access = accesses.existing(rank);
    return access != null ? access : engine.get(() -> accessLocked(rank));
  }

  public Access accessLocked(int rank) {
    assert engine.isHeld();
    Access access = accesses.existing(rank);
    if (access == null) {
      access = accesses.create(rank);
      Fault failure = failures.apply(access);
      if (failure != null) {
        access.fail(failure);
      }
    }
    return access;
  }

  /** Checks the window and an epoch rule, with this thread's lazy locks granted (L2). */
  public void check(Consumer<Epochs> rule) {
    do {
      checkLive();
      rule.accept(epochs);
    } while (timeLimit.awaitGrants(null));
  }

  /** Returns an operation's offset, once it is in an epoch and in range, and has room to queue. */
  public long admit(Access access, long displacement, long low, long high) {
    assert engine.isHeld();
    while (true) {
      checkEpoch(access);
      long offset = access.offset(displacement, low, high);
      access.completion().checkAlive();
      if (!access.pipeline().isCongested()) {
        epochs.touch(access);
        return offset;
      }
      // Until it is empty, so that later operations need not queue at all.
      timeLimit.await(
          access.worldRank(),
          access.pipeline()::isDrained,
          () -> "rank " + access.rank() + " to grant its lock or take earlier operations");
    }
  }

  public void checkEpoch(Access access) {
    if (epochs.isFencing()) {
      timeLimit.await(Condition.ANYBODY, () -> !epochs.isFencing(), () -> "another thread's fence");
    }
    checkLive();
    epochs.checkOperation(access);
  }

  void onFailed(int rank, Fault fault) {
    epochs.forbidQuickLocks();
    Access access = accesses.existing(rank);
    if (access != null) {
      access.fail(fault);
    }
  }

  /** Refuses all further calls. */
  public void end() {
    refusal = ENDED;
    epochs.forbidQuickLocks();
  }

  /** Fails every call, those that are under way too. */
  void stop(Fault fault) {
    if (refusal == null) {
      refusal = fault;
    }
    epochs.forbidQuickLocks();
    accesses.forEach(access -> access.fail(fault));
  }
}
