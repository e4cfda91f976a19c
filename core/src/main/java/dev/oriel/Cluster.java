package dev.oriel;

import dev.oriel.runtime.Counts;
import dev.oriel.runtime.LocalJob;
import dev.oriel.runtime.Node;
import dev.oriel.runtime.Options;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * This process's membership of a job: the place to start.
 *
 * {@snippet :
 * try (Cluster cluster = Cluster.join();
 *     Window window = cluster.world().allocateWindow(1 << 20)) {
 *   try (Epoch _ = window.lock(LockType.SHARED, 0)) {
 *     long ticket = window.fetchAndAdd(0, 0, 1);
 *   }
 * }
 * }
 */
public final class Cluster implements AutoCloseable {
  private final Node node;

  private Cluster(Node node) {
    this.node = node;
  }

  /**
   * Joins the job that the environment describes, and returns once all its ranks have. That is the
   * job of the {@code ORIEL_*} variables, or else that of the launcher which started this process:
   * Slurm's srun, Flux, an MPI library's mpirun or mpiexec, a Kubernetes Indexed Job or torchrun.
   * With neither, the process is a job of one rank. A process may join again once it has closed its
   * cluster, but the child of a rank is refused.
   *
   * <p>If the job already runs, this waits within the join timeout until its ranks ask for this one
   * by {@link Communicator#replaceFailed} or {@link Communicator#grow}.
   */
  public static Cluster join() {
    return builder().join();
  }

  /**
   * Returns the size of the job that {@link #join} would join, without joining. It is empty if
   * neither a launcher nor the variables have made this process a rank.
   */
  public static OptionalInt launchedSize() {
    return Options.launchedSize();
  }

  /** As {@link Builder#runLocal}, with default settings. */
  public static void runLocal(int size, Program program) {
    builder().runLocal(size, program);
  }

  /**
   * Crashes the calling rank of a {@link #runLocal} job, to try the others' recovery. They see what
   * they would if its process had died: {@link ErrorClass#PROC_FAILED}, and poison on the parts
   * that it had locked exclusively. This never returns, but throws an {@link Error} to end the
   * program, whose later calls have no effect. {@code runLocal} ignores whatever that rank throws.
   *
   * @throws RmaException {@link ErrorClass#ARG} unless this thread is such a rank, or one started
   *     it
   */
  public static void crash() {
    LocalJob.crash();
  }

  /** Returns a builder, whose settings take precedence over the environment's. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Returns the communicator of all the ranks that started the job. At a rank that has {@linkplain
   * #joinedLate joined late}, it is the one that the others got from the call which admitted it.
   */
  public Communicator world() {
    return node.world();
  }

  /** Returns whether this rank was admitted to a job that was already running. */
  public boolean joinedLate() {
    return node.joinedLate();
  }

  /** Returns the communicator of this rank alone. */
  public Communicator self() {
    return node.self();
  }

  /** Returns the transport that reaches a rank of the world, connecting to it if need be. */
  public Transport transportTo(int rank) {
    return node.transports().to(rank);
  }

  /**
   * Returns why the link to a rank of the world is not RDMA, or nothing if it is. Connects to the
   * rank if need be.
   */
  public Optional<String> whyNotRdma(int rank) {
    return node.transports().whyNotRdma(rank);
  }

  /** Returns what this rank has counted since it joined. It may be called after {@link #close}. */
  public Counters counters() {
    Counts counts = node.counts();
    return new Counters(
        counts.operations(), counts.bytes(), counts.queuedLocks(), counts.failedRanks());
  }

  /** Returns the live window of this rank that has this {@link Window#handle} (W11). */
  public Optional<Window> window(int handle) {
    return node.handles().window(handle);
  }

  /** Returns a positive number by which {@link #info} finds these hints (W11). */
  public int handleOf(Info info) {
    return node.handles().of(info);
  }

  /** Returns the hints for which {@link #handleOf} gave this number. */
  public Optional<Info> info(int handle) {
    return node.handles().info(handle);
  }

  /** Passes a level to each interceptor's {@link Interceptor#control}, and does no more (H7). */
  public void profilingControl(int level) {
    node.profilingControl(level);
  }

  /**
   * Leaves the job, without waiting for the other ranks. Closes this rank's windows, and fails the
   * calls of others that wait for a call by this rank. A thread that keeps the JVM alive serves
   * this rank's allocated windows until all ranks have left; if no thread can be started, the
   * caller stays to do that. Does nothing the second time.
   */
  @Override
  public void close() {
    node.close();
  }

  /** What each rank of a {@link #runLocal} job does. */
  @FunctionalInterface
  public interface Program {
    /** Runs one rank. */
    void run(Communicator world) throws Exception;
  }

