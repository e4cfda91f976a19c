package dev.oriel.target;

import dev.oriel.ErrorClass;
import dev.oriel.layout.Layout;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.ControlCodec;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Inbox;
import dev.oriel.wire.PeerIds;
import dev.oriel.wire.ProtocolViolation;
import dev.oriel.wire.Task;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One origin at this rank's part of one window: its epoch, and its frames in order. */
public final class OriginSession implements Task {
  private enum Lock {
    NONE,
    QUEUED,
    HELD,
    /** Cancelled or refused. Its operations fail until its unlock. */
    REFUSED
  }

  static final String WRITER = "a rank in the middle of an update";

  private static final Fault CANCELLED =
      new Fault(ErrorClass.RMA_SYNC, "the lock was given up before it was granted");

  /** No link says when an accumulate lock comes free. */
  private static final long RETRY_NANOS = 100_000;

  private final Exposure exposure;
  private final int peer;

  /** Whether it is a handle, which only a lock lets in. */
  private final boolean guest;

  private final Replies replies;
  private final Applier applier;
  private final Parked parked = new Parked();
  private final Inbox.Handler inTurn = this::handle;

  private Lock lock = Lock.NONE;
  private Simple mode = Simple.LOCK_SHARED;
  private Fault lockRefusal = CANCELLED;
  private int parkedBytes;
  private long queuedAtNanos;
  private long blockingNanos;

  /** Posts to this origin that it has not yet completed. */
  private int openPosts;

  /** Why an update of the latest exposure epoch was not applied. */
  private @Nullable Fault dropped;

  /** Updates of several frames that have begun and not ended. */
  private int openWrites;

  /** What is missing of a put's frame whose start has landed in the part. */
  private int unlandedBytes;

  private int landingBytes;

  /** Whether this lock epoch has poisoned the part, and so cannot have repaired it. */
  private boolean tore;

  /** The rest of an operation that failed its precheck. */
  private long refusedBytes;

  private Fault precheckRefusal = CANCELLED;

  OriginSession(Exposure exposure, int peer, int replyContext, boolean guest, Layouts layouts) {
    this.guest = guest;
    this.exposure = exposure;
    this.peer = peer;
    this.replies = new Replies(exposure.target.peers, peer, replyContext);
    this.applier =
        new Applier(exposure, replies, layouts, PeerIds.isOutsider(peer), this::onDropped);
  }

  /** Takes a data or layout frame, or returns false if it must be offered again. */
  public boolean onData(long head, long offset, MemorySegment body, long at) {
    unlandedBytes = 0;
    if (lock == Lock.QUEUED) {
      int answer = guest ? Frame.answerBytes(head, offset) : 0;
      park(head, offset, body, at, Frame.HEADER_BYTES + Frame.bodyBytes(head) + answer);
      return true;
    }
    return (parked.isEmpty() || replay()) && handleData(head, offset, body, at);
  }

  /** Takes a control frame and its message, or returns false if they must be offered again. */
  public boolean onControl(Control control, long head, MemorySegment body, long at) {
    if (control == Simple.CANCEL) {
      if (lock == Lock.QUEUED) {
        exposure.locks.withdraw(this);
        refuseLock(CANCELLED);
      }
    } else if (control == Simple.INQUIRE) {
      send(new Control.Report(exposure.describeLock()));
    } else if (control == Simple.NUDGE) {
      exposure.locks.advance();
      exposure.transactor.wakeWatchers();
    } else if (lock == Lock.QUEUED) {
      park(control, head, body, at);
    } else if (parked.isEmpty() || replay()) {
      handleControl(control);
    } else {
      return false;
    }
    return true;
  }

  /** Returns where a put's payload can be read to directly. */
  public @Nullable MemorySegment landing(long offset, int length) {
    boolean inTurnAndAllowed = lock != Lock.QUEUED && parked.isEmpty() && refusal() == null;
    landingBytes = length;
    return inTurnAndAllowed ? applier.landing(offset, length) : null;
  }

  /** Learns that the first bytes of that payload are in the part. */
  public void landed(int bytes) {
    unlandedBytes = landingBytes - bytes;
  }

