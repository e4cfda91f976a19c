package dev.oriel.rma;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transaction;
import dev.oriel.epoch.Access;
import dev.oriel.memory.Journal;
import dev.oriel.memory.Part;
import dev.oriel.origin.Completion;
import dev.oriel.origin.PendingReply;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Checks;
import dev.oriel.support.Platform;
import dev.oriel.transaction.Interpreter;
import dev.oriel.transaction.Results;
import dev.oriel.transaction.Script;
import dev.oriel.window.WindowOrigin;
import dev.oriel.wire.Condition;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries out transactions. One runs in place on a mapped part, if that is this rank's own or the
 * {@link Journal} can undo it. Any other goes to the owner in one frame, which arrives whole or not
 * at all.
 */
public final class TransactionCalls {
  private final Engine engine;
  private final OperationCounters counters;
  private final WindowOrigin window;
  private final TimeLimit timeLimit;
  private boolean readOnly;
  private Runnable onResults = () -> {};

  TransactionCalls(Engine engine, OperationCounters counters, WindowOrigin window) {
    this.engine = engine;
    this.counters = counters;
    this.window = window;
    this.timeLimit = window.timeLimit;
  }

  void refuseUpdates() {
    readOnly = true;
  }

  /** Results can order the caller's other operations, which the check for races must know. */
  void onResults(Runnable listener) {
    onResults = listener;
  }

  public Transaction newTransaction() {
    window.checkLive();
    return new Script();
  }

  /** Returns what waits for the results. */
  public Supplier<long[]> submit(int rank, Transaction transaction) {
    Access access = admit(rank, transaction);
    var script = (Script) transaction;
    if (access == null) {
      return Results::none;
    }
    long[] results = tryInPlace(access, script);
    if (results != null) {
      return () -> told(results);
    }
    boolean updates = script.stores() > 0;
    PendingReply reply = engine.get(() -> send(access, script, false));
    return () -> told(engine.get(() -> await(access, updates, reply)));
  }

  public long[] transact(int rank, Transaction transaction, Duration timeout) {
    long nanos = Checks.nanos(timeout);
    Access access = admit(rank, transaction);
    if (access == null) {
      return Results.none();
    }
    var script = (Script) transaction;
    long[] results = tryInPlace(access, script);
    if (results == null || (nanos > 0 && Results.isStuck(results))) {
      results = repeat(access, script, nanos);
    }
    return told(results);
  }

  private long[] told(long[] results) {
    onResults.run();
    return results;
  }

  /**
   * Only the owner can promise to tell of an update, so these tries go by frame. Each takes the
   * lock anew, so that the sleeps do not use up the time limit for its answer.
   */
  private long[] repeat(Access access, Script script, long nanos) {
    boolean updates = script.stores() > 0;
    boolean timed = nanos != 0 && nanos != Platform.FOREVER;
    long start = timed ? timeLimit.nanoTime() : 0;
    while (true) {
      long seen = engine.get(access.completion()::changes);
      long[] results = engine.get(() -> await(access, updates, send(access, script, nanos > 0)));
      long left = timed ? nanos - (timeLimit.nanoTime() - start) : nanos;
      if (left <= 0 || !Results.isStuck(results) || !engine.get(() -> sleep(access, seen, left))) {
        return results;
      }
    }
  }

  /** Returns whether another try is due. */
  private boolean sleep(Access access, long seenChanges, long nanos) {
    Completion completion = access.completion();
    var changed =
        Condition.of(
            access.worldRank(),
            () -> completion.changes() != seenChanges || completion.isDead() || !window.isLive(),
            () -> "an update on rank " + access.rank());
    return timeLimit.awaitFor(changed, 0, nanos);
  }

  /** Returns null for PROC_NULL. */
  private @Nullable Access admit(int rank, Transaction transaction) {
    boolean real = window.checkTarget(rank);
    if (!(transaction instanceof Script script)) {
      throw new RmaException(ErrorClass.ARG, "the transaction is null, or is not Oriel's");
    } else if (window.isDynamic()) {
      throw new RmaException(ErrorClass.RMA_FLAVOR, "a dynamic window takes no transactions");
    } else if (readOnly && script.stores() > 0) {
      throw new RmaException(ErrorClass.ACCESS, "a read-only handle takes no updates");
    }
    counters.add((long) script.length() * Long.BYTES);
    return real ? window.access(rank) : null;
  }

  private long @Nullable [] tryInPlace(Access access, Script script) {
    Part part = access.part();
    boolean own = access.rank() == window.self;
    if (part == null || (!own && script.stores() > Journal.MAX_ENTRIES)) {
      return null;
    }
    var interpreter = new Interpreter(own ? null : part.journal());
    if (!tryStripe(access, part)) {
      var attempt =
          Condition.of(
              Condition.ANYBODY,
              () -> tryStripe(access, part),
              () -> "another transaction on rank " + access.rank());
      engine.locked(() -> TimeLimit.despiteInterrupts(() -> timeLimit.retry(attempt, 0)));
    }
    long[] results;
    boolean wakes;
    try {
      results =
          interpreter.run(part.data(), script.longs(), script.length(), script.resultLongs(), true);
      wakes = interpreter.hasUpdated() && part.journal().takeWatch();
    } finally {
      part.stripes().unlock(Journal.STRIPE);
    }
    if (wakes) {
      engine.locked(
          () -> {
            access.nudge();
            timeLimit.flush();
          });
    }
    int length = interpreter.resultLength();
    return length == results.length ? results : Arrays.copyOf(results, length);
  }

  private boolean tryStripe(Access access, Part part) {
    window.checkLive();
    access.completion().checkAlive();
    return part.stripes().tryLock(Journal.STRIPE);
  }

  private PendingReply send(Access access, Script script, boolean watches) {
    timeLimit.awaitGrants(access);
    if (!access.pipeline().isDrained()) {
      TimeLimit.despiteInterrupts(
          () ->
              timeLimit.await(
                  access.worldRank(),
                  access.pipeline()::isDrained,
                  () -> "rank " + access.rank() + " to take earlier operations"));
    }
    window.checkLive();
    access.completion().checkAlive();
    PendingReply reply = access.pipeline().transact(script, watches);
    timeLimit.flush();
    return reply;
  }

  private long[] await(Access access, boolean updates, PendingReply reply) {
    try {
      TimeLimit.despiteInterrupts(() -> timeLimit.await(access, reply.ticket()));
    } catch (RmaException e) {
      throw updates ? TimeLimit.inDoubt(e, "the transaction is still under way") : e;
    }
    return access.completion().takeLongs(reply);
  }
}
