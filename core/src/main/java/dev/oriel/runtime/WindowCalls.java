package dev.oriel.runtime;

import static dev.oriel.layout.Element.DOUBLE;
import static dev.oriel.layout.Element.INT;
import static dev.oriel.layout.Element.LONG;
import static dev.oriel.runtime.Operations.Form.ACCUMULATE;
import static dev.oriel.runtime.Operations.Form.ACCUMULATE_REQUEST;
import static dev.oriel.runtime.Operations.Form.FETCH;
import static dev.oriel.runtime.Operations.Form.FETCH_ONE;
import static dev.oriel.runtime.Operations.Form.FETCH_REQUEST;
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
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The entry points of a window's hot calls. Each only forwards, and hands a failure to {@link
 * #failure} under its own name. The try blocks are spelled out because a shared wrapper would put a
 * lambda, which the JIT could not inline, on paths that take nanoseconds.
 */
abstract class WindowCalls
    implements Synchronization, Transfers, Atomics, Signals, PendingRequest.Owner {

  final WindowState state;

  private final PassiveCalls passive;
  private final ActiveCalls active;
  private final Operations operations;
  private final Words words;
  private final SignalCalls signals;

  WindowCalls(WindowState state) {
    this.state = state;
    passive = new PassiveCalls(state, this);
    active = new ActiveCalls(state, this);
    operations = new Operations(state);
    words = new Words(state, operations);
    signals = new SignalCalls(state, operations);
  }

  @Override
  public final Epoch lock(LockType type, int rank) {
    try {
      return passive.lock(type, rank, Acquirer.UNTIMED);
    } catch (RuntimeException e) {
      throw failure("lock", e);
    }
  }

  @Override
  public final Epoch lock(LockType type, int rank, Assertion... assertions) {
    try {
      return passive.lock(type, rank, assertions, Acquirer.UNTIMED);
    } catch (RuntimeException e) {
      throw failure("lock", e);
    }
  }

  @Override
  public final Epoch lockLazily(LockType type, int rank) {
    try {
      return passive.lock(type, rank, Acquirer.LAZY);
    } catch (RuntimeException e) {
      throw failure("lockLazily", e);
    }
  }

  @Override
  public final Optional<Epoch> tryLock(LockType type, int rank, Duration timeout) {
    try {
      return passive.tryLock(type, rank, timeout);
    } catch (RuntimeException e) {
      throw failure("tryLock", e);
    }
  }

  @Override
  public final Epoch lockForRecovery(int rank) {
    try {
      return passive.lockForRecovery(rank);
    } catch (RuntimeException e) {
      throw failure("lockForRecovery", e);
    }
  }

  @Override
  public final void markRepaired(int rank) {
    try {
      passive.markRepaired(rank);
    } catch (RuntimeException e) {
      throw failure("markRepaired", e);
    }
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
    try {
      return passive.lockAll(assertions);
    } catch (RuntimeException e) {
      throw failure("lockAll", e);
    }
  }

  @Override
  public final void unlockAll() {
    try {
      passive.unlockAll();
    } catch (RuntimeException e) {
      throw failure("unlockAll", e);
    }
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
    try {
      passive.flushAll(true);
    } catch (RuntimeException e) {
      throw failure("flushAll", e);
    }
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
    try {
      passive.flushAll(false);
    } catch (RuntimeException e) {
      throw failure("flushLocalAll", e);
    }
  }

  @Override
  public final void sync() {
    try {
      state.checkLive();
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
    try {
      operations.accumulate(rank, displacement, source, result, type, op, FETCH);
    } catch (RuntimeException e) {
      throw failure("getAccumulate", e);
    }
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
    try {
      operations.accumulate(
          rank, displacement, targetType, source, sourceType, result, resultType, op, FETCH);
    } catch (RuntimeException e) {
      throw failure("getAccumulate", e);
    }
  }

  @Override
  public final Request rput(int rank, long displacement, MemorySegment source) {
    try {
      return request(operations.put(rank, displacement, source, true));
    } catch (RuntimeException e) {
      throw failure("rput", e);
    }
  }

  @Override
  public final Request rput(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType) {
    try {
      return request(operations.put(rank, displacement, targetType, source, sourceType, true));
    } catch (RuntimeException e) {
      throw failure("rput", e);
    }
  }

  @Override
  public final Request rget(int rank, long displacement, MemorySegment destination) {
    try {
      return request(operations.get(rank, displacement, destination, true));
    } catch (RuntimeException e) {
      throw failure("rget", e);
    }
  }

  @Override
  public final Request rget(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment into,
      Datatype intoType) {
    try {
      return request(operations.get(rank, displacement, targetType, into, intoType, true));
    } catch (RuntimeException e) {
      throw failure("rget", e);
    }
  }

  @Override
  public final Request raccumulate(
      int rank, long displacement, MemorySegment source, Datatype type, Op op) {
    try {
      return request(
          operations.accumulate(rank, displacement, source, null, type, op, ACCUMULATE_REQUEST));
    } catch (RuntimeException e) {
      throw failure("raccumulate", e);
    }
  }

  @Override
  public final Request raccumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType,
      Op op) {
    try {
      return request(
          operations.accumulate(
              rank,
              displacement,
              targetType,
              source,
              sourceType,
              null,
              null,
              op,
              ACCUMULATE_REQUEST));
    } catch (RuntimeException e) {
      throw failure("raccumulate", e);
    }
  }

  @Override
  public final Request rgetAccumulate(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op) {
    try {
      return request(
          operations.accumulate(rank, displacement, source, result, type, op, FETCH_REQUEST));
    } catch (RuntimeException e) {
      throw failure("rgetAccumulate", e);
    }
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
    try {
      return request(
          operations.accumulate(
              rank,
              displacement,
              targetType,
              source,
              sourceType,
              result,
              resultType,
              op,
              FETCH_REQUEST));
    } catch (RuntimeException e) {
      throw failure("rgetAccumulate", e);
    }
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
      words.put(rank, displacement, LONG, value);
    } catch (RuntimeException e) {
      throw failure("putLong", e);
    }
  }

  @Override
  public final long getLong(int rank, long displacement) {
    try {
      return words.get(rank, displacement, LONG);
    } catch (RuntimeException e) {
      throw failure("getLong", e);
    }
  }

  @Override
  public final void accumulateLong(int rank, long displacement, long value, Op op) {
    try {
      words.update(rank, displacement, op, value, false);
    } catch (RuntimeException e) {
      throw failure("accumulateLong", e);
    }
  }

  @Override
  public final long fetchAndOp(int rank, long displacement, long value, Op op) {
    try {
      return words.update(rank, displacement, op, value, true);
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
      words.put(rank, displacement, DOUBLE, doubleToRawLongBits(value));
    } catch (RuntimeException e) {
      throw failure("putDouble", e);
    }
  }

  @Override
  public final double getDouble(int rank, long displacement) {
    try {
      return longBitsToDouble(words.get(rank, displacement, DOUBLE));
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
      return words.update(rank, displacement, Op.SUM, value, true);
    } catch (RuntimeException e) {
      throw failure("fetchAndAdd", e);
    }
  }

  @Override
  public final void putWithSignal(int rank, long displacement, MemorySegment source, long counter) {
    try {
      signals.put(rank, displacement, source, counter);
    } catch (RuntimeException e) {
      throw failure("putWithSignal", e);
    }
  }

  @Override
  public final void signal(int rank, long counter) {
    try {
      signals.signal(rank, counter);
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
    return state.timeLimit;
  }

  private Request request(PendingRequest.Work work) {
    return new PendingRequest(state.engine, this, work);
  }
}
