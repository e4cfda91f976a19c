package dev.oriel.comm;

import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.collective.Collective;
import dev.oriel.plan.CollectiveCall;
import dev.oriel.plan.Planner;
import dev.oriel.progress.Engine;
import dev.oriel.request.Work;
import dev.oriel.request.Workers;
import dev.oriel.wire.Team;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One communicator's collective calls. The caller does not hold the engine lock. */
public final class CollectiveCalls {
  private final Engine engine;
  private final Team team;
  private final Planner planner;
  private final CollectiveSequence sequence;
  private final Background background;
  private final AtomicReference<@Nullable CollectiveCall> spare = new AtomicReference<>();

  public CollectiveCalls(Engine engine, Workers workers, Channel channel) {
    this.engine = engine;
    team = channel.team;
    planner = new Planner(team.rank(), team.size());
    sequence = new CollectiveSequence(engine, channel, null);
    background = new Background(engine, workers, channel, sequence, this);
  }

  /** Returns a call to fill in, and then to {@link #run} or to {@link #start}. */
  public CollectiveCall call(Collective kind) {
    CollectiveCall call = spare.getAndSet(null);
    call = call != null ? call : new CollectiveCall(team);
    call.kind = kind;
    return call;
  }

  public void run(CollectiveCall call) {
    try {
      planner.plan(call);
      sequence.run(call);
      call.store();
    } finally {
      recycle(call);
    }
  }

  public Work.Message start(CollectiveCall call) {
    try {
      planner.plan(call);
      return background.start(call);
    } catch (RuntimeException e) {
      recycle(call);
      throw e;
    }
  }

  public void barrier() {
    engine.lock();
    try {
      sequence.barrier(Collective.BARRIER);
    } finally {
      engine.unlock();
    }
  }

  /** Returns every rank's numbers, one rank after another. */
  public long[] allGather(Collective kind, long... numbers) {
    long[] all = new long[team.size() * numbers.length];
    run(call(kind).buffers(numbers, all));
    return all;
  }

  public Work.Message startAllGather(Collective kind, long[] numbers, long[] all) {
    return start(call(kind).buffers(numbers, all));
  }

  public long broadcast(int root, long value) {
    CollectiveCall call = call(Collective.BROADCAST);
    try {
      planner.planBroadcast(call, root, value);
      sequence.run(call);
      return call.word();
    } finally {
      recycle(call);
    }
  }

  /** Reduces one number of 64 bits. */
  public long allReduce(long bits, Datatype type, Op op) {
    CollectiveCall call = call(Collective.ALL_REDUCE);
    try {
      planner.planAllReduce(call, bits, type, op);
      sequence.run(call);
      return call.word();
    } finally {
      recycle(call);
    }
  }

  /** Has an action run once no nonblocking call is under way. The caller holds the engine lock. */
  public void whenIdle(Runnable action) {
    background.whenIdle(action);
  }

  void recycle(CollectiveCall call) {
    call.clear();
    if (spare.getAcquire() == null) {
      spare.setRelease(call);
    } else {
      call.dropScratch();
    }
  }
}
