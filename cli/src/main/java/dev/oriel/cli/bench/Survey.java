package dev.oriel.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** The measurements that the C libraries are not compared on. yardstick/survey.sh runs them. */
final class Survey {
  private static final long ROUND_NANOS = 1_000_000_000;

  /** A round is quiet if all the JITs together were busy for less than this. */
  private static final long QUIET_MILLIS = 100;

  /** The same for single steps, whose tails show even a little compiling. */
  private static final long QUIET_STEP_MILLIS = 3;

  private static final int QUIET_ROUNDS = 3;
  private static final int MAX_ROUNDS = 120;

  private final Communicator world;

  private Survey(Communicator world) {
    this.world = world;
  }

  /** Takes the name of one measurement. */
  public static void main(String[] args) throws InterruptedException {
    try (Cluster cluster = Cluster.join()) {
      var survey = new Survey(cluster.world());
      switch (args[0]) {
        case "steps" -> survey.steps();
        case "threads" -> survey.threads();
        case "contended" -> survey.contended();
        case "growth" -> new Growth(cluster.world()).measure();
        case "idle" -> survey.idle();
        case "first-put" -> survey.firstPut();
        default -> throw new IllegalArgumentException("no measurement '" + args[0] + "'");
      }
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static void print(Communicator world, String format, Object... values) {
    if (world.rank() == 0) {
      System.out.println(String.format(Locale.ROOT, format, values));
    }
  }

  static void check(boolean right, String what) {
    if (!right) {
      throw new IllegalStateException("wrong " + what);
    }
  }

  /**
   * The percentiles of single steps, a reading of the clock included, and what both JVMs allocate.
   */
  private void steps() {
    var threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    Window window = world.allocateWindow(Fixture.WINDOW_BYTES);
    var bench = new BenchRank(world, window);
    print(world, "%-22s%10s%10s%10s%14s", "step, us", "p50", "p99", "p99.9", "allocated B");
    for (Scenario scenario : Scenario.values()) {
      if (scenario == Scenario.BUSY_TARGET) {
        continue;
      }
      double seconds = bench.measure(scenario, Scenario.values().length - 1);
      long[] ends = new long[Math.clamp((long) (0.5 / seconds), 100, 1_000_000)];
      // Timing each step is new to the JIT too.
      untilQuiet(() -> forHalfARound(() -> bench.timeEachStep(scenario, ends)), QUIET_STEP_MILLIS);
      long before = threads.getTotalThreadAllocatedBytes();
      bench.timeEachStep(scenario, ends);
      long allocated = world.allReduce(threads.getTotalThreadAllocatedBytes() - before, Op.SUM);
      double[] micros = new double[ends.length - 1];
      Arrays.setAll(micros, i -> (double) (ends[i + 1] - ends[i]) / 1e3);
      Arrays.sort(micros);
      print(
          world,
          "%-22s%10.2f%10.2f%10.2f%14.1f",
          scenario.label(),
          micros[micros.length / 2],
          micros[(int) (micros.length * 0.99)],
          micros[(int) (micros.length * 0.999)],
          (double) allocated / ends.length);
    }
    window.free();
  }

  /**
   * The JIT reports a compilation only at its end, so a shorter time could pass for a quiet one.
   */
  private void forHalfARound(Runnable steps) {
    long start = System.nanoTime();
    do {
      steps.run();
    } while (world.broadcast(0, System.nanoTime() - start) < ROUND_NANOS / 2);
  }

  /** Threads of rank 0 in one lock epoch, each in its own 64 KiB of rank 1's part. */
  private void threads() throws InterruptedException {
    Window window = world.allocateWindow(Fixture.WINDOW_BYTES);
    if (world.rank() == 0) {
      try (Epoch _ = window.lock(LockType.SHARED, 1)) {
        together(window, 2, false);
        together(window, 2, true);
        for (int count : new int[] {1, 2, 8}) {
          double puts = together(window, count, false);
          double fetches = together(window, count, true);
          print(world, "%d threads: put %.2f Mop/s, fetch_add %.3f Mop/s", count, puts, fetches);
        }
      }
    }
    window.free();
  }

  private static double together(Window window, int count, boolean fetches)
      throws InterruptedException {
    var calls = new AtomicLong();
    long start = System.nanoTime();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      // One more page each, so that the threads' first words are under different accumulate locks.
      long base = i * (Fixture.BURST * Fixture.STRIDE_BYTES + 4096);
      Runnable work =
          () -> {
            while (System.nanoTime() - start < ROUND_NANOS) {
              calls.addAndGet(fetches ? addSome(window, base) : putSome(window, base));
            }
          };
      threads.add(Thread.ofPlatform().start(work));
    }
    for (Thread thread : threads) {
      thread.join();
    }
    return 1e3 * (double) calls.get() / (double) (System.nanoTime() - start);
  }

  private static int putSome(Window window, long base) {
    for (int call = 0; call < Fixture.BURST; call++) {
      window.putLong(1, base + call * Fixture.STRIDE_BYTES, call);
    }
    window.flush(1);
    return Fixture.BURST;
  }

  private static int addSome(Window window, long base) {
    long first = window.fetchAndAdd(1, base, 1);
    for (int call = 1; call < 256; call++) {
      check(window.fetchAndAdd(1, base, 1) == first + call, "count");
    }
    return 256;
  }

  /** All ranks lock rank 0, read, add one, write, unlock. */
  private void contended() {
    Window window = world.allocateWindow(Long.BYTES);
    List<long[]> rounds = new ArrayList<>();
    untilQuiet(() -> rounds.add(world.allGather(increments(window))), QUIET_MILLIS);
    long total = rounds.stream().flatMapToLong(Arrays::stream).sum();
    long[] all = rounds.getLast();
    print(
        world,
        "%2d ranks, epochs/s after %3d s: the owner %8d, the others %8d, the slowest %8d",
        all.length,
        rounds.size(),
        all[0],
        Arrays.stream(all).skip(1).sum(),
        Arrays.stream(all).min().orElseThrow());
    window.sync();
    check(world.rank() != 0 || window.memory().get(JAVA_LONG, 0) == total, "total");
    window.free();
  }

  private static long increments(Window window) {
    long count = 0;
    for (long start = System.nanoTime(); System.nanoTime() - start < ROUND_NANOS; count++) {
      try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
        window.putLong(0, 0, window.getLong(0, 0) + 1);
      }
    }
    return count;
  }