  /**
   * Settings for joining a job. Each but {@link #interceptor} and {@link #bootstrap} has an
   * environment variable. {@code ORIEL_RDMA_PROVIDER} has no method here, because it applies to the
   * whole JVM.
   */
  public static final class Builder {
    private final Options options = new Options();

    private Builder() {}

    private Builder set(String variable, @Nullable Object value) {
      options.set(variable, value);
      return this;
    }

    /** Sets this process's rank, from 0: {@code ORIEL_RANK}. */
    public Builder rank(int rank) {
      return set("ORIEL_RANK", rank);
    }

    /** Sets the job's number of ranks: {@code ORIEL_SIZE}. */
    public Builder size(int size) {
      return set("ORIEL_SIZE", size);
    }

    /**
     * Sets where the ranks meet: {@code ORIEL_RENDEZVOUS}. Either {@code HOST:PORT}, where rank 0
     * listens, or {@code file:PATH}, where rank 0 writes its address for the others to read.
     */
    public Builder rendezvous(String rendezvous) {
      return set("ORIEL_RENDEZVOUS", rendezvous);
    }

    /**
     * Sets the secret that every rank must prove: {@code ORIEL_SECRET}, or the text of the file
     * {@code ORIEL_SECRET_FILE}. Without one, a job that meets through a file makes up its own, and
     * any other is confined to the loopback interface and to this user.
     */
    public Builder secret(String secret) {
      return set("ORIEL_SECRET", secret);
    }

    /**
     * Picks the network over which the other ranks reach this one: {@code ORIEL_INTERFACE}. Either
     * an interface's name, such as {@code ib0}, or a subnet, such as {@code 10.1.0.0/16}. The
     * default is the network over which this rank reaches rank 0.
     */
    public Builder networkInterface(String nameOrSubnet) {
      return set("ORIEL_INTERFACE", nameOrSubnet);
    }

    /**
     * Picks the interface for RDMA, by its name or its address: {@code ORIEL_RDMA_INTERFACE}. The
     * default is the fastest that reaches each rank.
     */
    public Builder rdmaInterface(String nameOrAddress) {
      return set("ORIEL_RDMA_INTERFACE", nameOrAddress);
    }

    /**
     * Sets the traffic class of RDMA's packets, from 0 to 255: {@code ORIEL_RDMA_TRAFFIC_CLASS}. On
     * RoCE it is four times the DSCP of the lossless queue, plus the ECN bits. The default is the
     * system's.
     */
    public Builder rdmaTrafficClass(int trafficClass) {
      return set("ORIEL_RDMA_TRAFFIC_CLASS", Integer.toString(trafficClass));
    }

    /**
     * Sets whether busy TCP links stay on BBR, where that is the host's congestion control: {@code
     * ORIEL_KEEP_BBR}. By default they move to CUBIC, which is faster on short paths.
     */
    public Builder keepBbr(boolean keep) {
      return set("ORIEL_KEEP_BBR", keep);
    }

    /** Names the job, so that the ranks of any other are refused: {@code ORIEL_JOB}. */
    public Builder job(String job) {
      return set("ORIEL_JOB", job);
    }

    /** Sets the transport: {@code ORIEL_TRANSPORT}. Only {@link Transport#AUTO} falls back. */
    public Builder transport(Transport transport) {
      return set("ORIEL_TRANSPORT", transport);
    }

    /**
     * Deals transports out to the ranks in turn, so that one host can try a mixed cluster: {@code
     * ORIEL_TRANSPORT} as a list, such as {@code auto,auto,tcp}.
     */
    public Builder transports(Transport... transports) {
      return set("ORIEL_TRANSPORT", Arrays.toString(transports).replaceAll("[\\[\\]]", ""));
    }

    /** Sets where shared memory is kept: {@code ORIEL_SHM_DIR}, {@code /dev/shm} by default. */
    public Builder sharedMemoryFolder(Path folder) {
      return set("ORIEL_SHM_DIR", folder);
    }

    /**
     * Sets how long a rank may be silent before it counts as failed: {@code ORIEL_FAILURE_TIMEOUT},
     * 30 s by default. Give all ranks the same.
     */
    public Builder failureTimeout(Duration timeout) {
      return set("ORIEL_FAILURE_TIMEOUT", timeout);
    }

    /**
     * Sets whether only the majority goes on when the network parts: {@code
     * ORIEL_REQUIRE_MAJORITY}, true by default. Otherwise every side does, and takes the others for
     * failed. Give all ranks the same.
     */
    public Builder requireMajority(boolean required) {
      return set("ORIEL_REQUIRE_MAJORITY", required);
    }

