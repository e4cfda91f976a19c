package dev.oriel.it.conformance;

import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.LockType;
import dev.oriel.Window;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rank of {@code runLocal} that crashes looks to the others like a process that died. */
@RanksOnly("a crash of the origin itself")
class CrashTest {
  @OnEveryFabric
  @Tag("L9")
  void theSurvivorsFindTheFailureAndThePoisonAndRecover(Fabric fabric) {
    for (int victim = 1; victim <= 2; victim++) {
      int dying = victim;
      var survivors = new AtomicInteger();
      fabric.run(
          3,
          world -> {
            try (Window window = world.allocateWindow(Long.BYTES)) {
              world.barrier();
              if (world.rank() == dying) {
                hear(world, 0);
                hear(world, 3 - dying);
                try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
                  window.putLong(0, 0, 1);
                  window.flush(0);
                  Cluster.crash();
                }
              }
              Fixtures.tell(world, dying);
              refused(ErrorClass.PROC_FAILED, () -> hear(world, dying));
              assertThat(world.failedRanks()).containsExactly(dying);
              refused(ErrorClass.LOCK_POISONED, () -> window.lock(LockType.SHARED, 0));
              try (Epoch _ = window.lockForRecovery(0)) {
                assertThat(window.getLong(0, 0)).isEqualTo(1);
              }
              assertThat(world.shrink().size()).isEqualTo(2);
              survivors.incrementAndGet();
            }
          });
      assertThat(survivors).hasValue(2);
    }
  }

  @OnEveryFabric
  void aPartThatAsksForNoPoisonCanBeLockedAfterItsHolderDied(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          try (Window window = world.allocateWindow(8, 1, Info.of("oriel_no_poison", "true"))) {
            if (world.rank() == 1) {
              hear(world, 0);
              hear(world, 2);
              var _ = window.lock(LockType.EXCLUSIVE, 0);
              window.putLong(0, 0, 7);
              window.flush(0);
              Cluster.crash();
            }
            Fixtures.tell(world, 1);
            refused(ErrorClass.PROC_FAILED, () -> hear(world, 1));
            for (LockType type : LockType.values()) {
              try (Epoch _ = window.lock(type, 0)) {
                assertThat(window.getLong(0, 0)).isEqualTo(7);
              }
            }
          }
        });
  }

  @OnEveryFabric
  void eitherOfTwoRanksOutlivesTheOther(Fabric fabric) {
    for (int victim = 0; victim < 2; victim++) {
      int dying = victim;
      fabric.run(
          2,
          world -> {
            if (world.rank() == dying) {
              hear(world, 1 - dying);
              Cluster.crash();
            }
            Fixtures.tell(world, dying);
            refused(ErrorClass.PROC_FAILED, () -> hear(world, dying));
            assertThat(world.failedRanks()).containsExactly(dying);
          });
    }
  }

  @Test
  void onlyARankOfRunLocalCanCrash() {
    assertThat(refused(ErrorClass.ARG, Cluster::crash)).hasMessageContaining("runLocal");
  }
}
