package dev.oriel.access;

import static dev.oriel.layout.Element.DOUBLE;
import static dev.oriel.layout.Element.INT;
import static dev.oriel.layout.Element.LONG;
import static dev.oriel.rma.Form.ACCUMULATE;
import static dev.oriel.rma.Form.FETCH;
import static dev.oriel.rma.Form.FETCH_ONE;
import static dev.oriel.rma.Form.GET;
import static dev.oriel.rma.Form.PUT;
import static dev.oriel.rma.Form.RACCUMULATE;
import static dev.oriel.rma.Form.RFETCH;
import static dev.oriel.rma.Form.RGET;
import static dev.oriel.rma.Form.RPUT;
import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.WindowAccess;
import dev.oriel.layout.Element;
import dev.oriel.progress.Engine;
import dev.oriel.request.Futures;
import dev.oriel.request.PendingRequest;
import dev.oriel.request.Work;
import dev.oriel.rma.Form;
import dev.oriel.rma.Operations;
import dev.oriel.rma.Operations.Typed;
import dev.oriel.support.Checks;
import dev.oriel.window.WindowOrigin;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The entry points of transfers and atomics, in the manner of {@link LockCalls}. */
public abstract class DataCalls extends TransactionEntries implements WindowAccess {
  protected final Engine engine;
  protected final Operations operations;
  private final Futures futures;

  protected DataCalls(Engine engine, Futures futures, WindowOrigin origin, Operations operations) {
    super(engine, origin, operations.transactions);
    this.engine = engine;
    this.futures = futures;
    this.operations = operations;
  }

  @Override
  public final int partCount() {
    return call("partCount", () -> origin.size);
  }

  @Override
  public void setTimeLimit(Duration limit) {
    run("setTimeLimit", () -> origin.timeLimit.set(Checks.nanos(limit)));
  }

  @Override
  public final void put(int rank, long displacement, MemorySegment source) {
    whole(PUT, rank, displacement, source, null, Datatype.BYTE, Op.REPLACE);
  }

  @Override
  public final void put(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType) {
    write(PUT, rank, displacement, targetType, source, sourceType, Op.REPLACE);
  }

  @Override
  public final void get(int rank, long displacement, MemorySegment destination) {
    whole(GET, rank, displacement, null, destination, Datatype.BYTE, Op.NO_OP);
  }

  @Override
  public final void get(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment into,
      Datatype intoType) {
    typed(GET, rank, displacement, targetType, Typed.NONE, new Typed(into, intoType), Op.NO_OP);
  }

  @Override
  public final void accumulate(
      int rank, long displacement, MemorySegment source, Datatype type, Op op) {
    whole(ACCUMULATE, rank, displacement, source, null, type, op);
  }

