package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.collective.CallHistory;
import dev.oriel.collective.Collective;
import dev.oriel.collective.Exchanges;
import dev.oriel.epoch.Access;
import dev.oriel.jit.Outlined;
import dev.oriel.plan.CollectiveCall;
import dev.oriel.plan.Planner;
import dev.oriel.progress.Engine;
import dev.oriel.progress.TimeLimit;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Task;
import dev.oriel.wire.Team;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One team's collective calls, which run one at a time in the order in which they were made. It
 * makes sure that a call which fails on one rank leaves no other waiting.
 *
 * <p>A blocking call is driven by its caller, and a nonblocking one by the {@link Background}. As a
 * condition, this is met when the current call can get further, or never will. As a task, it ticks
 * while there is a current call.
 */
public final class CollectiveSequence implements Condition, Task {
  private static final long TICK_NANOS = 100_000_000;

  /** A rank that has been stuck for so many ticks asks the awaited one if their calls agree. */
  private static final int ASK_TICKS = 2;

  /** A rank may crash just after it has done its share. The others get so many ticks to finish. */
  private static final int GRACE_TICKS = 3;

  private static final String CUT_SHORT =
      "; the call may have finished on other ranks, and all later collective calls here will fail";

  final Steps steps;
  @Nullable Background background;

  private final Engine engine;
  private final Channel channel;
  private final Team team;
  private final TimeLimit timeLimit;
  private final CallHistory history;
  private final CollectiveCall barrier;

  /** Whether a thread is in a blocking call, and whether any call is being driven. */
  private boolean inCall;

  private boolean running;

  /** Whether a barrier was interrupted, and so goes on when it is called again. */
  private boolean suspended;

  private boolean ticking;
  private long progressAtTick;
  private int stuckTicks;
  private int ticksSinceCrash;

  /** {@code accesses} is null unless the team is a window's. */
  public CollectiveSequence(
      Engine engine, Channel channel, @Nullable IntFunction<@Nullable Access> accesses) {
    this.engine = engine;
    this.channel = channel;
    team = channel.team;
    timeLimit = channel.timeLimit;
    history = new CallHistory(channel.links, team, channel.queues);
    barrier = new CollectiveCall(team);
    steps = new Steps(channel, history, accesses, barrier);
  }

  /** Runs a call that moves data. The caller does not hold the lock. */
  void run(CollectiveCall call) {
    engine.lock();
    try {
      admit(true);
      begin(call, null);
      drive(false);
    } finally {
      engine.unlock();
    }
  }

  /** Returns every rank's numbers, for a window's rare calls. The caller does not hold the lock. */
  public long[] allGather(Collective kind, long... numbers) {
    long[] all = new long[team.size() * numbers.length];
    var call = new CollectiveCall(team);
    call.kind = kind;
    try {
      new Planner(team.rank(), team.size()).plan(call.buffers(numbers, all));
      run(call);
      call.store();
      return all;
    } finally {
      call.clear();
      call.dropScratch();
    }
  }

  /** Runs or resumes a barrier. */
  public void barrier(Collective kind) {
    assert engine.isHeld();
    if (suspended && barrier.kind == kind) {
      awaitTurn(true);
      suspended = false;
      start();
    } else {
      admit(true);
      if (barrier.schedule.count() == 0) {
        Exchanges.barrier(barrier.schedule);
      }
      barrier.kind = kind;
      barrier.signature = kind.signature(0);
      begin(barrier, null);
    }
    drive(true);
  }

  /** Throws unless a new call may be made. One that {@code blocks} waits for those before it. */
  void admit(boolean blocks) {
    awaitTurn(blocks);
    if (suspended) {
      Fault.throwIfAny(history.abandonment());
      throw new RmaException(
          ErrorClass.OTHER,
          "an unfinished " + Collective.describe(history.tag()) + " must be called again first");
    }
  }

  private void awaitTurn(boolean blocks) {
    engine.checkRunning();
    timeLimit.awaitGrants(null);
    if (inCall || (background != null && background.isWorker())) {
      throw new RmaException(
          ErrorClass.OTHER,
          "another thread is in a collective call here, or this is that call's operator");
    } else if (blocks && background != null && !background.isMet(0)) {
      inCall = true;
      try {
        timeLimit.await(background, 0);
      } finally {
        inCall = false;
      }
    }
  }

