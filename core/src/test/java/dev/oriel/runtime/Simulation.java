package dev.oriel.runtime;

import dev.oriel.Cluster;
import dev.oriel.ErrorClass;
import dev.oriel.Interceptor;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.config.Settings;
import dev.oriel.spi.Host;
import dev.oriel.spi.Network;
import dev.oriel.spi.NetworkProvider;
import dev.oriel.support.Platform;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/**
 * Runs a job through the real runtime on simulated links, threads and time. The seed decides every
 * delay and interleaving, so a failure replays exactly.
 *
 * <p>Unless the {@link Fabric} is links, ranks share memory, and any thread or agent may be
 * switched out between the steps of a lock-free protocol. Loads and stores are never reordered.
 *
 * <p>Only one rank runs at a time, so ranks may share plain Java objects. They must not block on
 * anything but Oriel and {@link #sleep}.
 */
public final class Simulation {
  private static final Duration HANG = Duration.ofMinutes(5);
  private static final long MAX_STEPS = 50_000_000;

  /** So many processes may start after the first. */
  static final int MAX_LATE = 16;

  private final long seed;
  private final int size;
  private final Fabric fabric;
  private final Scheduler scheduler;
  private final SimulatedNetwork[] networks;
  private final SimulatedMemory[] memories;
  private final Transport[] transports;
  private final int[] hosts;
  private final boolean[] crashed;
  private final Set<Integer> cuts = new HashSet<>();
  private final Map<String, String> variables = new HashMap<>();
  private final List<LongConsumer> observers = new ArrayList<>();
  private final Node[] nodes;
  private final SimulatedRendezvous rendezvous = new SimulatedRendezvous();
  private final List<String> log = new ArrayList<>();
  private int joined;
  private int processes;
  private int cores;

  /** Whether a launcher ends the processes that are named as stopped. */
  boolean endsStoppedRanks;

  /** Hears that one process reports another as failed. */
  BiConsumer<Integer, Integer> onReport = (_, _) -> {};

  long nanosPerByte;

  /** While set, no rank can start a thread that keeps the JVM alive. */
  boolean outOfThreads;

  /** When a program last went on. Waiting threads say nothing about that: heartbeats wake them. */
  private long progressAt;

  private Throwable failure;

  public Simulation(long seed, int size) {
    this(seed, size, Fabric.LINKS);
  }

  public Simulation(long seed, int size, Fabric fabric) {
    this.seed = seed;
    this.size = size;
    this.fabric = fabric;
    int most = size + MAX_LATE;
    scheduler = new Scheduler(seed, most);
    networks = new SimulatedNetwork[most];
    crashed = new boolean[most];
    nodes = new Node[most];
    memories = new SimulatedMemory[most];
    transports = new Transport[most];
    hosts = new int[most];
    while (processes < size) {
      addProcess();
    }

    if (fabric != Fabric.LINKS) {
      scheduler.interleave();
    }
    set("ORIEL_SIZE", size);
  }

  private int addProcess() {
    int process = processes++;
    memories[process] =
        new SimulatedMemory(this, process, scheduler.random, fabric == Fabric.MIXED);
    hosts[process] = fabric == Fabric.MIXED && scheduler.random.nextInt(3) == 0 ? 1 : 0;
    transports[process] =
        switch (fabric) {
          case LINKS -> Transport.TCP;
          case SHARED_MEMORY -> Transport.SHM;
          case MIXED -> scheduler.random.nextInt(8) == 0 ? Transport.TCP : Transport.AUTO;
        };
    return process;
  }

  /**
   * Returns the seeds for a test: {@code count} of them, unless {@code -Doriel.seeds=N} asks for
   * another number or {@code -Doriel.seed=S} for one. They count from {@code -Doriel.firstSeed}.
   */
  public static LongStream seeds(int count) {
    Long one = Long.getLong("oriel.seed");
    return one != null
        ? LongStream.of(one)
        : LongStream.range(0, Integer.getInteger("oriel.seeds", count))
            .map(seed -> seed + Long.getLong("oriel.firstSeed", 0));
  }

  /** Sets an {@code ORIEL_*} variable on every rank. */
  public Simulation set(String variable, Object value) {
    variables.put(variable, value.toString());
    return this;
  }

  /** Makes every link carry only so many bytes a second in each direction. */
  public Simulation limitRate(long bytesPerSecond) {
    nanosPerByte = 1_000_000_000 / bytesPerSecond;
    return this;
  }

  /** Runs an action between any two events, with their count since the last rank joined. */
  public Simulation atEachStep(LongConsumer action) {
    observers.add(action);
    return this;
  }