  @Override
  public final void accumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType,
      Op op) {
    write(ACCUMULATE, rank, displacement, targetType, source, sourceType, op);
  }

  @Override
  public final void getAccumulate(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op) {
    whole(FETCH, rank, displacement, source, result, type, op);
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
    typed(
        FETCH,
        rank,
        displacement,
        targetType,
        new Typed(source, sourceType),
        new Typed(result, resultType),
        op);
  }

  @Override
  public final Request rput(int rank, long displacement, MemorySegment source) {
    return request(whole(RPUT, rank, displacement, source, null, Datatype.BYTE, Op.REPLACE));
  }

  @Override
  public final Request rput(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType) {
    return request(write(RPUT, rank, displacement, targetType, source, sourceType, Op.REPLACE));
  }

  @Override
  public final Request rget(int rank, long displacement, MemorySegment destination) {
    return request(whole(RGET, rank, displacement, null, destination, Datatype.BYTE, Op.NO_OP));
  }

  @Override
  public final Request rget(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment into,
      Datatype intoType) {
    return request(
        typed(
            RGET, rank, displacement, targetType, Typed.NONE, new Typed(into, intoType), Op.NO_OP));
  }

  @Override
  public final Request raccumulate(
      int rank, long displacement, MemorySegment source, Datatype type, Op op) {
    return request(whole(RACCUMULATE, rank, displacement, source, null, type, op));
  }

  @Override
  public final Request raccumulate(
      int rank,
      long displacement,
      Datatype targetType,
      @Nullable MemorySegment source,
      Datatype sourceType,
      Op op) {
    return request(write(RACCUMULATE, rank, displacement, targetType, source, sourceType, op));
  }

  @Override
  public final Request rgetAccumulate(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op) {
    return request(whole(RFETCH, rank, displacement, source, result, type, op));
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
    return request(
        typed(
            RFETCH,
            rank,
            displacement,
            targetType,
            new Typed(source, sourceType),
            new Typed(result, resultType),
            op));
  }

  @Override
  public final void putInt(int rank, long displacement, int value) {
    put("putInt", rank, displacement, INT, value);
  }

  @Override
  public final int getInt(int rank, long displacement) {
    return (int) get("getInt", rank, displacement, INT);
  }

  @Override
  public final void accumulateInt(int rank, long displacement, int value, Op op) {
    update("accumulateInt", rank, displacement, INT, op, value, false);
  }

  @Override
  public final int fetchAndOpInt(int rank, long displacement, int value, Op op) {
    return (int) update("fetchAndOpInt", rank, displacement, INT, op, value, true);
  }

  @Override
  public final int compareAndSwapInt(int rank, long displacement, int expected, int value) {
    return (int) swap("compareAndSwapInt", rank, displacement, INT, expected, value);
  }

  @Override
  public final void putLong(int rank, long displacement, long value) {
    put("putLong", rank, displacement, LONG, value);
  }

  @Override
  public final long getLong(int rank, long displacement) {
    return get("getLong", rank, displacement, LONG);
  }

  @Override
  public final void accumulateLong(int rank, long displacement, long value, Op op) {
    update("accumulateLong", rank, displacement, LONG, op, value, false);
  }

  @Override
  public final long fetchAndOp(int rank, long displacement, long value, Op op) {
    return update("fetchAndOp", rank, displacement, LONG, op, value, true);
  }

  @Override
  public final void fetchAndOp(
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      MemorySegment result,
      Datatype type,
      Op op) {
    whole(FETCH_ONE, rank, displacement, source, result, type, op);
  }

  @Override
  public final long compareAndSwap(int rank, long displacement, long expected, long value) {
    return swap("compareAndSwap", rank, displacement, LONG, expected, value);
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
    put("putDouble", rank, displacement, DOUBLE, doubleToRawLongBits(value));
  }

  @Override
  public final double getDouble(int rank, long displacement) {
    return longBitsToDouble(get("getDouble", rank, displacement, DOUBLE));
  }

  @Override
  public final void accumulateDouble(int rank, long displacement, double value, Op op) {
    update("accumulateDouble", rank, displacement, DOUBLE, op, doubleToRawLongBits(value), false);
  }

  @Override
  public final double fetchAndOpDouble(int rank, long displacement, double value, Op op) {
    return longBitsToDouble(
        update(
            "fetchAndOpDouble", rank, displacement, DOUBLE, op, doubleToRawLongBits(value), true));
  }

  @Override
  public final long fetchAndAdd(int rank, long displacement, long value) {
    return update("fetchAndAdd", rank, displacement, LONG, Op.SUM, value, true);
  }

  private void put(String call, int rank, long displacement, Element element, long bits) {
    try {
      operations.putScalar(rank, displacement, element, bits);
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }

  private long get(String call, int rank, long displacement, Element element) {
    try {
      return operations.getScalar(rank, displacement, element);
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }

  private long update(
      String call, int rank, long at, Element element, Op op, long bits, boolean fetches) {
    try {
      return operations.updateScalar(rank, at, element, op, bits, fetches);
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }

  private long swap(String call, int rank, long at, Element element, long expected, long value) {
    try {
      return operations.swapScalar(rank, at, element, expected, value);
    } catch (RuntimeException e) {
      throw failure(call, e);
    }
  }

  private Work whole(
      Form form,
      int rank,
      long displacement,
      @Nullable MemorySegment source,
      @Nullable MemorySegment result,
      Datatype type,
      Op op) {
    try {
      return operations.whole(form, rank, displacement, source, result, type, op);
    } catch (RuntimeException e) {
      throw failure(form.call, e);
    }
  }

  private Work typed(
      Form form, int rank, long at, Datatype type, Typed source, Typed result, Op op) {
    try {
      return operations.typed(form, rank, at, type, source, result, op);
    } catch (RuntimeException e) {
      throw failure(form.call, e);
    }
  }

  private Work write(
      Form form,
      int rank,
      long at,
      Datatype type,
      @Nullable MemorySegment from,
      Datatype as,
      Op op) {
    return typed(form, rank, at, type, new Typed(from, as), Typed.NONE, op);
  }

  private Request request(Work work) {
    return new PendingRequest(engine, futures, this, work);
  }
}
