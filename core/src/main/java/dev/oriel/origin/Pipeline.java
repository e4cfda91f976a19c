package dev.oriel.origin;

import dev.oriel.Op;
import dev.oriel.jit.Outlined;
import dev.oriel.layout.Element;
import dev.oriel.memory.Numbers;
import dev.oriel.memory.Span;
import dev.oriel.transaction.Script;
import dev.oriel.wire.Control;
import dev.oriel.wire.Control.Simple;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Frame;
import dev.oriel.wire.Limits;
import dev.oriel.wire.Outbox;
import dev.oriel.wire.Task;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Everything that this rank sends to one target on one window, in program order (A3).
 *
 * <p>An operation is normally written straight into the link's batch. When flow control holds it
 * back, it and all that follow wait in a backlog, which whoever makes progress sends on.
 */
public class Pipeline implements Task {
  /** A caller waits rather than add to a backlog of this many steps. */
  private static final int MAX_BACKLOG = 1024;

  /** What a message without an answer takes of the parking allowance. */
  static final int MARK_BYTES = Frame.HEADER_BYTES + Long.BYTES;

  final int context;
  final Completion completion;

  final Origin origin;
  final LinkUsage usage;
  final int worldRank;
  private final Runnable onLockAnswered;
  private final ArrayDeque<Step> backlog = new ArrayDeque<>(0);
  private final LayoutSlots layouts = new LayoutSlots(this);
  private @Nullable Outbox outbox;

  private long issued;

  /** The last ticket that has an answer of its own. */
  private long answerable;

  /** The last ticket whose operation outlives its call with the caller's buffer. */
  private long buffersInUse;

  /** The ticket of the lock request that is out and unanswered, or 0. */
  private long awaitedLock;

  /** The last ticket up to which only requests are unconfirmed, and no operation. */
  private long requestsOnly;

  /** Whether the frames that leave now are under an exclusive lock. */
  private boolean exclusive;

  /** Whether the target has yet to be told that an update was cut short. */
  private boolean torn;

  private int parkedBytes;

  Pipeline(Origin origin, int worldRank, int context, Runnable onLockAnswered) {
    this.origin = origin;
    this.usage = origin.usage(worldRank);
    this.worldRank = worldRank;
    this.context = context;
    this.onLockAnswered = onLockAnswered;
    this.completion = new Completion(origin, usage, this::lockAnswered);
  }

  public Completion completion() {
    return completion;
  }

  /** Sends a message that is outside the order of operations. */
  public void sendAtOnce(Simple message) {
    outbox().send(context, message);
  }

  public Outbox outbox() {
    if (outbox == null) {
      outbox = origin.peers.outbox(worldRank);
    }
    return outbox;
  }

  /** Returns whether everything issued has reached the outbox. */
  public boolean isDrained() {
    return backlog.isEmpty() && !torn;
  }

  public boolean isCongested() {
    return backlog.size() >= MAX_BACKLOG;
  }

  /** Returns whether only the link holds back a small operation that asks for so many bytes. */
  public boolean waitsForLink(long answerBytes) {
    return backlog.isEmpty()
        && awaitedLock == 0
        && !completion.isDead()
        && !linkHasRoom(answerBytes == 0 ? 0 : Limits.ITEM_BYTES + (int) answerBytes);
  }

  private boolean linkHasRoom(int answerCost) {
    return outbox().hasRoom()
        && (answerCost == 0 || usage.fetchBytes + answerCost <= Limits.FETCH_BYTES);
  }

  /** Puts or accumulates one number, as an entry of a series. */
  public void store(int kind, Op op, Element element, long offset, long bits) {
    long head = Frame.head(kind, op, element, 0, context);
    issued++;
    if (!backlog.isEmpty() || !emitStore(head, offset, bits)) {
      enqueue(() -> emitStore(head, offset, bits));
    }
  }

  boolean emitStore(long head, long offset, long bits) {
    if (!admit(Frame.ENTRY_BYTES, 0)) {
      return false;
    }
    outbox().addToSeries(head, offset, bits);
    return true;
  }

  /**
   * Gets, fetches and combines, or compares and swaps one number. It arrives in {@code result}; or,
   * if that is null, in the answer, for {@link Completion#take}.
   */
  public PendingReply fetch(
      int kind,
      Op op,
      Element element,
      long offset,
      long operand,
      long expected,
      @Nullable MemorySegment result) {
    long head = Frame.head(kind, op, element, element.size(), context);
    answerable = ++issued;
    PendingReply reply =
        origin.reply(
            result == null ? PendingReply.Kind.VALUE : PendingReply.Kind.DATA,
            issued,
            element.size());
    if (result != null) {
      reply.segment = result;
      buffersInUse = issued;
    }
    if (!backlog.isEmpty() || !emitFetch(head, offset, operand, expected, reply)) {
      enqueue(() -> emitFetch(head, offset, operand, expected, reply));
    }
    return reply;
  }

