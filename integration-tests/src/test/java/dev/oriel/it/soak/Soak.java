package dev.oriel.it.soak;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Window;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;

/** One rank of a job that does a little of everything, in rounds, for so many seconds. */
final class Soak {
  private static final int BULK_BYTES = 320 << 10;
  private static final int VECTOR_LONGS = 64;

  // Each part holds two counters, a vector, and room for bulk data.
  private static final long LOCKED = 0;
  private static final long ATOMIC = 8;
  private static final long VECTOR = 64;
  private static final long BULK = 4096;

  private final Communicator world;
  private final Window window;
  private final SplittableRandom random;
  private final MemorySegment out = Arena.ofAuto().allocate(BULK_BYTES, Long.BYTES);
  private final MemorySegment in = Arena.ofAuto().allocate(BULK_BYTES, Long.BYTES);
  private final long[] ones = new long[VECTOR_LONGS];
  private long lockedAdds;
  private long atomicAdds;
  private long vectorAdds;
  private long operations;
  private long rounds;

  private Soak(Communicator world) {
    this.world = world;
    window = world.allocateWindow(BULK + BULK_BYTES);
    random = new SplittableRandom(world.rank());
    Arrays.fill(ones, 1);
  }

  public static void main(String[] args) throws IOException {
    long nanos = Long.parseLong(args[0]) * 1_000_000_000;
    try (Cluster cluster = Cluster.join()) {
      Communicator world = cluster.world();
      for (int rank = 0; rank < world.size(); rank++) {
        var _ = cluster.transportTo(rank);
      }
      var soak = new Soak(world);
      long start = System.nanoTime();
      Usage warm = soak.runUntil(start + nanos / 4);
      Usage end = soak.runUntil(start + nanos);
      soak.checkTotals((System.nanoTime() - start) / 1_000_000_000);
      end.assertNoGrowthSince(warm);
      System.out.println("rank " + world.rank() + " is flat, from " + warm + " to " + end);
      soak.window.free();
    }
  }

  private Usage runUntil(long deadline) throws IOException {
    do {
      rounds++;
      for (int i = 0; i < 4; i++) {
        addUnderLock();
        addAtomically();
      }
      copyBulk();
      passMessage();
      fenceInNewWindow();
    } while (world.broadcast(0, deadline - System.nanoTime()) > 0);
    world.barrier();
    Usage usage = Usage.now();
    world.barrier();
    return usage;
  }

  private void addUnderLock() {
    int target = random.nextInt(world.size());
    try (Epoch _ = window.lock(LockType.EXCLUSIVE, target)) {
      window.putLong(target, LOCKED, window.getLong(target, LOCKED) + 1);
    }
    lockedAdds++;
    operations += 2;
  }

  private void addAtomically() {
    int target = random.nextInt(world.size());
    try (Epoch _ = window.lock(LockType.SHARED, target)) {
      for (int i = 0; i < 16; i++) {
        window.accumulateLong(target, ATOMIC, 1, Op.SUM);
      }
      window.accumulate(target, VECTOR, ones, Op.SUM);
      assertThat(window.fetchAndAdd(target, ATOMIC, 1)).isGreaterThanOrEqualTo(16);
    }
    atomicAdds += 17;
    vectorAdds++;
    operations += 18;
  }

  private void copyBulk() {
    int target = random.nextInt(world.size());
    int bytes = random.nextInt(1, BULK_BYTES);
    out.fill((byte) random.nextInt());
    try (Epoch _ = window.lock(LockType.EXCLUSIVE, target)) {
      window.put(target, BULK, out.asSlice(0, bytes));
      window.flush(target);
      window.get(target, BULK, in.asSlice(0, bytes));
    }
    assertThat(in.asSlice(0, bytes).mismatch(out.asSlice(0, bytes))).isEqualTo(-1);
    operations += 2;
  }

  /** Small messages are sent at once, and large ones offered. */
  private void passMessage() {
    int bytes = rounds % 2 == 0 ? 1 << 10 : 96 << 10;
    out.fill((byte) (rounds + world.rank()));
    Request sent = world.isend(neighbour(1), 0, out.asSlice(0, bytes));
    world.receive(neighbour(-1), 0, in.asSlice(0, bytes));
    sent.await();
    out.fill((byte) (rounds + neighbour(-1)));
    assertThat(in.asSlice(0, bytes).mismatch(out.asSlice(0, bytes))).isEqualTo(-1);
    operations += 2;
  }

  private void fenceInNewWindow() {
    Window brief = world.allocateWindow(64 << 10);
    brief.fence();
    brief.putLong(neighbour(1), 0, rounds + world.rank());
    brief.fence();
    assertThat(brief.memory().get(JAVA_LONG, 0)).isEqualTo(rounds + neighbour(-1));
    brief.free();
    operations++;
  }

  /** Returns a rank at a distance that changes with the round, so that every link is used. */
  private int neighbour(int direction) {
    return Math.floorMod(world.rank() + direction * rounds, world.size());
  }

  private void checkTotals(long seconds) {
    try (Epoch _ = window.lock(LockType.SHARED, world.rank())) {
      assertTotal(LOCKED, lockedAdds);
      assertTotal(ATOMIC, atomicAdds);
      for (int i = 0; i < VECTOR_LONGS; i += VECTOR_LONGS - 1) {
        assertTotal(VECTOR + (long) Long.BYTES * i, vectorAdds);
      }
    }
    long total = world.allReduce(operations, Op.SUM);
    if (world.rank() == 0) {
      System.out.printf(
          "the totals are right after %d s, %d rounds and %d operations%n", seconds, rounds, total);
    }
  }

  private void assertTotal(long offset, long added) {
    assertThat(world.allReduce(window.memory().get(JAVA_LONG, offset), Op.SUM))
        .as("the sum of all parts at offset " + offset)
        .isEqualTo(world.allReduce(added, Op.SUM));
  }
}
