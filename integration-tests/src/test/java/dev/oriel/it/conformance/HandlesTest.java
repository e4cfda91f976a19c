package dev.oriel.it.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.tell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Cluster;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.RemoteWindow;
import dev.oriel.Window;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

/** The handles that a rank opens on its own windows. */
@RanksOnly("a rank's handles")
class HandlesTest {
  @OnEveryFabric
  @Tag("J1")
  void threadsWithAHandleEachExcludeOneAnotherAndTheWindow(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          for (Backing backing : List.of(Backing.ALLOCATED, Backing.ATTACHED_HEAP)) {
            Backing.Exposed exposed = backing.expose(world, 8);
            Window window = exposed.window();
            long at = exposed.at(0, 0);
            Runnable add =
                () -> {
                  try (RemoteWindow own = window.open()) {
                    for (int i = 0; i < 10; i++) {
                      try (Epoch _ = own.lock(EXCLUSIVE, 0)) {
                        own.putLong(0, at, own.getLong(0, at) + 1);
                      }
                    }
                  }
                };
            List<Task> threads = IntStream.range(0, 3).mapToObj(_ -> Task.start(add)).toList();
            for (int i = 0; i < 10; i++) {
              locked(window, 0, () -> window.putLong(0, at, window.getLong(0, at) + 1));
            }
            threads.forEach(Task::join);
            world.barrier();
            locked(window, 0, () -> assertThat(window.getLong(0, at)).isEqualTo(120));
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("J1")
  void aHandleKnowsThePartsNeedsALockInAFenceEpochAndEndsWithItsWindow(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8L + 8L * world.rank(), 8);
          RemoteWindow handle = window.open().open();
          assertThat(handle.partCount()).isEqualTo(window.partCount()).isEqualTo(2);
          assertThat(handle.byteSize(1)).isEqualTo(16);
          assertThat(handle.displacementUnit(1)).isEqualTo(8);
          window.fence();
          refused(ErrorClass.RMA_SYNC, () -> handle.putLong(0, 0, 1));
          window.fence(Assertion.NO_SUCCEED);
          onRank(
              world,
              0,
              () -> {
                handle.lock(EXCLUSIVE, 1);
                handle.putLong(1, 1, 7);
                assertThat(window.tryLock(SHARED, 1, Duration.ZERO)).isEmpty();
                window.close();
                refused(ErrorClass.WIN, () -> handle.flush(1));
                refused(ErrorClass.WIN, handle::open);
              });
          if (world.rank() == 1) {
            locked(window, 1, () -> assertThat(window.getLong(1, 1)).isEqualTo(7));
          }
        });
  }

  @OnEveryFabric
  @Tag("J1")
  void aFailedRanksHandlesLoseTheirLocksAndOnlyAnExclusiveHolderPoisons(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 2) {
            window.open().lock(EXCLUSIVE, 0);
            window.open().lock(SHARED, 1);
            RemoteWindow queued = window.open();
            Task.start(() -> queued.lock(EXCLUSIVE, 1)).awaitParked();
            tell(world, 0);
            Cluster.crash();
          } else if (world.rank() == 0) {
            hear(world, 2);
            RemoteWindow handle = window.open();
            refused(ErrorClass.LOCK_POISONED, () -> handle.lock(SHARED, 0));
            handle.lock(EXCLUSIVE, 1).close();
            refused(ErrorClass.PROC_FAILED, () -> handle.lock(SHARED, 2));
          }
        });
  }
}