  /** Runs the job to its end. Fails, naming the seed, if a rank throws or the job hangs. */
  public void run(Cluster.Program program) {

    // Ranks that never poll, that poll on crowded cores, or that have cores to spare.
    cores = size > 64 ? 0 : new int[] {0, 1, 64}[scheduler.random.nextInt(3)];
    for (int rank = 0; rank < size; rank++) {
      start(
          rank,
          rank,
          size,
          program,
          e -> {
            throw e;
          });
    }

    try {
      Thread driver = Thread.ofVirtual().start(this::drive);
      driver.join();
    } catch (InterruptedException e) {
      throw new AssertionError("seed " + seed + ": interrupted" + scheduler.stacks(), e);
    }
    if (failure != null) {
      throw new AssertionError(
          "seed " + seed + " (replay with -Doriel.seed=" + seed + "): " + failure, failure);
    }
  }

  /**
   * Starts one more process while the job runs, and returns the number by which the other methods
   * know it. Those that started the job have their ranks as numbers.
   */
  public int startLate(
      int rank, int jobSize, Cluster.Program program, Consumer<RmaException> onRefused) {
    int process = addProcess();
    start(process, rank, jobSize, program, onRefused);
    return process;
  }

  private void start(
      int process,
      int rank,
      int jobSize,
      Cluster.Program program,
      Consumer<RmaException> onRefused) {
    set("ORIEL_RANK", rank).set("ORIEL_SIZE", jobSize).set("ORIEL_TRANSPORT", transports[process]);
    Settings settings = Settings.of(variables, rendezvous.forProcess());
    scheduler.spawn(process, () -> runRank(process, settings, program, onRefused));
  }

  /** Makes the rendezvous an address of rank 0's, which no survivor can take over. */
  public Simulation meetAtRankZero() {
    rendezvous.movable = false;
    return this;
  }

  /** Kills a rank's process: its links close, and it does nothing more. Not for the rank itself. */
  public void crash(int rank) {
    crashed[rank] = true;
    scheduler.stop(rank, Long.MAX_VALUE);
    if (networks[rank] != null) {
      networks[rank].close();
    }
  }

  /** Freezes a rank's process for a while. Its links stay open. */
  public void pause(int rank, Duration time) {
    scheduler.stop(rank, scheduler.now() + time.toNanos());
  }

  /** Holds back all that two ranks send on sockets from now on, in silence. Shared memory stays. */
  public void cut(int a, int b) {
    cutOneWay(a, b);
    cutOneWay(b, a);
  }

  public void cutOneWay(int from, int to) {
    cuts.add(path(from, to));
  }

  /** Mends every path. */
  public void heal() {
    cuts.clear();
    Arrays.stream(networks).filter(Objects::nonNull).forEach(network -> network.notice(0));
  }

  /** Runs an action after some time, outside any rank. */
  public void after(Duration time, Runnable action) {
    scheduler.after(time.toNanos(), Scheduler.NETWORK, action);
  }

  /** Returns what the ranks have logged of failures, each line after its writer's number. */
  public List<String> log() {
    return log;
  }

  /** Returns whether a rank's process is gone: it has crashed, or its last thread has ended. */
  public boolean hasExited(int rank) {
    return !scheduler.hasRunningThreads(rank);
  }

  /** Returns whether two different ranks may map each other's parts. */
  public boolean mayShare(int a, int b) {
    return a != b
        && hosts[a] == hosts[b]
        && transports[a] != Transport.TCP
        && transports[b] != Transport.TCP;
  }

  /** Keeps a rank from sharing memory. */
  public Simulation useSockets(int rank) {
    transports[rank] = Transport.TCP;
    Arrays.setAll(
        transports, each -> transports[each] == Transport.SHM ? Transport.AUTO : transports[each]);
    return this;
  }

  /** Returns whether a rank's calls throw, because it has failed or its job is over. */
  public boolean hasStopped(int rank) {
    return nodes[rank].engine.isStopped();
  }

  public boolean hasCrashed(int rank) {
    return crashed[rank];
  }

  /**
   * Returns whether one rank takes another for crashed, without a call that could let time pass.
   */
  public boolean hasDeclaredFailed(int observer, int rank) {
    return nodes[observer]
        .membership
        .crashed()
        .contains(nodes[rank] == null ? rank : nodes[rank].membership.self());
  }

  /** Lets the calling rank compute for a while, without a call to Oriel. */
  public void sleep(Duration time) {
    progressAt = Math.max(progressAt, scheduler.now() + time.toNanos());
    scheduler.sleep(time.toNanos(), false);
  }

  /** Starts another thread of a rank. The job does not end before it has. */
  public void spawn(int rank, Runnable task) {
    scheduler.spawn(rank, () -> guard(task));
  }

  /** Interrupts a rank's thread, which wakes if it is parked. */
  public void interrupt(Thread thread) {
    thread.interrupt();
    scheduler.unpark(thread);
  }

  public int linkCount(int rank) {
    return networks[rank].links().size();
  }

