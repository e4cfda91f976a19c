package dev.oriel.stress;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Rank 0's calls on one word of rank 1's part, which it maps. Both ranks are in this JVM. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls start() first.
public class MappedPartBenchmark {
  private static final int TARGET = 1;

  private final CompletableFuture<Boolean> started = new CompletableFuture<>();
  private final CompletableFuture<Boolean> measured = new CompletableFuture<>();
  private CompletableFuture<Void> job;
  private Window locked;
  private Window unlocked;
  private long value;

  @Setup
  public void start() {
    job =
        CompletableFuture.runAsync(
            () ->
                Cluster.builder()
                    .transport(Transport.SHM)
                    .lateResults(false)
                    .runLocal(2, this::lendWindows),
            Thread.ofPlatform().daemon()::start);
    CompletableFuture.anyOf(started, job).join();
  }

  @TearDown
  public void stop() {
    measured.complete(true);
    job.join();
  }

  private void lendWindows(Communicator world) {
    try (Window first = world.allocateWindow(Long.BYTES);
        Window second = world.allocateWindow(Long.BYTES)) {
      if (world.rank() == TARGET) {
        measured.join();
        return;
      }
      try (Epoch _ = first.lock(LockType.SHARED, TARGET)) {
        locked = first;
        unlocked = second;
        started.complete(true);
        measured.join();
      }
    }
  }

  @Benchmark
  public void putAndFlush() {
    locked.putLong(TARGET, 0, value++);
    locked.flush(TARGET);
  }

  @Benchmark
  public long get() {
    return locked.getLong(TARGET, 0);
  }

  @Benchmark
  public long fetchAndAdd() {
    return locked.fetchAndAdd(TARGET, 0, 1);
  }

  @Benchmark
  public void lockAndUnlock() {
    unlocked.lock(LockType.EXCLUSIVE, TARGET).close();
  }
}
