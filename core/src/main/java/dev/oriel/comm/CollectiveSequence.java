package dev.oriel.comm;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.collective.CallHistory;
import dev.oriel.collective.Collective;
import dev.oriel.collective.Trees;
import dev.oriel.epoch.Access;
import dev.oriel.memory.Doorbells;
import dev.oriel.message.Envelope;
import dev.oriel.message.Messenger;
import dev.oriel.message.Receive;
import dev.oriel.message.Send;
import dev.oriel.progress.Call;
import dev.oriel.progress.Engine;
import dev.oriel.progress.Links;
import dev.oriel.progress.TimeLimit;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One team's sequence of collective calls. It keeps their messages apart, and makes sure that a
 * call which fails on one rank leaves no other waiting.
 */
public final class CollectiveSequence implements Trees.Exchange, Condition {
  /** A rank may crash just after it has done its share. The others get this long to finish. */
  private static final long CRASH_GRACE_NANOS = 200_000_000;

  /** After this long, a rank asks the one that it waits for whether their calls agree. */
  private static final long ASK_NANOS = 200_000_000;

  private static final Fault BUFFER_CLOSED =
      new Fault(ErrorClass.BUFFER, "a buffer's arena was closed during the call");
  private static final String CUT_SHORT =
      "; the call may have finished on other ranks, and all later collective calls here will fail";

  /** As a ticket: a crash alone does not end the wait. */
  private static final long IN_GRACE = 1;

  private final Engine engine;
  private final Links links;
  private final Messenger messenger;
  private final Channel channel;
  private final Team team;
  private final TimeLimit timeLimit;

  private final IntFunction<@Nullable Access> accesses;
  private final CallHistory calls;
  private boolean inCall;

  private Call call;

  /** Where an interrupted barrier goes on: whether it has told the rank at this distance. */
  private boolean midStep;

  /** The distance of the current step if the call is a barrier, and otherwise 0. */
  private int barrierDistance;

  /** The rank that the current step waits for, and what for: one of the three is set. */
  private int partner;

  private @Nullable Send send;
  private @Nullable Receive receive;
  private @Nullable Doorbells doorbells;

  /** {@code accesses} gives null unless the team is a window's. */
  public CollectiveSequence(
      Engine engine, Channel channel, IntFunction<@Nullable Access> accesses) {
    this.engine = engine;
    links = channel.links;
    messenger = channel.messenger;
    this.channel = channel;
    this.accesses = accesses;
    team = channel.team;
    timeLimit = channel.timeLimit;
    calls = new CallHistory(links, team, channel.queues);
    call = new Call(engine);
  }

  /** Runs a call that moves data. The caller does not hold the lock. */
  void run(long signature, int root, Consumer<Trees> steps) {
    var next = new Call(engine);
    next.locked(() -> begin(signature, 0));
    call = next;
    Throwable failure = null;
    try {
      steps.accept(new Trees(this, team.rank(), team.size(), root));
    } catch (RuntimeException | Error e) {
      failure = e;
      if (e instanceof RmaException cut && TimeLimit.gaveUp(cut)) {
        throw new RmaException(cut.errorClass(), cut.getMessage() + CUT_SHORT, cut);
      }
      throw e;
    } finally {
      end(failure);
    }
  }

  private void end(@Nullable Throwable failure) {
    engine.lock();
    try {
      inCall = false;
      if (failure != null) {
        abandon(failure);
      } else {
        fail(calls.strayStep());
      }
    } finally {
      engine.unlock();
    }
  }

  /** Runs or resumes a dissemination barrier. */
  public void barrier(Collective kind) {
    assert engine.isHeld();
    begin(kind.signature(0), 1);
    try {
      for (; barrierDistance < team.size(); barrierDistance *= 2) {
        if (!midStep) {
          // A doorbell has no tag, so only one kind of call may ring it.
          beginStep(kind == Collective.FENCE);
        }
        awaitStep();
        if (doorbells != null) {
          doorbells.take(Doorbells.Kind.BARRIER);
        }
        midStep = false;
      }
      Fault.throwIfAny(calls.strayStep());
    } catch (RmaException e) {
      if (!TimeLimit.gaveUp(e)) {
        abandon(e);
      }
      throw e;
    } finally {
      inCall = false;
    }
  }

  private void beginStep(boolean mayRing) {
    int to = (team.rank() + barrierDistance) % team.size();
    int from = team.rank() - barrierDistance + (team.rank() < barrierDistance ? team.size() : 0);
    Access next = mayRing ? accesses.apply(to) : null;
    if (next == null || !next.ring(Doorbells.Kind.BARRIER)) {
      startSend(to, MemorySegment.NULL);
    }
    Access previous = mayRing ? accesses.apply(from) : null;
    partner = from;
    doorbells =
        previous != null && previous.doorbells().areExpected() ? previous.doorbells() : null;
    receive = doorbells == null ? startReceive(from, MemorySegment.NULL) : null;
    midStep = true;
  }

