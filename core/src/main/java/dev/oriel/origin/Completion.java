package dev.oriel.origin;

import dev.oriel.ErrorClass;
import dev.oriel.memory.Ops;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Signal;
import dev.oriel.wire.Fault;
import dev.oriel.wire.ProtocolViolation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The returning half of a {@link Pipeline}: matches the target's answers to requests, and keeps
 * failures for the calls that must throw them (H5).
 *
 * <p>Operations are numbered by tickets. The target works and answers in order, so one counter says
 * which are complete. As a predicate, this tells whether a wait for a ticket is over.
 */
public final class Completion implements LongPredicate {
  static final Fault BUFFER_CLOSED =
      new Fault(ErrorClass.BUFFER, "a buffer's arena was closed before its operation was complete");

  static final Fault GIVEN_UP =
      new Fault(
          ErrorClass.RMA_SYNC, "the call that ended its epoch gave up waiting for the operation");

  private final Origin origin;
  private final Route route;
  private final Runnable onLockAnswered;
  private final ArrayDeque<Answer> owed = new ArrayDeque<>();

  /** The tickets of the unanswered lock requests that nobody waits for any more. */
  private final Set<Long> abandonedLocks = new HashSet<>(0);

  private long confirmed;
  private int owedBytes;
  private @Nullable Fault lockRefusal;
  private long disownedThrough;
  private @Nullable Fault unreported;
  private @Nullable Fault sinceLastAnswer;
  private @Nullable Fault dead;

  Completion(Origin origin, Route route, Runnable onLockAnswered) {
    this.origin = origin;
    this.route = route;
    this.onLockAnswered = onLockAnswered;
  }

  @Override
  public boolean test(long ticket) {
    return confirmed >= ticket || dead != null;
  }

  /** Throws if the target has failed. */
  public void checkAlive() {
    if (dead != null) {
      throw dead.exception();
    }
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
  public long take(Answer answer) {
    if (confirmed < answer.ticket) {
      checkAlive();
    }
    Fault fault = answer.fault;
    long value = answer.value;
    origin.recycle(answer);
    if (fault != null) {
      throw fault.exception();
    }
    return value;
  }

  public void onSignal(Signal signal) {
    Answer answer = next();
    if (answer.kind != (signal == Signal.GRANT ? Answer.Kind.GRANT : Answer.Kind.ACK)) {
      throw new ProtocolViolation("it answered out of turn with " + signal);
    }
    finish(answer, null);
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
    Answer answer = nextWith(length);
    try {
      if (answer.kind == Answer.Kind.VALUE) {
        answer.value = Ops.load(body, at, length);
      } else if (isDisowned(answer)) {
        record(GIVEN_UP, answer.transfer);
      } else if (answer.segment != null) {
        MemorySegment.copy(body, at, answer.segment, answer.position, length);
      } else if (answer.span != null) {
        answer.span.write(answer.position, body, at, length);
      }
    } catch (IllegalStateException _) {
      record(BUFFER_CLOSED, answer.transfer);
    }
    landed(length);
  }

  /** Returns where the next reply's payload can be read to directly. */
  public @Nullable MemorySegment landing(int length) {
    Answer answer = nextWith(length);
    return answer.span == null || isDisowned(answer)
        ? null
        : answer.span.nativeSlice(answer.position, length);
  }

  public void landed(int length) {
    Answer answer = next();
    answer.position += length;
    answer.missingBytes -= length;
    if (answer.missingBytes == 0) {
      finish(answer, null);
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

  /** Passes the ticket of a direct transfer, before which no answer is owed. */
  void confirm(long ticket) {
    confirmed = ticket;
  }

  void expect(Answer answer) {
    owed.addLast(answer);
    owedBytes += answer.cost;
    route.fetchBytes += answer.cost;
  }

  /** Drops the results and failures up to a ticket, whose epoch its caller has given up. */
  void disown(long ticket) {
    disownedThrough = Math.max(disownedThrough, ticket);
    unreported = null;
  }

  /** Drops the refusal of a lock that was never used, whether that has come or is to come. */
  void abandonLock(long ticket) {
    if (!test(ticket)) {
      abandonedLocks.add(ticket);
    } else if (Objects.equals(unreported, lockRefusal)) {
      unreported = null;
    }
  }

  boolean isDisowned(long ticket) {
    return ticket <= disownedThrough;
  }

  private boolean isDisowned(Answer answer) {
    return isDisowned(answer.transfer != null ? answer.transfer.ticket() : answer.ticket);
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
    route.fetchBytes -= owedBytes;
    owedBytes = 0;
  }

  private Answer next() {
    Answer answer = owed.peekFirst();
    if (answer == null) {
      throw new ProtocolViolation("it answered a request that was never made");
    }
    return answer;
  }

  private Answer nextWith(int length) {
    Answer answer = next();
    int missing = answer.missingBytes;
    if (length == 0
        || length > missing
        || (answer.kind == Answer.Kind.VALUE && length != missing)) {
      throw new ProtocolViolation("it replied with " + length + " bytes, not " + missing);
    }
    return answer;
  }

  private void finish(Answer answer, @Nullable Fault fault) {
    owed.removeFirst();
    owedBytes -= answer.cost;
    route.fetchBytes -= answer.cost;
    Answer.Kind kind = answer.kind;
    if (sinceLastAnswer != null) {
      record(sinceLastAnswer, kind == Answer.Kind.ACK ? answer.transfer : null);
    }
    boolean abandoned = !abandonedLocks.isEmpty() && abandonedLocks.remove(answer.ticket);
    if (kind == Answer.Kind.VALUE) {
      answer.fault = fault;
    } else if (fault != null && !abandoned) {
      record(fault, answer.transfer);
    }
    sinceLastAnswer = null;
    confirmed = answer.ticket;
    if (kind != Answer.Kind.VALUE) {
      origin.recycle(answer);
    }
    if (kind == Answer.Kind.GRANT) {
      lockRefusal = fault;
      onLockAnswered.run();
    }
  }
}
