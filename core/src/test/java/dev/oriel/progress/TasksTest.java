package dev.oriel.progress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.support.Platform;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TasksTest {
  private long now;

  private final Tasks tasks =
      new Tasks(
          new Platform() {
            @Override
            public long nanoTime() {
              return now;
            }
          },
          new AgentHints(List.of()));

  @Test
  void aTimerThatThrowsRunsAgainLaterAndHoldsUpNoOther() {
    List<String> runs = new ArrayList<>();
    tasks.add(
        () -> {
          runs.add("heartbeat");
          if (runs.size() == 1) {
            throw new OutOfMemoryError("as the test wants");
          }
          return true;
        },
        1);
    tasks.add(() -> runs.add("other"), 2);
    now = 5;
    tasks.runDue(now);
    assertThat(runs).containsExactly("heartbeat", "other");
    assertThat(tasks.nextDueNanos()).isGreaterThan(now);
    now = tasks.nextDueNanos();
    tasks.runDue(now);
    assertThat(runs).containsExactly("heartbeat", "other", "heartbeat");
  }
}
