package dev.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Transport;
import java.nio.file.Path;

/** What survivors do after kills and pauses, on any transport and without a launcher's help. */
public final class Regroupings {
  private Regroupings() {}

  /** Five ranks become one. The lowest rank dies inside a shrink, and the next inside an agree. */
  public static void shrink(Path folder, Transport transport) {
    try (var job = new Puppets(folder, transport, 5)) {
      job.start(0, 1, 2, 3, 4);
      job.expect("keep", "done", job.joined("early", 0, 1, 2, 3, 4));
      job.expect("transport 0", transport.name(), 1);
      job.expect("agree", "11111", 0, 1, 2, 3, 4);

      job.kill(4);
      job.expectError("work", "rank 4 has failed", 0, 1, 2, 3);
      job.begin("shrink", 0, 1, 2);
      job.kill(0);
      job.awaitAnswer("failed", "[0, 4]", 3);
      job.begin("shrink", 3);
      assertThat(job.answer(1, 2, 3)).isEqualTo("size 3");
      job.expect("work", "[1, 2, 3]", 1, 2, 3);
      job.expect("read 3", "103", 1, 2, 3);

      job.begin("agree", 1, 2);
      job.kill(1);
      job.begin("agree", 3);
      assertThat(job.answer(2, 3)).as("whose flags counted").isIn("1100", "1110");

      // This one dies without having made the call that the other waits in.
      job.begin("shrink", 3);
      job.kill(2);
      assertThat(job.answer(3)).isEqualTo("size 1");
      job.expect("work", "[3]", 3);
      job.finish(3);
    }
  }

  /** Each of three ranks is replaced, the last two at once, and then the job grows. */
  public static void replace(Path folder, Transport transport) {
    try (var job = new Puppets(folder, transport, 3)) {
      job.start(0, 1, 2);
      job.expect("work", "[0, 1, 2]", job.joined("early", 0, 1, 2));

      // The newcomer is there before the survivors ask for it.
      job.kill(0);
      job.start(0);
      job.awaitBegun(0);
      job.expect("replace", "size 3", 1, 2);
      job.joined("late", 0);
      job.expect("work", "[0, 1, 2]", 0, 1, 2);
      job.expect("transport 0", transport.name(), 1, 2);

      // The survivors ask first, and one of them dies while they wait.
      job.kill(2);
      job.awaitAnswer("failed", "[2]", 0, 1);
      job.begin("replace", 0, 1);
      job.kill(1);
      job.start(1, 2);
      assertThat(job.answer(0)).isEqualTo("size 3");
      job.joined("late", 1, 2);
      job.expect("work", "[0, 1, 2]", 0, 1, 2);

      job.begin("grow 4", 0, 1, 2);
      job.set("ORIEL_SIZE", "4").start(3);
      assertThat(job.answer(0, 1, 2)).isEqualTo("size 4");
      job.joined("late", 3);
      job.expect("work", "[0, 1, 2, 3]", 0, 1, 2, 3);
      job.expect("transport 3", transport.name(), 0, 1, 2);
      job.finish(0, 1, 2, 3);
    }
  }

  /** Rank 0 stops inside a shrink, with a lock held, and wakes when the others have gone on. */
  public static void pause(Path folder, Transport transport) {
    try (var job = new Puppets(folder, transport, 3)) {
      job.set("ORIEL_FAILURE_TIMEOUT", Strikes.FAILURE_TIMEOUT).start(0, 1, 2);
      holdLock(job);
      job.begin("shrink", 0, 1);
      job.signal(0, "STOP");
      job.expect("recover 1", "done", 2);
      job.begin("shrink", 2);
      assertThat(job.answer(1, 2)).isEqualTo("size 2");

      job.signal(0, "CONT");
      assertThat(job.answer(0)).contains("PROC_FAILED", "this rank");
      job.expectError("spoil 1", "PROC_FAILED", 0);
      job.expect("read 1", "101", 1, 2);
      job.expect("work", "[1, 2]", 1, 2);
      assertThat(job.log(1)).containsOnlyOnce("rank 0 has failed");
      job.finish(0, 1, 2);
    }
  }

  /** Waits for three ranks to join, and has rank 0 lock the part of rank 1. */
  static void holdLock(Puppets job) {
    job.expect("keep", "done", job.joined("early", 0, 1, 2));
    job.expect("lock 1", "done", 0);
  }
}
