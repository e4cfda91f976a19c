package dev.oriel.runtime;

import static dev.oriel.ErrorClass.LOCK_POISONED;
import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.runtime.Story.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.window.WindowFrames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who goes on when paths are cut or ranks are paused. The timeout is 4 s. */
class SimulatedViewTest {
  /** The minority is given as a mask. Its last rank holds a lock at the majority's first. */
  @ParameterizedTest
  @CsvSource({"3, 4", "3, 1", "4, 12", "4, 6", "7, 7", "12, 3968"})
  void theMinorityStopsBeforeItsLockIsGivenAway(int size, long mask) {
    BitSet minority = BitSet.valueOf(new long[] {mask});
    int owner = minority.nextClearBit(0);
    tell(
        size,
        story -> {
          if (story.rank() == minority.length() - 1) {
            story.holdAndPut(owner, 1);
          }
          story.at(1);
          part(story, minority);
          if (minority.get(story.rank())) {
            assertFails(PROC_FAILED, "cut off from the majority", () -> story.world().agree(0));
            return;
          }
          assertFails(LOCK_POISONED, "exclusive holder", () -> story.read(owner));
          assertThat(minority.stream()).allMatch(story.simulation()::hasStopped);
          assertThat(story.seconds()).isLessThan(7);
          assertThat(story.world().shrink().size()).isEqualTo(size - minority.cardinality());
        });
  }

  /** Rank 3 has paths to its neighbours alone. They keep up its lease, and die just in time. */
  @ParameterizedTest
  @ValueSource(ints = {5, 7})
  void aRankThatOnlyTheDeadHaveHeardStopsBeforeItIsReported(int size) {
    var simulation = simulation(0, size);
    var stoppedWhenReported = new ArrayList<Boolean>();
    simulation.onReport =
        (_, failed) -> {
          if (failed == 3) {
            stoppedWhenReported.add(simulation.hasStopped(3));
          }
        };
    IntStream.range(0, size)
        .filter(rank -> rank < 2 || rank > 4)
        .forEach(rank -> simulation.after(Duration.ofMillis(500), () -> simulation.cut(3, rank)));
    simulation.after(Duration.ofMillis(6500), () -> IntStream.of(2, 4).forEach(simulation::crash));
    simulation.run(
        world -> {
          simulation.sleep(Duration.ofSeconds(1));
          if (world.rank() == 0) {
            dial(simulation, 0, 3);
          }
          simulation.sleep(Duration.ofSeconds(14));
        });
    assertThat(stoppedWhenReported).hasSize(size - 3).containsOnly(true);
  }

  /** Rank 1 sleeps through a partition and the deaths of its neighbours, which only it can see. */
  @Test
  void aShortPauseAndTheExitsOfItsPeersDoNotProlongARanksLease() {
    var simulation = simulation(0, 7);
    simulation.run(
        world -> {
          simulation.sleep(Duration.ofSeconds(1));
          if (world.rank() == 1) {
            IntStream.range(0, 12).forEach(pair -> simulation.cut(pair % 3, 3 + pair % 4));
            IntStream.of(0, 2).forEach(simulation::crash);
            simulation.pause(1, Duration.ofSeconds(3));
            simulation.sleep(Duration.ofMillis(5700));
            assertThat(simulation.hasStopped(1)).isTrue();
          } else {
            simulation.sleep(Duration.ofSeconds(8));
            assertThat(world.failedRanks()).containsExactly(0, 1, 2);
          }
        });
  }

  /** The pause outlasts a handshake's time limit, and strikes at each step of one in turn. */
  @ParameterizedTest
  @CsvSource({"LINKS, 1, 3", "LINKS, 3, 1", "SHARED_MEMORY, 1, 3", "SHARED_MEMORY, 3, 1"})
  void aPauseInAHandshakeCostsNoOtherRank(Fabric fabric, int dialer, int acceptor) {
    var linkedFirst = new AtomicBoolean();
    for (int steps = 0; !linkedFirst.get(); steps++) {
      var simulation = new Simulation(0, 5, fabric).set("ORIEL_FAILURE_TIMEOUT", "400ms");
      var stepsLeft = new AtomicInteger(-1);
      simulation.atEachStep(
          _ -> {
            if (stepsLeft.getAndDecrement() == 0) {
              linkedFirst.set(simulation.node(1).links.isLinked(3));
              simulation.pause(1, Duration.ofMillis(500));
            }
          });
      int step = steps;
      simulation.run(
          world -> {
            simulation.sleep(Duration.ofMillis(15));
            if (world.rank() == dialer) {
              stepsLeft.set(step);
              dial(simulation, dialer, acceptor);
            }
            simulation.sleep(Duration.ofMillis(800));
            assertThat(simulation.log()).as("after a pause at step %d", step).isEmpty();
          });
    }
  }

