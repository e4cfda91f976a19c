package dev.oriel.runtime;

import static dev.oriel.ErrorClass.TIMEOUT;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.Group;
import dev.oriel.memory.AccumulateLocks;
import dev.oriel.window.WindowFrames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A call that waits for 30 s says once what for. */
class SimulatedLongWaitsTest {
  private static List<String> logOf(int size, Consumer<Story> story) {
    List<String> lines = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.oriel");
    logger.setFilter(entry -> !lines.add(entry.getMessage()));
    try {
      Story.tell(new Simulation(1, size), story);
    } finally {
      logger.setFilter(null);
    }
    return lines;
  }

  @Test
  void aLockNamesTheHoldersAndTheQueue() {
    List<String> log =
        logOf(
            4,
            story -> {
              story.window().setName("table");
              story.at(1 + story.rank());
              if (story.rank() < 2) {
                try (Epoch _ = story.window().lock(SHARED, 0)) {
                  story.window().flush(0);
                  story.at(100);
                }
              } else {
                story.read(0);
              }
            });
    String rest =
        " has waited 30 s for the lock on rank 0: held by [rank 0 shared, rank 1 shared],"
            + " queue [rank 2 exclusive, rank 3 exclusive]";
    assertThat(log)
        .containsExactly(
            "a call on window \"table\" at rank 2" + rest,
            "a call on window \"table\" at rank 3" + rest);
  }

  @Test
  void aShorterWaitLogsNothing() {
    assertThat(logOf(2, late(29, story -> story.window().fence()))).isEmpty();
  }

  @Test
  void aFenceABarrierAndAFreeNameTheMissingRank() {
    assertThat(logOf(2, late(100, story -> story.window().fence())))
        .singleElement()
        .asString()
        .endsWith("has waited 30 s for rank 1 to enter fence");
    assertThat(logOf(2, late(100, story -> story.world().barrier())))
        .singleElement()
        .asString()
        .endsWith("has waited 30 s for rank 1 to enter barrier");
    assertThat(logOf(2, late(100, story -> story.window().free())))
        .singleElement()
        .asString()
        .endsWith("has waited 30 s for rank 1 to free or close it");
  }

  @Test
  void aStartAndAnAwaitNameTheMissingRanks() {
    List<String> log =
        logOf(
            3,
            story -> {
              if (story.rank() == 0) {
                story.window().start(Group.of(1, 2)).close();
                story.window().post(Group.of(1, 2));
                story.window().await();
              } else {
                story.at(story.rank() == 1 ? 1 : 40);
                story.window().post(Group.of(0));
                story.at(80 + story.rank());
                story.window().await();
                story.window().start(Group.of(0)).close();
              }
            });
    assertThat(log).hasSize(2);
    assertThat(log.get(0)).endsWith("has waited 30 s for a post by ranks [2]");
    assertThat(log.get(1)).endsWith("has waited 30 s for a complete by ranks [1, 2]");
  }

  @ParameterizedTest
  @CsvSource({"20, 40, '[2]'", "40, 80, '[1, 2]'"})
  void theWaitsOfOneCallAddUpAndAreLoggedOnce(int first, int second, String missing) {
    List<String> log =
        logOf(
            3,
            story -> {
              if (story.rank() == 0) {
                story.window().start(Group.of(1, 2)).close();
              } else {
                story.at(story.rank() == 1 ? first : second);
                story.window().post(Group.of(0));
                story.at(second + 1);
                story.window().await();
              }
            });
    assertThat(log).singleElement().asString().endsWith("30 s for a post by ranks " + missing);
  }

  @Test
  void anAccumulateLockNamesItsHolder() {
    List<String> log =
        logOf(
            1,
            story -> {
              var window = story.window();
              var frames = (WindowFrames) story.simulation().node(0).contexts.get(window.handle());
              AccumulateLocks stripes = frames.window().memory.own().stripes();
              assertThat(stripes.tryLock(0)).isTrue();
              window.setTimeLimit(Duration.ofSeconds(31));
              try (Epoch _ = window.lock(SHARED, 0)) {
                Story.assertFails(TIMEOUT, "accumulate lock", () -> window.fetchAndAdd(0, 0, 1));
                stripes.unlock(0);
                assertThat(window.fetchAndAdd(0, 0, 1)).isZero();
              }
            });
    assertThat(log)
        .singleElement()
        .asString()
        .endsWith("30 s for an accumulate lock on rank 0: held by world ranks [0]");
  }

  private static Consumer<Story> late(int second, Consumer<Story> call) {
    return story -> {
      if (story.rank() == 1) {
        story.at(second);
      }
      call.accept(story);
    };
  }
}
