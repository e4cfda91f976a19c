package dev.oriel.runtime;

import static dev.oriel.ErrorClass.LOCK_POISONED;
import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.runtime.Ledger.FIRST;
import static dev.oriel.runtime.Ledger.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.runtime.Ledger.Hold;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** A seeded program with every kind of epoch, whose ranks carry on through {@link Mishaps}. */
final class FaultyJob {
  /** What a run came across, so that a test can tell that its seeds reach the hard cases. */
  enum Sight {
    FAILED_CREATION,
    FAILED_LOCK,
    FAILED_FENCE,
    FAILED_START,
    FAILED_AWAIT,
    FAILED_COLLECTIVE,
    POISON,
    RECOVERY,
    EXPULSION
  }

  private enum Phase {
    LOCKS,
    FENCE,
    POST_START,
    COLLECTIVE
  }

  private static final int PHASES = 4;

  /** More than a small link holds, and than may be sent ahead of a grant. */
  private static final int BULK_BYTES = 70_000;

  private final int size;
  private final SplittableRandom random;
  private final Simulation simulation;
  private final Mishaps mishaps;
  private final List<Phase> phases;
  private final List<Ledger> ledgers;
  private final boolean bulky;
  private final Set<Sight> sights = EnumSet.noneOf(Sight.class);
  private final boolean[] finished;
  private final boolean[] hasWindow;

  /** Failures that only a rank without a window can excuse. Its call may return after them. */
  private final Map<RmaException, IntPredicate> onTrust = new LinkedHashMap<>();

  FaultyJob(long seed, Fabric fabric) {
    random = new SplittableRandom(~seed);
    size = random.nextInt(2, 6);
    bulky = random.nextInt(8) == 0;
    simulation = new Simulation(seed, size, fabric);
    mishaps = new Mishaps(simulation, size, size * (PHASES + 1), random);
    phases =
        random
            .ints(PHASES, -2, Phase.values().length)
            .mapToObj(i -> Phase.values()[Math.max(0, i)])
            .toList();
    ledgers =
        IntStream.range(0, size).mapToObj(rank -> new Ledger(simulation, rank, size)).toList();
    finished = new boolean[size];
    hasWindow = new boolean[size];
  }

  Set<Sight> run() {
    simulation.atEachStep(_ -> ledgers.forEach(Ledger::check));
    try {
      simulation.run(world -> new Rank(world).run());
      for (int rank = 0; rank < size; rank++) {
        assertThat(finished[rank] || simulation.hasCrashed(rank))
            .as("rank %d ended", rank)
            .isTrue();
      }
      onTrust.forEach(
          (failure, needed) ->
              assertThat(anyRank(needed.and(rank -> !hasWindow[rank])))
                  .as("an excuse for %s", failure)
                  .isTrue());
    } catch (AssertionError e) {
      throw new AssertionError(
          size + " ranks, " + phases + ", " + mishaps + ": " + e.getMessage(), e);
    }
    return sights;
  }

  private boolean anyRank(IntPredicate test) {
    return IntStream.range(0, size).anyMatch(test);
  }

  private final class Rank {
    private final Communicator world;
    private final int self;
    private Window window;

    Rank(Communicator world) {
      this.world = world;
      this.self = world.rank();
    }

    void run() {
      long bytes = Ledger.counter(size) + (bulky ? BULK_BYTES : 0);
      hasWindow[self] =
          succeeds(
              Sight.FAILED_CREATION,
              _ -> true,
              () -> {
                window = world.allocateWindow(bytes);
                ledgers.get(self).watch(window.memory());
              });
      if (hasWindow[self]) {
        for (Phase phase : phases) {
          mishaps.passMilestone();
          switch (phase) {
            case LOCKS ->
                IntStream.range(0, 2)
                    .forEach(_ -> lockOnce(random.nextInt(2) * random.nextInt(size)));
            case FENCE -> succeeds(Sight.FAILED_FENCE, _ -> true, this::fence);
            case POST_START -> postAndStart();
            case COLLECTIVE ->
                succeeds(
                    Sight.FAILED_COLLECTIVE,
                    _ -> true,
                    () -> assertThat(world.allReduce(1L, Op.SUM)).isEqualTo(size));
          }
        }
        mishaps.passMilestone();
        if (random.nextBoolean()) {
          succeeds(Sight.EXPULSION, _ -> false, window::free);
        }
        close();
      }
      if (!mishaps.isStricken(self)) {
        assertThat(IntStream.of(world.failedRanks()))
            .as("accused by rank %d", self)
            .allMatch(mishaps::isStricken);
      }
      finished[self] = true;
    }

    /** An update of a start epoch has no answer, so this may be the first call to miss it. */
    private void close() {
      try {
        window.close();
      } catch (RmaException e) {
        if (!isBehindStoppedAccumulate(e)) {
          throw e;
        }
      }
    }

    /** Runs calls that may fail only if this rank, or one that they need, has met with a mishap. */
    private boolean succeeds(Sight failure, IntPredicate needs, Runnable calls) {
      try {
        calls.run();
        return true;
      } catch (RmaException e) {
        boolean excused =
            mishaps.isStricken(self)
                || anyRank(needs.and(mishaps::isStricken))
                || isBehindStoppedAccumulate(e);
        boolean mayLackWindow = mishaps.hasStruck() && anyRank(needs.and(rank -> !hasWindow[rank]));
        if (e.errorClass() != PROC_FAILED || !(excused || mayLackWindow)) {
          throw e;
        } else if (!excused) {
          onTrust.put(e, needs);
        }
        sights.add(e.getMessage().contains("declared failed") ? Sight.EXPULSION : failure);
        return false;
      }
    }

