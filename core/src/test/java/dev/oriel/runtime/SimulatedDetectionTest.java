package dev.oriel.runtime;

import static dev.oriel.ErrorClass.LOCK_POISONED;
import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.runtime.Story.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Messages;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who is declared failed, how soon, and what the others then see. The timeout is 30 s. */
class SimulatedDetectionTest {
  @Test
  void aPauseBelowTheTimeoutAccusesNobody() {
    Story.tell(
        3,
        story -> {
          story.at(1);
          if (story.rank() == 0) {
            story.simulation().pause(1, Duration.ofSeconds(28));
          }
          story.at(70);
          assertThat(story.world().failedRanks()).isEmpty();
          story.world().barrier();
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSaturatedLinkAccusesNobody(boolean bothWays) {
    int bytes = 1 << 20;
    Simulation.seeds(3)
        .forEach(
            seed -> {
              // One frame takes longer than the timeout, and heartbeats queue behind four.
              var simulation = new Simulation(seed, 2).limitRate(8_000);
              simulation.run(
                  world -> {
                    try (Window window = world.allocateWindow(bytes)) {
                      window.fence();
                      boolean sends = bothWays || world.rank() == 0;
                      if (sends) {
                        window.put(
                            1 - world.rank(), 0, Arena.ofAuto().allocate(bytes).fill((byte) 7));
                      }
                      window.fence();
                      assertThat(simulation.now()).isGreaterThan(Duration.ofMinutes(2));
                      assertThat(window.memory().asByteBuffer().get(bytes - 1))
                          .isEqualTo((byte) (bothWays || !sends ? 7 : 0));
                      assertThat(world.failedRanks()).isEmpty();
                      window.free();
                    }
                  });
            });
  }

  @Test
  void aPauseOfTheWholeJobAccusesNobody() {
    Story.tell(
        3,
        story -> {
          story.at(1);
          story.simulation().pause(story.rank(), Duration.ofSeconds(100));
          story.at(140);
          assertThat(story.world().failedRanks()).isEmpty();
          story.world().barrier();
        });
  }

  @Test
  void aRankPausedAboveTheTimeoutIsToldWhyAndChangesNothing() {
    Story.tell(
        3,
        story -> {
          var window = story.window();
          if (story.rank() == 1) {
            story.holdAndPut(0, 42);
            story.simulation().pause(1, Duration.ofSeconds(40));
            story.at(1);
            assertFails(
                PROC_FAILED,
                "this rank has been declared failed",
                () -> {
                  window.putLong(0, 0, 13);
                  window.flush(0);
                });
            assertFails(PROC_FAILED, "heard nothing from it for 30.0 s", story.world()::barrier);
          } else {
            story.at(1);
            assertFails(LOCK_POISONED, "rank 1 has failed", () -> story.read(0));
            assertThat(story.seconds()).isBetween(34.0, 35.5);
            story.at(45);
            assertThat(story.world().failedRanks()).containsExactly(1);
            assertThat(window.memory().asByteBuffer().get(0))
                .isEqualTo((byte) (story.rank() == 0 ? 42 : 0));
          }
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"lock", "lockAll", "start"})
  void closingAnEpochOnARankThatWasDeclaredFailedThrows(String call) {
    Story.tell(
        2,
        story -> {
          var window = story.window();
          if (story.rank() == 0) {
            window.post(Group.of(1));
            story.at(50);
            return;
          }
          Epoch epoch =
              switch (call) {
                case "lock" -> window.lock(LockType.EXCLUSIVE, 0);
                case "lockAll" -> window.lockAll();
                default -> window.start(Group.of(0));
              };
          window.putLong(0, 0, 42);
          story.simulation().pause(1, Duration.ofSeconds(40));
          story.at(41);
          assertFails(PROC_FAILED, "this rank has been declared failed", epoch::close);
        });
  }

  @Test
  void rankZeroDiesLikeAnyOtherAndAllKnowWithinASecond() {
    Story.tell(
        9,
        story -> {
          story.crashAt(1, 0);
          story.at(2);
          assertThat(story.world().failedRanks()).containsExactly(0);
          assertFails(PROC_FAILED, "rank 0 has failed", () -> story.read(0));
          // This needs links that did not exist while rank 0 lived.
          for (int target = 1; target < 9; target++) {
            assertThat(story.read(target)).isZero();
          }
          story.window().free();
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {2, Messages.ANY_SOURCE})
  void aWaitForASignalEndsWhenItsSourceDies(int source) {
    Story.tell(
        3,
        story -> {
          if (story.rank() == 0) {
            assertFails(
                PROC_FAILED, "rank 2 has failed", () -> story.window().awaitSignal(source, 0, 1));
            assertThat(story.seconds()).isBetween(1.0, 2.0);
          } else {
            story.crashAt(1, 2);
            story.at(3);
          }
        });
  }

  enum Collective {
    BARRIER(story -> story.world().barrier()),
    BROADCAST_FROM_THE_DEAD(story -> story.world().broadcast(3, 1)),
    ALL_REDUCE(story -> story.world().allReduce(1L, Op.SUM)),
    ALL_GATHER(story -> story.world().allGather(1)),
    DUP(story -> story.world().dup()),
    NEW_WINDOW(story -> story.world().allocateWindow(8)),
    FENCE(story -> story.window().fence());

    @SuppressWarnings("ImmutableEnumChecker")
    final Consumer<Story> call;

    Collective(Consumer<Story> call) {
      this.call = call;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCollectiveFailsOnEverySurvivorWhetherItWaitedOrComesLater(Collective collective) {
    Story.tell(
        6,
        story -> {
          if (story.rank() == 3 || story.rank() == 4) {
            story.crashAt(1, 3);
            story.at(3);
          }
          assertFails(PROC_FAILED, "rank 3 has failed", () -> collective.call.accept(story));
          assertThat(story.seconds()).isLessThan(story.rank() == 4 ? 4 : 2);
          assertFails(PROC_FAILED, "rank 3 has failed", () -> collective.call.accept(story));
          assertThat(story.read(0)).isZero();
        });
  }

  @Test
  void aCommunicatorWithoutTheFailedRankGoesOn() {
    Story.tell(
        4,
        story -> {
          Communicator half = story.world().split(story.rank() % 2, 0);
          story.crashAt(1, 3);
          story.at(2);
          if (story.rank() == 1) {
            assertThat(half.failedRanks()).containsExactly(1);
            assertFails(PROC_FAILED, "rank 3", () -> half.receive(1, 0, MemorySegment.NULL));
          } else {
            assertThat(half.failedRanks()).isEmpty();
            assertThat(half.allReduce(1L, Op.SUM)).isEqualTo(2);
          }
        });
  }

  @Test
  void aListenerHearsOnceOfEachFailedMemberAndMayCallOriel() {
    Story.tell(
        5,
        story -> {
          Communicator some = story.world().create(Group.of(0, 3, 4)).orElse(null);
          List<Integer> early = new ArrayList<>();
          List<Integer> late = new ArrayList<>();
          List<Integer> members = new ArrayList<>();
          if (story.rank() == 0) {
            story.world().onFailure(rank -> early.add(rank + (int) story.read(0)));
            some.onFailure(members::add);
          } else if (story.rank() == 4) {
            // Leaving is no failure.
            return;
          }
          story.crashAt(1, 3);
          story.crashAt(2, 1);
          story.at(3);
          if (story.rank() == 0) {
            story.world().onFailure(late::add);
            story.at(4);
            assertThat(early).containsExactly(3, 1);
            assertThat(late).containsExactlyInAnyOrder(3, 1);
            assertThat(members).containsExactly(1);
            assertThat(story.world().failedRanks()).containsExactly(1, 3);
          }
        });
  }
}