  /** Repeats a round on all ranks until their JITs have nearly stopped. */
  private void untilQuiet(Runnable round, long quietMillis) {
    var jit = ManagementFactory.getCompilationMXBean();
    long compiled = 0;
    for (int quiet = 0, rounds = 0; quiet < QUIET_ROUNDS && rounds < MAX_ROUNDS; rounds++) {
      round.run();
      long before = compiled;
      compiled = world.allReduce(jit.getTotalCompilationTime(), Op.SUM);
      quiet = compiled - before < quietMillis ? quiet + 1 : 0;
    }
  }

  /** The busiest rank's processor time, while all sleep with a window open. */
  private void idle() throws InterruptedException {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    Duration time = Duration.ofSeconds(20);
    Window window = world.allocateWindow(Long.BYTES);
    Thread.sleep(Duration.ofSeconds(3));
    long before = system.getProcessCpuTime();
    Thread.sleep(time);
    long most = world.allReduce(system.getProcessCpuTime() - before, Op.MAX);
    print(world, "idle: %.2f%% of a core", 100.0 * (double) most / (double) time.toNanos());
    window.free();
  }

  /** Prints the time of day in milliseconds, once rank 0 has completed a put. */
  private void firstPut() {
    Window window = world.allocateWindow(Long.BYTES);
    if (world.rank() == 0) {
      try (Epoch _ = window.lock(LockType.EXCLUSIVE, 1)) {
        window.putLong(1, 0, 1);
      }
      System.out.println(System.currentTimeMillis());
    }
    window.free();
  }
}
