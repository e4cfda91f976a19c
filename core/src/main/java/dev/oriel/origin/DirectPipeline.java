package dev.oriel.origin;

import static java.util.Objects.requireNonNull;

import dev.oriel.memory.Ops;
import dev.oriel.memory.Span;
import dev.oriel.origin.KeyRing.Reach;
import dev.oriel.spi.DirectAccess;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline whose puts, gets and flushes go past the target's CPU, by {@link DirectAccess}.
 *
 * <p>Each takes its way when its turn comes. It goes directly if the pipeline is <em>settled</em>:
 * every earlier frame has been answered, a lock request included. No frame leaves while the link
 * has an operation to report. So the program's order holds, tickets pass in turn, and no epoch ends
 * under a read. A plain write is not reported, because the link keeps it ahead of what follows.
 *
 * <p>Whatever cannot go directly goes in frames, where the target can refuse it with a reason.
 */
final class DirectPipeline extends Pipeline {
  /** From this size on, registering a buffer costs less than copying it. */
  static final int IN_PLACE_BYTES = 256 << 10;

  /** After so many puts of at most so many bytes, the rest of a run shares its work requests. */
  private static final int MAX_RUN = 16;

  private static final int RUN_BYTES = 2 << 10;

  final KeyRing keys = new KeyRing(this);

  /** What the link has yet to report, oldest first. */
  private final ArrayDeque<PendingReply> flights = new ArrayDeque<>(0);

  private @Nullable DirectAccess link;
  private boolean mayBeDirect = true;
  private volatile BooleanSupplier patient = () -> false;

  /** Whether a frame has left that no answer will follow. */
  private boolean unanswered;

  /** Whether a transfer has begun to go directly, and has more to move. */
  private boolean transferring;

  /** Where in the stream the last mark ends, which no direct operation may overtake. */
  private long markEnd;

  private int run;
  private int inPlace;

  private DirectPipeline(Origin origin, int worldRank, int context, Runnable onLockAnswered) {
    super(origin, worldRank, context, onLockAnswered);
  }

  static Pipeline create(Origin origin, int worldRank, int context, Runnable onLockAnswered) {
    return new DirectPipeline(origin, worldRank, context, onLockAnswered);
  }

  @Override
  boolean emitStore(long head, long offset, long bits) {
    int width = Frame.element(head).width();
    Control.Key key = Frame.kind(head) == Frame.PUT_SERIES ? keyForPut(offset, width) : null;
    if (key == null) {
      return super.emitStore(head, offset, bits);
    }
    MemorySegment buffer = link().nextBuffer(width);
    if (buffer != null) {
      Ops.store(buffer, 0, width, bits);
      write(key, offset, width);
    }
    return buffer != null;
  }

  @Override
  boolean emitPut(long offset, MemorySegment source, int length) {
    Control.Key key = keyForPut(offset, length);
    if (key == null) {
      return super.emitPut(offset, source, length);
    }
    MemorySegment buffer = link().nextBuffer(length);
    if (buffer == null || buffer.byteSize() < length) {
      return false;
    }
    MemorySegment.copy(source, 0, buffer, 0, length);
    boolean marks = canTear(length);
    if (marks) {
      setMark(true);
    }
    write(key, offset, length);
    if (marks) {
      setMark(false);
    }
    return true;
  }

  @Override
  boolean emitFetch(long head, long offset, long operand, long expected, PendingReply reply) {
    int width = Frame.length(head);
    Control.Key key = Frame.kind(head) == Frame.GET ? keyFor(offset, width) : null;
    if (key == null) {
      return super.emitFetch(head, offset, operand, expected, reply);
    } else if (link().nextBuffer(width) == null) {
      return false;
    }
    read(key, offset, reply);
    return true;
  }

