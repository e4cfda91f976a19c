package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.runtime.Upheavals.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A seeded program that works, agrees and regroups, round after round, through {@link Upheavals}.
 */
final class RegroupingJob {
  /** What a run came across, so that a test can tell that its seeds reach the hard cases. */
  enum Sight {
    SHRUNK,
    REPLACED,
    REPLACED_RANK_ZERO,
    GROWN,
    NO_NEWCOMER,
    FAILURE_IN_AGREE,
    FAILURE_IN_SHRINK,
    FAILURE_IN_REPLACEMENT,
    REVOKED,
    OUTNUMBERED,
    EXPELLED,
    RECOVERED
  }

  private enum Way {
    SHRINK,
    REPLACE,
    GROW
  }

  private static final int ROUNDS = 3;
  private static final int MAX_RESTARTS = 4;
  private static final Set<ErrorClass> KNOCK_ON =
      EnumSet.of(ErrorClass.PROC_FAILED, ErrorClass.REVOKED);

  private final int size;
  private final SplittableRandom random;
  private final Simulation simulation;
  private final Upheavals upheavals;
  private final List<Way> ways;
  private final Set<Sight> sights = EnumSet.noneOf(Sight.class);
  private final Map<Integer, Rank> ranks = new TreeMap<>();

  /** By round and part, the processes that believe that they hold it exclusively. */
  private final Map<List<Integer>, List<Integer>> holders = new HashMap<>();

  private final BitSet grown = new BitSet();
  private int restarts;

  RegroupingJob(long seed) {
    random = new SplittableRandom(~seed);
    size = random.nextInt(2, 8);
    Fabric fabric =
        List.of(Fabric.values()).get(Math.max(0, random.nextInt(-3, Fabric.values().length)));
    simulation = new Simulation(seed, size, fabric).set("ORIEL_JOIN_TIMEOUT", "1500ms");
    simulation.endsStoppedRanks = random.nextBoolean();
    simulation.onReport = this::checkStopped;
    if (random.nextBoolean()) {
      simulation.meetAtRankZero();
    }
    upheavals = new Upheavals(simulation, 3 * ROUNDS * size, random);
    ways = random.ints(ROUNDS, 0, Way.values().length).mapToObj(i -> Way.values()[i]).toList();
  }

  Set<Sight> run() {
    IntStream.range(0, size).forEach(rank -> ranks.put(rank, new Rank(rank, size)));
    ranks.forEach((process, rank) -> rank.process = process);
    simulation.after(Duration.ofMillis(1), this::restartTheDead);
    try {
      simulation.run(world -> ranks.get(world.rank()).run(world));
      checkDecisions();
      checkCost();
    } catch (AssertionError e) {
      throw new AssertionError(
          "%d ranks, %s, %s: %s\n%s\n%s"
              .formatted(
                  size,
                  ways,
                  upheavals,
                  e.getMessage(),
                  ranks,
                  String.join("\n", simulation.log())),
          e);
    }
    return sights;
  }

  /** Does what a container's restart policy does. */
  private void restartTheDead() {
    if (ranks.values().stream()
        .allMatch(rank -> !rank.joined || simulation.hasExited(rank.process))) {
      // The job is over, and nobody will ask for those who still wait.
      ranks.values().stream()
          .filter(rank -> !rank.joined)
          .forEach(rank -> simulation.crash(rank.process));
      return;
    }
    for (Rank dead : List.copyOf(ranks.values())) {
      if (simulation.hasExited(dead.process) && dead.joined && !dead.done && !dead.mourned) {
        dead.mourned = true;
        if (restarts++ < MAX_RESTARTS && random.nextInt(8) > 0) {
          start(dead.worldRank, dead.jobSize);
        }
      }
    }
    simulation.after(Duration.ofMillis(random.nextInt(1, 100)), this::restartTheDead);
  }

  private void start(int worldRank, int jobSize) {
    var rank = new Rank(worldRank, jobSize);
    rank.process =
        simulation.startLate(worldRank, jobSize, rank::run, e -> rank.end = e.getMessage());
    ranks.put(rank.process, rank);
  }

