package dev.oriel.epoch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.Doorbells;
import dev.oriel.memory.Interleavings;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The epoch table (E1 to E12) for one rank on one window. A {@code check} method throws and changes
 * nothing. A call that must wait does so between a {@code begin} and the method that ends it.
 */
public final class Epochs {
  private enum Mode {
    NONE("no access epoch is open"),
    IDLE("a fence epoch is open"),
    FENCED("a fence epoch with operations is open; end it with a fence"),
    FENCING("another thread is in a fence"),
    STARTING("another thread is in start"),
    STARTED("a start epoch is open"),
    LOCKED("a lock is held"),
    LOCKING_ALL("another thread is in lockAll"),
    ALL("a lockAll epoch is open");

    final String description;

    Mode(String description) {
      this.description = description;
    }
  }

  private final Accesses accesses;
  private final int self;

  /** The accesses that the open epoch has locked, started or touched. */
  private final ArrayList<Access> open = new ArrayList<>();

  /** Why lock_all could not take a part. */
  private final Map<Access, Fault> skipped = new HashMap<>();

  private Mode mode = Mode.NONE;
  private Mode modeBefore = Mode.NONE;
  private volatile boolean quickLocks;
  private boolean quickLocksForbidden;
  private boolean posted;
  private long accessEpochs;
  private int exposureEpochs;

  public Epochs(Accesses accesses, int self) {
    this.accesses = accesses;
    this.self = self;
  }

  /** Returns a live view of the accesses in the open epoch. */
  public List<Access> open() {
    return open;
  }

  /**
   * Returns whether the table holds no epoch, so that any mapped part may be locked without asking
   * it. Needs no lock.
   */
  public boolean allowsQuickLocks() {
    return quickLocks;
  }

  /** Makes every call come to the table from now on, because some lock may be refused. */
  public void forbidQuickLocks() {
    quickLocksForbidden = true;
    adoptQuickLocks();
  }

  /** Enters the locks that were taken without asking, which every check must do first. */
  public void adoptQuickLocks() {
    if (!quickLocks) {
      return;
    }
    quickLocks = false;
    List<Access> mapped = accesses.mapped();
    for (int i = 0; i < mapped.size(); i++) {
      Access access = mapped.get(i);
      if (access.holdsWord()) {
        assert Interleavings.point();
        access.adopt();
        add(access, Access.LOCKED);
        mode = Mode.LOCKED;
      }
    }
  }

  public void checkOperation(Access access) {
    adoptQuickLocks();
    if (access.state < Access.ACTIVE && mode != Mode.ALL && !isFenceEpoch()) {
      throw refusal("no open epoch covers rank " + access.rank());
    }
  }

  /** Counts a checked operation's target into the epoch. */
  public void touch(Access access) {
    if (access.state != Access.CLOSED) {
      return;
    }
    if (mode == Mode.ALL) {
      Fault.throwIfAny(skipped.get(access));
      // Under NO_CHECK nobody is in the way, so a part need not be asked before it is used.
      access.requestLock(Simple.LOCK_SHARED);
      add(access, Access.LOCKED);
    } else {
      mode = Mode.FENCED;
      add(access, Access.ACTIVE);
    }
  }

  public void checkLock(Access access) {
    adoptQuickLocks();
    if (access.state != Access.CLOSED && mode == Mode.LOCKED) {
      throw refusal("rank " + access.rank() + " is already locked");
    } else if (mode != Mode.LOCKED && !isBetweenEpochs()) {
      throw refusal("a lock cannot overlap another kind of access epoch");
    } else if (posted && access.rank() == self) {
      throw refusal("a rank cannot lock its own part while it has posted it");
    }
  }

  public void beginLock(Access access) {
    if (open.isEmpty()) {
      modeBefore = mode;
    }
    mode = Mode.LOCKED;
    add(access, Access.OPENING);
  }

  /** Throws if the window was closed while a call waited to open an epoch on an access. */
  public void checkStillOpening(Access access) {
    if (access.state != Access.OPENING) {
      throw new RmaException(ErrorClass.WIN, "the window was closed during the call");
    }
  }

  /** Lets operations through, once the lock is held or may be lazy. */
  public void locked(Access access) {
    access.setState(Access.LOCKED);
  }

