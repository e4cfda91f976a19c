package dev.oriel.it.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The benchmark runs, passes its own checks of the data, and prints what scripts expect. */
class BenchIT {
  @Test
  void tableShowsTheChosenScenario() {
    Result result = Command.oriel("bench", "--transport", "tcp", "put_bandwidth").run();
    assertThat(result.assertSuccess().out())
        .matches("scenario +value +unit\nput_bandwidth +[0-9.]+ +GB/s\n");
    assertThat(result.err()).isEqualTo("2 ranks over tcp\n");
  }

  @Test
  @Tag("slow")
  void theLockThatWaitsIsTimedWhenItIsNamed() {
    Result result = Command.oriel("bench", "--format", "csv", "held_lock_put_unlock").run();
    assertThat(result.assertSuccess().outLines().getLast()).matches("held_lock_put_unlock,.+,us");
  }

  @Test
  @Tag("slow")
  void csvHasEveryScenario() {
    List<String> lines = Command.oriel("bench", "--format", "csv").run().assertSuccess().outLines();
    assertThat(lines.stream().map(line -> line.replaceFirst(",[0-9.e+-]+,", " in ")))
        .containsExactly(
            "scenario,value,unit",
            "lock_put_unlock in us",
            "put_flush in us",
            "get_flush in us",
            "fetch_add in us",
            "compare_swap in us",
            "fence_put in us",
            "pscw_put in us",
            "strided_put in us",
            "put_rate in Mop/s",
            "accumulate_rate in Mop/s",
            "put_bandwidth in GB/s",
            "get_bandwidth in GB/s",
            "accumulate_bandwidth in GB/s",
            "busy_target in us",
            "signal_ping_pong in us");
  }
}
