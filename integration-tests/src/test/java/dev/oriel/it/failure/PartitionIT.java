package dev.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Transport;
import dev.oriel.it.process.Running;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rank 0 is parted from ranks 1 and 2, on emulated hosts. */
@Tag("slow")
class PartitionIT {
  @AutoClose private final TwoHosts hosts = new TwoHosts();
  @AutoClose private Puppets job;

  @BeforeEach
  void describeJob(@TempDir Path folder) {
    job =
        new Puppets(folder, Transport.TCP, 3)
            .set("ORIEL_RENDEZVOUS", TwoHosts.RENDEZVOUS)
            .set("ORIEL_FAILURE_TIMEOUT", Strikes.FAILURE_TIMEOUT);
  }

  @Test
  void theMajorityGoesOnFromEveryKindOfEpochAndTheOtherSideIsToldWhy() {
    try (Running victim = casualty(0);
        Running owner = casualty(1);
        Running guest = casualty(2)) {
      List.of(victim, owner, guest).forEach(rank -> rank.awaitOut("placed", 1));
      long struck = System.nanoTime();
      hosts.cut();
      String out = owner.await().assertSuccess().out() + guest.await().assertSuccess().out();
      assertThat(out.lines()).filteredOn("closed"::equals).hasSize(2);
      assertThat(victim.await().assertSuccess().out()).containsPattern("PROC_FAILED.*majority");
      Strikes.report("partition", out, 0, struck);
    }
  }

  @Test
  void onlyTheMajorityFinishesAShrinkAndItCanTakeTheRankBack() {
    cutDuring("shrink");
    assertThat(job.answer(1, 2)).isEqualTo("size 2");
    job.expect("work", "[1, 2]", 1, 2);
    job.begin("grow 3", 1, 2);
    bringBackRankZero("[1, 2, 0]");
  }

  @Test
  void onlyTheMajorityFinishesAnAgreement() {
    cutDuring("agree");
    assertThat(job.answer(1, 2)).as("whose flags counted").isIn("110", "111");
    job.finish(0, 1, 2);
  }

  @Test
  void aReplacementAlsoWaitsForARankThatIsCutOffMeanwhile() {
    cutDuring("replace");
    bringBackRankZero("[0, 1, 2]");
  }

  @Test
  void aSettingLetsBothSidesGoOn() {
    job.set("ORIEL_REQUIRE_MAJORITY", "false");
    join();
    hosts.cut();
    job.begin("shrink", 0, 1, 2);
    assertThat(job.answers(0, 1, 2)).containsExactly("size 1", "size 2", "size 2");
    job.expect("work", "[0]", 0);
    job.expect("work", "[1, 2]", 1, 2);
    job.finish(0, 1, 2);
  }

  private void cutDuring(String order) {
    join();
    job.begin(order, 0, 1);
    hosts.cut();
    job.begin(order, 2);
    assertThat(job.answer(0)).contains("PROC_FAILED", "majority");
  }

  private void bringBackRankZero(String members) {
    job.finish(0);
    job.await(1, "to report rank 0", () -> job.log(1).contains("rank 0 has failed"));
    hosts.mend();
    start(0);
    assertThat(job.answer(1, 2)).isEqualTo("size 3");
    job.joined("late", 0);
    job.expect("work", members, 0, 1, 2);
    job.finish(0, 1, 2);
  }

  private void join() {
    List.of(0, 1, 2).forEach(this::start);
    job.expect("work", "[0, 1, 2]", job.joined("early", 0, 1, 2));
  }

  private void start(int rank) {
    job.start(rank, java -> hosts.on(rank, java));
  }

  private Running casualty(int rank) {
    return hosts.on(rank, job.java(rank, Casualties.class)).limit(Duration.ofSeconds(100)).start();
  }
}
