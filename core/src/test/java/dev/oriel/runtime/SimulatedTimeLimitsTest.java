package dev.oriel.runtime;

import static dev.oriel.ErrorClass.RMA_SYNC;
import static dev.oriel.ErrorClass.TIMEOUT;
import static dev.oriel.ErrorClass.WIN;
import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.runtime.Story.assertFails;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Assertion;
import dev.oriel.Epoch;
import dev.oriel.Group;
import dev.oriel.Request;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a call leaves behind when its time runs out. */
class SimulatedTimeLimitsTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  /** Rank 2 holds part 0, with 42 in it, until second 5. The actor begins at second 1. */
  private static void behindAHolder(int actor, Consumer<Story> action) {
    Story.tell(
        3,
        story -> {
          story.window().setTimeLimit(SECOND);
          if (story.rank() == 2) {
            story.holdAndPut(0, 42);
            story.at(5);
            story.window().unlock(0);
          } else if (story.rank() == actor) {
            story.at(1);
            action.accept(story);
          }
          story.at(8);
          assertThat(story.read(0)).isEqualTo(42);
          story.window().free();
        });
  }

  private static void assertTimesOut(Story story, String what, Runnable call) {
    double start = story.seconds();
    assertFails(TIMEOUT, what, call);
    assertThat(story.seconds() - start).isBetween(1.0, 1.1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void tryLockGivesUpOnTimeAndLeavesNoEpoch(int actor) {
    behindAHolder(
        actor,
        story -> {
          Window window = story.window();
          assertThat(window.tryLock(SHARED, 0, Duration.ZERO)).isEmpty();
          assertThat(window.tryLock(EXCLUSIVE, 0, Duration.ofSeconds(2))).isEmpty();
          assertThat(story.seconds()).isBetween(3.0, 3.1);
          assertFails(RMA_SYNC, "not locked", () -> window.unlock(0));
          window.tryLock(EXCLUSIVE, 0, Duration.ofSeconds(9)).orElseThrow().close();
          assertThat(story.seconds()).isBetween(5.0, 5.1);
          window.tryLock(EXCLUSIVE, 0, Duration.ZERO).orElseThrow().close();
        });
  }

  @Test
  void tryLockCountsTheWaitForAnEarlierLazyLock() {
    behindAHolder(
        1,
        story -> {
          Window window = story.window();
          window.lockLazily(SHARED, 0);
          assertThat(window.tryLock(SHARED, 2, Duration.ofSeconds(2))).isEmpty();
          assertThat(story.seconds()).isBetween(3.0, 3.1);
          window.tryLock(SHARED, 2, Duration.ofSeconds(9)).orElseThrow().close();
          window.unlock(0);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"start", "flushAll", "awaitAll"})
  void theLimitIsForAllTheWaitsOfACall(String call) {
    Story.tell(
        3,
        story -> {
          Window window = story.window();
          story.at(1);
          if (story.rank() > 0) {
            story.simulation().sleep(Duration.ofMillis(100));
            window.post(Group.of(0));
            window.await();
            return;
          }
          // Each is less than the limit later than the one before.
          story.simulation().pause(1, Duration.ofMillis(700));
          story.simulation().pause(2, Duration.ofMillis(1400));
          window.setTimeLimit(SECOND);
          if (call.equals("start")) {
            assertTimesOut(story, "a post by ranks [2]", () -> window.start(Group.of(1, 2)));
          } else {
            try (Epoch _ = window.lockAll(Assertion.NO_CHECK)) {
              Request one = window.rget(1, 0, MemorySegment.ofArray(new long[1]));
              Request two = window.rget(2, 0, MemorySegment.ofArray(new long[1]));
              assertTimesOut(
                  story,
                  "rank 2",
                  call.equals("flushAll") ? window::flushAll : () -> Request.awaitAll(one, two));
            }
          }
          window.start(Group.of(1, 2)).close();
        });
  }

  @Test
  void aLockGrantedAfterTryLockGaveUpIsReleased() {
    Story.tell(
        3,
        story -> {
          story.at(1);
          if (story.rank() == 1) {
            story.simulation().pause(0, Duration.ofSeconds(4));
            assertThat(story.window().tryLock(EXCLUSIVE, 0, SECOND)).isEmpty();
            assertThat(story.seconds()).isLessThan(3.1);
          }
          story.at(6);
          assertThat(story.read(0)).isZero();
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void locksThatWaitLeaveNoEpoch(int actor) {
    behindAHolder(
        actor,
        story -> {
          Window window = story.window();
          assertTimesOut(story, "the lock on rank 0", () -> window.lock(EXCLUSIVE, 0));
          assertTimesOut(story, "the lock on rank 0", window::lockAll);
          assertTimesOut(story, "the lock on rank 0", () -> window.lockForRecovery(0));
          assertFails(RMA_SYNC, "no access epoch is open", window::flushAll);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnlockEndsItsEpochAndLeavesTheQueue(boolean all) {
    behindAHolder(
        1,
        story -> {
          Window window = story.window();
          long[] result = {-1};
          Epoch epoch = all ? window.lockAll(Assertion.NO_CHECK) : window.lockLazily(EXCLUSIVE, 0);
          window.get(0, 0, result);
          window.putLong(0, 0, 13);
          assertTimesOut(story, "the lock on rank 0", epoch::close);
          assertFails(RMA_SYNC, "no access epoch is open", window::flushAll);
          story.at(6);
          assertThat(result).containsExactly(-1);
        });
  }

  @Test
  void aFlushAFetchAndARequestKeepTheirEpochAndCanBeAwaitedAgain() {
    behindAHolder(
        1,
        story -> {
          Window window = story.window();
          long[] result = {-1};
          try (Epoch _ = window.lockLazily(EXCLUSIVE, 0)) {
            Request request = window.rget(0, 0, MemorySegment.ofArray(result));
            assertTimesOut(story, "the lock on rank 0", () -> window.flush(0));
            assertTimesOut(story, "the lock on rank 0", () -> window.fetchAndAdd(0, 8, 1));
            assertTimesOut(story, "request", request::await);
            story.at(6);
            request.await();
            assertThat(result).containsExactly(42);
            assertThat(window.getLong(0, 8)).isOne();
          }
        });
  }

  @Test
  void aFenceCanBeCalledAgain() {
    Story.tell(
        3,
        story -> {
          Window window = story.window();
          window.fence();
          window.putLong((story.rank() + 1) % 3, 0, 42);
          if (story.rank() == 0) {
            story.at(3);
          } else {
            window.setTimeLimit(SECOND);
            assertTimesOut(story, "rank 0", window::fence);
            window.setTimeLimit(Duration.ofSeconds(9));
          }
          window.fence();
          assertThat(window.memory().get(JAVA_LONG, 0)).isEqualTo(42);
          window.fence();
        });
  }

  @Test
  void startAndAwaitCanBeCalledAgain() {
    Story.tell(
        3,
        story -> {
          Window window = story.window();
          window.setTimeLimit(SECOND);
          if (story.rank() == 0) {
            assertTimesOut(story, "a post by ranks [2]", () -> window.start(Group.of(1, 2)));
            story.at(3);
            try (Epoch _ = window.start(Group.of(1, 2))) {
              window.putLong(1, 0, 42);
              window.putLong(2, 0, 42);
            }
            return;
          } else if (story.rank() == 1) {
            window.post(Group.of(0));
            assertTimesOut(story, "a complete by ranks [0]", window::await);
          } else {
            story.at(2);
            window.post(Group.of(0));
          }
          story.at(4);
          window.await();
          assertThat(window.memory().get(JAVA_LONG, 0)).isEqualTo(42);
        });
  }

  @Test
  void aStartThatGaveUpDoesNotSwallowTheNextRefusal() {
    Story.tell(
        2,
        story -> {
          Window window = story.window();
          window.setTimeLimit(SECOND);
          if (story.rank() == 0) {
            window.post(Group.of(1));
            window.await();
            window.lock(EXCLUSIVE, 0);
            story.at(5);
          } else {
            try (Epoch _ = window.start(Group.of(0))) {
              window.putLong(0, 0, 42);
            }
            assertTimesOut(story, "a post by ranks [0]", () -> window.start(Group.of(0)));
            assertThat(window.tryLock(EXCLUSIVE, 0, SECOND)).isEmpty();
          }
        });
  }

  @Test
  void aFreeActsAsAClose() {
    Story.tell(
        2,
        story -> {
          Window window = story.window();
          window.setTimeLimit(SECOND);
          if (story.rank() == 0) {
            assertTimesOut(story, "rank 1 to free or close it", window::free);
            assertFails(WIN, "freed or closed", window::memory);
          } else {
            story.at(2);
            assertThat(story.read(0)).isZero();
            window.free();
          }
        });
  }
}
