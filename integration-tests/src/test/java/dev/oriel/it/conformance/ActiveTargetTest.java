package dev.oriel.it.conformance;

import static dev.oriel.Assertion.NO_CHECK;
import static dev.oriel.Assertion.NO_PRECEDE;
import static dev.oriel.Assertion.NO_PUT;
import static dev.oriel.Assertion.NO_STORE;
import static dev.oriel.Assertion.NO_SUCCEED;
import static dev.oriel.Datatype.LONG;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.createLongs;
import static dev.oriel.it.conformance.Fixtures.heapCopy;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.longsOf;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.setLong;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.until;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;

/** Fences, and post, start, complete and wait. */
@RanksOnly("fences and posts")
class ActiveTargetTest {
  private final Blocking blocking = new Blocking();

  @OnEveryFabric
  @Tag("F1")
  @Tag("Q1")
  @Tag("U1")
  void aFenceCompletesEveryRanksOperationsAtBothEnds(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          for (Backing backing : Backing.values()) {
            Backing.Exposed exposed = backing.expose(world, 16);
            Window window = exposed.window();
            int right = (world.rank() + 1) % 4;
            window.fence();
            for (long round = 1; round <= 5; round++) {
              exposed.memory().set(JAVA_LONG_UNALIGNED, 8, round + 10L * world.rank());
              window.fence();
              long[] theirs = {0};
              window.get(right, exposed.at(right, 8), theirs);
              for (int rank = 0; rank < 4; rank++) {
                window.accumulateLong(rank, exposed.at(rank, 0), 1, Op.SUM);
              }
              window.fence();
              assertThat(exposed.memory().get(JAVA_LONG_UNALIGNED, 0)).isEqualTo(4 * round);
              assertThat(theirs).containsExactly(round + 10L * right);
            }
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("P5")
  @Tag("F2")
  @Tag("X3")
  void aFenceWithNoPrecedeStillWaitsForTheTarget(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 0) {
            blocking.run(
                () -> {
                  window.fence(NO_PRECEDE);
                  window.accumulateLong(1, 0, 1, Op.SUM);
                  window.fence();
                });
          } else {
            blocking.awaitParked();
            setLong(window, 0, 100);
            window.fence(NO_PRECEDE);
            window.fence();
            assertThat(longAt(window, 0)).isEqualTo(101);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P6")
  @Tag("F1")
  void whatWasSentBeforeAFenceHasArrivedAfterIt(Fabric fabric) {
    int bytes = 8 << 20;
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow((long) bytes * world.rank());
          for (int round = 0; round < 3; round++) {
            MemorySegment data = noise(bytes, round);
            window.fence();
            if (world.rank() == 0 && round < 2) {
              window.put(1, 0, data);
            } else if (world.rank() == 0) {
              window.accumulate(1, 0, data, LONG, Op.REPLACE);
            }
            window.fence();
            if (world.rank() == 1) {
              assertBytes(window.memory(), data);
            }
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("X1")
  @Tag("X2")
  @Tag("X3")
  @Tag("X4")
  @Tag("X7")
  void trueAssertionsOnFencesChangeNoResult(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          int peer = 1 - world.rank();
          window.fence(NO_PRECEDE, NO_STORE);
          window.putLong(peer, 0, 5 + peer);
          window.fence(NO_STORE, NO_PUT);
          long[] back = {0};
          window.get(peer, 0, back);
          window.fence(NO_SUCCEED);
          assertThat(back).containsExactly(5 + peer);
          refused(ErrorClass.RMA_SYNC, () -> window.putLong(peer, 0, 0));
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("X1")
  @Tag("X2")
  @Tag("X5")
  @Tag("X7")
  void anEpochWithNoCheckDoesNotUpsetTheMatchingOfTheNext(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 0) {
            hear(world, 1);
            try (Epoch _ = window.start(Group.of(1), NO_CHECK)) {
              window.putLong(1, 0, 1);
            }
            blocking.run(
                () -> {
                  try (Epoch _ = window.start(Group.of(1))) {
                    assertThat(window.getLong(1, 0)).isEqualTo(2);
                  }
                });
          } else {
            window.post(Group.of(0), NO_CHECK, NO_STORE);
            tell(world, 0);
            window.await();
            assertThat(longAt(window, 0)).isEqualTo(1);
            blocking.awaitParked();
            setLong(window, 0, 2);
            window.post(Group.of(0), NO_PUT);
            window.await();
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P3")
  @Tag("G1")
  void emptyGroupsStillOpenEpochs(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window window = world.allocateWindow(8);
          window.start(Group.EMPTY);
          refused(ErrorClass.RMA_SYNC, () -> window.putLong(0, 0, 1));
          window.complete();
          window.post(Group.EMPTY);
          window.await();
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("G1")
  @Tag("G2")
  @Tag("Q2")
  @Tag("E2")
  @Tag("E12")
  @Tag("U1")
  void exposureAndAccessOverlapRoundAfterRound(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(16);
          int own = world.rank();
          int left = (own + 2) % 3;
          int right = (own + 1) % 3;
          for (long round = 1; round <= 20; round++) {
            window.post(Group.of(left, own));
            try (Epoch _ = window.start(Group.of(own, right))) {
              window.putLong(right, 0, round);
              window.putLong(own, 8, -round);
              refused(ErrorClass.RMA_SYNC, () -> window.putLong(left, 0, 0));
            }
            window.await();
            assertThat(longsOf(window)).containsExactly(round, -round);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P4")
  @Tag("G2")
  void aPostFromAnotherPeerDoesNotReleaseAStart(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 0) {
            hear(world, 2);
            blocking.run(
                () -> {
                  try (Epoch _ = window.start(Group.of(1))) {
                    window.putLong(1, 0, 7);
                  }
                  try (Epoch _ = window.start(Group.of(2))) {
                    window.putLong(2, 0, 8);
                  }
                });
          } else {
            if (world.rank() == 1) {
              blocking.awaitParked();
              setLong(window, 0, 1);
            }
            window.post(Group.of(0));
            if (world.rank() == 2) {
              tell(world, 0);
            }
            window.await();
            assertThat(longAt(window, 0)).isEqualTo(6 + world.rank());
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("G3")
  @Tag("Q2")
  void completeNeedsNoCallByTheTargetsAndTellsThoseSentNothing(Fabric fabric) {
    var completed = new AtomicBoolean();
    fabric.run(
        3,
        world -> {
          Window window = createLongs(world, 40_000);
          MemorySegment data = noise(320_000, 1);
          if (world.rank() == 0) {
            MemorySegment source = heapCopy(data);
            try (Epoch _ = window.start(Group.of(1, 2))) {
              window.put(1, 0, source);
            }
            source.fill((byte) 0);
            completed.set(true);
          } else {
            window.post(Group.of(0));
            until(completed::get);
            window.await();
            assertBytes(window.memory(), world.rank() == 1 ? data : zeros(320_000));
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("G4")
  @Tag("E5")
  void testTurnsTrueOnlyOnceEveryOriginHasCompleted(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(8);
          if (world.rank() == 0) {
            window.post(Group.of(1, 2));
            hear(world, 1);
            assertThat(window.test()).isFalse();
            assertThat(window.test()).isFalse();
            tell(world, 2);
            until(window::test);
            assertThat(longAt(window, 0)).isEqualTo(3);
            refused(ErrorClass.RMA_SYNC, () -> window.test());
          } else {
            if (world.rank() == 2) {
              hear(world, 0);
            }
            try (Epoch _ = window.start(Group.of(0))) {
              window.accumulateLong(0, 0, world.rank(), Op.SUM);
            }
            if (world.rank() == 1) {
              tell(world, 0);
            }
          }
          window.free();
        });
  }
}