  /** Makes a call the current one, or throws if it cannot succeed. */
  void begin(CollectiveCall call, @Nullable Runnable listener) {
    history.begin(call.signature, call.size);
    steps.begin(call, listener);
    start();
  }

  private void start() {
    Fault fault = channel.failure() != null ? channel.failure() : history.abandonment();
    fault = fault != null ? fault : channel.crash(0);
    if (fault != null) {
      RmaException e = fault.exception();
      abandon(e);
      throw e;
    }
    running = true;
    if (!ticking) {
      ticking = true;
      channel.links.schedule(this, TICK_NANOS);
    }
  }

  private void drive(boolean resumable) {
    inCall = true;
    try {
      while (!steps.advance()) {
        if (steps.mustCompute()) {
          channel.links.flush();
          engine.unlocked(steps::compute);
          steps.computed();
        } else {
          timeLimit.await(this, 0);
          checkStep();
        }
      }
      end();
    } catch (RuntimeException | Error e) {
      boolean gaveUp = e instanceof RmaException cut && TimeLimit.gaveUp(cut);
      suspended = gaveUp && resumable;
      if (!suspended) {
        abandon(e);
        if (gaveUp && e instanceof RmaException cut) {
          throw new RmaException(cut.errorClass(), cut.getMessage() + CUT_SHORT, cut);
        }
      }
      throw e;
    } finally {
      inCall = false;
      running = false;
      channel.links.flush();
    }
  }

  /** Throws if the awaited step is not done, and never will be. */
  void checkStep() {
    if (!steps.canAdvance()) {
      Fault fault = obstacle();
      Fault.throwIfAny(
          fault != null && channel.failure() == null && channel.crash(0) != null
              ? channel.crash(0)
              : fault);
    }
  }

  /** Ends a call whose steps are all done. */
  void end() {
    running = false;
    Fault.throwIfAny(history.strayStep());
  }

  /** Gives up the current call, and all later ones. */
  void abandon(Throwable cause) {
    running = false;
    steps.cancel();
    history.abandon(
        new Fault(
            cause instanceof RmaException e && !TimeLimit.gaveUp(e)
                ? e.errorClass()
                : ErrorClass.OTHER,
            "rank %d gave up a collective call: %s".formatted(team.rank(), cause.getMessage())));
  }

  private @Nullable Fault obstacle() {
    boolean graceOver = ticksSinceCrash >= GRACE_TICKS && progressAtTick == steps.progress;
    return graceOver ? channel.crash(0) : steps.obstacle();
  }

  @Override
  @Outlined
  public boolean isMet(long ticket) {
    return steps.canAdvance() || obstacle() != null;
  }

  @Override
  public int awaitedPeer(long ticket) {
    return team.worldRank(steps.awaited().rank);
  }

  /** In a barrier, the awaited rank speaks for itself and the ranks just before it. */
  @Override
  public String describe(long ticket) {
    String what = " to enter " + Collective.describe(history.tag());
    int partner = steps.awaited().rank;
    if (!steps.call().equals(barrier)) {
      return "rank " + partner + ", or one that it waits for," + what;
    }
    int distance = Math.floorMod(team.rank() - partner, team.size());
    int unheard = Math.min(distance, team.size() - distance);
    int first = Math.floorMod(partner - unheard + 1, team.size());
    return (first == partner ? "rank " : "one of the ranks from " + first + " round to ")
        + partner
        + what;
  }

  /** Ticks. A call that is prompt so reads no clock, and one that nobody waits for is watched. */
  @Override
  public boolean run() {
    ticking = running;
    if (!running) {
      return false;
    }
    channel.links.schedule(this, TICK_NANOS);
    if (progressAtTick != steps.progress) {
      progressAtTick = steps.progress;
      stuckTicks = 0;
      ticksSinceCrash = 0;
    }
    if (steps.mustCompute()) {
      return false;
    }
    // A rank that waits for a doorbell need not ask: any other call on a window waits for a
    // message.
    if (++stuckTicks == ASK_TICKS && steps.awaited().doorbells == null) {
      history.ask(steps.awaited().rank);
    }
    ticksSinceCrash += channel.crash(0) != null ? 1 : 0;
    if (background != null) {
      background.wake();
    }
    return ticksSinceCrash >= GRACE_TICKS;
  }
}
