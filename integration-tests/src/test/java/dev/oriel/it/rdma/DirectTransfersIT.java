package dev.oriel.it.rdma;

import static dev.oriel.it.rdma.Data.assertHolds;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.oriel.Cluster;
import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Puts and gets as WRITEs and READs. */
@Tag("rdma")
class DirectTransfersIT {
  /** More than two staging buffers, and no multiple of anything. */
  private static final int LARGE = 300_007;

  private static final int MEDIUM = 40_000;
  private static final long PIECE = 64 << 20;

  private static void run(int size, Cluster.Program program) {
    Cluster.builder()
        .transport(Transport.RDMA)
        .rdmaTrafficClass(106)
        .lateResults(false)
        .runLocal(size, program);
  }

  @Test
  void everyKindOfBufferCrossesThePiecesOfAWindow() {
    run(
        2,
        world -> {
          Window window = world.allocateWindow(world.rank() == 1 ? PIECE + LARGE : 0);
          long at = PIECE - LARGE / 2;
          if (world.rank() == 0) {
            try (Arena confined = Arena.ofConfined();
                Epoch _ = window.lock(LockType.EXCLUSIVE, 1)) {
              int seed = 0;
              for (MemorySegment buffer :
                  List.of(
                      Data.blank(LARGE),
                      Arena.ofAuto().allocate(LARGE),
                      confined.allocate(LARGE))) {
                window.rput(1, at, buffer.copyFrom(Data.of(++seed, LARGE))).await();
                window.flush(1);
                window.rget(1, at, buffer.fill((byte) 0)).await();
                assertHolds(buffer, 0, seed, LARGE);
              }
            }
            assertThat(Adapter.resources("mr"))
                .anyMatch(region -> region.contains("mrlen " + PIECE + " "))
                .anyMatch(region -> region.contains("mrlen " + LARGE + " "));
          }
          world.barrier();
          if (world.rank() == 1) {
            assertHolds(window.memory(), at, 3, LARGE);
            assertThat(window.memory().asSlice(at - 64, 64).mismatch(Data.blank(64))).isEqualTo(-1);
            assertThat(window.memory().asSlice(at + LARGE, 64).mismatch(Data.blank(64)))
                .isEqualTo(-1);
          }
          window.free();
        });
  }

  @Test
  void scatteredBuffersArePackedAndUnpacked() {
    int count = MEDIUM / Long.BYTES;
    Datatype row = Datatype.LONG.contiguous(count);
    Datatype column = Datatype.LONG.vector(count, 1, 2);
    run(
        2,
        world -> {
          Window window = world.allocateWindow(MEDIUM);
          long[] sent = new long[2 * count];
          long[] back = new long[2 * count];
          for (int i = 0; i < count; i++) {
            sent[2 * i] = i + 1L;
          }
          window.fence();
          window.put(1 - world.rank(), 0, row, MemorySegment.ofArray(sent), column);
          window.fence();
          assertThat(window.memory().getAtIndex(JAVA_LONG, count - 1)).isEqualTo(count);
          window.get(1 - world.rank(), 0, row, MemorySegment.ofArray(back), column);
          window.fence();
          assertThat(back).isEqualTo(sent);
          window.free();
        });
  }

  /** Two ranks end a fence epoch without a flush, so its frames may still be on their way. */
  @Test
  void aTransferNeverOvertakesTheFramesOfAnEarlierEpoch() {
    for (int size = 2; size <= 3; size++) {
      run(
          size,
          world -> {
            Window window = world.allocateWindow(MEDIUM);
            int next = (world.rank() + 1) % world.size();
            MemorySegment back = Data.blank(MEDIUM);
            window.fence();
            for (int round = 1; round <= 10; round++) {
              window.put(next, 0, Data.of(-round, 10_000));
              window.fence();
              window.get(next, 0, back);
              window.fence();
              assertHolds(back, 0, -round, 10_000);
              window.putLong(next, 0, round);
              window.fence();
              window.put(next, 0, Data.of(round, MEDIUM));
              window.fence();
              assertHolds(window.memory(), 0, round, MEDIUM);
              window.fence();
            }
            window.free();
          });
    }
  }

  @Test
  void aTargetsWaitEndsOnlyAfterTheTransfers() {
    run(
        2,
        world -> {
          Window window = world.allocateWindow(2 * LARGE);
          Group other = world.group().exclude(world.rank());
          MemorySegment back = Data.blank(LARGE);
          for (int round = 1; round <= 3; round++) {
            if (world.rank() == 0) {
              try (Epoch _ = window.start(other)) {
                window.put(1, 0, Data.of(round, LARGE));
                window.get(1, LARGE, back);
              }
              assertHolds(back, 0, -round, LARGE);
            } else {
              window.memory().asSlice(LARGE).copyFrom(Data.of(-round, LARGE));
              window.post(other);
              window.await();
              window.memory().asSlice(LARGE).fill((byte) 0);
              assertHolds(window.memory(), 0, round, LARGE);
            }
          }
          window.free();
        });
  }

