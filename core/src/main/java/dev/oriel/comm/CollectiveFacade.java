package dev.oriel.comm;

import static dev.oriel.collective.Collective.ALL_GATHER;
import static dev.oriel.collective.Collective.ALL_GATHER_SHARES;
import static dev.oriel.collective.Collective.ALL_REDUCE;
import static dev.oriel.collective.Collective.ALL_TO_ALL;
import static dev.oriel.collective.Collective.ALL_TO_ALL_SHARES;
import static dev.oriel.collective.Collective.BARRIER;
import static dev.oriel.collective.Collective.BROADCAST;
import static dev.oriel.collective.Collective.EXCLUSIVE_SCAN;
import static dev.oriel.collective.Collective.GATHER;
import static dev.oriel.collective.Collective.GATHER_SHARES;
import static dev.oriel.collective.Collective.REDUCE;
import static dev.oriel.collective.Collective.REDUCE_SCATTER;
import static dev.oriel.collective.Collective.REDUCE_SCATTER_SHARES;
import static dev.oriel.collective.Collective.SCAN;
import static dev.oriel.collective.Collective.SCATTER;
import static dev.oriel.collective.Collective.SCATTER_SHARES;

import dev.oriel.Collectives;
import dev.oriel.Datatype;
import dev.oriel.NonblockingCollectives;
import dev.oriel.Op;
import dev.oriel.Operator;
import dev.oriel.Request;
import dev.oriel.Shares;
import dev.oriel.collective.Collective;
import dev.oriel.plan.CollectiveCall;
import dev.oriel.plan.Combiner;
import dev.oriel.progress.Engine;
import dev.oriel.request.Futures;
import org.jspecify.annotations.Nullable;

