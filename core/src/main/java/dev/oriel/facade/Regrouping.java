package dev.oriel.facade;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.comm.Channel;
import dev.oriel.job.Newcomers;
import dev.oriel.membership.Agreement;
import dev.oriel.progress.Contexts;
import dev.oriel.progress.Engine;
import dev.oriel.wire.Condition;
import dev.oriel.wire.Fault;
import dev.oriel.wire.Handshake.Seat;
import dev.oriel.wire.Team;
import dev.oriel.wire.Vote;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The calls with which one communicator's ranks carry on after a failure. */
final class Regrouping {
  /** A vote that lists so many ranks fits one message. */
  private static final int MAX_RANKS = 4096;

  private static final int AGREE = 1;
  private static final int SHRINK = 2;
  private static final int SETTLE = 3;

  /** This plus the size that is asked for. */
  private static final int GROW = 4;

  private static final Fault REVOKED = new Fault(ErrorClass.REVOKED, "it has been revoked");

  private final Engine engine;
  private final CommunicatorFactory factory;
  private final Channel channel;
  private final Team team;
  private final Agreement agreement;
  private final AtomicBoolean inCall = new AtomicBoolean();
  private volatile boolean revoked;

  /** The caller holds the engine lock. */
  Regrouping(Engine engine, CommunicatorFactory factory, Channel channel) {
    this.engine = engine;
    this.factory = factory;
    this.channel = channel;
    team = channel.team;
    agreement = factory.agreements().open(team);
    agreement.whenRevoked(
        () -> {
          revoked = true;
          channel.fail(REVOKED);
          engine.changed();
        });
  }

  void checkNotRevoked() {
    if (revoked) {
      throw REVOKED.exception();
    }
  }

  void revoke() {
    engine.locked(
        () -> {
          agreement.revoke();
          channel.timeLimit.flush();
        });
  }

  long agree(long flags) {
    return alone(() -> decide(Vote.of(AGREE, flags)).flags());
  }

  CommunicatorImpl shrink() {
    checkSize(team.size());
    return alone(
        () ->
            factory.withContext(
                context -> {
                  Vote roll = decide(Vote.of(SHRINK, 0).withContext(team.rank(), context));
                  int[] present = roll.present();
                  int[] contexts = IntStream.of(present).map(m -> contextOf(roll, m)).toArray();
                  return factory.create(
                      new Team(team.group().include(present), placeIn(present), m -> contexts[m]));
                }));
  }

  /** Fills the places of those who are gone, and adds ranks up to a size. */
  CommunicatorImpl grow(int size) {
    if (size < team.size()) {
      throw new RmaException(
          ErrorClass.ARG, "the size %d is below the present %d".formatted(size, team.size()));
    }
    checkSize(size);
    Newcomers admissions = factory.newcomers();
    return alone(
        () -> {
          long deadline = admissions.begin();
          try {
            return factory.withContext(context -> admit(admissions, context, size, deadline));
          } finally {
            admissions.end();
          }
        });
  }

  private CommunicatorImpl admit(Newcomers admissions, int context, int size, long deadline) {
    Vote own = Vote.of(GROW + size, 0).withContext(team.rank(), context);
    Vote roll = decide(own);
    boolean sought = false;
    boolean admitted = false;
    try {
      // The lowest rank seeks. If a rank is lost meanwhile, the next round fills its place too.
      int[] present;
      do {
        present = roll.present();
        boolean seeks = placeIn(present) == 0;
        sought |= seeks;
        roll = decide(seeks ? own.merge(seek(admissions, roll, size, deadline)) : own);
        Fault.throwIfAny(roll.setback());
      } while (!Arrays.equals(present, roll.present()));
      // A decision that only the dead know is made anew, so nobody may act on it before all do.
      var _ = decide(Vote.of(SETTLE, 0));
      CommunicatorImpl made = open(admissions, roll, size);
      admitted = true;
      return made;
    } finally {
      if (sought) {
        admissions.publish(admitted);
      }
    }
  }

  private Vote seek(Newcomers admissions, Vote roll, int size, long deadline) {
    Vote empty = Vote.of(GROW + size, 0);
    List<Integer> vacated =
        IntStream.range(0, team.size()).filter(member -> !roll.isPresent(member)).boxed().toList();
    try {
      List<Seat> seats = admissions.seek(team, vacated, size - team.size(), deadline);
      return new Vote(empty.call(), 0, empty.contexts(), seats, null);
    } catch (RmaException e) {
      ErrorClass kind =
          e.errorClass() == ErrorClass.INTERRUPTED ? ErrorClass.OTHER : e.errorClass();
      var setback = new Fault(kind, String.valueOf(e.getMessage()));
      return new Vote(empty.call(), 0, empty.contexts(), List.of(), setback);
    }
  }

  private CommunicatorImpl open(Newcomers admissions, Vote roll, int size) {
    int[] peers = new int[size];
    int[] contexts = new int[size];
    var seats = roll.newcomers().iterator();
    for (int member = 0; member < size; member++) {
      boolean stays = roll.isPresent(member);
      peers[member] = stays ? team.worldRank(member) : seats.next().peer();
      contexts[member] = stays ? contextOf(roll, member) : Contexts.WORLD;
    }
    var next = new Team(Group.of(peers), team.rank(), member -> contexts[member]);
    engine.locked(() -> admissions.admit(next, roll.newcomers(), peers[roll.present()[0]]));
    CommunicatorImpl made = factory.create(next);
    made.regrouping().settle();
    return made;
  }

  /** The first call on a communicator with newcomers, which they make as they join. */
  void settle() {
    var _ = decide(Vote.of(SETTLE, 0));
    factory.newcomers().settle(team);
  }

  private int placeIn(int[] present) {
    int place = Arrays.binarySearch(present, team.rank());
    if (place < 0) {
      throw new RmaException(ErrorClass.PROC_FAILED, "this rank has been declared failed");
    }
    return place;
  }

  private static int contextOf(Vote roll, int member) {
    return roll.contexts().getOrDefault(member, Vote.FAILED);
  }

  private static void checkSize(int size) {
    if (size > MAX_RANKS) {
      throw new RmaException(
          ErrorClass.ARG, "it works for %d ranks at most, not %d".formatted(MAX_RANKS, size));
    }
  }

  private <T> T alone(Supplier<T> call) {
    if (inCall.getAndSet(true)) {
      throw new RmaException(ErrorClass.OTHER, "another thread is in an agreement here");
    }
    try {
      return call.get();
    } finally {
      inCall.set(false);
    }
  }

  private Vote decide(Vote own) {
    engine.lock();
    try {
      engine.checkRunning();
      if (agreement.isClosed()) {
        throw new RmaException(ErrorClass.COMM, "this rank has given up an earlier agreement here");
      }
      agreement.enter(own);
      Vote decision = null;
      try {
        channel.timeLimit.await(
            Condition.ANYBODY,
            () -> agreement.decision() != null,
            () -> agreement.awaited() + " to agree");
        decision = agreement.decision();
      } finally {
        if (decision == null) {
          agreement.close();
        }
      }
      channel.timeLimit.flush();
      if (decision == null || decision.call() != own.call()) {
        throw new RmaException(
            ErrorClass.NOT_SAME,
            "the ranks' calls differ: all must call agree, or shrink, or ask for the same size");
      }
      return decision;
    } finally {
      engine.unlock();
    }
  }
}
