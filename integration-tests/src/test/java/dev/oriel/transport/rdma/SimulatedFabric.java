package dev.oriel.transport.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Adapters and a wire in this JVM, which do the worst that the verbs allow and note every breach of
 * their rules. See {@link SimulatedQueuePair}. One lock, this object's, guards it all.
 *
 * <p>A seed decides how far the wire moves at each call. The threads are real, so it does not
 * replay a run.
 */
public final class SimulatedFabric implements AutoCloseable {
  /** What the adapters are like. */
  public record Model(
      boolean iwarp, int requests, int sharedReceives, int inlineBytes, long messageBytes) {
    public static final Model INFINIBAND = new Model(false, 32_768, 32_767, 100, 1 << 30);

    /** As small as a device may be. */
    public static final Model IWARP = new Model(true, 16, 4096, 0, 1 << 16);
  }

  /**
   * What has been asked of the adapters, without heartbeats and the messages that return credits.
   *
   * @param completions those that a request is sure to raise, at either end
   * @param copied the bytes that went through a buffer of Oriel's, without marks and flushes
   * @param messages those that rank 1's CPU had to take
   */
  public record Counts(long requests, long completions, long copied, long messages) {
    public Counts minus(Counts earlier) {
      return new Counts(
          requests - earlier.requests,
          completions - earlier.completions,
          copied - earlier.copied,
          messages - earlier.messages);
    }
  }

  private static final Map<String, SimulatedFabric> OPEN = new ConcurrentHashMap<>();
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static final long TICK_NANOS = 200_000;

  final Model model;
  final SplittableRandom random;
  final Map<InetSocketAddress, SimulatedConnection> listeners = new HashMap<>();
  final Map<Integer, SimulatedDevice.Region> regions = new HashMap<>();
  final Map<Long, SimulatedDevice.Shared> sharedQueues = new HashMap<>();

  /** The queue pairs that have something to do. */
  final List<SimulatedQueuePair> busy = new ArrayList<>();

  /** The private data of each request for a connection. */
  final List<byte[]> tokens = new ArrayList<>();

  int packetBytes = 64 << 10;
  int lastNumber = 1000;
  int slowRoutes;
  Duration outage = Duration.ZERO;
  MemorySegment usersBuffer = MemorySegment.NULL;
  long requests;
  long completions;
  long copied;
  long messages;

  private final String name = "simulated-" + NAMES.incrementAndGet();
  private final long seed = Long.getLong("oriel.seed", System.nanoTime());
  private final Map<Integer, SimulatedAdapter> adapters = new HashMap<>();
  private final List<String> breaches = new ArrayList<>();
  private final Thread wire = Thread.ofPlatform().name(name).daemon().unstarted(this::run);
  private boolean wireSleeps;
  private volatile boolean closed;

  public SimulatedFabric(Model model) {
    this.model = model;
    random = new SplittableRandom(seed);
    OPEN.put(name, this);
    wire.start();
  }

  static SimulatedFabric named(String name) {
    return name == null ? null : OPEN.get(name);
  }

  /** Puts a job on this fabric. */
  public Cluster.Builder attach(Cluster.Builder builder) {
    return builder.transport(Transport.RDMA).rdmaInterface(name);
  }

  public Cluster.Builder builder() {
    return attach(Cluster.builder().lateResults(false));
  }

  synchronized SimulatedAdapter adapter(int rank) {
    return adapters.computeIfAbsent(rank, _ -> new SimulatedAdapter(this, rank));
  }

  /** Says which of the program's memory does not count as a buffer of Oriel's. */
  public synchronized void setUsersBuffer(MemorySegment buffer) {
    usersBuffer = buffer;
  }

  public synchronized Counts counts() {
    moveAll();
    return new Counts(requests, completions, copied, messages);
  }

  /** Fails if a rule has been broken. */
  @Override
  public synchronized void close() {
    closed = true;
    OPEN.remove(name);
    LockSupport.unpark(wire);
    assertThat(breaches).as("breaches of the verbs' rules, with seed " + seed).isEmpty();
  }

  IOException breach(String rule) {
    breaches.add(rule);
    return new IOException(rule);
  }

  void onWork(SimulatedQueuePair qp) {
    if (!busy.contains(qp)) {
      busy.add(qp);
    }
    if (wireSleeps) {
      wireSleeps = false;
      LockSupport.unpark(wire);
    }
  }

  void moveSome() {
    for (int steps = random.nextInt(6); steps > 0 && !busy.isEmpty(); steps--) {
      busy.get(random.nextInt(busy.size())).step();
    }
  }

  /** Does all that can be done, but leaves in the adapters the writes that nothing has pushed. */
  void moveAll() {
    for (boolean moved = true; moved; ) {
      moved = false;
      for (int i = 0; i < busy.size(); i++) {
        moved |= busy.get(i).step();
      }
    }
  }

  private void run() {
    while (!closed) {
      boolean sleeps;
      synchronized (this) {
        moveAll();
        List.copyOf(busy).forEach(SimulatedQueuePair::placeWrites);
        busy.removeIf(SimulatedQueuePair::isIdle);
        sleeps = wireSleeps = busy.isEmpty();
      }
      if (sleeps) {
        LockSupport.park();
      }
      LockSupport.parkNanos(TICK_NANOS);
    }
  }
}