  @Test
  void nothingIsWrittenBeforeTheGrantEvenWithTheKeyInHand() {
    run(
        2,
        world -> {
          Window window = world.allocateWindow(MEDIUM);
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(LockType.EXCLUSIVE, 1)) {
              window.put(1, 0, Data.of(1, MEDIUM));
            }
          }
          world.barrier();
          if (world.rank() == 1) {
            window.lock(LockType.EXCLUSIVE, 1);
          }
          world.barrier();
          var issued = new CountDownLatch(1);
          Thread writer = null;
          if (world.rank() == 0) {
            // On a thread of its own, because a collective waits for its caller's lazy locks.
            writer =
                Thread.ofPlatform()
                    .start(
                        () -> {
                          try (Epoch _ = window.lockLazily(LockType.EXCLUSIVE, 1)) {
                            window.put(1, 0, Data.of(2, MEDIUM));
                            issued.countDown();
                          }
                        });
            issued.await();
          }
          // Its message would follow a premature WRITE on the same queue pair.
          world.barrier();
          if (writer == null) {
            assertHolds(window.memory(), 0, 1, MEDIUM);
            window.unlock(1);
          } else {
            writer.join();
          }
          world.barrier();
          if (world.rank() == 1) {
            assertHolds(window.memory(), 0, 2, MEDIUM);
          }
          window.free();
        });
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // When the arena can be closed is what is tested.
  void closingUnderFireTakesTheKeysBackAndSparesTheLink() {
    run(
        2,
        world -> {
          Arena arena = Arena.ofShared();
          MemorySegment memory = arena.allocate(LARGE);
          Window window = world.createWindow(memory);
          MemorySegment data = Data.of(1, LARGE);
          if (world.rank() == 0) {
            window.lock(LockType.SHARED, 1);
            window.put(1, 0, data);
            window.flush(1);
            world.barrier();
            assertThatThrownBy(
                    () -> {
                      while (true) {
                        window.put(1, 0, data);
                        window.put(1, 0, data);
                        window.flush(1);
                      }
                    })
                .isInstanceOf(RmaException.class)
                .hasMessageContaining("call free()");
            window.get(1, 0, Data.blank(LARGE));
            assertThatThrownBy(() -> window.flush(1)).hasMessageContaining("call free()");
            window.unlock(1);
            window.close();
          } else {
            world.barrier();

            window.close();
            assertHolds(memory, 0, 1, LARGE);
            memory.fill((byte) 0);
            assertThat(Adapter.resources("mr"))
                .noneMatch(mr -> mr.contains("mrlen " + LARGE + " "));
          }
          world.barrier();
          assertThat(memory.mismatch(Data.blank(LARGE))).isEqualTo(-1);
          arena.close();
        });
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // When the arena closes is what is tested.
  void detachingOrFreeingUnderFireRefusesLaterAccessAndSparesTheLink() {
    run(
        2,
        world -> {
          Window window = world.createDynamicWindow();
          window.lockAll();
          MemorySegment data = Data.of(1, MEDIUM);
          for (boolean detaches : new boolean[] {true, false}) {
            Arena arena = Arena.ofShared();
            MemorySegment memory = arena.allocate(MEDIUM);
            long address = world.broadcast(1, window.attach(memory));
            if (world.rank() == 0) {
              window.put(1, address, data);
              window.flush(1);
              world.barrier();
              assertThatThrownBy(
                      () -> {
                        while (true) {
                          window.put(1, address, data);
                          window.getLong(1, address);
                          window.flush(1);
                        }
                      })
                  .isInstanceOfSatisfying(
                      RmaException.class,
                      e -> assertThat(e.errorClass()).isEqualTo(ErrorClass.RMA_RANGE));
              // The put before a refused get may have been refused too.
              var _ = catchThrowable(() -> window.flush(1));
            } else {
              world.barrier();
            }
            if (detaches) {
              window.detach(memory);
            }
            arena.close();
            world.barrier();
            assertThat(Adapter.resources("mr"))
                .noneMatch(mr -> mr.contains("mrlen " + MEDIUM + " "));
            if (!detaches) {
              window.detach(memory);
            }
            world.barrier();
          }
          window.unlockAll();
          window.free();
        });
  }

  @Test
  void aLargeBufferIsRegisteredUntilItsArenaCloses() {
    int bytes = LARGE + 1;
    run(
        2,
        world -> {
          Window window = world.allocateWindow(2 * LARGE);
          if (world.rank() == 0) {
            try (Epoch _ = window.lock(LockType.SHARED, 1);
                Arena arena = Arena.ofShared()) {
              MemorySegment buffer = arena.allocate(bytes).copyFrom(Data.of(1, bytes));
              window.put(1, 0, buffer);
              window.flush(1);
              window.get(1, 0, buffer.fill((byte) 0));
              window.flush(1);
              assertHolds(buffer, 0, 1, bytes);
              assertThat(Adapter.resources("mr"))
                  .anyMatch(mr -> mr.contains("mrlen " + bytes + " "));
            }
            assertThat(Adapter.resources("mr"))
                .noneMatch(mr -> mr.contains("mrlen " + bytes + " "));
          }
          window.free();
        });
  }

  @Test
  void heapMemoryIsReachedByMessages() {
    run(
        2,
        world -> {
          Window window = world.createWindow(MemorySegment.ofArray(new long[MEDIUM]));
          MemorySegment back = Data.blank(MEDIUM);
          int other = 1 - world.rank();
          try (Epoch _ = window.lock(LockType.SHARED, other)) {
            window.put(other, 0, Data.of(1, MEDIUM));
            window.put(other, MEDIUM, Data.of(2, MEDIUM));
            window.flush(other);
            window.get(other, MEDIUM, back);
          }
          assertHolds(back, 0, 2, MEDIUM);
          world.barrier();
          assertHolds(window.memory(), 0, 1, MEDIUM);
          window.free();
        });
  }
}
