package dev.oriel.it.shm;

import static dev.oriel.Transport.AUTO;
import static dev.oriel.Transport.SHM;
import static dev.oriel.Transport.TCP;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.Cluster;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.it.conformance.Fabric;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is particular to shared memory, between ranks of one JVM. */
class SharedMemoryTest {
  @Test
  void eachPeerIsReachedByTheBestTransportThatBothAllow() {
    new Fabric("mixed", builder -> builder.transports(AUTO, AUTO, TCP))
        .join(
            3,
            cluster -> {
              int rank = cluster.world().rank();
              for (int other = 0; other < 3; other++) {
                Transport expected = rank == 2 || other == 2 ? TCP : SHM;
                assertThat(cluster.transportTo(other)).isEqualTo(expected);
              }
              cluster.world().barrier();
            });
  }

  @Test
  void withoutAFolderAutoFallsBackAndShmSaysWhy(@TempDir Path folder) {
    Path missing = folder.resolve("missing");
    Cluster.builder()
        .sharedMemoryFolder(missing)
        .transport(AUTO)
        .runLocal(
            2,
            world -> {
              try (Window window = world.allocateWindow(8)) {
                assertThat(window.sharedQuery(1 - world.rank()).byteSize()).isZero();
              }
            });
    assertThatThrownBy(
            () -> Cluster.builder().sharedMemoryFolder(missing).transport(SHM).runLocal(2, _ -> {}))
        .hasMessageContaining(missing + " is not a writable folder");
  }

  @Test
  void filesHaveNoNameEvenWhileTheyAreInUse(@TempDir Path folder) {
    Cluster.builder()
        .sharedMemoryFolder(folder)
        .transport(SHM)
        .runLocal(
            2,
            world -> {
              try (Window window = world.allocateWindow(8)) {
                assertThat(window.sharedQuery(1 - world.rank()).byteSize()).isEqualTo(8);
                world.barrier();
                assertThat(folder).isEmptyDirectory();
              }
            });
  }

  @Test
  void endingAWindowUnderAnotherThreadsOperationsIsAnException() {
    Cluster.builder()
        .transport(SHM)
        .runLocal(
            2,
            world -> {
              var data = Arena.ofAuto().allocate(JAVA_LONG, 1 << 15);
              int other = 1 - world.rank();
              for (int round = 0; round < 20; round++) {
                Window window = world.allocateWindow(data.byteSize());
                window.lockAll();
                var started = new CountDownLatch(1);
                var user =
                    CompletableFuture.supplyAsync(
                        () ->
                            assertThrows(
                                RmaException.class,
                                () -> {
                                  while (true) {
                                    window.put(other, 0, data);
                                    window.fetchAndAdd(other, 0, 1);
                                    started.countDown();
                                  }
                                }),
                        Thread.ofPlatform().daemon()::start);
                started.await();
                window.close();
                // Closing ends the epoch first, which the thread may be the quicker to notice.
                assertThat(user.get().errorClass()).isIn(ErrorClass.WIN, ErrorClass.RMA_SYNC);
              }
            });
  }

  /** Each flushAll makes the epoch table take over the locks that were taken without it. */
  @Test
  void locksStayExclusiveWhileAnotherThreadConsultsTheEpochTable() {
    int turns = 20_000;
    Cluster.builder()
        .transport(SHM)
        .runLocal(
            2,
            world -> {
              try (Window window = world.allocateWindow(8)) {
                var locker =
                    CompletableFuture.runAsync(
                        () -> {
                          for (int i = 0; i < turns; i++) {
                            try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
                              window.putLong(0, 0, window.getLong(0, 0) + 1);
                            }
                          }
                        },
                        Thread.ofPlatform().daemon()::start);
                for (int i = 0; i < turns; i++) {
                  try (Epoch _ = window.lock(LockType.SHARED, 1)) {
                    window.flushAll();
                  }
                }
                locker.get();
                window.fence();
                assertThat(window.getLong(0, 0)).isEqualTo(2L * turns);
                window.fence();
              }
            });
  }

  @Test
  void ranksPastTheLockWordsWidthLockByMessage() {
    int size = 58;
    Cluster.builder()
        .transport(SHM)
        .runLocal(
            size,
            world -> {
              try (Window window = world.allocateWindow(world.rank() == 0 ? 8 : 0)) {
                for (int i = 0; i < 5; i++) {
                  try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
                    window.putLong(0, 0, window.getLong(0, 0) + 1);
                  }
                }
                world.barrier();
                assertThat(world.allReduce(window.sharedQuery(0).get(JAVA_LONG, 0), Op.MIN))
                    .isEqualTo(5L * size);
              }
            });
  }
}
