package dev.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Transport;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rank 0 is stopped for longer than the failure timeout, while it holds rank 1's part. */
@Tag("slow")
class PauseIT {
  @TempDir Path folder;

  @Test
  void aRankOnALinkIsCutOffAlsoDuringAShrink() {
    Regroupings.pause(folder, Transport.TCP);
  }

  @Test
  void aRankThatMapsMemoryIsNamedAsStoppedAndIsReportedOnlyOnceItWakes() {
    try (Puppets job = job(Transport.SHM)) {
      job.start(0, 1, 2);
      Regroupings.holdLock(job);
      job.signal(0, "STOP");
      job.await(1, "to warn", () -> job.log(1).matches("(?s).*rank 0.*stopped.*"));
      job.begin("recover 1", 2);
      job.expect("failed", "[]", 1);
      Command look = job.configure(Command.oriel("status", "--timeout", "5"));
      String status = look.run().assertSuccess().out();
      assertThat(status).containsPattern("\n0 +stopped ").containsPattern("\n2 +running ");

      job.signal(0, "CONT");
      assertThat(job.answer(2)).isEqualTo("done");
      job.expectError("spoil 1", "PROC_FAILED", 0);
      job.expect("read 1", "101", 1, 2);
      job.expect("shrink", "size 2", 1, 2);
      job.finish(0, 1, 2);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void theLauncherKillsAStoppedRankAndStartsItAgain(Transport transport) {
    try (Puppets job = job(transport)) {
      Running launcher = job.launch("--restart", "1");
      Regroupings.holdLock(job);
      job.begin("replace", 0, 1);
      job.signal(0, "STOP");
      job.expect("recover 1", "done", 2);
      job.begin("replace", 2);
      job.awaitRestart(0);
      assertThat(job.answer(1, 2)).isEqualTo("size 3");
      job.joined("late", 0);
      job.expect("work", "[0, 1, 2]", 0, 1, 2);
      String pid = Long.toString(launcher.handle().pid());
      String status = Command.oriel("status", "--timeout", "30", pid).run().out();
      assertThat(status).containsPattern("\n0 +running ");
      job.finish(0, 1, 2);
      assertThat(launcher.err())
          .containsPattern("oriel: rank 0 .* was killed, since the job had given it up: .+ again");
    }
  }

  private Puppets job(Transport transport) {
    return new Puppets(folder, transport, 3).set("ORIEL_FAILURE_TIMEOUT", Strikes.FAILURE_TIMEOUT);
  }
}