  boolean emitFetch(long head, long offset, long operand, long expected, PendingReply reply) {
    int bodyBytes = Frame.bodyBytes(head);
    if (!admit(bodyBytes, reply.cost)) {
      return false;
    }
    Outbox out = outbox();
    int width = Frame.length(head);
    int at = out.reserve(2 * width);
    Numbers.store(out.memory(), at, width, operand);
    Numbers.store(out.memory(), at + width, width, expected);
    out.commit(head, offset, bodyBytes);
    completion.expect(reply);
    return true;
  }

  /** Sends a transaction, whose results arrive in the answer, for {@link Completion#takeLongs}. */
  public PendingReply transact(Script script, boolean watches) {
    answerable = ++issued;
    var reply = origin.reply(PendingReply.Kind.LONGS, issued, script.resultLongs() * Long.BYTES);
    var step = new TransactionStep(this, reply, script, watches);
    if (!backlog.isEmpty() || !step.emit()) {
      enqueue(step.kept());
    }
    return reply;
  }

  /** Puts a whole small segment, unless that has to wait. */
  @Outlined
  public boolean tryPut(long offset, MemorySegment source) {
    long length = source.byteSize();
    if (!backlog.isEmpty() || !emitPut(offset, source, (int) length)) {
      return false;
    }
    issued++;
    return true;
  }

  boolean emitPut(long offset, MemorySegment source, int length) {
    if (!admit(length, 0)) {
      return false;
    }
    outbox().add(Frame.head(Frame.PUT, length, context), offset, source, 0, length);
    return true;
  }

  /** Gets a whole small segment, unless that has to wait. */
  @Outlined
  public boolean tryGet(long offset, MemorySegment result) {
    if (!backlog.isEmpty() || !emitGet(offset, result, (int) result.byteSize(), issued + 1)) {
      return false;
    }
    buffersInUse = answerable = ++issued;
    return true;
  }

  boolean emitGet(long offset, MemorySegment result, int length, long ticket) {
    if (!admit(0, Limits.ITEM_BYTES + length)) {
      return false;
    }
    PendingReply reply = origin.reply(PendingReply.Kind.DATA, ticket, length);
    reply.segment = result;
    outbox().add(Frame.head(Frame.GET, length, context), offset);
    completion.expect(reply);
    return true;
  }

  /** Issues any operation, and returns whether it still needs the caller's buffers. */
  public boolean submit(Transfer transfer) {

    int slot = transfer.needsLayout() ? layouts.slotOf(transfer.target()) : 0;
    transfer.begin(this, ++issued, slot);
    if (transfer.fetches()) {
      answerable = issued;
    }
    Step step = stepOf(transfer);
    if (!backlog.isEmpty() || !step.emit()) {
      enqueue(step);
      transfer.delayed();
    }
    if (transfer.usesBuffers()) {
      buffersInUse = issued;
    }
    return transfer.usesBuffers();
  }

  Step stepOf(Transfer transfer) {
    return transfer;
  }

  /** Takes a key of the target's, or its demand for one back. This pipeline has no use for them. */
  public void onKeys(Control control) {
    if (control instanceof Control.Recall(long start)) {
      outbox().send(context, new Control.Surrender(start));
    }
  }

  /** Returns a ticket that proves that no key of the target's is in use, or about to be. */
  public long finishWithKeys() {
    return 0;
  }

  /** Says when calls have no time limit, and so can wait for an adapter to leave their buffers. */
  public void lendBuffersWhile(BooleanSupplier patient) {}

  /** Returns whether an adapter might use a buffer of this size where it lies. Needs no lock. */
  public boolean mayLend(long bytes) {
    return false;
  }

  /**
   * Returns an operation with a confined buffer as any thread can run it while its caller waits, or
   * null if its data must be copied.
   */
  public @Nullable Operation unconfine(Operation operation, long offset) {
    return null;
  }

  /** Returns a ticket that proves the transfer just submitted complete. */
  public long ticketFor(Transfer transfer) {
    return transfer.fetches() ? issued : request(Simple.FLUSH, transfer);
  }

  /** Returns a ticket that proves all earlier operations complete at the target. */
  public long flush() {
    return answerable == issued ? issued : request(Simple.FLUSH, null);
  }

  /** Returns a ticket that proves all earlier operations done with their buffers. */
  public long flushLocal() {
    return buffersInUse <= answerable ? buffersInUse : flush();
  }

  /** Sends, in its turn, a message that has an answer, and returns its ticket. */
  public long request(Simple message, @Nullable Transfer transfer) {
    if (completion.isDead()) {
      return issued;
    }
    if (requestsOnly == issued || completion.hasPassed(issued)) {
      requestsOnly = issued + 1;
    }
    answerable = ++issued;
    if (!backlog.isEmpty() || !emitRequest(message, issued, transfer)) {
      enqueue(new QueuedRequest(this, message, issued, transfer));
    }
    return issued;
  }

  /** Ends an access epoch that began with a start. */
  public void complete() {
    enqueueUnlessSent(
        () -> {
          if (!mayEndEpoch()) {
            return false;
          }
          outbox().send(context, Simple.COMPLETE);
          return true;
        });
  }