  @Test
  void withoutTheRuleEverySideGoesOn() {
    Story.tell(
        simulation(0, 5).set("ORIEL_REQUIRE_MAJORITY", false),
        story -> {
          story.at(1);
          part(story, BitSet.valueOf(new long[] {0b00110}));
          boolean few = story.rank() == 1 || story.rank() == 2;
          assertThat(story.world().shrink().allReduce(1L, Op.SUM)).isEqualTo(few ? 2 : 3);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 6})
  void aHostThatLosesSomePathsGoesAndNoOther(int bad) {
    tell(
        7,
        story -> {
          story.at(1);
          story.simulation().cut(bad, 1);
          story.simulation().cut(bad, 5);
          story.at(12);
          assertThat(story.simulation().hasStopped(story.rank())).isEqualTo(story.rank() == bad);
          if (story.rank() != bad) {
            assertThat(story.world().failedRanks()).containsExactly(bad);
            assertThat(story.simulation().log()).hasSize(6);
          }
        });
  }

  @Test
  void aRankThatWakesWithoutAMajorityTakesNoLockThoughTheOthersHaveExited() {
    tell(
        3,
        story -> {
          story.read(story.rank());
          story.at(1);
          if (story.rank() == 0) {
            part(story, BitSet.valueOf(new long[] {1}));
            story.simulation().pause(0, Duration.ofSeconds(20));
            story.at(2);
            story.at(22);
            assertFails(PROC_FAILED, "cut off from the majority", () -> story.read(0));
            assertThat(story.world().failedRanks()).isEmpty();
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 9})
  void aRankWithoutDescriptorsWaitsOrElseStopsItself(int seconds) {
    tell(
        12,
        story -> {
          story.at(1);
          if (story.rank() == 3) {
            story.simulation().network(3).withoutDescriptorsUntil = (1 + seconds) * 1_000_000_000L;
            try {
              assertThat(story.read(8)).isZero();
            } catch (RmaException e) {
              assertThat(seconds).as(e.getMessage()).isGreaterThan(4);
            }
          }
          story.at(12);
          assertThat(IntStream.of(story.world().failedRanks())).isSubsetOf(3);
        });
  }

  /** The accumulate holds up the only link between the two ranks that make the majority. */
  @Test
  void aRankThatStopsInAnAccumulateCostsNoOther() {
    tellAfterRankOneStopsInAnAccumulate(
        story -> {
          if (story.rank() == 2) {
            try (Epoch _ = story.window().lock(LockType.SHARED, 0)) {
              assertFails(
                  PROC_FAILED, "rank 1 has stopped", () -> story.window().fetchAndAdd(0, 0, 1));
            }
          }
          assertThat(story.world().shrink().size()).isEqualTo(2);
        });
  }

  @Test
  void anExposureEpochThatLacksAnUpdateForThatReasonSaysSo() {
    tellAfterRankOneStopsInAnAccumulate(
        story -> {
          Window window = story.window();
          if (story.rank() == 0) {
            window.post(Group.of(2));
            assertFails(PROC_FAILED, "rank 1 has stopped", window::await);
            story.at(12);
            window.post(Group.of(2));
            window.await();
          } else {
            try (Epoch _ = window.start(Group.of(0))) {
              window.accumulateLong(0, 0, 1, Op.SUM);
            }
            window.start(Group.of(0));
            assertFails(
                PROC_FAILED,
                "rank 1 has stopped",
                () -> {
                  window.complete();
                  window.close();
                });
          }
        });
  }

  @Test
  void aPartOfTheJobCannotAdmitRanks() {
    tell(
        4,
        story -> {
          Communicator half = story.world().split(story.rank() % 2, 0);
          assertFails(ErrorClass.COMM, "lacks world rank", () -> half.grow(3));
          story.world().barrier();
        });
  }

  @Test
  void aThousandRanksShrinkOnLogarithmicLinks() {
    int size = 1024;
    var simulation = new Simulation(1, size);
    var victims = BitSet.valueOf(new long[] {0b1011, 0, 0, 1});
    simulation.run(
        world -> {
          assertThat(world.agree(-1)).isEqualTo(-1);
          if (victims.get(world.rank())) {
            int rank = world.rank();
            simulation.after(Duration.ZERO, () -> simulation.crash(rank));
            simulation.sleep(Duration.ofSeconds(1));
          }
          Communicator rest = world.shrink();
          assertThat(rest.group()).isEqualTo(world.group().exclude(victims.stream().toArray()));
          assertThat(rest.agree(world.rank() == size - 1 ? 5 : 7)).isEqualTo(5);
          assertThat(simulation.linkCount(world.rank())).isLessThanOrEqualTo(4 * 10);
        });
  }

  private static Simulation simulation(long seed, int size) {
    return new Simulation(seed, size).set("ORIEL_FAILURE_TIMEOUT", "4s");
  }

  private static void tell(int size, Consumer<Story> story) {
    Simulation.seeds(2).forEach(seed -> Story.tell(simulation(seed, size), story));
  }

  /** Rank 1 maps the part of rank 0, which rank 2 reaches over a link. */
  private static void tellAfterRankOneStopsInAnAccumulate(Consumer<Story> rest) {
    var simulation = new Simulation(0, 3, Fabric.SHARED_MEMORY).set("ORIEL_FAILURE_TIMEOUT", "4s");
    simulation.useSockets(2).endsStoppedRanks = true;
    Story.tell(
        simulation,
        story -> {
          story.at(1);
          if (story.rank() == 1) {
            var frames = (WindowFrames) simulation.node(1).contexts.get(story.window().handle());
            assertThat(frames.window().origin.access(0).part().stripes().tryLock(0)).isTrue();
            simulation.pause(1, Duration.ofHours(1));
          }
          story.at(2);
          rest.accept(story);
        });
  }

  private static void dial(Simulation simulation, int from, int to) {
    Node node = simulation.node(from);
    node.engine.locked(() -> node.links.peer(to));
  }

  private static void part(Story story, BitSet side) {
    for (int other = 0; other < story.world().size(); other++) {
      if (side.get(other) != side.get(story.rank())) {
        story.simulation().cut(story.rank(), other);
      }
    }
  }
}
