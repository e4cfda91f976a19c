package dev.oriel.it.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** What ranks see of those that fail or leave, and how they carry on. */
@RanksOnly("a place in the job")
class RegroupingTest {
  @TempDir Path folder;

  @OnEveryFabric
  @Tag("R1")
  void oneSurvivorOfTwoGoesOnAfterAnExit(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          if (survives(world, 0)) {
            var failed = new CompletableFuture<Integer>();
            world.onFailure(failed::complete);
            assertThat(failed.get()).isZero();
            assertThat(world.shrink().allReduce(1L, Op.SUM)).isOne();
          }
        });
  }

  @OnEveryFabric
  @Tag("R2")
  void theLockOfARankThatIsReportedCanBeRecoveredAtOnce(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 1) {
            window.lock(LockType.EXCLUSIVE, 0);
            window.putLong(0, 0, 7);
            window.flush(0);
          }
          if (survives(world, 1)) {
            var failed = new CompletableFuture<Integer>();
            world.onFailure(failed::complete);
            assertThat(failed.get()).isOne();
            assertFails(ErrorClass.LOCK_POISONED, () -> window.lock(LockType.SHARED, 0));
            try (Epoch _ = window.lockForRecovery(0)) {
              assertThat(window.getLong(0, 0)).isEqualTo(7);
            }
          }
        });
  }

  @OnEveryFabric
  @Tag("R3")
  void aRankThatHasClosedIsNeitherLiveNorFailed(Fabric fabric) {
    fabric.run(
        5,
        world -> {
          if (world.rank() != 2) {
            var left = new CompletableFuture<Integer>();
            world.onLeave(left::complete);
            assertThat(left.get()).isEqualTo(2);
            assertThat(world.liveRanks()).containsExactly(0, 1, 3, 4);
            assertThat(world.failedRanks()).isEmpty();
            assertThat(world.shrink().group()).isEqualTo(Group.of(0, 1, 3, 4));
          }
        });
  }

  @OnEveryFabric
  @Tag("R4")
  void revokeEndsWaitingAndLaterCallsButNoWindow(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Communicator copy = world.dup();
          try (Window window = copy.allocateWindow(8)) {
            world.barrier();
            switch (world.rank()) {
              case 0 ->
                  assertFails(ErrorClass.REVOKED, () -> copy.receive(1, 0, MemorySegment.NULL));
              case 1 -> assertFails(ErrorClass.REVOKED, copy::barrier);
              default -> copy.revoke();
            }
            assertFails(ErrorClass.REVOKED, () -> copy.send(0, 0, MemorySegment.NULL));
            assertFails(ErrorClass.REVOKED, copy::dup);
            window.fence();
            window.accumulateLong(0, 0, 1, Op.SUM);
            window.fence();
            assertThat(window.getLong(0, 0)).isEqualTo(3);
            window.fence();
            assertThat(copy.shrink().allReduce(1L, Op.SUM)).isEqualTo(3);
          }
        });
  }

  @OnEveryFabric
  @Tag("R5")
  void agreeGivesAllTheAndOfTheSurvivorsFlags(Fabric fabric) {
    fabric.run(
        5,
        world -> {
          assertThat(world.agree(~(1L << world.rank()))).isEqualTo(~0b11111L);
          assertFails(
              ErrorClass.NOT_SAME, world.rank() == 3 ? world::shrink : () -> world.agree(0));
          if (survives(world, 0)) {
            assertThat(world.agree(~(1L << world.rank()))).isEqualTo(~0b11110L);
          }
        });
  }

  @OnEveryFabric
  @Tag("R6")
  void theSurvivorsMoveTheirDataToANewWindow(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          Window old = world.allocateWindow(8);
          try (Epoch _ = old.lock(LockType.EXCLUSIVE, world.rank())) {
            old.putLong(world.rank(), 0, 10L + world.rank());
          }
          if (survives(world, 1)) {
            Communicator rest = world.shrink();
            assertThat(rest.group()).isEqualTo(Group.of(0, 2, 3));
            int next = rest.group().worldRank((rest.rank() + 1) % 3);
            try (Window window = rest.allocateWindow(8);
                Epoch _ = old.lock(LockType.SHARED, next)) {
              window.fence();
              window.accumulateLong(0, 0, old.getLong(next, 0), Op.SUM);
              window.fence();
              assertThat(window.getLong(0, 0)).isEqualTo(10 + 12 + 13);
            }
          }
        });
  }

  @OnEveryFabric
  @Tag("R7")
  void ifNobodyComesAllAreToldAndCanStillShrink(Fabric fabric) {
    fabric
        .with(builder -> builder.joinTimeout(Duration.ofSeconds(1)))
        .run(
            3,
            world -> {
              assertThat(world.replaceFailed().group()).isEqualTo(world.group());
              if (survives(world, 2)) {
                assertFails(ErrorClass.TIMEOUT, world::replaceFailed);
                assertThat(world.shrink().size()).isEqualTo(2);
              }
            });
  }

  @OnEveryFabric
  @Tag("R8")
  void aJobGrowsByRanksThatCameEarly(Fabric fabric) throws Exception {
    var ranks = new ArrayList<Future<List<Object>>>();
    try (var threads = Executors.newCachedThreadPool()) {
      for (int rank = 3; rank >= 0; rank--) {
        Cluster.Builder builder =
            fabric.settings().apply(Cluster.builder()).rank(rank).size(rank < 2 ? 2 : 4);
        ranks.addFirst(
            threads.submit(() -> growToFour(builder.rendezvous("file:" + folder.resolve("job")))));
      }
      for (int rank = 0; rank < 4; rank++) {
        assertThat(ranks.get(rank).get()).containsExactly(rank, rank >= 2, (rank + 3L) % 4);
      }
    }
  }

  private static List<Object> growToFour(Cluster.Builder builder) {
    try (Cluster cluster = builder.join()) {
      Communicator all = cluster.world();
      if (!cluster.joinedLate()) {
        assertFails(ErrorClass.ARG, () -> cluster.world().grow(1));
        all = all.grow(4);
      }
      int next = (all.rank() + 1) % 4;
      try (Window window = all.allocateWindow(8)) {
        window.post(Group.of((all.rank() + 3) % 4));
        try (Epoch _ = window.start(Group.of(next))) {
          window.putLong(next, 0, all.rank());
        }
        window.await();
        try (Epoch _ = window.lock(LockType.SHARED, all.rank())) {
          return List.of(all.rank(), cluster.joinedLate(), window.getLong(all.rank(), 0));
        }
      }
    }
  }

  /** Ends one rank without a word, as a crash does, once all have come here. */
  private static boolean survives(Communicator world, int victim) {
    Communicator alone = world.split(world.rank(), 0);
    if (world.rank() != victim) {
      world.send(victim, 0, MemorySegment.NULL);
      return true;
    }
    for (int others = world.size() - 1; others > 0; others--) {
      world.receive(Communicator.ANY_SOURCE, 0, MemorySegment.NULL);
    }
    assertFails(ErrorClass.PROC_FAILED, () -> alone.abort(1));
    return false;
  }

  private static void assertFails(ErrorClass expected, Runnable call) {
    assertThatExceptionOfType(RmaException.class)
        .isThrownBy(call::run)
        .satisfies(e -> assertThat(e.errorClass()).as(e.getMessage()).isEqualTo(expected));
  }
}