  boolean emitRequest(Simple message, long ticket, @Nullable Transfer transfer) {
    // One request at a time, so that the target never has to park a lock behind a lock.
    boolean allowed =
        message.isLock()
            ? awaitedLock == 0
            : message.isUnlock()
                ? mayEndEpoch()
                : reportTear() && admit(Long.BYTES, Limits.ITEM_BYTES);
    if (!allowed) {
      return false;
    }
    outbox().send(context, message);
    PendingReply reply =
        origin.reply(message.isLock() ? PendingReply.Kind.GRANT : PendingReply.Kind.ACK, ticket, 0);
    reply.transfer = transfer;
    completion.expect(reply);
    if (message.isLock()) {
      awaitedLock = ticket;
    }
    if (message != Simple.FLUSH) {
      exclusive = message.isLock() && message != Simple.LOCK_SHARED;
    }
    return true;
  }

  boolean mayEndEpoch() {
    // To end an epoch, the target must copy the replies that it has not sent. Keep them few.
    if (completion.owedBytes() > 2 * Frame.MAX_LENGTH) {
      return false;
    }
    // A source that is lost after this could no longer poison the part in time.
    returnBorrowed();
    return reportTear();
  }

  private void returnBorrowed() {
    if (outbox != null && !completion.hasPassed(buffersInUse)) {
      outbox.returnBorrowed();
    }
  }

  /** Sends, in its turn, {@code BEGIN_WRITE} or {@code END_WRITE}. */
  public void mark(Simple mark) {
    if (!completion.isDead()) {
      enqueueUnlessSent(() -> reportTear() && emitMark(mark));
    }
  }

  boolean emitMark(Simple mark) {
    boolean admitted = admit(Long.BYTES, 0);
    if (admitted) {
      outbox().send(context, mark);
    }
    return admitted;
  }

  /** Has the part poisoned before the epoch ends. This may run in the middle of a write. */
  public void tear() {
    if (!completion.isDead()) {
      schedule();
      torn = true;
    }
  }

  /** Learns that a frame which was admitted has not left, and so brings no answer. */
  void onFrameDropped() {}

  /** Returns whether the target knows of every tear. */
  boolean reportTear() {
    torn = torn && !emitMark(Simple.POISON);
    return !torn;
  }

  boolean isTorn() {
    return torn;
  }

  boolean isExclusive() {
    return exclusive;
  }

  /** Withdraws the lock requests with these tickets, where they are still queued. */
  public void cancelLocks(long first, long last) {
    if (awaitedLock != 0 && awaitedLock >= first && awaitedLock <= last) {
      outbox().send(context, Simple.CANCEL);
    }
    for (Step step : backlog) {
      if (step instanceof QueuedRequest queued) {
        queued.cancelLock(first, last);
      }
    }
  }

  /**
   * Makes sure, without a wait, that nothing up to a ticket touches the caller's buffers again. An
   * update that still needs them is dropped, and poisons the part if that tears it or its epoch.
   */
  public void disown(long ticket) {
    completion.disown(ticket);
    returnBorrowed();
  }

  /** Returns whether nothing has been issued since this ticket. */
  public boolean endsAt(long ticket) {
    return issued == ticket;
  }

  /** Drops everything, for good. */
  public void fail(Fault fault) {
    completion.fail(fault, requestsOnly == issued ? 0 : issued);
    backlog.clear();
    torn = false;
    lockAnswered();
  }

  @Override
  public boolean hasWork() {
    return !isDrained();
  }

  @Override
  public boolean run() {
    long before = outbox().added();
    int steps = backlog.size();
    // A link that keeps up never fills the outbox, and the lock must be released all the same.
    while (!backlog.isEmpty()
        && outbox().added() - before < Limits.OUTBOX_BYTES
        && backlog.getFirst().emit()) {
      backlog.removeFirst();
    }
    reportTear();
    return backlog.size() != steps || outbox().added() != before;
  }

  /** Decides whether a frame may leave now, and if so counts it against the parking allowance. */
  boolean admit(int bodyBytes, int answerCost) {
    if (!linkHasRoom(answerCost)) {
      return false;
    }
    if (awaitedLock != 0) {
      // Counting the answer too keeps a queued lock from using up the link's room for fetches.
      int cost = Frame.HEADER_BYTES + bodyBytes + answerCost;
      if (usage.parkedBytes + cost > origin.parkAllowance) {
        return false;
      }
      usage.parkedBytes += cost;
      parkedBytes += cost;
    }
    return true;
  }

  void expectData(Transfer transfer, long ticket, Span into, long position, int length) {
    PendingReply reply = origin.reply(PendingReply.Kind.DATA, ticket, length);
    reply.transfer = transfer;
    reply.span = into;
    reply.position = position;
    completion.expect(reply);
  }

  void enqueueUnlessSent(Step step) {
    if (!backlog.isEmpty() || !step.emit()) {
      enqueue(step);
    }
  }

  private void enqueue(Step step) {
    schedule();
    backlog.addLast(step);
  }

  private void schedule() {
    if (isDrained()) {
      origin.peers.schedule(this);
    }
  }

  private void lockAnswered() {
    awaitedLock = 0;
    usage.parkedBytes -= parkedBytes;
    parkedBytes = 0;
    onLockAnswered.run();
  }
}