  /** A rank that is reported has stopped, unless a pause has kept it from noticing. */
  private void checkStopped(int reporter, int process) {
    Node node = simulation.node(process);
    assertThat(
            node == null
                || node.engine.isStopped()
                || simulation.hasCrashed(process)
                || !upheavals.paused.isEmpty())
        .as("process %d has stopped when %d reports it, at %s", process, reporter, simulation.now())
        .isTrue();
  }

  /** Those that went on to the job's end have decided alike. */
  private void checkDecisions() {
    var first = new HashMap<String, String>();
    for (Rank rank : ranks.values()) {
      if (rank.isLive()) {
        rank.decisions.forEach(
            (step, outcome) ->
                assertThat(outcome)
                    .as("%s at process %d", step, rank.process)
                    .isEqualTo(first.computeIfAbsent(step, _ -> outcome)));
        for (Rank other : ranks.values()) {
          assertThat(
                  other.isLive()
                      && simulation.hasDeclaredFailed(rank.process, other.process)
                      && simulation.hasDeclaredFailed(other.process, rank.process))
              .as(
                  "processes %d and %d have gone on without each other",
                  rank.process, other.process)
              .isFalse();
        }
      }
    }
  }

  /** One fault costs no rank but its victim, and one cut path no more than one of its ends. */
  private void checkCost() {
    int[] lost =
        ranks.values().stream()
            .filter(rank -> rank.joined && !rank.isLive())
            .mapToInt(rank -> rank.process)
            .toArray();
    if (upheavals.struck.stream().allMatch(kind -> kind == Kind.CRASH)) {
      assertThat(IntStream.of(lost)).as("the lost").allMatch(upheavals.victims::get);
    } else if (upheavals.struck.equals(List.of(Kind.SHORT_PAUSE))) {
      assertThat(lost).as("the lost").isEmpty();
    } else if (upheavals.struck.size() == 1
        && upheavals.struck.getFirst() != Kind.PARTITION
        && size > 2) {
      assertThat(lost).as("the lost").hasSizeLessThan(2);
      if (upheavals.struck.getFirst() != Kind.BAD_HOST) {
        assertThat(IntStream.of(lost)).as("the lost").allMatch(upheavals.victims::get);
      }
    }
  }

  private final class Rank {
    final int worldRank;
    final int jobSize;
    final Map<String, String> decisions = new TreeMap<>();
    int process;
    boolean joined;
    boolean done;
    boolean mourned;
    String end = "";

    private Communicator comm;
    private int round;

    Rank(int worldRank, int jobSize) {
      this.worldRank = worldRank;
      this.jobSize = jobSize;
      joined = ranks.size() < size;
    }

    boolean isLive() {
      return done
          && !simulation.hasCrashed(process)
          && simulation.node(process).membership.isFinished();
    }

    void run(Communicator world) {
      comm = world;
      if (process >= size && !simulation.node(process).joinedLate()) {
        // Every rank was started again, and these have made a job of their own.
        return;
      }
      joined = true;
      try {
        if (process >= size) {
          sights.add(worldRank == 0 ? Sight.REPLACED_RANK_ZERO : Sight.REPLACED);
          round = ROUNDS;
          catchUp();
        }
        while (round < ROUNDS) {
          work();
          long flags = ~(1L << comm.rank());
          decide("agree", Sight.FAILURE_IN_AGREE, () -> Long.toHexString(agree(flags)));
          regroup();
          round++;
          catchUp();
        }
        done = true;
      } catch (RmaException e) {
        end = e.getMessage();
        if (!end.contains("this rank has been declared failed")) {
          throw e;
        }
        sights.add(end.contains("cut off from the majority") ? Sight.OUTNUMBERED : Sight.EXPELLED);
      }
    }

    private long agree(long flags) {
      long agreed = comm.agree(flags);
      assertThat(agreed & ~flags).as("own flag in the agreed").isZero();
      return agreed;
    }

    /** Newcomers learn the round, or else that no survivor is left to tell them. */
    private void catchUp() {
      round = Long.numberOfTrailingZeros(~comm.agree(~(1L << round)));
    }