  /** Opens an exposure epoch to this origin, and tells it so unless it {@code knows}. */
  public void post(boolean knows) {
    openPosts++;
    dropped = null;
    if (!knows) {
      replies.send(Simple.POST);
    }
  }

  /** Ends the oldest exposure epoch that is open to this origin. */
  public void onComplete() {
    // The owner may overwrite its memory as soon as its wait returns.
    replies.returnBorrowed();
    endWrites();
    openPosts--;
  }

  /** Returns whether the origin has completed every post, its operations all dealt with (G4). */
  public boolean hasCompleted() {
    return openPosts == 0;
  }

  /** Returns why the latest exposure epoch lacks one of this origin's updates, or null. */
  public @Nullable Fault dropped() {
    return dropped;
  }

  private void onDropped(Fault fault) {
    if (lock == Lock.NONE) {
      dropped = fault;
    }
  }

  boolean isExclusive() {
    return mode == Simple.LOCK_EXCLUSIVE || mode == Simple.LOCK_RECOVERY;
  }

  boolean recovers() {
    return mode == Simple.LOCK_RECOVERY;
  }

  boolean holdsLock() {
    return lock == Lock.HELD;
  }

  LockRequest request() {
    return new LockRequest(peer, guest, isExclusive(), holdsLock() ? 0 : queuedAtNanos);
  }

  /** Adds to the time for which others have waited for this lock epoch, and returns the sum. */
  long addBlocking(long nanos) {
    blockingNanos += nanos;
    return blockingNanos;
  }

  void queued() {
    queuedAtNanos = exposure.target.onQueued();
  }

  void granted() {
    replies.answer(Simple.GRANT);
    answered(Lock.HELD);
  }

  void refuseLock(Fault fault) {
    lockRefusal = fault;
    replies.refuse(fault, true);
    answered(Lock.REFUSED);
  }

  /** Replays after a grant. Doing so inside the grant would turn a long queue into a deep stack. */
  @Override
  public boolean run() {
    boolean done = replay();
    if (!done) {
      exposure.target.peers.schedule(this, RETRY_NANOS);
    }
    return done;
  }

  void send(Control control) {
    replies.send(control);
  }

  /** Applies the parked frames, and returns whether none had to wait. */
  private boolean replay() {
    try {
      return lock == Lock.QUEUED || parked.replay(inTurn);
    } catch (ProtocolViolation e) {
      // This may run during another origin's frame, which must not take the blame.
      parked.clear();
      exposure.target.peers.cutOff(peer, "it broke the protocol: " + e.getMessage());
      return true;
    } catch (OutOfMemoryError e) {
      parked.clear();
      exposure.target.peers.resign(peer, "it could not handle a frame: " + e);
      return true;
    }
  }

  void returnBorrowed() {
    replies.returnBorrowed();
  }

  void discard() {
    exposure.transactor.forget(replies);
    parked.clear();
    unpark();
  }

  /** Learns that the origin has gone. All its sessions must hear this before any is released. */
  void poisonIfTorn(Fault fault) {
    discard();
    if (lock != Lock.REFUSED && (openWrites > 0 || unlandedBytes > 0)) {
      exposure.locks.poison(WRITER, fault);
    }
    openWrites = unlandedBytes = 0;
    if (lock == Lock.HELD && isExclusive()) {
      exposure.locks.poison("its exclusive holder", fault);
    }
  }

  /** Gives up the lock, or the place in the queue. */
  void release() {
    replies.returnBorrowed();

    Lock was = lock;
    lock = Lock.NONE;
    if (was == Lock.QUEUED) {
      exposure.locks.withdraw(this);
    } else if (was == Lock.HELD) {
      exposure.locks.release();
    }
  }

  private void answered(Lock outcome) {
    lock = outcome;
    if (!parked.isEmpty()) {
      unpark();
      exposure.target.peers.schedule(this);
    }
  }

  private void park(Control control, long head, MemorySegment body, long at) {
    boolean unlock = control instanceof Simple message && message.isUnlock();
    if (control instanceof Simple message && (message.isLock() || (unlock && parked.endsEpoch))) {
      throw new ProtocolViolation("it sent " + message + " while its lock was still queued");
    }
    // An epoch can always be ended, however much other windows have parked.
    boolean free = unlock && Frame.length(head) < Long.BYTES;
    park(head, 0, body, at, free ? 0 : Frame.HEADER_BYTES + Frame.bodyBytes(head));
    parked.endsEpoch |= unlock;
  }

