package dev.oriel.cli.bench;

import static dev.oriel.cli.bench.Fixture.ORIGIN;
import static dev.oriel.cli.bench.Fixture.TARGET;

import dev.oriel.Assertion;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.cli.bench.Scenario.Mode;
import dev.oriel.cli.launch.TransportOption;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One of the benchmark's two ranks. Both follow the origin's clock, so they take the same branches.
 */
final class BenchRank {
  private static final int ROUNDS = 5;
  private static final long ROUND_NANOS = 80_000_000;

  /** The steps in one call of a scenario's loop: enough to make the call's cost vanish. */
  private static final int TIMED_CHUNK = 1024;

  /** Few, so that the loop is called often enough to be compiled as a whole method. */
  private static final int WARM_CHUNK = 4;

  private static final long WARM_ROUND_NANOS = 20_000_000;

  /** The JIT has settled once neither rank has compiled anything of note for this long. */
  private static final long SETTLED_NANOS = 300_000_000;

  private static final long NOTABLE_COMPILE_MILLIS = 3;
  private static final long MAX_WARM_NANOS = 3_000_000_000L;
  private static final long RESERVED_WARM_NANOS = 700_000_000;

  private final Communicator world;
  private final Window window;
  private final Fixture fixture;
  private final CompilationMXBean jit = ManagementFactory.getCompilationMXBean();

  /** What is left of the whole run's time for warming. */
  private long warmBudgetNanos = 14_000_000_000L;

  BenchRank(Communicator world, Window window) {
    this.world = world;
    this.window = window;
    fixture = new Fixture(world, window);
  }

  /** Takes the name of a {@link Format}, and those of the scenarios. */
  public static void main(String[] args) {
    run(Cluster.builder(), args);
  }

  static void run(Cluster.Builder builder, String[] args) {
    Format format = Format.valueOf(args[0]);
    try (Cluster cluster = builder.join();
        Window window = cluster.world().allocateWindow(Fixture.WINDOW_BYTES)) {
      BenchRank bench = new BenchRank(cluster.world(), window);
      boolean prints = bench.fixture.isOrigin;
      if (prints) {
        System.err.println("2 ranks over " + TransportOption.nameOf(cluster.transportTo(TARGET)));
        System.out.println(format.header());
      }
      for (int i = 1; i < args.length; i++) {
        Scenario scenario = Scenario.valueOf(args[i]);
        double seconds = bench.measure(scenario, args.length - 1 - i);
        if (prints) {
          System.out.println(format.row(scenario, seconds));
        }
      }
      window.free();
    }
  }

  /** Returns the median seconds for a step, once both ranks have found the data right. */
  double measure(Scenario scenario, int scenariosLeft) {
    // Before warming, which then also absorbs the compiling that the reset causes.
    fixture.reset(scenario.outcome.isSource(fixture));
    warm(scenario, Math.min(MAX_WARM_NANOS, warmBudgetNanos - scenariosLeft * RESERVED_WARM_NANOS));
    long steps = 1;
    while (scenario.mode != Mode.BUSY_TARGET
        && timedRound(scenario, steps, TIMED_CHUNK) < ROUND_NANOS / 2) {
      steps *= 2;
    }
    double[] nanosPerStep = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      long before = fixture.steps;
      long nanos =
          scenario.mode == Mode.BUSY_TARGET
              ? busyRound(scenario)
              : timedRound(scenario, steps, TIMED_CHUNK);
      nanosPerStep[round] = (double) nanos / (double) (fixture.steps - before);
    }
    scenario.outcome.check(fixture, scenario.label());
    world.barrier();
    Arrays.sort(nanosPerStep);
    return nanosPerStep[ROUNDS / 2] / 1e9;
  }

  /** Runs the scenario until the JIT, which competes with the ranks for cores, has settled. */
  private void warm(Scenario scenario, long limitNanos) {
    long steps = 1;
    long spent = 0;
    long quiet = 0;
    long compiled = 0;
    while (quiet < SETTLED_NANOS && spent < limitNanos) {
      long nanos =
          scenario.mode == Mode.BUSY_TARGET
              ? busyRound(scenario)
              : timedRound(scenario, steps, WARM_CHUNK);
      if (nanos < WARM_ROUND_NANOS / 2) {
        steps *= 2;
      }
      spent += nanos;
      quiet += nanos;
      long compiledNow = world.allReduce(jit == null ? 0 : jit.getTotalCompilationTime(), Op.SUM);
      if (compiledNow - compiled >= NOTABLE_COMPILE_MILLIS) {
        quiet = 0;
      }
      compiled = compiledNow;
    }
    warmBudgetNanos -= spent;
  }

  /** Takes some steps, and returns the nanoseconds that they took on the origin. */
  private long timedRound(Scenario scenario, long steps, int chunk) {
    return timedRound(scenario, steps, chunk, null);
  }

  /** Takes one step for each element, and stores there when it ended. */
  void timeEachStep(Scenario scenario, long[] ends) {
    timedRound(scenario, ends.length, 1, ends);
  }

  private long timedRound(Scenario scenario, long steps, int chunk, long @Nullable [] ends) {
    Mode mode = scenario.mode;
    boolean locks = mode == Mode.SIGNALS || (mode == Mode.SHARED_LOCK && fixture.isOrigin);
    int peer = fixture.isOrigin ? TARGET : ORIGIN;
    if (locks) {
      window.lock(LockType.SHARED, peer);
    }
    world.barrier();
    if (mode == Mode.FENCE) {
      window.fence();
    }
    long start = System.nanoTime();
    if (fixture.isOrigin || mode == Mode.FENCE || mode == Mode.PSCW || mode == Mode.SIGNALS) {
      for (long done = 0; done < steps; done += chunk) {
        scenario.run(fixture, window, fixture.steps + done, (int) Math.min(chunk, steps - done));
        if (ends != null) {
          ends[(int) done] = System.nanoTime();
        }
      }
    }
    long nanos = System.nanoTime() - start;
    if (mode == Mode.FENCE) {
      window.fence(Assertion.NO_SUCCEED);
    }
    if (locks) {
      window.unlock(peer);
    }
    fixture.steps += steps;
    return world.broadcast(ORIGIN, nanos);
  }

  /**
   * The target computes for a round and makes no call, while the origin takes what steps it can.
   */
  private long busyRound(Scenario scenario) {
    world.barrier();
    long start = System.nanoTime();
    long done = fixture.steps;
    long nanos;
    do {
      if (fixture.isOrigin) {
        scenario.run(fixture, window, done++, 1);
      }
      nanos = System.nanoTime() - start;
    } while (nanos < ROUND_NANOS);
    fixture.steps = world.broadcast(ORIGIN, done);
    return world.broadcast(ORIGIN, nanos);
  }
}
