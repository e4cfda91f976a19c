package dev.oriel.origin;

import dev.oriel.ErrorClass;
import dev.oriel.jit.Outlined;
import dev.oriel.layout.Copies;
import dev.oriel.memory.Numbers;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The returning half of a {@link Pipeline}: matches the target's answers to requests, and keeps
 * failures for the calls that must throw them (H5).
 *
 * <p>Operations are numbered by tickets. The target works and answers in order, so one counter says
 * which are complete.
 */
public final class Completion {
  static final Fault BUFFER_CLOSED =
      new Fault(ErrorClass.BUFFER, "a buffer's arena was closed before its operation was complete");

  static final Fault GIVEN_UP =
      new Fault(
          ErrorClass.RMA_SYNC, "the call that ended its epoch gave up waiting for the operation");

  private final Origin origin;
  private final LinkUsage usage;
  private final Runnable onLockAnswered;
  private final ArrayDeque<PendingReply> owed = new ArrayDeque<>();

  /** The tickets of the unanswered lock requests that nobody waits for any more. */
  private final Set<Long> abandonedLocks = new HashSet<>(0);

  private long confirmed;
  private int owedBytes;
  private long changes;
  private @Nullable Fault lockRefusal;
  private long awaitedLock;
  private @Nullable Fault awaitedRefusal;
  private long disownedThrough;
  private @Nullable Fault unreported;
  private @Nullable Fault sinceLastAnswer;
  private @Nullable Fault dead;
  private boolean deathThrown;

  Completion(Origin origin, LinkUsage usage, Runnable onLockAnswered) {
    this.origin = origin;
    this.usage = usage;
    this.onLockAnswered = onLockAnswered;
  }

  /** Returns whether the wait for a ticket is over. */
  public boolean hasPassed(long ticket) {
    return confirmed >= ticket || dead != null;
  }

  /** Throws if the target has failed. */
  public void checkAlive() {
    if (dead != null) {
      deathThrown = true;
      throw dead.exception();
    }
  }

  /** Returns whether the target has failed, and no call has said so yet. */
  public boolean hasDiedUnnoticed() {
    return dead != null && !deathThrown;
  }

  /** Returns, once, the first failure of an operation. */
  public @Nullable Fault takeFault() {
    Fault fault = unreported;
    unreported = null;
    return fault;
  }

  /** Throws what {@link #takeFault} gives, or else the target's failure. */
  public void throwFault() {
    Fault.throwIfAny(takeFault());
    checkAlive();
  }

  /** Returns what {@link #takeFault} would, and leaves it for that. */
  public @Nullable Fault peekFault() {
    return unreported;
  }

  /** Returns what {@link #check} would throw, and leaves it unreported. */
  public @Nullable Fault faultOf(Transfer transfer, long ticket) {
    return transfer.fault != null ? transfer.fault : confirmed < ticket ? dead : null;
  }

  /** Throws the failure of a transfer whose ticket has passed the test. */
  public void check(Transfer transfer, long ticket) {
    Fault fault = faultOf(transfer, ticket);
    if (fault != null) {
      unreported = fault.equals(unreported) ? null : unreported;
      throw fault.exception();
    }
  }

  /** Returns the number that a scalar fetch brought, once its ticket has passed the test. */
  public long take(PendingReply reply) {
    if (confirmed < reply.ticket) {
      checkAlive();
    }
    Fault fault = reply.fault;
    long value = reply.value;
    origin.recycle(reply);
    Fault.throwIfAny(fault);
    return value;
  }

  /** Returns a transaction's results, once its ticket has passed the test. */
  public long[] takeLongs(PendingReply reply) {
    if (confirmed < reply.ticket) {
      checkAlive();
    }
    Fault.throwIfAny(reply.fault);
    return Objects.requireNonNull(reply.longs);
  }

  /** Returns how often the target has told of an update that a transaction awaited. */
  public long changes() {
    return changes;
  }

  @Outlined
  public void onSimple(Simple message) {
    if (message == Simple.CHANGED) {
      changes++;
      return;
    }
    PendingReply reply = next();
    if (reply.kind != (message == Simple.GRANT ? PendingReply.Kind.GRANT : PendingReply.Kind.ACK)) {
      throw new ProtocolViolation("it answered out of turn with " + message);
    }
    finish(reply, null);
  }

  public void onRefused(Control.Refused refused) {
    if (refused.answers()) {
      finish(next(), refused.fault());
    } else {
      // Reported with the next answer, which is also when the target starts to report again.
      sinceLastAnswer = refused.fault();
    }
  }

  public void onReply(int length, MemorySegment body, long at) {
    PendingReply reply = nextWith(length);
    if (reply.kind == PendingReply.Kind.LONGS) {
      reply.longs = body.asSlice(at, length).toArray(Frame.WORD);
      finish(reply, null);
    } else {
      deliver(reply, length, body, at);
      landed(length);
    }
  }

  /** Takes the end of a direct operation, before which no answer is owed. */
  void onDirect(PendingReply reply, MemorySegment data) {
    if (reply.missingBytes > 0) {
      deliver(reply, reply.missingBytes, data, 0);
    }
    confirmed = Math.max(confirmed, reply.ticket);
    if (reply.kind != PendingReply.Kind.VALUE) {
      origin.recycle(reply);
    }
  }

