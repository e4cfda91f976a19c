package dev.oriel.it.conformance;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.ErrorClass.BUFFER;
import static dev.oriel.ErrorClass.DISP;
import static dev.oriel.ErrorClass.INTERRUPTED;
import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.ErrorClass.RANK;
import static dev.oriel.ErrorClass.RMA_RANGE;
import static dev.oriel.ErrorClass.RMA_SYNC;
import static dev.oriel.ErrorClass.TIMEOUT;
import static dev.oriel.ErrorClass.WIN;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.longsOf;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.repeats;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.Info;
import dev.oriel.LockType;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.io.TempDir;

/** Put with signal, and the wait for it. */
@RanksOnly("signals")
class SignalsTest {
  private static final long DATA = 64;

  private static final long[] COUNTERS = {0, 16};

  @OnEveryFabric
  void dataIsThereWhenItsSignalIsAndTheSourceIsFreeAtOnce(Fabric fabric) {
    int[] sizes = {0, 8, 5_000, 40_000, 600_000};
    fabric.run(
        2,
        world -> {
          int other = 1 - world.rank();
          MemorySegment source = Arena.ofAuto().allocate(600_000);
          for (Backing backing : Backing.values()) {
            var exposed = backing.expose(world, DATA + source.byteSize());
            Window window = exposed.window();
            try (Epoch _ = window.lockAll()) {
              for (int turn = 0; turn < 4 * sizes.length; turn++) {
                MemorySegment item = noise(sizes[turn / 4], turn);
                long counter = COUNTERS[turn / 2 % 2];
                if (turn % 2 == world.rank()) {
                  MemorySegment sent = source.asSlice(0, item.byteSize()).copyFrom(item);
                  window.putWithSignal(
                      other, exposed.at(other, DATA), sent, exposed.at(other, counter));
                  sent.fill((byte) 0);
                } else {
                  long count = turn / 4L + 1;
                  assertThat(window.awaitSignal(other, exposed.at(world.rank(), counter), count))
                      .isEqualTo(count);
                  assertBytes(
                      backing.name(), exposed.memory().asSlice(DATA, item.byteSize()), item);
                }
              }
            }
            window.free();
          }
        });
  }