  @Override
  boolean emitGet(long offset, MemorySegment result, int length, long ticket) {
    Control.Key key = keyFor(offset, length);
    if (key == null) {
      return super.emitGet(offset, result, length, ticket);
    }
    MemorySegment buffer = link().nextBuffer(length);
    if (buffer == null || buffer.byteSize() < length) {
      return false;
    }
    PendingReply reply = origin.reply(PendingReply.Kind.DATA, ticket, length);
    reply.segment = result;
    read(key, offset, reply);
    return true;
  }

  @Override
  Step stepOf(Transfer transfer) {
    return mayBeDirect && transfer.suitsDirect() ? new DirectTransfer(this, transfer) : transfer;
  }

  @Override
  boolean emitRequest(Simple message, long ticket, @Nullable Transfer transfer) {
    Control.Key key = keys.anyGranted();
    if (message != Simple.FLUSH || key == null || !isSettled()) {
      return emitAsFrame(message, ticket, transfer);
    } else if (!link().hasRoom()) {
      return false;
    }
    link().confirm(key.markAddress(), key.markKey());
    expect(origin.reply(PendingReply.Kind.ACK, ticket, 0));
    run = 0;
    return true;
  }

  private boolean emitAsFrame(Simple message, long ticket, @Nullable Transfer transfer) {
    if (!flights.isEmpty() || !super.emitRequest(message, ticket, transfer)) {
      return false;
    }
    unanswered = false;
    run = 0;
    return true;
  }

  @Override
  boolean admit(int bodyBytes, int answerCost) {
    if (!flights.isEmpty() || !super.admit(bodyBytes, answerCost)) {
      return false;
    }
    unanswered = answerCost == 0;
    return true;
  }

  @Override
  void onFrameDropped() {
    unanswered = true;
  }

  @Override
  boolean mayEndEpoch() {
    return flights.isEmpty() && super.mayEndEpoch();
  }

  /** The target reads a failed rank's last frames, so a mark need only have left. */
  @Override
  boolean emitMark(Simple mark) {
    boolean wasUnanswered = unanswered;
    boolean sent = super.emitMark(mark);
    if (sent && mark != Simple.POISON) {
      unanswered = wasUnanswered;
      markEnd = outbox().written() + outbox().pending();
    }
    return sent;
  }

  @Override
  public long flushLocal() {
    run = 0;
    return super.flushLocal();
  }

  @Override
  public void disown(long ticket) {
    super.disown(ticket);
    takeBuffersBack();
  }

  @Override
  public void fail(Fault fault) {
    super.fail(fault);
    if (link != null) {
      // The view of a confined buffer would not notice that its arena has been closed.
      outbox().returnBorrowed();
    }
    takeBuffersBack();
    endTransfer();
  }

  private void takeBuffersBack() {
    if (inPlace > 0) {
      link().awaitInPlace();
    }
  }

  @Override
  public void onKeys(Control control) {
    if (hasLink()) {
      keys.onControl(control, isIdle());
    } else {
      super.onKeys(control);
    }
  }

  @Override
  public long finishWithKeys() {
    return link == null ? 0 : flush();
  }

  @Override
  public void lendBuffersWhile(BooleanSupplier newPatient) {
    patient = newPatient;
  }

  /** A get must be able to give up, so it goes this way only if it will wait for nobody's CPU. */
  @Override
  public @Nullable Operation unconfine(Operation operation, long offset) {
    boolean puts = operation.kind() == Frame.PUT;
    Span span = puts ? operation.source() : operation.result();
    long length = operation.length();
    if (span == null
        || !(puts || operation.kind() == Frame.GET)
        || !operation.target().isContiguous()
        || !(hasLink() && mayLend(length))) {
      return null;
    }
    MemorySegment own = span.nativeSlice(0, length);
    long start = offset + operation.target().low();
    if (own == null
        || !(puts || (isDrained() && isSettled() && keys.reach(start, length) == Reach.YES))) {
      return null;
    }
    try {
      Span shared = Span.from(0, link().share(own));
      return operation.with(puts ? shared : null, puts ? null : shared);
    } catch (IOException _) {
      return null;
    }
  }

