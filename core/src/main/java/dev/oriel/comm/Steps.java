package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.collective.CallHistory;
import dev.oriel.collective.Collective;
import dev.oriel.collective.Schedule;
import dev.oriel.collective.Schedule.Action;
import dev.oriel.collective.Schedule.Step;
import dev.oriel.epoch.Access;
import dev.oriel.memory.Doorbells;
import dev.oriel.message.Messenger;
import dev.oriel.message.Send;
import dev.oriel.plan.CollectiveCall;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the schedule of one team's current collective call, as far as that goes without a
 * wait. The caller holds the engine lock, except for {@link #compute}.
 */
final class Steps {
  private static final Fault BUFFER_CLOSED =
      new Fault(ErrorClass.BUFFER, "a buffer's arena was closed during the call");

  private final Channel channel;
  private final Messenger messenger;
  private final Team team;
  private final CallHistory history;
  private final @Nullable IntFunction<@Nullable Access> accesses;

  private CollectiveCall call;
  private @Nullable Runnable listener;

  /** The first step that has not been started, and the first whose message may be under way. */
  private int next;

  private int open;

  /** Changes whenever the steps get further. */
  long progress;

  Steps(
      Channel channel,
      CallHistory history,
      @Nullable IntFunction<@Nullable Access> accesses,
      CollectiveCall first) {
    this.channel = channel;
    this.messenger = channel.messenger;
    this.team = channel.team;
    this.history = history;
    this.accesses = accesses;
    call = first;
  }

  /** Turns to a call. The listener runs whenever one of its messages has moved. */
  void begin(CollectiveCall newCall, @Nullable Runnable newListener) {
    call = newCall;
    listener = newListener;
    next = 0;
    open = 0;
    progress++;
  }

  CollectiveCall call() {
    return call;
  }

  /** Returns whether all steps are done. If not, the call {@link #mustCompute} or else wait. */
  boolean advance() {
    Schedule schedule = call.schedule;
    for (; next < schedule.count(); next++) {
      Step step = schedule.step(next);
      if (step.action == Action.SEND) {
        send(step);
      } else if (step.action == Action.RECEIVE) {
        receive(step);
      } else if (step.action == Action.WAIT) {
        if (!endRound()) {
          return false;
        }
      } else if (call.isQuick(step)) {
        call.compute(step);
      } else {
        return false;
      }
    }
    return true;
  }

  /** Returns whether the next step is one that must not run under the engine lock. */
  boolean mustCompute() {
    return next == call.schedule.count() || call.schedule.step(next).action != Action.WAIT;
  }

  /** Carries out that step, without the lock. */
  void compute() {
    call.compute(call.schedule.step(next));
  }

  void computed() {
    next++;
  }

  private void send(Step step) {
    Access target = access(step.rank);
    if (target == null || !target.ring(Doorbells.Kind.BARRIER)) {
      sendMessage(step);
    }
  }

  private void sendMessage(Step step) {
    Send send =
        messenger.sendStep(
            team.worldRank(step.rank),
            team.context(step.rank),
            history.tag(),
            history.size(),
            call.memoryOf(step.at),
            Schedule.offset(step.at),
            step.length);
    if (send != null) {
      step.send = send;
      send.onProgress(listener);
    }
  }

  private void receive(Step step) {
    Access origin = access(step.rank);
    if (origin != null && origin.doorbells().areExpected()) {
      step.doorbells = origin.doorbells();
    } else {
      receiveMessage(step);
    }
  }

  private void receiveMessage(Step step) {
    step.receive.expect(
        team.worldRank(step.rank),
        history.tag(),
        call.memoryOf(step.at),
        Schedule.offset(step.at),
        step.length);
    messenger.post(channel.queues, step.receive);
    step.receive.onProgress(listener);
  }

  /** A doorbell has no tag, so only one kind of call may ring it. */
  private @Nullable Access access(int rank) {
    return call.kind == Collective.FENCE && accesses != null ? accesses.apply(rank) : null;
  }

  private boolean endRound() {
    for (; open < next; open++) {
      Step step = call.schedule.step(open);
      if (!isDone(step)) {
        return false;
      } else if (step.doorbells != null) {
        step.doorbells.take(Doorbells.Kind.BARRIER);
        step.doorbells = null;
      } else if (step.action == Action.RECEIVE) {
        Fault.throwIfAny(history.check(step.receive, step.length));
        Fault.throwIfAny(step.receive.lostBuffer() ? BUFFER_CLOSED : null);
        step.receive.release();
      } else if (step.send != null) {
        Fault.throwIfAny(step.send.lostBuffer() ? BUFFER_CLOSED : null);
        step.send = null;
      }
      progress++;
    }
    return true;
  }

  private static boolean isDone(Step step) {
    if (step.action != Action.RECEIVE) {
      return step.send == null || step.send.isDone();
    }
    return step.doorbells != null
        ? step.doorbells.has(Doorbells.Kind.BARRIER)
        : step.receive.isDone();
  }

  /** Returns the step that the call waits for. */
  Step awaited() {
    return call.schedule.step(open);
  }

  boolean canAdvance() {
    return isDone(awaited());
  }

  /** Returns why the awaited step, which is not done, never will be. */
  @Nullable Fault obstacle() {
    Step step = awaited();
    Fault fault = channel.failure() != null ? channel.failure() : history.obstacle(step.rank);
    if (fault != null) {
      return fault;
    }
    boolean matched =
        step.send != null
            ? step.send.state() == Send.State.ACCEPTED
            : step.doorbells == null && step.receive.isMatched();
    // Once a message has matched, the partner's agent can finish it alone.
    return matched
        ? channel.membership.failure(team.worldRank(step.rank))
        : channel.absence(step.rank);
  }

  /** Makes sure that the messages under way touch the call's memory no more. */
  void cancel() {
    for (; open < next; open++) {
      Step step = call.schedule.step(open);
      if (step.send != null) {
        messenger.cancel(step.send);
      } else if (step.action == Action.RECEIVE && step.doorbells == null) {
        messenger.cancel(channel.queues, step.receive);
      }
      step.send = null;
      step.doorbells = null;
    }
  }
}
