package dev.oriel.runtime;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.memory.Interleavings;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Races too narrow for a seed to find: a thread of rank 0 sees that quick locks are allowed, and
 * sets the bit long after that has ended. Times are in ticks of 50 ms.
 */
class SimulatedQuickLocksTest {
  @Test
  void aLateQuickLockDoesNotMakeAnotherThreadsEpochStale() {
    tell(
        story -> {
          if (story.rank() == 1) {
            hold(story, 1, 3, () -> story.window().lock(EXCLUSIVE, 0));
            return;
          }
          spawn(story, Map.of(1, 4), () -> hold(story, 0, 9, () -> story.window().lock(SHARED, 0)));
          hold(story, 2, 5, () -> story.window().lock(SHARED, 0));
          at(story, 10);
          assertThat(story.read(0)).isZero();
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4})
  void lockAllDoesNotTakeALateQuickLockForItsOwn(int point) {
    tell(
        story -> {
          if (story.rank() == 1) {
            assertLockedAt(story, 7);
            return;
          }
          spawn(
              story,
              Map.of(1, 2, 2, 5),
              () -> hold(story, 0, 9, () -> story.window().lock(EXCLUSIVE, 0)));
          spawn(story, Map.of(point, 3), () -> hold(story, 1, 9, story.window()::lockAll));
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 6, 7})
  void anAdoptedQuickUnlockDoesNotClearALateQuickLock(int point) {
    tell(
        story -> {
          if (story.rank() == 1) {
            assertLockedAt(story, 8);
            return;
          }
          story.window().lock(EXCLUSIVE, 0);
          spawn(
              story,
              Map.of(1, 4, 2, 6),
              () -> hold(story, 0, 9, () -> story.window().lock(EXCLUSIVE, 0)));
          at(story, 1);
          spawn(story, Map.of(1, 3, point, 5), () -> story.window().unlock(0));
          at(story, 2);
          story.window().flushAll();
        });
  }

  private static void tell(Consumer<Story> script) {
    Story.tell(
        new Simulation(1, 2, Fabric.SHARED_MEMORY),
        story -> {
          // The end of an ordinary lock allows quick ones.
          story.simulation().sleep(Duration.ofMillis(200L * story.rank()));
          story.read(0);
          at(story, 0);
          script.accept(story);
          at(story, 12);
        });
  }

  /** Starts a thread that stops only at these of its switch points, each until a tick. */
  private static void spawn(Story story, Map<Integer, Integer> stops, Runnable task) {
    int[] points = {0};
    Runnable stop = () -> at(story, stops.getOrDefault(++points[0], 0));
    story.simulation().spawn(0, () -> ScopedValue.where(Interleavings.SWITCH, stop).run(task));
  }

  /** Holds a lock between two ticks, unless another thread's epoch forbids it. */
  private static void hold(Story story, int from, int until, Supplier<Epoch> lock) {
    at(story, from);
    try (Epoch _ = lock.get()) {
      at(story, until);
    } catch (RmaException e) {
      assertThat(e.errorClass()).isEqualTo(ErrorClass.RMA_SYNC);
    }
  }

  private static void assertLockedAt(Story story, int tick) {
    at(story, tick);
    assertThat(story.window().tryLock(EXCLUSIVE, 0, Duration.ZERO)).isEmpty();
  }

  private static void at(Story story, int tick) {
    Duration left = Duration.ofMillis(1_000 + 50L * tick).minus(story.simulation().now());
    if (left.isPositive()) {
      story.simulation().sleep(left);
    }
  }
}
