package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.collective.Envelope;
import dev.oriel.collective.Mailbox;
import dev.oriel.collective.Receive;
import dev.oriel.collective.Send;
import dev.oriel.collective.Trees;
import dev.oriel.memory.Knocks;
import dev.oriel.origin.Access;
import dev.oriel.wire.Control;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Team;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One team's sequence of collective calls. It keeps their messages apart, and makes sure that a
 * call which fails on one rank leaves no other waiting.
 */
@SuppressWarnings("UnnecessaryLambda") // Those in fields spare each barrier an allocation.
final class Rounds implements Trees.Exchange {
  /** Part of each message's tag, so that ranks in different calls notice. */
  enum Kind {
    BARRIER,
    BROADCAST,
    GATHER,
    SCATTER,
    ALL_GATHER,
    REDUCE,
    ALL_REDUCE,
    CREATION
  }

  /** A rank may crash just after it has done its share. The others get this long to finish. */
  private static final long CRASH_GRACE_NANOS = 200_000_000;

  private final Engine engine;
  private final Team team;
  private final Patience patience;
  private final Mailbox mailbox;
  private final IntFunction<@Nullable Fault> absence;
  private final IntFunction<@Nullable Access> accesses;
  private final LongPredicate stepOrTrouble = _ -> hasStepOrTrouble();
  private final Supplier<String> missingInBarrier = () -> missing(barrierSource());

  private long sequence;
  private Kind kind = Kind.BARRIER;
  private boolean inCall;
  private boolean toldOthers;

  /** How long the current call has waited, while it is without the lock. */
  private long waitedNanos;

  /** Where an interrupted barrier goes on: whether it has told the rank at this distance. */
  private boolean midStep;

  private int barrierDistance;

  /** What that step waits for: a message, or else knocks. */
  private @Nullable Receive barrierReceive;

  private @Nullable Knocks barrierKnocks;

  /**
   * {@code absence} says why a member will make no more calls, or gives null if it may. {@code
   * accesses} gives null unless the team is a window's.
   */
  Rounds(
      Engine engine,
      Team team,
      Mailbox mailbox,
      IntFunction<@Nullable Fault> absence,
      IntFunction<@Nullable Access> accesses,
      Patience patience) {
    this.accesses = accesses;
    this.patience = patience;
    this.absence = absence;
    this.engine = engine;
    this.team = team;
    this.mailbox = mailbox;
  }

  /** Runs a call that moves data. The caller does not hold the lock. */
  void run(Kind newKind, int root, Consumer<Trees> call) {
    engine.locked(() -> begin(newKind));
    try {
      call.accept(new Trees(this, team.rank(), team.size(), root));
    } catch (RuntimeException e) {
      engine.locked(() -> abandon(e));
      throw e;
    } finally {
      engine.locked(() -> inCall = false);
    }
  }

  /** Runs or resumes a dissemination barrier. The caller holds the lock. */
  void barrier() {
    begin(Kind.BARRIER);
    try {
      while (barrierDistance < team.size()) {
        int from = barrierSource();
        if (!midStep) {
          beginStep((team.rank() + barrierDistance) % team.size(), from);
        }
        patience.await(stepOrTrouble, 0, team.worldRank(from), missingInBarrier);
        if (barrierReceive != null) {
          finishReceive(from, barrierReceive, 0);
        } else if (barrierKnocks != null) {
          takeKnock(from, barrierKnocks);
        }
        midStep = false;
        barrierDistance *= 2;
      }
    } catch (RmaException e) {
      if (!Patience.gaveUp(e)) {
        abandon(e);
      }
      throw e;
    } finally {
      inCall = false;
    }
  }

  private int barrierSource() {
    int from = team.rank() - barrierDistance;
    return from < 0 ? from + team.size() : from;
  }

  private void beginStep(int to, int from) {
    Access next = accesses.apply(to);
    if (next == null || !next.knock(Knocks.Kind.BARRIER)) {
      startSend(to, MemorySegment.NULL);
    }
    Access previous = accesses.apply(from);
    barrierKnocks = previous != null && previous.knocks().areExpected() ? previous.knocks() : null;
    barrierReceive = barrierKnocks == null ? startReceive(from, MemorySegment.NULL) : null;
    midStep = true;
  }

  private void takeKnock(int from, Knocks knocks) {
    if (!knocks.take(Knocks.Kind.BARRIER)) {
      await(from, () -> knocks.has(Knocks.Kind.BARRIER), () -> false);
      knocks.take(Knocks.Kind.BARRIER);
    }
  }

  private boolean hasStepOrTrouble() {
    return (barrierReceive != null && barrierReceive.isDone())
        || (barrierKnocks != null && barrierKnocks.has(Knocks.Kind.BARRIER))
        || abandonment() != null
        || absence.apply(barrierSource()) != null
        || engine.membership.crashIn(team, 0) != null;
  }

  private void begin(Kind newKind) {
    engine.checkRunning();
    patience.awaitGrants(null);
    if (inCall) {
      throw new RmaException(ErrorClass.OTHER, "another thread is in a collective call here");
    }
    if (!midStep) {
      sequence++;
      barrierDistance = 1;
    } else if (newKind != Kind.BARRIER && !toldOthers) {
      throw new RmaException(ErrorClass.OTHER, "an unfinished barrier must be called again first");
    }
    kind = newKind;
    Fault fault = abandonment() != null ? abandonment() : engine.membership.crashIn(team, 0);
    if (fault != null) {
      RmaException e = fault.exception();
      abandon(e);
      throw e;
    }
    inCall = true;
    waitedNanos = engine.waits.waitedNanos;
  }