  /** Undoes a {@code begin} whose wait failed. */
  public void abandonLock(Access access) {
    if (access.state == Access.OPENING) {
      access.abandon();
      remove(access);
      if (mode == Mode.LOCKED && open.isEmpty()) {
        mode = modeBefore;
      }
    }
  }

  public boolean holdsLock(Access access) {
    adoptQuickLocks();
    return mode == Mode.LOCKED && access.state == Access.LOCKED;
  }

  public void checkUnlock(Access access) {
    if (!holdsLock(access)) {
      throw refusal(
          "rank " + access.rank() + " is not locked" + (mode == Mode.ALL ? " singly" : ""));
    }
  }

  /** Ends the epoch on one target, and returns the ticket of its completion. */
  public long unlock(Access access) {
    remove(access);
    modeBefore = Mode.NONE;
    if (open.isEmpty()) {
      mode = Mode.NONE;
    }
    access.forgetLocker();
    long ticket = access.release();
    if (ticket == 0 && isQuiet() && !quickLocksForbidden) {
      quickLocks = true;
    }
    return ticket;
  }

  /** Ends the epoch of an unused lazy lock, without a wait for its grant. */
  public void withdraw(Access access) {
    access.abandon();
    unlock(access);
  }

  public void checkLockAll() {
    adoptQuickLocks();
    if (!isBetweenEpochs()) {
      throw refusal("lockAll cannot overlap another access epoch");
    } else if (posted) {
      throw refusal("a rank cannot lock all parts while it has posted its own");
    }
  }

  public void beginLockAll() {
    skipped.clear();
    begin(Mode.LOCKING_ALL);
  }

  /** Lets lock_all go on without a part. Only operations aimed there fail. */
  public void skip(Access access, Fault fault) {
    abandonLock(access);
    skipped.put(access, fault);
  }

  /** Ends the wait of lock_all or start, and returns a number that identifies the epoch. */
  public long opened() {
    boolean starts = mode == Mode.STARTING;
    mode = starts ? Mode.STARTED : Mode.ALL;
    for (int i = 0; i < open.size(); i++) {
      Access access = open.get(i);
      access.posts -= starts ? 1 : 0;
      access.setState(starts ? Access.ACTIVE : Access.LOCKED);
    }
    return ++accessEpochs;
  }

  /** Undoes a lock_all or start whose wait failed. */
  public void abandon() {
    if (mode == Mode.LOCKING_ALL || mode == Mode.STARTING) {
      open.forEach(Access::abandon);
      closeAll(modeBefore);
    }
  }

  /** Returns whether the lock_all or start epoch with this number is still open. */
  public boolean isOpen(long epoch) {
    return epoch == accessEpochs && (mode == Mode.ALL || mode == Mode.STARTED);
  }

  /** Returns the number of the open lock_all epoch. */
  public long checkUnlockAll() {
    adoptQuickLocks();
    if (mode != Mode.ALL) {
      throw refusal("there is no lockAll epoch to end");
    }
    return accessEpochs;
  }

  /** Releases every lock. Each access's flush then gives the ticket of its completion. */
  public void unlockAll() {
    for (int i = 0; i < open.size(); i++) {
      open.get(i).forgetLocker();
      open.get(i).release();
    }
    closeAll(Mode.NONE);
  }

  public void checkFlush(Access access) {
    adoptQuickLocks();
    if (mode != Mode.ALL && !holdsLock(access)) {
      throw refusal("rank " + access.rank() + " is not locked");
    }
  }

  public void checkFlushAll() {
    adoptQuickLocks();
    if (mode != Mode.ALL && mode != Mode.LOCKED) {
      throw refusal("no rank is locked");
    }
  }

  public void checkFence() {
    adoptQuickLocks();
    if (mode != Mode.NONE && !isFenceEpoch()) {
      throw refusal("a fence cannot overlap another kind of access epoch");
    } else if (posted) {
      throw refusal("a fence cannot overlap a post epoch");
    }
  }

  /** Holds other threads' operations back, to be issued after the fence. */
  public void beginFence() {
    modeBefore = mode;
    mode = Mode.FENCING;
    for (int i = 0; i < open.size(); i++) {
      open.get(i).setState(Access.OPENING);
    }
  }

  public boolean isFencing() {
    return mode == Mode.FENCING;
  }

  /** Returns whether a fence epoch with operations is open. */
  public boolean isFenced() {
    return mode == Mode.FENCED;
  }

