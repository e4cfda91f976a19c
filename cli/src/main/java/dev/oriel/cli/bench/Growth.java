package dev.oriel.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Request;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;

/** Times some work on two ranks at a usual count and at ten times that. Linear growth gives 10. */
final class Growth {
  private static final int ROUNDS = 5;

  private final Communicator world;
  private final int peer;

  Growth(Communicator world) {
    this.world = world;
    this.peer = 1 - world.rank();
  }

  void measure() {
    compare("windows", 100, timed(this::windows));
    compare("attached regions", 10_000, timed(this::regions));
    compare("outstanding gets", 10_000, timed(this::requests));
    compare("unmatched messages in reverse", 10_000, this::receiveInReverse);
  }

  /** The work takes a count, and returns the nanoseconds of the part that is measured. */
  private void compare(String what, int usual, IntToLongFunction work) {
    medianMillis(10 * usual, work);
    double few = medianMillis(usual, work);
    double many = medianMillis(10 * usual, work);
    Survey.print(
        world,
        "%s: %d in %.1f ms, %d in %.1f ms: %.1f times",
        what,
        usual,
        few,
        10 * usual,
        many,
        many / few);
  }

  private double medianMillis(int count, IntToLongFunction work) {
    double[] millis = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      world.barrier();
      millis[round] = (double) work.applyAsLong(count) / 1e6;
    }
    Arrays.sort(millis);
    return millis[ROUNDS / 2];
  }

  private static IntToLongFunction timed(IntConsumer work) {
    return count -> {
      long start = System.nanoTime();
      work.accept(count);
      return System.nanoTime() - start;
    };
  }

  /**
   * Rank 1 sends them all, each with its own tag. Once they are there, rank 0 takes the last first.
   */
  private long receiveInReverse(int count) {
    MemorySegment words = Arena.ofAuto().allocate(JAVA_LONG, count);
    if (world.rank() == 1) {
      Request[] sends = new Request[count];
      for (int tag = 0; tag < count; tag++) {
        words.setAtIndex(JAVA_LONG, tag, tag);
        sends[tag] = world.isend(peer, tag, words.asSlice(8L * tag, Long.BYTES));
      }
      Request.awaitAll(sends);
      return 0;
    }
    world.probe(peer, count - 1);
    MemorySegment word = words.asSlice(0, Long.BYTES);
    long start = System.nanoTime();
    for (int tag = count - 1; tag >= 0; tag--) {
      world.receive(peer, tag, word);
      Survey.check(word.get(JAVA_LONG, 0) == tag, "message");
    }
    return System.nanoTime() - start;
  }

  /** Makes them all, uses each once, and frees them all. */
  private void windows(int count) {
    Window[] windows = new Window[count];
    Arrays.setAll(windows, _ -> world.allocateWindow(Long.BYTES));
    for (Window window : windows) {
      try (Epoch _ = window.lock(LockType.EXCLUSIVE, peer)) {
        Survey.check(window.fetchAndAdd(peer, 0, 1) == 0, "count");
      }
    }
    Arrays.stream(windows).forEach(Window::free);
  }

  /** Attaches them all, has the other rank put into each, and detaches them all. */
  private void regions(int count) {
    Window window = world.createDynamicWindow();
    MemorySegment memory = Arena.ofAuto().allocate(JAVA_LONG, 2L * count);
    for (long i = 0; i < count; i++) {
      window.attach(memory.asSlice(16 * i, Long.BYTES));
    }
    long base = world.allGather(memory.address())[peer];
    try (Epoch _ = window.lock(LockType.SHARED, peer)) {
      for (long i = 0; i < count; i++) {
        window.putLong(peer, base + 16 * i, i);
      }
    }
    world.barrier();
    for (long i = 0; i < count; i++) {
      window.detach(memory.asSlice(16 * i, Long.BYTES));
      Survey.check(memory.get(JAVA_LONG, 16 * i) == i, "value");
    }
    window.free();
  }

  /** Starts them all, and then waits for them all. */
  private void requests(int count) {
    Window window = world.allocateWindow(Long.BYTES);
    window.memory().set(JAVA_LONG, 0, 1);
    world.barrier();
    MemorySegment results = Arena.ofAuto().allocate(JAVA_LONG, count);
    Request[] requests = new Request[count];
    try (Epoch _ = window.lock(LockType.SHARED, peer)) {
      Arrays.setAll(requests, i -> window.rget(peer, 0, results.asSlice(8L * i, Long.BYTES)));
      Request.awaitAll(requests);
    }
    Survey.check(Arrays.stream(results.toArray(JAVA_LONG)).sum() == count, "sum");
    window.free();
  }
}