  private void park(long head, long offset, MemorySegment body, long at, int cost) {
    exposure.target.countParked(peer, cost);
    parkedBytes += cost;
    parked.add(head, offset, body, at);
  }

  private void unpark() {
    exposure.target.countParked(peer, -parkedBytes);
    parkedBytes = 0;
  }

  private boolean handle(long head, long offset, MemorySegment body, long at) {
    if (Frame.kind(head) != Frame.CONTROL) {
      return handleData(head, offset, body, at);
    }
    handleControl(ControlCodec.decode(body, at, Frame.length(head)));
    return true;
  }

  private boolean handleData(long head, long offset, MemorySegment body, long at) {
    boolean mayWalk = Frame.kind(head) == Frame.TRANSACTION || exposure.regions != null;
    return (mayWalk && PeerIds.isOutsider(peer))
        ? exposure.target.ration.run(
            peer, Frame.bodyBytes(head), () -> apply(head, offset, body, at))
        : apply(head, offset, body, at);
  }

  private boolean apply(long head, long offset, MemorySegment body, long at) {
    if (Frame.kind(head) == Frame.LAYOUT) {
      applier.layouts.define(offset, body.asSlice(at, Frame.length(head)));
      return true;
    } else if (Frame.kind(head) == Frame.TRANSACTION) {
      return exposure.transactor.apply(replies, head, offset, body, at);
    }
    Fault refusal = refusal();
    if (refusal == null) {
      return applier.apply(head, offset, body, at);
    }
    refusedBytes = Math.max(0, refusedBytes - Frame.length(head));
    replies.refuse(refusal, Frame.fetches(head));
    return true;
  }

  private @Nullable Fault refusal() {
    if (lock == Lock.REFUSED) {
      return lockRefusal;
    } else if (exposure.withdrawn != null) {
      return exposure.withdrawn;
    } else if (lock != Lock.HELD && (guest || !exposure.fenced) && openPosts == 0) {
      return new Fault(
          ErrorClass.RMA_SYNC,
          "rank " + exposure.team.rank() + " has no epoch open to this origin");
    }
    return refusedBytes > 0 ? precheckRefusal : null;
  }

  private void handleControl(Control control) {
    if (control == Simple.BEGIN_WRITE) {
      openWrites++;
      return;
    }
    refusedBytes = 0;
    if (control == Simple.FLUSH) {
      replies.answer(Simple.ACK);
    } else if (control instanceof Simple message && message.isLock() && lock == Lock.NONE) {
      mode = message;
      tore = false;
      blockingNanos = 0;
      lock = Lock.QUEUED;
      exposure.locks.request(this);
    } else if (control instanceof Simple message && message.isUnlock() && lock != Lock.NONE) {
      endWrites();
      if (message == Simple.UNLOCK_REPAIRED && holdsLock() && recovers() && !tore) {
        exposure.locks.cure();
      }
      unlock();
    } else if (control == Simple.END_WRITE) {
      openWrites = Math.max(0, openWrites - 1);
    } else if (control == Simple.POISON) {
      exposure.keys().clearMark(peer);
      poison();
    } else if (control == Simple.COMPLETE && openPosts > 0) {
      onComplete();
    } else if (control
        instanceof Control.Precheck(long offset, int slot, long length, long block)) {
      Fault fault =
          applier.check(offset, block > 0 ? Layout.block(block) : applier.layouts.get(slot));
      if (fault != null) {
        precheckRefusal = fault;
        refusedBytes = length;
      }
    } else {
      throw new ProtocolViolation("it sent " + control + " out of turn");
    }
  }

  /** One thread may end an epoch while another is in the middle of an update. */
  private void endWrites() {
    if (openWrites > 0) {
      openWrites = 0;
      poison();
    }
  }

  private void poison() {
    if (lock != Lock.REFUSED) {
      tore = true;
      exposure.locks.poison(LockQueue.CUT_SHORT);
    }
  }

  private void unlock() {
    // A queued reply to a get still reads window memory, which the next holder may overwrite.
    replies.returnBorrowed();
    replies.answer(Simple.ACK);
    release();
  }
}
