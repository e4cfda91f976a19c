package dev.oriel.epoch;

import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.Doorbells;
import dev.oriel.memory.Interleavings;
import dev.oriel.memory.LockWord;
import dev.oriel.memory.WriteCount;
import dev.oriel.origin.Completion;
import dev.oriel.origin.Origin;
import dev.oriel.origin.Pipeline;
import dev.oriel.support.HiddenFields;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** This rank's epoch on one target's part of one window, and the lock that it holds there. */
public final class Access extends TargetBounds implements Condition {
  /** Outside any epoch. */
  static final int CLOSED = 0;

  /** In a call that waits for the lock or the post. */
  static final int OPENING = 1;

  /** In a fence or start epoch. */
  static final int ACTIVE = 2;

  static final int LOCKED = 3;

  private static final int UNHELD = 0;
  private static final int BY_WORD = 1;
  private static final int BY_ADOPTED_WORD = 2;
  private static final int BY_MESSAGE = 3;

  private static final VarHandle GATE = HiddenFields.find(Access.class, "gate", int.class);

  private final LazyLocks lazyLocks;

  /** The part's lock word, if this rank has a slot in it. */
  private final @Nullable LockWord word;

  private final int slot;
  private final @Nullable WriteCount writes;
  private final Doorbells doorbells;
  private final Pipeline pipeline;
  private final Completion completion;

  int state;

  /** The state for readers without the engine lock: closed also if the target has failed. */
  private volatile int gate;

  /** Its place in the list of its window's open accesses. */
  int index;

  /** The thread that asked for the outstanding lazy lock, or 0. */
  long locker;

  /** Posts that have arrived and that no start has matched yet (G2). */
  int posts;

  private @Nullable String report;
  private boolean recovering;
  private Simple unlock = Simple.UNLOCK;
  private int hold;
  private long lockTicket;
  private long locks;

  Access(Origin origin, LazyLocks lazyLocks, int rank, Destination destination) {
    super(rank, destination);
    this.lazyLocks = lazyLocks;
    slot = destination.slot();
    writes = part == null ? null : part.writes(slot);
    doorbells = destination.doorbells();
    // The slot is the window's, so a handle locks by message.
    word =
        part != null && slot < LockWord.SLOTS && destination.context() < Frame.GUEST
            ? part.lockWord()
            : null;
    pipeline = origin.pipeline(worldRank(), destination.context(), this::lockAnswered);
    completion = pipeline.completion();
  }

  public Doorbells doorbells() {
    return doorbells;
  }