    /**
     * Sets which TCP connections use TLS: {@code ORIEL_ENCRYPTION}, by default those that leave the
     * host. Give all ranks the same.
     */
    public Builder encryption(Encryption encryption) {
      return set("ORIEL_ENCRYPTION", encryption);
    }

    /** Limits the wait for the other ranks: {@code ORIEL_JOIN_TIMEOUT}, 120 s by default. */
    public Builder joinTimeout(Duration timeout) {
      return set("ORIEL_JOIN_TIMEOUT", timeout);
    }

    /**
     * Sets whether the rank shows its {@link Counters} in the platform's MBean server: {@code
     * ORIEL_JMX}. It is off by default, because that server is slow to start.
     */
    public Builder jmx(boolean on) {
      return set("ORIEL_JMX", on);
    }

    /**
     * Sets {@code ORIEL_CLIENT_LISTEN}: the {@code HOST:PORT} at which to listen for clients, once
     * a window is {@linkplain Window#publish published}. A host's first rank takes the port, and
     * its others any that are free, or the next of a range {@code HOST:FIRST-LAST}. Port 0 is any.
     */
    public Builder clientAddress(String address) {
      return set("ORIEL_CLIENT_LISTEN", address);
    }

    /** Sets {@code ORIEL_CLIENT_SECRET}, which clients must prove. It must not be the job's. */
    public Builder clientSecret(String secret) {
      return set("ORIEL_CLIENT_SECRET", secret);
    }

    /**
     * Sets {@code ORIEL_CLIENT_WINDOWS}: the names that must all be published before it listens.
     */
    public Builder clientWindows(String... names) {
      return set("ORIEL_CLIENT_WINDOWS", names == null ? null : String.join(",", names));
    }

    /** Sets {@code ORIEL_CLIENT_LIMIT}: how many clients each rank serves at once. */
    public Builder clientLimit(int clients) {
      return set("ORIEL_CLIENT_LIMIT", clients);
    }

    /** Sets {@code ORIEL_CLIENT_LOCK_LIMIT}: how long a client's lock may keep others waiting. */
    public Builder clientLockLimit(Duration limit) {
      return set("ORIEL_CLIENT_LOCK_LIMIT", limit);
    }

    /**
     * Has the ranks meet through the engine that runs them, in place of a rank, a size and a
     * rendezvous. Rank 0 listens on a free port, on every interface unless {@link
     * #networkInterface} picks one. A job with no {@link #secret} gets a new one, which passes
     * through {@code allGather}. Such a job cannot replace ranks or grow.
     *
     * {@snippet :
     * var context = BarrierTaskContext.get(); // in a barrier stage of Spark
     * Cluster.builder().bootstrap(context.partitionId(), context.numPartitions(), context::allGather)
     * }
     *
     * @param allGather turns this rank's string into those of all ranks, in rank order. {@link
     *     #join} calls it once, on the caller's thread, and sets no limit to its wait.
     */
    public Builder bootstrap(int rank, int size, Function<String, String[]> allGather) {
      options.bootstrap(rank, size, allGather);
      return this;
    }

    /**
     * Sets whether operations keep their buffers for as long as the rules allow: {@code
     * ORIEL_LATE_RESULTS}, by default only in {@link #runLocal}. A result then appears when its
     * operation completes and no sooner, so that a missing flush shows on any transport. The
     * completing call throws {@link ErrorClass#BUFFER} if a buffer was changed meanwhile (C11).
     */
    public Builder lateResults(boolean late) {
      return set("ORIEL_LATE_RESULTS", late);
    }

    /**
     * Sets whether an operation that conflicts with another (A5) throws {@link
     * ErrorClass#RMA_CONFLICT}, which names the source lines of both: {@code ORIEL_CHECK}, off by
     * default. Give all ranks the same. It implies {@link #lateResults}, makes every operation much
     * slower, and cannot see plain loads and stores.
     */
    public Builder check(boolean on) {
      return set("ORIEL_CHECK", on);
    }

    /** Adds an interceptor. The first one added is the outermost. */
    public Builder interceptor(Interceptor interceptor) {
      options.add(interceptor);
      return this;
    }

    /** Joins the job, and returns once all its ranks have. */
    public Cluster join() {
      return new Cluster(Node.join(options));
    }

    /**
     * Runs a job of {@code size} ranks on threads of this JVM, over real links, and returns when
     * all have finished. Meant for tests. If a rank throws, the others are interrupted and the
     * first exception that is no mere effect of another rank's is thrown here; a checked one
     * becomes the cause of an {@link RmaException}.
     *
     * @see #lateResults
     * @see Cluster#crash
     */
    public void runLocal(int size, Program program) {
      LocalJob.run(options, size, program);
    }
  }
}