  private void begin(long signature, int firstDistance) {
    engine.checkRunning();
    timeLimit.awaitGrants(null);
    if (inCall) {
      throw new RmaException(ErrorClass.OTHER, "another thread is in a collective call here");
    }
    if (!midStep) {
      calls.begin(signature);
      barrierDistance = firstDistance;
    } else if (!calls.isCurrent(signature) && calls.abandonment() == null) {
      throw new RmaException(
          ErrorClass.OTHER,
          "an unfinished " + Collective.describe(calls.tag()) + " must be called again first");
    }
    fail(calls.abandonment() != null ? calls.abandonment() : crash());
    inCall = true;
  }

  @Override
  public void send(int rank, MemorySegment data) {
    call.locked(() -> sendStep(rank, data));
  }

  private void sendStep(int rank, MemorySegment data) {
    try {
      partner = rank;
      Send offered = startSend(rank, data);
      send = offered;
      if (offered == null) {
        links.flush();
      } else {
        awaitStep();
        Fault.throwIfAny(offered.lostBuffer() ? BUFFER_CLOSED : null);
      }
    } finally {
      endStep();
    }
  }

  @Override
  public void receive(int rank, MemorySegment buffer) {
    call.locked(() -> receiveStep(rank, buffer));
  }

  private void receiveStep(int rank, MemorySegment buffer) {
    try {
      partner = rank;
      Receive posted = startReceive(rank, buffer);
      receive = posted;
      awaitStep();
      checkLength(Objects.requireNonNull(posted.envelope()), buffer.byteSize());
      Fault.throwIfAny(posted.lostBuffer() ? BUFFER_CLOSED : null);
    } finally {
      endStep();
    }
  }

  private void endStep() {
    if (send != null) {
      messenger.cancel(send);
    } else if (receive != null) {
      messenger.cancel(channel.queues, receive);
    }
    send = null;
    receive = null;
  }

  private @Nullable Send startSend(int rank, MemorySegment data) {
    return messenger.send(team.worldRank(rank), team.context(rank), calls.tag(), data);
  }

  private Receive startReceive(int rank, MemorySegment buffer) {
    var posted = new Receive(team.worldRank(rank), calls.tag(), buffer);
    messenger.post(channel.queues, posted);
    return posted;
  }

  private void checkLength(Envelope step, long expected) {
    if (step.length != expected) {
      throw new RmaException(
          ErrorClass.NOT_SAME,
          "the ranks' buffers differ in %s: rank %d sent %d bytes, but rank %d expected %d"
              .formatted(
                  Collective.describe(step.tag), partner, step.length, team.rank(), expected));
    }
  }

  private void awaitStep() {
    // A rank that waits for a doorbell need not ask: any other call on a window waits for a
    // message.
    if (doorbells != null) {
      timeLimit.await(this, 0);
    } else if (!timeLimit.awaitFor(this, 0, Math.min(timeLimit.left(), ASK_NANOS))) {
      calls.ask(partner);
      timeLimit.await(this, 0);
    }
    while (!isStepDone()) {
      timeLimit.awaitFor(this, IN_GRACE, CRASH_GRACE_NANOS);
      Fault.throwIfAny(isStepDone() ? null : crash() != null ? crash() : obstacle());
    }
  }

  @Override
  public boolean isMet(long ticket) {
    return isStepDone() || obstacle() != null || (ticket != IN_GRACE && crash() != null);
  }

  @Override
  public int awaitedPeer(long ticket) {
    return team.worldRank(partner);
  }

  private boolean isStepDone() {
    return send != null
        ? send.isDone()
        : receive != null
            ? receive.isDone()
            : doorbells != null && doorbells.has(Doorbells.Kind.BARRIER);
  }

  /** Once a message has matched, the partner's agent can finish it alone. */
  private @Nullable Fault obstacle() {
    Fault fault = calls.obstacle(partner);
    if (fault != null) {
      return fault;
    }
    boolean matched =
        send != null
            ? send.state() == Send.State.ACCEPTED
            : receive != null && receive.envelope() != null;
    return matched ? channel.membership.failure(team.worldRank(partner)) : channel.absence(partner);
  }

  private @Nullable Fault crash() {
    return channel.crash(0);
  }

  /** In a barrier, the awaited rank speaks for itself and the ranks just before it. */
  @Override
  public String describe(long ticket) {
    String what = " to enter " + Collective.describe(calls.tag());
    if (barrierDistance == 0) {
      return "rank " + partner + ", or one that it waits for," + what;
    }
    int unheard = Math.min(barrierDistance, team.size() - barrierDistance);
    int first = Math.floorMod(partner - unheard + 1, team.size());
    return (first == partner ? "rank " : "one of the ranks from " + first + " round to ")
        + partner
        + what;
  }

  private void fail(@Nullable Fault fault) {
    if (fault != null) {
      RmaException e = fault.exception();
      abandon(e);
      throw e;
    }
  }

  private void abandon(Throwable cause) {
    calls.abandon(
        new Fault(
            cause instanceof RmaException e && !TimeLimit.gaveUp(e)
                ? e.errorClass()
                : ErrorClass.OTHER,
            "rank %d gave up a collective call: %s".formatted(team.rank(), cause.getMessage())));
    links.flush();
  }
}
