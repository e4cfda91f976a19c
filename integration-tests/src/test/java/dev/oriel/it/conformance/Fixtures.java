package dev.oriel.it.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.function.Executable;

/** The small steps that most tests share. */
final class Fixtures {
  private static final int SIGNAL_TAG = 9999;

  private Fixtures() {}

  static RmaException refused(ErrorClass expected, Executable call) {
    RmaException error = assertThrows(RmaException.class, call, "expected " + expected);
    if (error.errorClass() != expected) {
      throw new AssertionError("expected " + expected + " but got " + error, error);
    }
    return error;
  }

  static MemorySegment longs(long... values) {
    return MemorySegment.ofArray(values);
  }

  static MemorySegment ints(int... values) {
    return MemorySegment.ofArray(values);
  }

  static MemorySegment zeros(long bytes) {
    return MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
  }

  /** Returns bytes that depend on the seed alone, so that every rank can make the same. */
  static MemorySegment noise(long bytes, long seed) {
    byte[] data = new byte[Math.toIntExact(bytes)];
    new SplittableRandom(seed).nextBytes(data);
    return MemorySegment.ofArray(data);
  }

  /** Returns a generator whose seed is printed, and can be set by {@code oriel.seed}. */
  static SplittableRandom seeded() {
    long seed = Long.getLong("oriel.seed", 1);
    System.out.println("oriel.seed=" + seed);
    return new SplittableRandom(seed);
  }

  static MemorySegment heapCopy(MemorySegment data) {
    return MemorySegment.ofArray(data.toArray(JAVA_BYTE));
  }

  static void assertBytes(MemorySegment actual, MemorySegment expected) {
    assertBytes("memory", actual, expected);
  }

  static void assertBytes(String what, MemorySegment actual, MemorySegment expected) {
    assertThat(actual.mismatch(expected)).as("first wrong byte of %s", what).isEqualTo(-1);
  }

  /**
   * Makes a window that no other rank can map, so that their locks on it can be lazy on any fabric.
   */
  static Window createLongs(Communicator world, int count) {
    return world.createWindow(Arena.ofAuto().allocate(JAVA_LONG, count));
  }

  static long longAt(Window window, int index) {
    window.sync();
    return window.memory().getAtIndex(JAVA_LONG_UNALIGNED, index);
  }

  static void setLong(Window window, int index, long value) {
    window.memory().setAtIndex(JAVA_LONG_UNALIGNED, index, value);
    window.sync();
  }

  static int[] intsOf(Window window) {
    window.sync();
    return window.memory().toArray(JAVA_INT_UNALIGNED);
  }

  static long[] longsOf(Window window) {
    window.sync();
    return window.memory().toArray(JAVA_LONG_UNALIGNED);
  }

  static void locked(Window window, int rank, Runnable body) {
    try (Epoch _ = window.lock(EXCLUSIVE, rank)) {
      body.run();
    }
  }

  /** Locks a part, tells rank 0 so, and unlocks once rank 0 answers. */
  static void holdUntilTold(Communicator world, Window window, int rank) {
    try (Epoch _ = window.lock(EXCLUSIVE, rank)) {
      tell(world, 0);
      hear(world, 0);
    }
  }

  /** Runs the body on one rank, between two barriers. */
  static void onRank(Communicator world, int rank, Runnable body) {
    world.barrier();
    if (world.rank() == rank) {
      body.run();
    }
    world.barrier();
  }

  /** Runs the body on one origin, between two barriers, while that has locked the target. */
  static void lockedBy(Communicator world, int origin, Window window, int target, Runnable body) {
    onRank(world, origin, () -> locked(window, target, body));
  }

  /** As {@link #lockedBy}, on each rank in turn: so both from afar and on the target itself. */
  static void lockedByEach(Communicator world, Window window, int target, Runnable body) {
    for (int origin = 0; origin < world.size(); origin++) {
      lockedBy(world, origin, window, target, body);
    }
  }

  static void tell(Communicator world, int rank) {
    world.send(rank, SIGNAL_TAG, MemorySegment.NULL);
  }

  static void hear(Communicator world, int rank) {
    world.receive(rank, SIGNAL_TAG, MemorySegment.NULL);
  }

  /** Polls a condition. The test's time limit ends the wait by interruption. */
  static void until(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (Thread.currentThread().isInterrupted()) {
        throw new AssertionError("interrupted before the condition held");
      }
      LockSupport.parkNanos(100_000);
    }
  }

  /** Returns how often to repeat a race, which {@code oriel.it.maxRepeats} caps for an emulator. */
  static int repeats(int wanted) {
    return Math.min(wanted, Integer.getInteger("oriel.it.maxRepeats", wanted));
  }
}