  @Override
  public void send(int rank, MemorySegment data) {
    engine.resume(waitedNanos);
    try {
      Send send = startSend(rank, data);
      if (send == null) {
        engine.links.flush();
      } else {
        try {
          await(rank, send::isDone, send::isAccepted);
        } finally {
          send.breakOff();
        }
      }
    } finally {
      waitedNanos = engine.suspend();
    }
  }

  @Override
  public void receive(int rank, MemorySegment buffer) {
    engine.resume(waitedNanos);
    Receive receive = startReceive(rank, buffer);
    try {
      engine.links.flush();
      finishReceive(rank, receive, buffer.byteSize());
    } finally {
      engine.mail.cancel(mailbox, receive);
      waitedNanos = engine.suspend();
    }
  }

  private @Nullable Send startSend(int rank, MemorySegment data) {
    return engine.mail.send(team.worldRank(rank), team.context(rank), tag(), data);
  }

  private Receive startReceive(int rank, MemorySegment buffer) {
    var receive = new Receive(team.worldRank(rank), Receive.COLLECTIVE, buffer);
    engine.mail.post(mailbox, receive);
    return receive;
  }

  private void finishReceive(int rank, Receive receive, long bytes) {
    if (!receive.isDone()) {
      await(rank, receive::isDone, () -> receive.envelope() != null);
    }
    Envelope envelope = receive.envelope();
    if (envelope == null || envelope.tag() != tag()) {
      throw new RmaException(
          ErrorClass.OTHER, "rank " + rank + " is in a different collective call");
    } else if (envelope.length() != bytes) {
      throw new RmaException(
          ErrorClass.TRUNCATE,
          "the ranks' buffers differ: rank %d sent %d bytes where %d were expected"
              .formatted(rank, envelope.length(), bytes));
    } else if (receive.lostBuffer()) {
      throw new RmaException(ErrorClass.BUFFER, "a buffer's arena was closed during the call");
    }
  }

  /** Waits for a message to or from a rank, whose agent can finish it alone once it has matched. */
  private void await(int rank, BooleanSupplier done, BooleanSupplier matched) {
    int worldRank = team.worldRank(rank);
    patience.await(
        _ ->
            done.getAsBoolean()
                || obstacle(rank, matched) != null
                || engine.membership.crashIn(team, 0) != null,
        worldRank,
        () -> missing(rank));
    if (done.getAsBoolean()) {
      return;
    }
    engine.await(
        _ -> done.getAsBoolean() || obstacle(rank, matched) != null,
        0,
        worldRank,
        CRASH_GRACE_NANOS);
    if (!done.getAsBoolean()) {
      Fault crash = engine.membership.crashIn(team, 0);
      throw Checks.given(crash != null ? crash : obstacle(rank, matched), ErrorClass.OTHER, "cause")
          .exception();
    }
  }

  /** In a barrier, the awaited rank speaks for itself and the ranks just before it. */
  private String missing(int rank) {
    String call = " to enter " + kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
    if (kind != Kind.BARRIER) {
      return "rank " + rank + ", or one that it waits for," + call;
    }
    int unheard = Math.min(barrierDistance, team.size() - barrierDistance);
    int first = Math.floorMod(rank - unheard + 1, team.size());
    return (first == rank ? "rank " + rank : "one of the ranks from " + first + " round to " + rank)
        + call;
  }

  private @Nullable Fault obstacle(int rank, BooleanSupplier matched) {
    Fault fault = abandonment();
    if (fault != null) {
      return fault;
    }
    return matched.getAsBoolean()
        ? engine.membership.failure(team.worldRank(rank))
        : absence.apply(rank);
  }

  private @Nullable Fault abandonment() {
    Control.Abandon abandoned = mailbox.abandoned();
    return abandoned != null && abandoned.sequence() <= sequence ? abandoned.fault() : null;
  }

  /** Tells every rank that could be waiting for this one: those a power of two away. */
  private void abandon(RuntimeException cause) {
    if (toldOthers) {
      return;
    }
    toldOthers = true;
    Fault fault = abandonment();
    if (fault == null) {
      ErrorClass errorClass =
          cause instanceof RmaException e && !Patience.gaveUp(e)
              ? e.errorClass()
              : ErrorClass.OTHER;
      fault =
          new Fault(
              errorClass,
              "rank %d gave up a collective call: %s".formatted(team.rank(), cause.getMessage()));
    }
    var notice = new Control.Abandon(sequence, fault);
    mailbox.onAbandon(notice);
    for (int distance = 1; distance < team.size(); distance *= 2) {
      team.send(engine.links, (team.rank() + distance) % team.size(), notice);
      team.send(engine.links, Math.floorMod(team.rank() - distance, team.size()), notice);
    }
    engine.links.flush();
  }

  @SuppressWarnings("EnumOrdinal")
  private int tag() {
    return -2 - (((int) sequence & 0xFFFFFF) << 3 | kind.ordinal());
  }
}