  /** Returns this rank's count of unfinished updates in a part that it maps. */
  public WriteCount writes() {
    return requireNonNull(writes);
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  public Completion completion() {
    return completion;
  }

  /** Returns whether the operations up to a ticket are complete, or the target has failed. */
  @Override
  public boolean isMet(long ticket) {
    return completion.hasPassed(ticket);
  }

  @Override
  public int awaitedPeer(long ticket) {
    return worldRank();
  }

  @Override
  public String describe(long ticket) {
    return (isQueued() ? "the lock on rank " : "an answer from rank ") + rank();
  }

  /** Returns whether operations may go ahead. Needs no lock. */
  public boolean isOpen() {
    return gate >= ACTIVE;
  }

  /** Returns whether operations may go ahead in a lock epoch. Needs no lock. */
  public boolean isLocked() {
    return gate == LOCKED;
  }

  /** Returns whether an operation on a 64-bit word may go ahead. Needs no lock. */
  public boolean admitsWord(long displacement) {
    return gate >= ACTIVE && hasWord(displacement);
  }

  /** Takes the lock without a message, if this rank maps the part and nobody stays in the way. */
  public boolean tryLockWord(Simple mode) {
    if (word == null
        || completion.isDead()
        || mode == Simple.LOCK_RECOVERY
        || !word.tryLockSoon(slot, mode == Simple.LOCK_EXCLUSIVE)) {
      return false;
    }
    hold = BY_WORD;
    return true;
  }

  /** Takes the word and tells the epoch table nothing. This and the next two need no lock. */
  public boolean takeWordQuickly(boolean exclusive) {
    return word != null && word.tryLock(slot, exclusive);
  }

  public void openQuickly() {
    GATE.setRelease(this, LOCKED);
  }

  /** Returns whether the target must be nudged. */
  public boolean releaseQuickly() {
    assert Interleavings.point();
    locks++;
    GATE.setRelease(this, CLOSED);
    return word != null && word.unlock(slot);
  }

  /** Returns whether this rank's bit is set, if only by a quick lock that will be taken back. */
  public boolean holdsWord() {
    return word != null && word.blocks(slot, true);
  }

  /** Returns whether {@link #tryLockWord} has taken the lock. */
  public boolean tookWord() {
    return hold == BY_WORD;
  }

  /** Returns whether its epoch began quickly, and has since been entered in the table. */
  public boolean isAdopted() {
    return hold == BY_ADOPTED_WORD;
  }

  void adopt() {
    hold = BY_ADOPTED_WORD;
  }

  /** Learns that a quick unlock has cleared the bit, which another thread may set at any time. */
  public void disown() {
    hold = UNHELD;
  }

  public void releaseWord() {
    if (word != null && !completion.isDead() && word.unlock(slot)) {
      nudge();
    }
  }

  public void nudge() {
    pipeline.sendAtOnce(Simple.NUDGE);
  }

  /** Tells the target of an event through its memory. Returns false if that needs a frame. */
  public boolean ring(Doorbells.Kind kind) {
    if (part == null || !doorbells.ring(kind)) {
      return false;
    } else if (part.waiterCount().any()) {
      nudge();
    }
    return true;
  }

  /** Returns whether the word may yet admit this request. Otherwise only the queue can. */
  public boolean mayGetWord(Simple mode) {
    return word != null
        && !completion.isDead()
        && mode != Simple.LOCK_RECOVERY
        && !word.isPoisoned();
  }

  /** Joins the target's queue. The request leaves with the next batch. */
  public void requestLock(Simple mode) {
    hold = BY_MESSAGE;
    recovering = mode == Simple.LOCK_RECOVERY;
    unlock = Simple.UNLOCK;
    lockTicket = pipeline.request(mode, null);
  }

  /** Leaves the wait for the grant to a thread's later calls (L2). */
  public void deferGrant(long thread) {
    if (isQueued()) {
      locker = thread;
      lazyLocks.add(this);
    }
  }

  /** Returns whether the latest lock request is unanswered. */
  public boolean isQueued() {
    return !completion.hasPassed(lockTicket);
  }

  public void markRepaired() {
    if (hold != BY_MESSAGE || !recovering) {
      throw new RmaException(ErrorClass.RMA_SYNC, "rank " + rank() + " is not locked for recovery");
    }
    unlock = Simple.UNLOCK_REPAIRED;
  }

  /** Asks the target who holds its lock. */
  public void inquire() {
    report = null;
    pipeline.sendAtOnce(Simple.INQUIRE);
  }

  public void onReport(String text) {
    report = text;
  }

  public @Nullable String report() {
    return report;
  }

  /** Returns the ticket that passes when the latest lock request has been answered. */
  public long lockTicket() {
    return lockTicket;
  }

  /** Returns a number that differs for each lock epoch on this target. */
  public long lockCount() {
    return locks;
  }

  public boolean hasPosted() {
    if (posts == 0 && doorbells.take(Doorbells.Kind.POST)) {
      onPost();
    }
    return posts > 0;
  }

  public void onPost() {
    posts++;
  }

  /** Withdraws a lock request if it is still queued. The answer tells which it was. */
  public void cancelLock(long ticket) {
    pipeline.cancelLocks(ticket, ticket);
  }

  /** Readies the end of whatever is open, by a thread other than those that may be using it. */
  void cutShort() {
    pipeline.cancelLocks(0, Long.MAX_VALUE);
    if (hold == BY_MESSAGE && pipeline.endsAt(lockTicket)) {
      // A lock without operations is no loss.
      completion.abandonLock(lockTicket);
    }
    if (word != null && writes().any()) {
      word.setPoisoned(true);
    }
  }

  /** Makes every wait end and every later call throw. */
  public void fail(Fault fault) {
    if (!completion.isDead()) {
      pipeline.fail(fault);
      setState(state);
    }
  }

  void setState(int newState) {
    // Epochs are counted as they end, so that a quick lock which is taken back counts for nothing.
    if (state != CLOSED && newState == CLOSED) {
      locks++;
    }
    state = newState;
    resetGate();
  }

  /** Makes the gate agree with the state, whatever a quick lock has done to it. */
  public void resetGate() {
    GATE.setRelease(this, completion.isDead() ? CLOSED : state);
  }

  /** Releases the lock behind the epoch's operations (L3), and returns a ticket to wait for. */
  long release() {
    int held = hold;
    hold = UNHELD;
    if (held == BY_MESSAGE) {
      return pipeline.request(unlock, null);
    }
    if (held != UNHELD) {
      releaseWord();
    }
    return 0;
  }

  /** Gives up a lock that was never used, without a wait and without a trace. */
  void abandon() {
    if (hold == BY_MESSAGE) {
      cancelLock(lockTicket);
      completion.abandonLock(lockTicket);
    }
    release();
    forgetLocker();
  }

  /** Returns whether the lock has been asked for, and nothing else has happened in its epoch. */
  public boolean isUnusedLazyLock() {
    return part == null && pipeline.endsAt(lockTicket) && isQueued();
  }

  private void lockAnswered() {
    if (!isQueued()) {
      forgetLocker();
    }
  }

  void forgetLocker() {
    if (locker != 0) {
      locker = 0;
      lazyLocks.remove(this);
    }
  }
}
