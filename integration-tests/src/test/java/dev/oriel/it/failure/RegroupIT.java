package dev.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Transport;
import dev.oriel.it.Ports;
import dev.oriel.it.process.Command;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real processes shrink, agree, replace and grow. */
@Tag("slow")
class RegroupIT {
  private static final int STRANGER = 9;

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void survivorsShrinkAndAgreeWhoeverDiesMeanwhile(Transport transport) {
    Regroupings.shrink(folder, transport);
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "SHM"})
  void everyRankCanBeReplacedAndTheJobCanGrow(Transport transport) {
    Regroupings.replace(folder, transport);
  }

  @Test
  void newcomersWithoutARightToAPlaceAreToldWhyAndTheJobIsUnharmed() throws IOException {
    int port = Ports.free(InetAddress.getLoopbackAddress());
    try (var job = new Puppets(folder, Transport.TCP, 3)) {
      job.set("ORIEL_RENDEZVOUS", "localhost:" + port).start(0, 1, 2);
      job.joined("early", 0, 1, 2);
      job.start(STRANGER, java -> onAnotherHost(asRank(2, java)));

      assertThat(job.answer(STRANGER)).contains("refused rank 2");
      job.expect("work", "[0, 1, 2]", 0, 1, 2);

      job.kill(2);
      job.start(STRANGER, java -> asRank(2, java).env("ORIEL_JOIN_TIMEOUT", "1s"));
      assertThat(job.answer(STRANGER)).contains("PROC_FAILED", "1.0 s");
      job.finish(STRANGER);

      job.begin("replace", 0, 1);
      job.start(STRANGER, java -> asRank(2, java).env("ORIEL_SECRET", "another"));
      assertThat(job.answer(STRANGER)).contains("its secret is different");
      job.finish(STRANGER);
      job.start(2);
      assertThat(job.answer(0, 1)).isEqualTo("size 3");
      job.joined("late", 2);

      // With this kind of rendezvous, the survivors must seek a new rank 0 at its port.
      job.kill(0);
      job.begin("replace", 1, 2);
      job.start(0);
      assertThat(job.answer(1, 2)).isEqualTo("size 3");
      job.joined("late", 0);
      job.expect("work", "[0, 1, 2]", 0, 1, 2);
      job.finish(0, 1, 2);
    }
  }

  @Test
  void aNewcomerThatFallsSilentWhileItWaitsDoesNotKeepThePlace() {
    try (var job = new Puppets(folder, Transport.TCP, 3)) {
      job.set("ORIEL_FAILURE_TIMEOUT", Strikes.FAILURE_TIMEOUT).start(0, 1, 2);
      job.joined("early", 0, 1, 2);
      job.kill(2);
      job.start(STRANGER, java -> asRank(2, java));
      job.await(STRANGER, "to wait", () -> job.log(STRANGER).contains("to call replaceFailed"));
      job.signal(STRANGER, "STOP");
      job.begin("replace", 0, 1);
      job.start(2, this::onAnotherHost);
      assertThat(job.answer(0, 1)).isEqualTo("size 3");
      // The survivors may have found the silent one first.
      if (!job.ask("failed", 0).equals("[]")) {
        job.expect("replace", "size 3", 0, 1);
      }
      job.joined("late", 2);
      job.expect("work", "[0, 1, 2]", 0, 1, 2);
      job.finish(0, 1, 2);
    }
  }

  @Test
  void aRestartedRankThatNobodyAsksForEndsWithTheJob() {
    try (var job = new Puppets(folder, Transport.SHM, 3)) {
      job.launch("--restart", "1");
      job.joined("early", 0, 1, 2);
      job.kill(0);
      job.awaitRestart(0);
      job.expect("shrink", "size 2", 1, 2);
      job.expect("close", "done", 1, 2);
      assertThat(job.answer(0)).contains("PROC_FAILED", "has ended");
    }
  }

  @Test
  void survivorsDoNotWaitForARankThatHasNoRestartLeft() {
    try (var job = new Puppets(folder, Transport.SHM, 3)) {
      job.launch("--restart", "1", "--keep-going");
      job.joined("early", 0, 1, 2);
      job.kill(2);
      job.awaitRestart(2);
      job.kill(2);
      job.expectError("replace", "will not be started again", 0, 1);
      job.expect("shrink", "size 2", 0, 1);
      job.expect("work", "[0, 1]", 0, 1);
    }
  }

  /** On its own host, a process would see by a locked file that another has its rank. */
  private Command onAnotherHost(Command java) {
    return java.env("JDK_JAVA_OPTIONS", "-Djava.io.tmpdir=" + folder);
  }

  private static Command asRank(int rank, Command command) {
    return command.env("ORIEL_RANK", Integer.toString(rank));
  }
}