    private void work() {
      upheavals.passMilestone();
      try (Window window = comm.allocateWindow(Long.BYTES)) {
        int part = random.nextInt(2) * random.nextInt(comm.size());
        try {
          hold(window, part, window.lock(LockType.EXCLUSIVE, part));
        } catch (RmaException e) {
          if (e.errorClass() != ErrorClass.LOCK_POISONED) {
            throw e;
          }
          hold(window, part, window.lockForRecovery(part));
          sights.add(Sight.RECOVERED);
        }
        assertThat(comm.allReduce(1L, Op.SUM)).isEqualTo(comm.size());
      } catch (RmaException e) {
        if (!KNOCK_ON.contains(e.errorClass())) {
          throw e;
        } else if (e.errorClass() == ErrorClass.REVOKED) {
          sights.add(Sight.REVOKED);
        }
        comm.revoke();
      }
    }

    private void hold(Window window, int part, Epoch epoch) {
      var holding =
          holders.computeIfAbsent(
              List.of(round, comm.group().worldRank(part)), _ -> new ArrayList<>());
      holding.add(process);
      try {
        simulation.sleep(Duration.ofNanos(random.nextInt(300_000)));
        window.fetchAndAdd(part, 0, 1);
        // A process that wakes may believe in a lock that it has lost, but cannot use it.
        assertThat(holding.stream().filter(this::runsUndisturbed))
            .as("the holders of part %d in round %d", part, round)
            .hasSizeLessThan(2);
      } finally {
        holding.remove(/* element */ Integer.valueOf(process));
        epoch.close();
      }
    }

    private boolean runsUndisturbed(int other) {
      return !simulation.hasCrashed(other)
          && !simulation.node(other).engine.isStopped()
          && !(upheavals.paused.get(other)
              && ranks.keySet().stream()
                  .anyMatch(
                      one ->
                          simulation.node(one) != null
                              && simulation.hasDeclaredFailed(one, other)));
    }

    private void regroup() {
      Way way = ways.get(round);
      if (way == Way.GROW && !grown.get(round)) {
        grown.set(round);
        int free = 0;
        while (comm.group().rankOf(free).isPresent()) {
          free++;
        }
        start(free, Math.max(free, comm.size()) + 1);
      }
      try {
        if (way != Way.SHRINK) {
          int wanted = comm.size() + (way == Way.GROW ? 1 : 0);
          int rank = comm.rank();
          decide(
              "admit",
              Sight.FAILURE_IN_REPLACEMENT,
              () -> move(way == Way.GROW ? comm.grow(wanted) : comm.replaceFailed()));
          assertThat(List.of(comm.rank(), comm.size())).containsExactly(rank, wanted);
          if (way == Way.GROW) {
            sights.add(Sight.GROWN);
          }
          return;
        }
      } catch (RmaException e) {
        if (e.errorClass() != ErrorClass.TIMEOUT) {
          throw e;
        }
        decisions.put("admit in round " + round, "nobody came");
        sights.add(Sight.NO_NEWCOMER);
      }
      int[] failed = IntStream.of(comm.failedRanks()).map(comm.group()::worldRank).toArray();
      decide("shrink", Sight.FAILURE_IN_SHRINK, () -> move(comm.shrink()));
      for (int gone : failed) {
        assertThat(comm.group().rankOf(gone)).as("a rank that was known to have failed").isEmpty();
        sights.add(Sight.SHRUNK);
      }
    }

    private String move(Communicator next) {
      comm.close();
      comm = next;
      return next.group().toString();
    }

    private void decide(String step, Sight ifDisturbed, Supplier<String> call) {
      upheavals.passMilestone();
      int faults = upheavals.struck.size();
      decisions.put(step + " in round " + round, call.get());
      if (upheavals.struck.size() > faults) {
        sights.add(ifDisturbed);
      }
    }

    @Override
    public String toString() {
      return "rank %d %s %s\n".formatted(worldRank, decisions, done ? "done" : end);
    }
  }
}