  /** Takes the oldest operation that the link had to report. */
  void onFinished(MemorySegment data) {
    PendingReply reply = flights.removeFirst();
    inPlace -= reply.kind == PendingReply.Kind.IN_PLACE ? 1 : 0;
    if (!completion.isDead()) {
      completion.onDirect(reply, data);
    }
    if (isIdle()) {
      keys.onIdle();
    }
  }

  /** Returns whether the link is open and has direct access. */
  boolean hasLink() {
    if (link == null && mayBeDirect) {
      link = origin.peers.directAccess(worldRank);
      mayBeDirect = origin.peers.mayBeDirect(worldRank);
    }
    return link != null;
  }

  DirectAccess link() {
    return requireNonNull(link);
  }

  boolean isSettled() {
    return !unanswered
        && completion.owesNothing()
        && !completion.wasLockRefused()
        && !isTorn()
        && hasLink()
        && haveMarksLeft();
  }

  private boolean haveMarksLeft() {
    if (markEnd > 0 && outbox().written() < markEnd) {
      outbox().write();
      return outbox().written() >= markEnd;
    }
    return true;
  }

  /** Works towards being settled before a ticket, and returns whether that is worth a wait. */
  boolean settlesSoon(long ticket) {
    if (!mayBeDirect || completion.isDead()) {
      return false;
    } else if (reportTear() && unanswered) {
      emitAsFrame(Simple.FLUSH, ticket - 1, null);
    }
    return unanswered || isTorn() || !completion.owesNothing() || (hasLink() && !haveMarksLeft());
  }

  boolean hasFlights() {
    return !flights.isEmpty();
  }

  boolean isInLongRun(long putBytes) {
    return run >= MAX_RUN && putBytes <= RUN_BYTES;
  }

  /** An exclusive lock is a mark already. */
  boolean canTear(long putBytes) {
    return putBytes > DirectAccess.WHOLE_BYTES && !isExclusive();
  }

  @Override
  public boolean mayLend(long bytes) {
    return bytes >= IN_PLACE_BYTES && patient.getAsBoolean();
  }

  int inPlace() {
    return inPlace;
  }

  void beginTransfer() {
    transferring = true;
  }

  void endTransfer() {
    transferring = false;
    if (isIdle()) {
      keys.onIdle();
    }
  }

  void setMark(boolean set) {
    Control.Key key = requireNonNull(keys.anyGranted());
    link().mark(key.markAddress(), key.markKey(), set);
  }

  /** Writes the link's next buffer. */
  void write(Control.Key key, long offset, int length) {
    link().write(addressOf(key, offset), key.key(), length);
    run += isInLongRun(0) ? 0 : 1;
  }

  /** Reads the data of a reply through the link's next buffer. */
  void read(Control.Key key, long offset, PendingReply reply) {
    link().read(addressOf(key, offset), key.key(), reply.missingBytes);
    expect(reply);
    run = 0;
  }

  void expect(PendingReply reply) {
    flights.addLast(reply);
    usage.flights.addLast(this);
    inPlace += reply.kind == PendingReply.Kind.IN_PLACE ? 1 : 0;
  }

  static long addressOf(Control.Key key, long offset) {
    return key.address() + offset - key.start();
  }

  private boolean isIdle() {
    return flights.isEmpty() && !transferring;
  }

  private Control.@Nullable Key keyForPut(long offset, int length) {
    return isInLongRun(length) ? null : keyFor(offset, length);
  }

  /** Returns the one key with which a small operation can go directly now. */
  private Control.@Nullable Key keyFor(long offset, int length) {
    if (!isSettled() || keys.reach(offset, length) != Reach.YES) {
      return null;
    }
    Control.Key key = requireNonNull(keys.at(offset));
    return offset + length <= key.start() + key.length() ? key : null;
  }
}