    private boolean isBehindStoppedAccumulate(RmaException e) {
      return IntStream.range(0, size)
          .filter(holder -> mishaps.isStricken(holder))
          .anyMatch(
              holder -> e.getMessage().contains("rank " + holder + " has stopped in the middle"));
    }

    private void lockOnce(int target) {
      succeeds(
          Sight.FAILED_LOCK,
          rank -> rank == target,
          () -> {
            try {
              switch (random.nextInt(5)) {
                case 0 -> write(target, window.lock(LockType.EXCLUSIVE, target));
                case 1 -> writeBlindly(target);
                case 2 -> read(target, window.lockLazily(LockType.SHARED, target));
                case 3 -> read(target, window.lockAll());
                default ->
                    window
                        .tryLock(
                            LockType.EXCLUSIVE, target, Duration.ofNanos(random.nextInt(2_000_000)))
                        .ifPresent(epoch -> write(target, epoch));
              }
            } catch (RmaException e) {
              if (e.errorClass() != LOCK_POISONED || !mishaps.hasStruck()) {
                throw e;
              }
              sights.add(Sight.POISON);
              if (random.nextBoolean()) {
                recover(target);
              }
            }
          });
    }

    /** Leaves the pair unequal for a while. */
    private void write(int target, Epoch epoch) {
      Ledger ledger = ledgers.get(target);
      try (epoch) {
        long version = readPair(target);
        ledger.acquired(self, Hold.EXCLUSIVE);
        window.putLong(target, FIRST, version + 1);
        increment(target);
        window.flush(target);
        ledger.completed(self);
        window.putLong(target, SECOND, version + 1);
        ledger.releasing(self);
      }
    }

    /** Sends all that it can ahead of the grant. */
    private void writeBlindly(int target) {
      Epoch epoch = window.lockLazily(LockType.EXCLUSIVE, target);
      countOutcome(
          target,
          () -> {
            try (epoch) {
              window.accumulateLong(target, FIRST, 1, Op.SUM);
              increment(target);
              window.accumulateLong(target, SECOND, 1, Op.SUM);
            }
          });
    }

    private void read(int target, Epoch epoch) {
      Ledger ledger = ledgers.get(target);
      try (epoch) {
        countOutcome(
            target,
            () -> {
              increment(target);
              window.flush(target);
            });
        ledger.acquired(self, Hold.SHARED);
        readPair(target);
        ledger.releasing(self);
      }
    }

    private void recover(int target) {
      try (Epoch _ = window.lockForRecovery(target)) {
        ledgers.get(target).acquired(self, Hold.RECOVERY);
        window.putLong(target, SECOND, window.getLong(target, FIRST));
        window.markRepaired(target);
        ledgers.get(target).releasing(self);
      }
      sights.add(Sight.RECOVERY);
    }

    private long readPair(int target) {
      long first = window.getLong(target, FIRST);
      assertThat(window.getLong(target, SECOND)).as("the pair on part %d", target).isEqualTo(first);
      return first;
    }

    private void increment(int target) {
      ledgers.get(target).issuing(self);
      window.accumulateLong(target, Ledger.counter(self), 1, Op.SUM);
      if (bulky) {
        window.accumulate(target, Ledger.counter(size), new long[BULK_BYTES / Long.BYTES], Op.SUM);
      }
    }

    private void countOutcome(int target, Runnable incrementAndComplete) {
      try {
        incrementAndComplete.run();
        ledgers.get(target).completed(self);
      } catch (RmaException e) {
        if (e.errorClass() == LOCK_POISONED) {
          ledgers.get(target).refused(self);
        }
        throw e;
      }
    }

    private void fence() {
      window.fence();
      succeeds(Sight.FAILED_FENCE, _ -> true, () -> increment((self + 1) % size));
      window.fence(Assertion.NO_SUCCEED);
      ledgers.get(self).completed((self + size - 1) % size);
    }

    /** Every rank is a target of the two before it, or of the only other one. */
    private void postAndStart() {
      int[] targets =
          IntStream.of(1, 2).filter(d -> d < size).map(d -> (self + d) % size).toArray();
      int[] origins =
          IntStream.of(1, 2).filter(d -> d < size).map(d -> (self + size - d) % size).toArray();
      if (!succeeds(Sight.EXPULSION, _ -> false, () -> window.post(Group.of(origins)))) {
        return;
      }
      if (!access(targets)) {
        // A start that failed has changed nothing, so the live targets still wait for this origin.
        IntStream.of(targets).forEach(this::access);
      }
      if (succeeds(
          Sight.FAILED_AWAIT,
          rank -> IntStream.of(origins).anyMatch(o -> o == rank),
          window::await)) {
        IntStream.of(origins)
            .filter(origin -> !mishaps.isStricken(origin))
            .forEach(ledgers.get(self)::completed);
      }
    }

    /** Returns whether the epoch began. */
    private boolean access(int... targets) {
      IntPredicate needs = rank -> IntStream.of(targets).anyMatch(target -> target == rank);
      if (!succeeds(Sight.FAILED_START, needs, () -> window.start(Group.of(targets)))) {
        return false;
      }
      for (int target : targets) {
        succeeds(Sight.FAILED_START, rank -> rank == target, () -> increment(target));
      }
      succeeds(Sight.FAILED_START, needs, window::complete);
      return true;
    }
  }
}
