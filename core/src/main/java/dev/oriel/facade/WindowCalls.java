package dev.oriel.facade;

import static dev.oriel.layout.Element.DOUBLE;
import static dev.oriel.layout.Element.INT;
import static dev.oriel.layout.Element.LONG;
import static dev.oriel.rma.Operations.Form.ACCUMULATE;
import static dev.oriel.rma.Operations.Form.ACCUMULATE_REQUEST;
import static dev.oriel.rma.Operations.Form.FETCH;
import static dev.oriel.rma.Operations.Form.FETCH_ONE;
import static dev.oriel.rma.Operations.Form.FETCH_REQUEST;
import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import dev.oriel.Assertion;
import dev.oriel.Atomics;
import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Signals;
import dev.oriel.Synchronization;
import dev.oriel.Transfers;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.TimeLimit;
import dev.oriel.request.Futures;
import dev.oriel.request.PendingRequest;
import dev.oriel.request.Work;
import dev.oriel.rma.Operations;
import dev.oriel.support.Checks;
import dev.oriel.sync.ActiveCalls;
import dev.oriel.sync.PassiveCalls;
import dev.oriel.sync.SignalWaits;
import dev.oriel.window.WindowState;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The entry points of a window's hot calls. Each only forwards, and hands a failure to {@link
 * #failure} under its own name. Those that can do without an allocation spell out their try blocks,
 * since {@link #call} would cost each a lambda.
 */
abstract class WindowCalls
    implements Synchronization, Transfers, Atomics, Signals, PendingRequest.Owner {

  final Engine engine;
  final WindowState state;
  final Operations operations;
  private final Futures futures;
  private final PassiveCalls passive;
  private final ActiveCalls active;
  private final SignalWaits signals;

  WindowCalls(
      Engine engine, Links links, Futures futures, WindowState state, Operations operations) {
    this.engine = engine;
    this.futures = futures;
    this.state = state;
    this.operations = operations;
    passive = new PassiveCalls(engine, links, state.origin, this);
    active = new ActiveCalls(engine, links, state, this);
    signals = new SignalWaits(engine, links, state);
  }

  @Override
  public final Epoch lock(LockType type, int rank) {
    try {
      return passive.lock(type, rank, false);
    } catch (RuntimeException e) {
      throw failure("lock", e);
    }
  }

  @Override
  public final Epoch lock(LockType type, int rank, Assertion... assertions) {
    try {
      return passive.lock(type, rank, assertions, false);
    } catch (RuntimeException e) {
      throw failure("lock", e);
    }
  }

  @Override
  public final Epoch lockLazily(LockType type, int rank) {
    try {
      return passive.lock(type, rank, true);
    } catch (RuntimeException e) {
      throw failure("lockLazily", e);
    }
  }

  @Override
  public final Optional<Epoch> tryLock(LockType type, int rank, Duration timeout) {
    return call("tryLock", () -> passive.tryLock(type, rank, timeout));
  }

  @Override
  public final Epoch lockForRecovery(int rank) {
    return call("lockForRecovery", () -> passive.lockForRecovery(rank));
  }

  @Override
  public final void markRepaired(int rank) {
    run("markRepaired", () -> passive.markRepaired(rank));
  }

  @Override
  public final void unlock(int rank) {
    try {
      passive.unlock(rank);
    } catch (RuntimeException e) {
      throw failure("unlock", e);
    }
  }

  @Override
  public final Epoch lockAll(Assertion... assertions) {
    return call("lockAll", () -> passive.lockAll(assertions));
  }

  @Override
  public final void unlockAll() {
    run("unlockAll", () -> passive.unlockAll());
  }

  @Override
  public final void flush(int rank) {
    try {
      passive.flush(rank, true);
    } catch (RuntimeException e) {
      throw failure("flush", e);
    }
  }

  @Override
  public final void flushAll() {
    run("flushAll", () -> passive.flushAll(true));
  }

  @Override
  public final void flushLocal(int rank) {
    try {
      passive.flush(rank, false);
    } catch (RuntimeException e) {
      throw failure("flushLocal", e);
    }
  }

  @Override
  public final void flushLocalAll() {
    run("flushLocalAll", () -> passive.flushAll(false));
  }

  @Override
  public final void sync() {
    try {
      state.origin.checkLive();
      VarHandle.fullFence();
    } catch (RuntimeException e) {
      throw failure("sync", e);
    }
  }

  @Override
  public final void fence() {
    fence(Checks.NO_ASSERTIONS);
  }

  @Override
  public final void fence(Assertion... assertions) {
    try {
      active.fence(assertions);
    } catch (RuntimeException e) {
      throw failure("fence", e);
    }
  }

  @Override
  public final void post(Group origins) {
    post(origins, Checks.NO_ASSERTIONS);
  }

  @Override
  public final void post(Group origins, Assertion... assertions) {
    try {
      active.post(origins, assertions);
    } catch (RuntimeException e) {
      throw failure("post", e);
    }
  }

  @Override
  public final Epoch start(Group targets) {
    return start(targets, Checks.NO_ASSERTIONS);
  }

  @Override
  public final Epoch start(Group targets, Assertion... assertions) {
    try {
      return active.start(targets, assertions);
    } catch (RuntimeException e) {
      throw failure("start", e);
    }
  }

  @Override
  public final void complete() {
    try {
      active.complete();
    } catch (RuntimeException e) {
      throw failure("complete", e);
    }
  }

  @Override
  public final void await() {
    try {
      active.endPost(true);
    } catch (RuntimeException e) {
      throw failure("await", e);
    }
  }

  @Override
  public final boolean test() {
    try {
      return active.endPost(false);
    } catch (RuntimeException e) {
      throw failure("test", e);
    }
  }

  @Override
  public final void put(int rank, long displacement, MemorySegment source) {
    try {
      operations.put(rank, displacement, source, false);
    } catch (RuntimeException e) {
      throw failure("put", e);
    }
  }

  @Override
  public final void put(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType) {
    try {
      operations.put(rank, displacement, targetType, source, sourceType, false);
    } catch (RuntimeException e) {
      throw failure("put", e);
    }
  }

  @Override
  public final void get(int rank, long displacement, MemorySegment destination) {
    try {
      operations.get(rank, displacement, destination, false);
    } catch (RuntimeException e) {
      throw failure("get", e);
    }
  }

  @Override
  public final void get(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment into,
      Datatype intoType) {
    try {
      operations.get(rank, displacement, targetType, into, intoType, false);
    } catch (RuntimeException e) {
      throw failure("get", e);
    }
  }

  @Override
  public final void accumulate(
      int rank, long displacement, MemorySegment source, Datatype type, Op op) {
    try {
      operations.accumulate(rank, displacement, source, null, type, op, ACCUMULATE);
    } catch (RuntimeException e) {
      throw failure("accumulate", e);
    }
  }

  @Override
  public final void accumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType,
      Op op) {
    try {
      operations.accumulate(
          rank, displacement, targetType, source, sourceType, null, null, op, ACCUMULATE);
    } catch (RuntimeException e) {
      throw failure("accumulate", e);
    }
  }

  @Override
  public final void getAccumulate(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op) {
    run(
        "getAccumulate",
        () -> operations.accumulate(rank, displacement, source, result, type, op, FETCH));
  }

  @Override
  public final void getAccumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      @Nullable Datatype sourceType,
      @Nullable MemorySegment result,
      Datatype resultType,
      Op op) {
    run(
        "getAccumulate",
        () ->
            operations.accumulate(
                rank, displacement, targetType, source, sourceType, result, resultType, op, FETCH));
  }

  @Override
  public final Request rput(int rank, long displacement, MemorySegment source) {
    return call("rput", () -> request(operations.put(rank, displacement, source, true)));
  }

  @Override
  public final Request rput(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType) {
    return call(
        "rput",
        () -> request(operations.put(rank, displacement, targetType, source, sourceType, true)));
  }

  @Override
  public final Request rget(int rank, long displacement, MemorySegment destination) {
    return call("rget", () -> request(operations.get(rank, displacement, destination, true)));
  }

  @Override
  public final Request rget(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment into,
      Datatype intoType) {
    return call(
        "rget",
        () -> request(operations.get(rank, displacement, targetType, into, intoType, true)));
  }

  @Override
  public final Request raccumulate(
      int rank, long displacement, MemorySegment source, Datatype type, Op op) {
    return call(
        "raccumulate",
        () ->
            request(
                operations.accumulate(
                    rank, displacement, source, null, type, op, ACCUMULATE_REQUEST)));
  }

  @Override
  public final Request raccumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType,
      Op op) {
    return call(
        "raccumulate",
        () ->
            request(
                operations.accumulate(
                    rank,
                    displacement,
                    targetType,
                    source,
                    sourceType,
                    null,
                    null,
                    op,
                    ACCUMULATE_REQUEST)));
  }

  @Override
  public final Request rgetAccumulate(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op) {
    return call(
        "rgetAccumulate",
        () ->
            request(
                operations.accumulate(
                    rank, displacement, source, result, type, op, FETCH_REQUEST)));
  }

  @Override
  public final Request rgetAccumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      @Nullable Datatype sourceType,
      @Nullable MemorySegment result,
      Datatype resultType,
      Op op) {
    return call(
        "rgetAccumulate",
        () ->
            request(
                operations.accumulate(
                    rank,
                    displacement,
                    targetType,
                    source,
                    sourceType,
                    result,
                    resultType,
                    op,
                    FETCH_REQUEST)));
  }

  @Override
  public final void putInt(int rank, long displacement, int value) {
    try {
      operations.putScalar(rank, displacement, INT, value);
    } catch (RuntimeException e) {
      throw failure("putInt", e);
    }
  }

  @Override
  public final int getInt(int rank, long displacement) {
    try {
      return (int) operations.getScalar(rank, displacement, INT);
    } catch (RuntimeException e) {
      throw failure("getInt", e);
    }
  }

  @Override
  public final void accumulateInt(int rank, long displacement, int value, Op op) {
    try {
      operations.updateScalar(rank, displacement, INT, op, value, false);
    } catch (RuntimeException e) {
      throw failure("accumulateInt", e);
    }
  }

  @Override
  public final int fetchAndOpInt(int rank, long displacement, int value, Op op) {
    try {
      return (int) operations.updateScalar(rank, displacement, INT, op, value, true);
    } catch (RuntimeException e) {
      throw failure("fetchAndOpInt", e);
    }
  }

  @Override
  public final int compareAndSwapInt(int rank, long displacement, int expected, int value) {
    try {
      return (int) operations.swapScalar(rank, displacement, INT, expected, value);
    } catch (RuntimeException e) {
      throw failure("compareAndSwapInt", e);
    }
  }

  @Override
  public final void putLong(int rank, long displacement, long value) {
    try {
      operations.putScalar(rank, displacement, LONG, value);
    } catch (RuntimeException e) {
      throw failure("putLong", e);
    }
  }

  @Override
  public final long getLong(int rank, long displacement) {
    try {
      return operations.getScalar(rank, displacement, LONG);
    } catch (RuntimeException e) {
      throw failure("getLong", e);
    }
  }

  @Override
  public final void accumulateLong(int rank, long displacement, long value, Op op) {
    try {
      operations.updateScalar(rank, displacement, LONG, op, value, false);
    } catch (RuntimeException e) {
      throw failure("accumulateLong", e);
    }
  }

  @Override
  public final long fetchAndOp(int rank, long displacement, long value, Op op) {
    try {
      return operations.updateScalar(rank, displacement, LONG, op, value, true);
    } catch (RuntimeException e) {
      throw failure("fetchAndOp", e);
    }
  }

  @Override
  public final void fetchAndOp(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op) {
    try {
      operations.accumulate(rank, displacement, source, result, type, op, FETCH_ONE);
    } catch (RuntimeException e) {
      throw failure("fetchAndOp", e);
    }
  }

  @Override
  public final long compareAndSwap(int rank, long displacement, long expected, long value) {
    try {
      return operations.swapScalar(rank, displacement, LONG, expected, value);
    } catch (RuntimeException e) {
      throw failure("compareAndSwap", e);
    }
  }

  @Override
  public final void compareAndSwap(
      int rank,
      long displacement,
      MemorySegment expected,
      MemorySegment value,
      MemorySegment result,
      Datatype type) {
    try {
      operations.swap(rank, displacement, expected, value, result, type);
    } catch (RuntimeException e) {
      throw failure("compareAndSwap", e);
    }
  }

  @Override
  public final void putDouble(int rank, long displacement, double value) {
    try {
      operations.putScalar(rank, displacement, DOUBLE, doubleToRawLongBits(value));
    } catch (RuntimeException e) {
      throw failure("putDouble", e);
    }
  }

  @Override
  public final double getDouble(int rank, long displacement) {
    try {
      return longBitsToDouble(operations.getScalar(rank, displacement, DOUBLE));
    } catch (RuntimeException e) {
      throw failure("getDouble", e);
    }
  }

  @Override
  public final void accumulateDouble(int rank, long displacement, double value, Op op) {
    try {
      operations.updateScalar(rank, displacement, DOUBLE, op, doubleToRawLongBits(value), false);
    } catch (RuntimeException e) {
      throw failure("accumulateDouble", e);
    }
  }

  @Override
  public final double fetchAndOpDouble(int rank, long displacement, double value, Op op) {
    try {
      return longBitsToDouble(
          operations.updateScalar(
              rank, displacement, DOUBLE, op, doubleToRawLongBits(value), true));
    } catch (RuntimeException e) {
      throw failure("fetchAndOpDouble", e);
    }
  }

  @Override
  public final long fetchAndAdd(int rank, long displacement, long value) {
    try {
      return operations.updateScalar(rank, displacement, LONG, Op.SUM, value, true);
    } catch (RuntimeException e) {
      throw failure("fetchAndAdd", e);
    }
  }

  @Override
  public final void putWithSignal(int rank, long displacement, MemorySegment source, long counter) {
    try {
      operations.putWithSignal(rank, displacement, source, counter);
    } catch (RuntimeException e) {
      throw failure("putWithSignal", e);
    }
  }

  @Override
  public final void signal(int rank, long counter) {
    try {
      operations.signal(rank, counter);
    } catch (RuntimeException e) {
      throw failure("signal", e);
    }
  }

  @Override
  public final long awaitSignal(int source, long counter, long atLeast) {
    try {
      return signals.await(source, counter, atLeast);
    } catch (RuntimeException e) {
      throw failure("awaitSignal", e);
    }
  }

  @Override
  public final TimeLimit timeLimit() {
    return state.origin.timeLimit;
  }

  private Request request(Work work) {
    return new PendingRequest(engine, futures, this, work);
  }

  final void run(String call, Runnable body) {
    call(
        call,
        () -> {
          body.run();
          return this;
        });
  }

  final <T> T call(String call, Supplier<T> body) {
    try {
      state.origin.checkLive();
      return body.get();
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }
}