/** The collective calls of a communicator. Those that send use no lambda, which would allocate. */
public abstract class CollectiveFacade extends MessageFacade
    implements Collectives, NonblockingCollectives {
  protected final CollectiveCalls collectives;
  private final int size;

  protected CollectiveFacade(Engine engine, Futures futures, Channel channel) {
    super(engine, futures, channel);
    collectives = new CollectiveCalls(engine, futures.workers, channel);
    size = channel.team.size();
  }

  @Override
  public void barrier() {
    try {
      checkUsable();
      collectives.barrier();
    } catch (RuntimeException e) {
      throw failure("barrier", e);
    }
  }

  @Override
  public void broadcast(int root, Object data) {
    run(next(BROADCAST).root(root).buffers(data, data));
  }

  @Override
  public long broadcast(int root, long value) {
    try {
      checkUsable();
      return collectives.broadcast(root, value);
    } catch (RuntimeException e) {
      throw failure("broadcast", e);
    }
  }

  @Override
  public void gather(int root, Object source, @Nullable Object result) {
    run(next(GATHER).root(root).buffers(source, result));
  }

  @Override
  public void gather(int root, Object source, @Nullable Object result, @Nullable Shares shares) {
    run(next(GATHER_SHARES).root(root).buffers(source, result).shares(null, shares));
  }

  @Override
  public void scatter(int root, @Nullable Object source, Object result) {
    run(next(SCATTER).root(root).buffers(source, result));
  }

  @Override
  public void scatter(int root, @Nullable Object source, @Nullable Shares shares, Object result) {
    run(next(SCATTER_SHARES).root(root).buffers(source, result).shares(shares, null));
  }

  @Override
  public void allGather(Object source, Object result) {
    run(next(ALL_GATHER).buffers(source, result));
  }

  @Override
  public void allGather(Object source, Object result, Shares shares) {
    run(next(ALL_GATHER_SHARES).buffers(source, result).shares(null, shares));
  }

  @Override
  public long[] allGather(long value) {
    long[] all = new long[size];
    allGather(new long[] {value}, all);
    return all;
  }

  @Override
  public void allToAll(Object source, Object result) {
    run(next(ALL_TO_ALL).buffers(source, result));
  }

  @Override
  public void allToAll(Object source, Shares sent, Object result, Shares received) {
    run(next(ALL_TO_ALL_SHARES).buffers(source, result).shares(sent, received));
  }

  @Override
  public void reduce(int root, Object source, @Nullable Object result, Datatype type, Operator op) {
    run(next(REDUCE).root(root).buffers(source, result).by(type, op));
  }

  @Override
  public void allReduce(Object source, Object result, Datatype type, Operator op) {
    run(next(ALL_REDUCE).buffers(source, result).by(type, op));
  }

  @Override
  public long allReduce(long value, Op op) {
    return allReduceWord(value, Datatype.LONG, op);
  }

  @Override
  public double allReduce(double value, Op op) {
    return Double.longBitsToDouble(
        allReduceWord(Double.doubleToRawLongBits(value), Datatype.DOUBLE, op));
  }

  @Override
  public void reduceScatter(Object source, Object result, Datatype type, Operator op) {
    run(next(REDUCE_SCATTER).buffers(source, result).by(type, op));
  }

  @Override
  public void reduceScatter(Object source, Shares shares, Object result, Operator op) {
    run(next(REDUCE_SCATTER_SHARES).buffers(source, result).shares(shares, null).by(null, op));
  }

  @Override
  public void scan(Object source, Object result, Datatype type, Operator op) {
    run(next(SCAN).buffers(source, result).by(type, op));
  }

  @Override
  public void exclusiveScan(Object source, Object result, Datatype type, Operator op) {
    run(next(EXCLUSIVE_SCAN).buffers(source, result).by(type, op));
  }

  @Override
  public void reduceLocal(Object left, Object right, Datatype type, Operator op) {
    run("reduceLocal", () -> Combiner.reduceLocal(left, right, type, op));
  }

  @Override
  public Request ibarrier() {
    return start(next(BARRIER));
  }

  @Override
  public Request ibroadcast(int root, Object data) {
    return start(next(BROADCAST).root(root).buffers(data, data));
  }

  @Override
  public Request igather(int root, Object source, @Nullable Object result) {
    return start(next(GATHER).root(root).buffers(source, result));
  }

  @Override
  public Request igather(
      int root, Object source, @Nullable Object result, @Nullable Shares shares) {
    return start(next(GATHER_SHARES).root(root).buffers(source, result).shares(null, shares));
  }

  @Override
  public Request iscatter(int root, @Nullable Object source, Object result) {
    return start(next(SCATTER).root(root).buffers(source, result));
  }

  @Override
  public Request iscatter(
      int root, @Nullable Object source, @Nullable Shares shares, Object result) {
    return start(next(SCATTER_SHARES).root(root).buffers(source, result).shares(shares, null));
  }

  @Override
  public Request iallGather(Object source, Object result) {
    return start(next(ALL_GATHER).buffers(source, result));
  }

  @Override
  public Request iallGather(Object source, Object result, Shares shares) {
    return start(next(ALL_GATHER_SHARES).buffers(source, result).shares(null, shares));
  }

  @Override
  public Request iallToAll(Object source, Object result) {
    return start(next(ALL_TO_ALL).buffers(source, result));
  }

  @Override
  public Request iallToAll(Object source, Shares sent, Object result, Shares received) {
    return start(next(ALL_TO_ALL_SHARES).buffers(source, result).shares(sent, received));
  }

  @Override
  public Request ireduce(
      int root, Object source, @Nullable Object result, Datatype type, Operator op) {
    return start(next(REDUCE).root(root).buffers(source, result).by(type, op));
  }

  @Override
  public Request iallReduce(Object source, Object result, Datatype type, Operator op) {
    return start(next(ALL_REDUCE).buffers(source, result).by(type, op));
  }

  @Override
  public Request ireduceScatter(Object source, Object result, Datatype type, Operator op) {
    return start(next(REDUCE_SCATTER).buffers(source, result).by(type, op));
  }

  @Override
  public Request ireduceScatter(Object source, Shares shares, Object result, Operator op) {
    return start(
        next(REDUCE_SCATTER_SHARES).buffers(source, result).shares(shares, null).by(null, op));
  }

  @Override
  public Request iscan(Object source, Object result, Datatype type, Operator op) {
    return start(next(SCAN).buffers(source, result).by(type, op));
  }

  @Override
  public Request iexclusiveScan(Object source, Object result, Datatype type, Operator op) {
    return start(next(EXCLUSIVE_SCAN).buffers(source, result).by(type, op));
  }

  private CollectiveCall next(Collective kind) {
    return collectives.call(kind);
  }

  private void run(CollectiveCall call) {
    Collective kind = call.kind;
    try {
      checkUsable();
      collectives.run(call);
    } catch (RuntimeException e) {
      throw failure(kind.method(), e);
    }
  }

  private Request start(CollectiveCall call) {
    Collective kind = call.kind;
    try {
      checkUsable();
      return request(collectives.start(call));
    } catch (RuntimeException e) {
      throw failure("i" + kind.method(), e);
    }
  }

  private long allReduceWord(long bits, Datatype type, Op op) {
    try {
      checkUsable();
      return collectives.allReduce(bits, type, op);
    } catch (RuntimeException e) {
      throw failure("allReduce", e);
    }
  }
}