  @OnEveryFabric
  void everyKindOfArrayIsPutWithASignal(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8 * Long.BYTES, Long.BYTES);
          int other = 1 - world.rank();
          try (Epoch _ = window.lockAll()) {
            window.putWithSignal(other, 1, new byte[] {1}, 0);
            window.putWithSignal(other, 2, new short[] {2}, 0);
            window.putWithSignal(other, 3, new char[] {3}, 0);
            window.putWithSignal(other, 4, new int[] {4}, 0);
            window.putWithSignal(other, 5, new long[] {5}, 0);
            window.putWithSignal(other, 6, new float[] {Float.intBitsToFloat(6)}, 0);
            window.putWithSignal(other, 7, new double[] {Double.longBitsToDouble(7)}, 0);
            window.awaitSignal(other, 0, 7);
            assertThat(longsOf(window)).containsExactly(7, 1, 2, 3, 4, 5, 6, 7);
          }
          window.free();
        });
  }

  /**
   * An adapter cannot reach a mapped file, so over RDMA the get starts out direct and then goes in
   * frames.
   */
  @OnEveryFabric
  void theTargetMayOverwriteWhatWasReadBeforeTheSignal(Fabric fabric, @TempDir Path folder) {
    long bytes = 3 << 20;
    fabric.run(
        2,
        world -> {
          try (Arena arena = Arena.ofShared();
              FileChannel file =
                  FileChannel.open(folder.resolve("part" + world.rank()), CREATE, READ, WRITE)) {
            Window window =
                world.createWindow(file.map(MapMode.READ_WRITE, 0, DATA + bytes, arena));
            MemorySegment data = window.memory().asSlice(DATA).fill((byte) 1);
            world.barrier();
            if (world.rank() == 0) {
              window.awaitSignal(1, 0, 1);
              data.fill((byte) 2);
            } else {
              MemorySegment copy = arena.allocate(bytes);
              try (Epoch _ = window.lock(LockType.SHARED, 0)) {
                window.flush(0);
                window.get(0, DATA, copy);
                window.signal(0, 0);
              }
              assertBytes(copy, data);
            }
            window.free();
          }
        });
  }

  @OnEveryFabric
  void noSignalOfSeveralRanksIsLost(Fabric fabric) {
    int each = repeats(1000);
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(4 * Long.BYTES, Long.BYTES, Info.EMPTY);
          try (Epoch _ = window.lockAll()) {
            for (long i = 1; i <= each; i++) {
              window.putWithSignal(0, 1 + world.rank(), new long[] {i}, 0);
            }
            if (world.rank() == 0) {
              window.awaitSignal(ANY_SOURCE, 0, 3L * each);
              assertThat(longsOf(window)).containsExactly(3L * each, each, each, each);
            }
          }
          window.free();
        });
  }

  @OnEveryFabric
  void aParkedWaiterIsWokenByItsOwnRankOrAnother(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(16);
          for (int source = 0; source < 2; source++) {
            int from = source;
            Task waiter =
                world.rank() == 0
                    ? Task.start(() -> window.awaitSignal(from, 0, from + 1)).awaitParked()
                    : null;
            world.barrier();
            if (world.rank() == source) {
              try (Epoch _ = window.lockAll()) {
                window.putLong(0, 8, 42 + source);
                window.signal(0, 0);
              }
            }
            if (waiter != null) {
              waiter.join();
              assertThat(longAt(window, 1)).isEqualTo(42 + source);
            }
          }
          window.free();
        });
  }

  @OnEveryFabric
  void misuseIsRefusedAndChangesNothing(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(16);
          int other = 1 - world.rank();
          long[] item = {7};
          refused(RMA_SYNC, () -> window.putWithSignal(other, 8, item, 0));
          refused(RMA_SYNC, () -> window.signal(other, 0));
          try (Epoch _ = window.lockAll()) {
            refused(RMA_RANGE, () -> window.putWithSignal(other, 0, item, 9));
            refused(RMA_RANGE, () -> window.putWithSignal(other, 9, item, 0));
            refused(DISP, () -> window.putWithSignal(other, 8, item, -8));
            refused(RANK, () -> window.putWithSignal(2, 8, item, 0));
            refused(BUFFER, () -> window.putWithSignal(other, 8, (long[]) null, 0));
            window.putWithSignal(PROC_NULL, 8, item, 0);
          }
          refused(RMA_RANGE, () -> window.awaitSignal(other, 9, 1));
          refused(DISP, () -> window.awaitSignal(other, 3, 1));
          refused(RANK, () -> window.awaitSignal(2, 0, 1));
          assertThat(window.awaitSignal(PROC_NULL, 0, 1)).isZero();
          world.barrier();
          assertThat(longsOf(window)).containsOnly(0);
          window.free();
        });
  }

  @OnEveryFabric
  void dataThatADynamicWindowRefusesIsNotSignalled(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          var exposed = Backing.ATTACHED_NATIVE.expose(world, 8);
          Window window = exposed.window();
          long counter = exposed.at(1 - world.rank(), 0);
          try (Epoch _ = window.lockAll()) {
            refused(
                RMA_RANGE,
                () -> window.putWithSignal(1 - world.rank(), counter + 8, new long[1], counter));
          }
          world.barrier();
          assertThat(window.awaitSignal(ANY_SOURCE, exposed.at(world.rank(), 0), 0)).isZero();
          refused(RMA_RANGE, () -> window.awaitSignal(ANY_SOURCE, exposed.at(world.rank(), 8), 1));
          window.free();
        });
  }

  @OnEveryFabric
  void aWaitThatCannotSucceedEnds(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 1) {
            world.barrier();
            try (Epoch _ = window.lockAll()) {
              window.signal(0, 0);
            }
            window.close();
            return;
          }
          Task.start(() -> refused(INTERRUPTED, () -> window.awaitSignal(1, 0, 1)))
              .awaitParked()
              .interrupt()
              .join();
          window.setTimeLimit(Duration.ofMillis(1));
          refused(TIMEOUT, () -> window.awaitSignal(1, 0, 1));
          window.setTimeLimit(Duration.ofDays(1));
          world.barrier();
          refused(PROC_FAILED, () -> window.awaitSignal(1, 0, 2));
          refused(PROC_FAILED, () -> window.awaitSignal(ANY_SOURCE, 0, 2));
          assertThat(window.awaitSignal(1, 0, 1)).isOne();
          Task own =
              Task.start(() -> refused(WIN, () -> window.awaitSignal(0, 0, 2))).awaitParked();
          window.close();
          own.join();
        });
  }
}