  public void endFence(boolean opensEpoch) {
    closeAll(opensEpoch ? Mode.IDLE : Mode.NONE);
  }

  /** Undoes a fence whose wait failed, so that it can be called again. */
  public void abandonFence() {
    if (mode == Mode.FENCING) {
      mode = modeBefore;
      open.forEach(access -> access.setState(Access.ACTIVE));
    }
  }

  public void checkStart() {
    adoptQuickLocks();
    if (!isBetweenEpochs()) {
      throw refusal("start cannot overlap another access epoch");
    }
  }

  public void beginStart() {
    begin(Mode.STARTING);
  }

  /** Adds a target of start, or a part that lock_all takes. */
  public void addTarget(Access access) {
    add(access, Access.OPENING);
  }

  public void checkComplete() {
    adoptQuickLocks();
    if (mode != Mode.STARTED) {
      throw refusal("there is no start epoch to complete");
    }
  }

  /** Tells every target of the start group, also those that were sent nothing (G3). */
  public void complete() {
    for (int i = 0; i < open.size(); i++) {
      Access access = open.get(i);
      if (!access.completion().isDead() && !access.ring(Doorbells.Kind.COMPLETE)) {
        access.pipeline().complete();
      }
    }
    closeAll(Mode.NONE);
  }

  public void checkPost() {
    adoptQuickLocks();
    Access own = accesses.existing(self);
    if (posted) {
      throw refusal("a post epoch is already open");
    } else if (mode == Mode.FENCED || mode == Mode.FENCING) {
      throw refusal("post cannot overlap a fence epoch");
    } else if (mode == Mode.ALL
        || mode == Mode.LOCKING_ALL
        || (mode == Mode.LOCKED && own != null && own.state != Access.CLOSED)) {
      throw refusal("a rank cannot post its part while it holds a lock on it");
    }
  }

  public void post() {
    mode = mode == Mode.IDLE ? Mode.NONE : mode;
    posted = true;
    exposureEpochs++;
  }

  public boolean isPosted(int epoch) {
    return posted && epoch == exposureEpochs;
  }

  /** Returns the number of the open exposure epoch. */
  public int checkPosted() {
    if (!posted) {
      throw refusal("there is no post epoch to end");
    }
    return exposureEpochs;
  }

  public void endPost(int epoch) {
    if (!isPosted(epoch)) {
      throw refusal("another thread has ended the post epoch");
    }
    posted = false;
  }

  public void checkFree() {
    adoptQuickLocks();
    if (!isBetweenEpochs()) {
      throw refusal("every epoch must end first");
    } else if (posted) {
      throw refusal("the post epoch must end first");
    }
  }

  /** Ends whatever is open, without needing a call by any other rank. */
  public void endAll() {
    forbidQuickLocks();
    accesses.forEach(Access::cutShort);
    if (mode == Mode.STARTED) {
      complete();
    } else {
      unlockAll();
    }
    posted = false;
  }

  /** Returns whether no epoch of any kind is open. */
  public boolean isQuiet() {
    return mode == Mode.NONE && !posted;
  }

  /**
   * Returns the open accesses that have got past the wait that opens them: as a live view, if all
   * have.
   */
  public List<Access> usable() {
    for (int i = 0; i < open.size(); i++) {
      if (open.get(i).state < Access.ACTIVE) {
        return open.stream().filter(access -> access.state >= Access.ACTIVE).toList();
      }
    }
    return open;
  }

  private boolean isBetweenEpochs() {
    return mode == Mode.NONE || mode == Mode.IDLE;
  }

  private boolean isFenceEpoch() {
    return mode == Mode.IDLE || mode == Mode.FENCED;
  }

  private void begin(Mode waiting) {
    modeBefore = mode;
    mode = waiting;
  }

  private void add(Access access, int state) {
    access.index = open.size();
    open.add(access);
    access.setState(state);
  }

  private void remove(Access access) {
    Access last = open.removeLast();
    if (last != access) {
      last.index = access.index;
      open.set(last.index, last);
    }
    access.setState(Access.CLOSED);
  }

  private void closeAll(Mode next) {
    while (!open.isEmpty()) {
      open.removeLast().setState(Access.CLOSED);
    }
    mode = next;
  }

  private RmaException refusal(String rule) {
    return new RmaException(ErrorClass.RMA_SYNC, rule + " (" + mode.description + ")");
  }
}
