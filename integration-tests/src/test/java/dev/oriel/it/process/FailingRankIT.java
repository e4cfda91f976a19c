package dev.oriel.it.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One rank's failure ends the job, and is named as the cause. */
@Tag("slow")
class FailingRankIT {
  private static final String BOOM = "java.lang.IllegalStateException: boom";

  enum Wait {
    BARRIER,
    LOCK,
    FREE,
    RECEIVE,
    OUTSIDE_ORIEL
  }

  @ParameterizedTest
  @EnumSource
  void exceptionInTryWithResourcesEndsTheJobWhileOthersWaitIn(Wait wait) {
    try (Running job = Command.ranks(3, Thrower.class, wait.name()).start()) {
      job.awaitOut("throwing", 1);
      Result result = job.await(Duration.ofSeconds(10)).assertStatus(1);
      assertThat(result.err())
          .containsOnlyOnce("Exception in rank 1, thread \"main\" " + BOOM)
          .contains("at " + Thrower.class.getName() + ".main")
          .endsWith("oriel: rank 1 failed: " + BOOM + "\n");
    }
  }

  @Test
  void exceptionOnAnyThreadEndsTheProcess() {
    Result result = Command.ranks(1, ThreadThrower.class).run().assertStatus(1);
    assertThat(result.err()).startsWith("Exception in rank 0, thread \"worker\" " + BOOM);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1"})
  void rankThatEndsWithoutJoiningEndsTheOthersWait(String rank) {
    Result result = Command.ranks(2, Absentee.class, rank).run().assertStatus(1);
    assertThat(result.err()).contains("rank " + rank + " ended without joining");
  }

  static final class Absentee {
    public static void main(String[] args) {
      if (!args[0].equals(System.getenv("ORIEL_RANK"))) {
        Cluster.join().close();
      }
    }
  }

  @Test
  void rankThatLeavesEarlyShowsWhereTheOtherWaited() {
    Result result = Command.ranks(2, Leaver.class).run().assertStatus(1);
    assertThat(result.err())
        .contains("at " + Leaver.class.getName() + ".main")
        .contains("oriel: rank 0 failed: dev.oriel.RmaException: [PROC_FAILED]");
  }

  static final class Thrower {
    private static final int CULPRIT = 1;

    public static void main(String[] args) throws InterruptedException {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(8)) {
        Communicator world = cluster.world();
        if (world.rank() == CULPRIT) {
          try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
            window.putLong(0, 0, 1);
            window.flush(0);
            world.barrier();
            world.receive(0, 0, MemorySegment.NULL);
            world.receive(2, 0, MemorySegment.NULL);
            System.out.println("throwing");
            throw new IllegalStateException("boom");
          }
        }
        world.barrier();
        world.send(CULPRIT, 0, MemorySegment.NULL);
        switch (Wait.valueOf(args[0])) {
          case BARRIER -> world.barrier();
          case LOCK -> {
            try (Epoch _ = window.lock(LockType.EXCLUSIVE, 0)) {
              window.fetchAndAdd(0, 0, 1);
            }
          }
          case FREE -> window.free();
          case RECEIVE -> world.receive(CULPRIT, 1, MemorySegment.ofArray(new long[1]));
          case OUTSIDE_ORIEL -> new CountDownLatch(1).await();
        }
      }
    }
  }

  static final class ThreadThrower {
    public static void main(String[] args) throws InterruptedException {
      Thread.ofVirtual()
          .name("worker")
          .start(
              () -> {
                throw new IllegalStateException("boom");
              });
      new CountDownLatch(1).await();
    }
  }

  static final class Leaver {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join()) {
        if (cluster.world().rank() == 0) {
          cluster.world().barrier();
        }
      }
    }
  }
}
