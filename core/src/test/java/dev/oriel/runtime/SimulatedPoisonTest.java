package dev.oriel.runtime;

import static dev.oriel.ErrorClass.LOCK_POISONED;
import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.ErrorClass.RMA_SYNC;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.runtime.Story.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Window;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rank 3 dies with a lock on part 0. The parameter is the rank that then acts. */
class SimulatedPoisonTest {
  private static final String WHY = "rank 3 has failed";

  private static void afterPoisoning(int actor, Consumer<Story> action) {
    Story.tell(
        4,
        story -> {
          if (story.rank() == 3) {
            story.holdAndPut(0, 42);
          }
          story.crashAt(1, 3);
          story.at(2);
          if (story.rank() == actor) {
            action.accept(story);
          }
        });
  }

  private static void repair(Window window, long expected) {
    try (Epoch _ = window.lockForRecovery(0)) {
      assertThat(window.getLong(0, 0)).isEqualTo(expected);
      window.putLong(0, 0, 7);
      window.markRepaired(0);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void nothingIsAppliedUntilThePartIsRepaired(int actor) {
    afterPoisoning(
        actor,
        story -> {
          Window window = story.window();
          for (var type : LockType.values()) {
            assertFails(
                LOCK_POISONED,
                WHY,
                () -> {
                  try (Epoch _ = window.lock(type, 0)) {
                    window.putLong(0, 0, 13);
                  }
                });
            assertFails(LOCK_POISONED, WHY, () -> window.tryLock(type, 0, Duration.ofSeconds(1)));
          }
          repair(window, 42);
          assertThat(story.read(0)).isEqualTo(7);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void onlyARecoveryThatIsMarkedClearsThePoison(int actor) {
    afterPoisoning(
        actor,
        story -> {
          Window window = story.window();
          window.lockForRecovery(0).close();
          assertFails(LOCK_POISONED, WHY, () -> story.read(0));
          assertFails(RMA_SYNC, "not locked", () -> window.markRepaired(0));
          try (Epoch _ = window.lock(EXCLUSIVE, 2)) {
            assertFails(RMA_SYNC, "not locked for recovery", () -> window.markRepaired(2));
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void lockAllSkipsThePoisonedAndTheFailedPart(int actor) {
    afterPoisoning(
        actor,
        story -> {
          Window window = story.window();
          try (Epoch _ = window.lockAll()) {
            assertFails(
                LOCK_POISONED,
                WHY,
                () -> {
                  window.putLong(0, 0, 13);
                  window.flush(0);
                });
            assertFails(PROC_FAILED, WHY, () -> window.putLong(3, 0, 13));
            window.putLong(2, 0, 5);
            window.flushAll();
          }
          assertThat(story.read(2)).isEqualTo(5);
          repair(window, 42);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aRepairerThatDiesLeavesThePartPoisoned(int actor) {
    Story.tell(
        4,
        story -> {
          Window window = story.window();
          if (story.rank() == 3) {
            story.holdAndPut(0, 42);
          }
          story.crashAt(1, 3);
          if (story.rank() == 2) {
            window.lockForRecovery(0);
            window.markRepaired(0);
            window.flush(0);
          }
          story.crashAt(2, 2);
          if (story.rank() == actor) {
            assertFails(LOCK_POISONED, "has failed", () -> story.read(0));
            repair(window, 42);
            assertThat(story.read(0)).isEqualTo(7);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aSharedHolderOrAWaiterPoisonsNothing(int actor) {
    Story.tell(
        4,
        story -> {
          Window window = story.window();
          if (story.rank() == 3) {
            window.lock(SHARED, 0);
            window.putLong(0, 0, 42);
            window.flush(0);
          }
          story.at(1);
          if (story.rank() == 2) {
            story.holdAndPut(0, 13);
          }
          story.crashAt(2, 2);
          story.crashAt(3, 3);
          if (story.rank() == actor) {
            assertThat(story.read(0)).isEqualTo(42);
          }
        });
  }
}
