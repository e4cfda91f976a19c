package dev.oriel.runtime;

import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.runtime.Story.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Futures complete while their rank sleeps, whatever becomes of the other ranks. */
class SimulatedFuturesTest {
  private static void tell(int size, Consumer<Story> story) {
    Simulation.seeds(20).forEach(seed -> Story.tell(new Simulation(seed, size), story));
  }

  private static MemorySegment bytes(int count) {
    return MemorySegment.ofArray(new byte[count]);
  }

  private static void assertFailed(CompletableFuture<Void> future, String text) {
    assertThat(future).isCompletedExceptionally();
    assertFails(
        PROC_FAILED,
        text,
        () -> {
          throw (RmaException) future.exceptionNow();
        });
  }

  @Test
  void aFutureWakesADozingAgentAndABlockedCallbackHoldsUpNoOther() {
    tell(
        2,
        story -> {
          Window window = story.window();
          if (story.rank() == 1) {
            story.holdAndPut(1, 42);
            window.unlock(1);
            story.at(3);
            return;
          }
          story.read(1);
          story.at(1);
          long[] value = {0};
          window.lock(LockType.SHARED, 1);
          CompletableFuture<Void> first = window.rget(1, 0, bytes(8)).future();
          var slow = first.thenRun(() -> story.simulation().sleep(Duration.ofSeconds(1)));
          CompletableFuture<Void> second = window.rget(1, 0, MemorySegment.ofArray(value)).future();
          story.simulation().sleep(Duration.ofMillis(20));
          assertThat(second).isCompleted();
          assertThat(value).containsExactly(42);
          story.at(3);
          assertThat(slow).isCompleted();
          window.unlock(1);
        });
  }

  @Test
  void aCrashFailsTheFuturesThatNeedThatRankAndNoOthers() {
    tell(
        3,
        story -> {
          var world = story.world();
          if (story.rank() == 2) {
            story.holdAndPut(2, 1);
          }
          story.at(1);
          if (story.rank() != 0) {
            story.crashAt(2, 2);
            story.at(4);
            world.send(0, 0, bytes(8));
            world.send(0, 1, bytes(8));
            story.at(6);
            return;
          }
          var fromSurvivor = world.ireceive(1, 0, bytes(8)).future();
          var fromAnybodyElse = world.ireceive(ANY_SOURCE, 2, bytes(8)).future();
          var fromAnybody = world.ireceive(ANY_SOURCE, 1, bytes(8)).future();
          var received = world.ireceive(2, 0, bytes(8)).future();
          var sent = world.isend(2, 0, bytes(1 << 20)).future();
          story.window().lockLazily(LockType.SHARED, 2);
          var fetched = story.window().rget(2, 0, bytes(8)).future();
          story.at(3);
          List.of(fromAnybodyElse, received, sent, fetched)
              .forEach(future -> assertFailed(future, "rank 2 has failed"));
          assertThat(List.of(fromSurvivor, fromAnybody)).noneMatch(CompletableFuture::isDone);
          story.at(5);
          assertThat(fromSurvivor).isCompleted();
          assertThat(fromAnybody).isCompleted();
          assertFails(PROC_FAILED, "rank 2 has failed", () -> story.window().unlock(2));
        });
  }

  @Test
  void aRankThatIsExpelledFailsEvenItsReceiveFromItself() {
    tell(
        3,
        story -> {
          if (story.rank() == 0) {
            var future = story.world().ireceive(0, 0, bytes(8)).future();
            story.at(100);
            assertThat(future.exceptionNow()).isInstanceOf(RmaException.class);
          } else {
            story.at(1);
            story.simulation().pause(0, Duration.ofSeconds(60));
            story.at(100);
          }
        });
  }
}