  public long bytesWritten(int rank) {
    return networks[rank].bytesWritten;
  }

  public Duration now() {
    return Duration.ofNanos(scheduler.now());
  }

  public long steps() {
    return scheduler.steps();
  }

  /** Returns the longest time for which no rank ran. A lost wake-up shows as a long one. */
  public Duration longestStall() {
    return Duration.ofNanos(scheduler.longestStall());
  }

  /** Returns whether callers can sleep on the links, as they can where there is only TCP. */
  boolean offersSelectors() {
    return seed % 4 != 0;
  }

  int processes() {
    return processes;
  }

  Node node(int rank) {
    return nodes[rank];
  }

  SimulatedNetwork network(int rank) {
    return networks[rank];
  }

  SimulatedMemory memory(int rank) {
    return memories[rank];
  }

  int ranksOnHostOf(int rank) {
    return (int) Arrays.stream(hosts, 0, processes).filter(host -> host == hosts[rank]).count();
  }

  boolean isCut(int from, int to) {
    return !cuts.isEmpty() && cuts.contains(path(from, to));
  }

  private static int path(int from, int to) {
    return from << 16 | to;
  }

  private void drive() {
    try {
      long sinceJoin = 0;
      while (failure == null && scheduler.hasRunningThreads()) {
        if (joined >= size) {
          long step = sinceJoin++;
          observers.forEach(observer -> observer.accept(step));
        }
        scheduler.step();
        if (scheduler.now() - progressAt > HANG.toNanos() || scheduler.steps() > MAX_STEPS) {
          failure = new AssertionError("the job does not finish" + scheduler.stacks());
        }
      }
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      Throwable found = failure;
      scheduler.killAll();
      failure = found;
    }
  }

  private void runRank(
      int process, Settings settings, Cluster.Program program, Consumer<RmaException> onRefused) {
    Interceptor preempt =
        call -> {
          progressAt = Math.max(progressAt, scheduler.now());
          if (scheduler.random.nextInt(3) == 0) {
            scheduler.sleep(scheduler.jitter(), false);
          }
          return call.proceed();
        };
    guard(
        () -> {
          Node node;
          try {
            node =
                Node.join(
                    settings, new SimulatedPlatform(process), memories[process], List.of(preempt));
          } catch (RmaException e) {
            onRefused.accept(e);
            return;
          }
          nodes[process] = node;

          joined++;
          try {
            program.run(node.world());
          } catch (Exception e) {
            throw new AssertionError("rank " + settings.rank() + " threw " + e, e);
          }
          node.close();
        });
  }

  void guard(Runnable task) {
    try {
      task.run();
    } catch (Scheduler.Killed e) {
      throw e;
    } catch (RuntimeException | Error e) {
      failure = failure != null ? failure : e;
    }
  }

  private final class SimulatedPlatform implements Platform, NetworkProvider {
    private final int rank;

    SimulatedPlatform(int rank) {
      this.rank = rank;
    }

    @Override
    public long nanoTime() {
      // A thread that polls learns that time passes only from the clock.
      scheduler.spend(cores == 0 ? 1 : 3_000);
      return scheduler.now();
    }

    @Override
    public void park(long nanos) {
      scheduler.sleep(nanos, true);
    }

    @Override
    public void unpark(Thread thread) {
      scheduler.unpark(thread);
    }

    @Override
    public void giveWay() {
      scheduler.sleep(scheduler.random.nextLong(400_000), false);
    }

    @Override
    public int cores(int ranks) {
      return cores;
    }

    @Override
    public void start(String name, Runnable task) {
      if (outOfThreads) {
        throw new RmaException(ErrorClass.NO_MEM, "cannot start the thread " + name);
      }
      spawn(rank, task);
    }

    @Override
    public void startDaemon(String name, Runnable task) {
      spawn(rank, task);
    }

    @Override
    public void startVirtual(String name, Runnable task) {
      spawn(rank, task);
    }

    @Override
    public List<NetworkProvider> providers() {
      return List.of(this);
    }

    @Override
    public long host() {
      return hosts[rank];
    }

    @Override
    public long pid() {
      return rank;
    }

    @Override
    public void reportFailure(int failed, long pid, boolean stopped, String message) {
      log.add(rank + ": " + message);
      if (!stopped) {
        onReport.accept(rank, (int) pid);
      }
      if (stopped && endsStoppedRanks) {
        after(Duration.ofMillis(5), () -> crash((int) pid));
      }
    }

    @Override
    public void halt(int status, String reason) {}

    @Override
    public Transport transport() {
      return Transport.TCP;
    }

    @Override
    public Network open(Host host, int ownRank) {
      networks[rank] = new SimulatedNetwork(Simulation.this, scheduler, host, rank);
      return networks[rank];
    }
  }
}