  private void deliver(PendingReply reply, int length, MemorySegment body, long at) {
    try {
      if (reply.kind == PendingReply.Kind.VALUE) {
        reply.value = Numbers.load(body, at, length);
      } else if (isDisowned(reply)) {
        record(GIVEN_UP, reply.transfer);
      } else if (reply.segment != null) {
        Copies.copy(body, at, reply.segment, reply.position, length);
      } else if (reply.span != null) {
        reply.span.write(reply.position, body, at, length);
      }
    } catch (IllegalStateException _) {
      record(BUFFER_CLOSED, reply.transfer);
    }
  }

  /** Returns where the next reply's payload can be read to directly. */
  public @Nullable MemorySegment landing(int length) {
    PendingReply reply = nextWith(length);
    return reply.span == null || isDisowned(reply)
        ? null
        : reply.span.nativeSlice(reply.position, length);
  }

  public void landed(int length) {
    PendingReply reply = next();
    reply.position += length;
    reply.missingBytes -= length;
    if (reply.missingBytes == 0) {
      finish(reply, null);
    }
  }

  public boolean isDead() {
    return dead != null;
  }

  int owedBytes() {
    return owedBytes;
  }

  boolean owesNothing() {
    return owed.isEmpty();
  }

  /** Returns whether the last lock request to be answered was refused. */
  public boolean wasLockRefused() {
    return lockRefusal != null;
  }

  void expect(PendingReply reply) {
    owed.addLast(reply);
    owedBytes += reply.cost;
    usage.fetchBytes += reply.cost;
  }

  /** Drops the results and failures up to a ticket, whose epoch its caller has given up. */
  void disown(long ticket) {
    disownedThrough = Math.max(disownedThrough, ticket);
    unreported = null;
  }

  /** Keeps a lock's refusal for the call that waits for it, where no other thread's can take it. */
  public void awaitLock(long ticket) {
    awaitedLock = ticket;
    awaitedRefusal = null;
  }

  /** Returns the refusal of that lock, or else what {@link #takeFault} gives. */
  public @Nullable Fault takeLockFault() {
    return awaitedRefusal != null ? awaitedRefusal : takeFault();
  }

  /** Drops the refusal of a lock that was never used, whether that has come or is to come. */
  public void abandonLock(long ticket) {
    if (!hasPassed(ticket)) {
      abandonedLocks.add(ticket);
    } else if (Objects.equals(unreported, lockRefusal)) {
      unreported = null;
    }
  }

  boolean isDisowned(long ticket) {
    return ticket <= disownedThrough;
  }

  private boolean isDisowned(PendingReply reply) {
    return isDisowned(reply.transfer != null ? reply.transfer.ticket() : reply.ticket);
  }

  void record(Fault fault, @Nullable Transfer transfer) {
    if (transfer != null && transfer.fault == null) {
      transfer.fault = fault;
    }
    if (unreported == null && confirmed >= disownedThrough) {
      unreported = fault;
    }
  }

  /** Takes the ticket of the last operation, which is lost unless it has been confirmed. */
  void fail(Fault fault, long lastOperation) {
    if (confirmed < lastOperation) {
      record(fault, null);
    }
    dead = fault;
    owed.clear();
    usage.fetchBytes -= owedBytes;
    owedBytes = 0;
  }

  private PendingReply next() {
    PendingReply reply = owed.peekFirst();
    if (reply == null) {
      throw new ProtocolViolation("it answered a request that was never made");
    }
    return reply;
  }

  private PendingReply nextWith(int length) {
    PendingReply reply = next();
    int missing = reply.missingBytes;
    if (length == 0
        || length > missing
        || (reply.kind == PendingReply.Kind.LONGS && length % Long.BYTES != 0)
        || (reply.kind == PendingReply.Kind.VALUE && length != missing)) {
      throw new ProtocolViolation("it replied with " + length + " bytes, not " + missing);
    }
    return reply;
  }

  private void finish(PendingReply reply, @Nullable Fault fault) {
    owed.removeFirst();
    owedBytes -= reply.cost;
    usage.fetchBytes -= reply.cost;
    PendingReply.Kind kind = reply.kind;
    if (sinceLastAnswer != null) {
      record(sinceLastAnswer, kind == PendingReply.Kind.ACK ? reply.transfer : null);
    }
    boolean abandoned = !abandonedLocks.isEmpty() && abandonedLocks.remove(reply.ticket);
    boolean taken = kind == PendingReply.Kind.VALUE || kind == PendingReply.Kind.LONGS;
    if (taken) {
      reply.fault = fault;
    } else if (kind == PendingReply.Kind.GRANT && reply.ticket == awaitedLock) {
      awaitedRefusal = fault;
    } else if (fault != null && !abandoned) {
      record(fault, reply.transfer);
    }
    sinceLastAnswer = null;
    confirmed = reply.ticket;
    if (!taken) {
      origin.recycle(reply);
    }
    if (kind == PendingReply.Kind.GRANT) {
      lockRefusal = fault;
      onLockAnswered.run();
    }
  }
}
