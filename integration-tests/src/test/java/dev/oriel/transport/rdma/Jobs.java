package dev.oriel.transport.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.WindowFlavor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the tests on a {@link SimulatedFabric} have in common. */
final class Jobs {
  /** A window of any flavor, the caller's memory in it, and where rank 1's starts. */
  record Shown(Window window, MemorySegment memory, long base) {
    static Shown of(Communicator world, WindowFlavor flavor, long bytes) {
      if (flavor == WindowFlavor.ALLOCATE) {
        Window window = world.allocateWindow(bytes);
        return new Shown(window, window.memory(), 0);
      }
      MemorySegment memory = Arena.ofAuto().allocate(bytes, Long.BYTES);
      if (flavor == WindowFlavor.CREATE) {
        return new Shown(world.createWindow(memory), memory, 0);
      }
      Window window = world.createDynamicWindow();
      return new Shown(window, memory, world.broadcast(1, window.attach(memory)));
    }
  }

  private Jobs() {}

  static MemorySegment noise(Arena arena, int bytes, int seed) {
    byte[] data = new byte[bytes];
    new SplittableRandom(seed).nextBytes(data);
    return arena.allocate(bytes).copyFrom(MemorySegment.ofArray(data));
  }

  static void assertSame(MemorySegment actual, MemorySegment expected) {
    assertThat(actual.asSlice(0, expected.byteSize()).mismatch(expected))
        .as("the first byte that differs")
        .isEqualTo(-1);
  }

  static void assertRefused(ErrorClass expected, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            RmaException.class, e -> assertThat(e.errorClass()).as("" + e).isEqualTo(expected));
  }

  static void until(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      LockSupport.parkNanos(100_000);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  static void change(SimulatedFabric fabric, Runnable change) {
    synchronized (fabric) {
      change.run();
    }
  }

  static <T> T ask(SimulatedFabric fabric, Supplier<T> question) {
    synchronized (fabric) {
      return question.get();
    }
  }
}
