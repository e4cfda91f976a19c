package dev.oriel.it.observe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Window;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Result;
import dev.oriel.runtime.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JFR and JMX in a job with a long lock wait and a failure: in use, unused, and absent. */
@Tag("slow")
class InstrumentsIT {
  @TempDir Path temp;

  private static Result run(Command job) {
    Result result = job.run().assertSuccess();
    assertThat(result.out()).contains("locked false, failed 1");
    return result;
  }

  private static Command job(String... options) {
    return Command.ranks(2, Programs.Eventful.class).jvm(options);
  }

  @Test
  void aRecordingHoldsTheWaitAndTheFailure() throws IOException {
    run(job("-XX:StartFlightRecording:filename=" + temp.resolve("%p.jfr")));
    List<RecordedEvent> events = new ArrayList<>();
    try (var files = Files.list(temp)) {
      for (Path file : files.toList()) {
        if (Files.size(file) > 0) {
          events.addAll(RecordingFile.readAllEvents(file));
        }
      }
    }
    assertThat(named(events, "dev.oriel.LockWait"))
        .singleElement()
        .satisfies(
            wait -> {
              assertThat(wait.getInt("rank")).isZero();
              assertThat(wait.getInt("target")).isOne();
              assertThat(wait.getBoolean("granted")).isFalse();
              assertThat(wait.getDuration("waited")).isGreaterThan(Duration.ofMillis(10));
            });
    assertThat(named(events, "dev.oriel.RankFailure"))
        .singleElement()
        .satisfies(
            failure -> {
              assertThat(failure.getInt("rank")).isZero();
              assertThat(failure.getInt("failedRank")).isOne();
              assertThat(failure.getString("reason")).isNotBlank();
            });
  }

  @Test
  void aWaitIsRecordedThoughItsRankSleptThroughTheWholeLimit() throws IOException {
    Path file = temp.resolve("paused.jfr");
    try (var recording = new Recording()) {
      recording.start();
      var simulation = new Simulation(1, 2);
      simulation.run(
          world -> {
            Window window = world.allocateWindow(Long.BYTES);
            try (Epoch _ = world.rank() == 1 ? window.lock(LockType.EXCLUSIVE, 1) : null) {
              world.barrier();
              if (world.rank() == 0) {
                simulation.after(
                    Duration.ofMillis(5), () -> simulation.pause(0, Duration.ofMillis(200)));
                assertThat(window.tryLock(LockType.EXCLUSIVE, 1, Duration.ofMillis(100))).isEmpty();
              }
              world.barrier();
            }
            window.free();
          });
      recording.dump(file);
    }
    assertThat(named(RecordingFile.readAllEvents(file), "dev.oriel.LockWait"))
        .filteredOn(wait -> wait.getThread().isVirtual())
        .anySatisfy(
            wait ->
                assertThat(wait.getDuration("waited"))
                    .isBetween(Duration.ofMillis(200), Duration.ofMillis(220)));
  }

  private static List<RecordedEvent> named(List<RecordedEvent> events, String name) {
    return events.stream().filter(event -> event.getEventType().getName().equals(name)).toList();
  }

  @Test
  void unusedTheyLoadNoEventNoRecorderAndNoServer() {
    List<String> loaded =
        run(job("-Xlog:class+load:stdout:none")).outLines().stream()
            .map(line -> line.split(" ", 2)[0])
            .toList();
    assertThat(loaded)
        .contains("dev.oriel.support.Recordings")
        .doesNotContain(
            "dev.oriel.runtime.CountersBean",
            "dev.oriel.runtime.Snapshots",
            "javax.management.MBeanServer",
            "jdk.jfr.Event",
            "jdk.jfr.internal.PlatformRecorder");
  }

  @Test
  void aJobRunsWithoutTheirModules() {
    Command job = job("--limit-modules=java.base,java.logging,jdk.unsupported");
    assertThat(run(job.env("ORIEL_JMX", "true")).err()).contains("ORIEL_JMX is ignored");
  }
}
