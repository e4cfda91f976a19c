package dev.oriel.it.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.it.failure.Strikes;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rank that maps a part may still write to it after the job has given it up. */
class StoppedHolderIT {
  @Test
  @Tag("slow")
  void aLockFromTheQueueIsKeptUntilItsHoldersProcessExits() {
    try (Running job =
        Command.ranks(2, Ranks.class)
            .transport(Transport.SHM)
            .option("--keep-going")
            .env("ORIEL_FAILURE_TIMEOUT", Strikes.FAILURE_TIMEOUT)
            .start()) {
      job.awaitOut("holding", 1);
      ProcessHandle holder = job.rank(1);
      Running.signal(holder, "STOP");
      assertThat(job.await().assertStatus(128 + 9).outLines())
          .containsExactly("holding", "recovered after its exit");
    }
  }

  static final class Ranks {
    public static void main(String[] args) throws InterruptedException {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(8)) {
        Communicator world = cluster.world();
        long pid = world.broadcast(1, ProcessHandle.current().pid());
        ProcessHandle holder = ProcessHandle.of(pid).orElseThrow();
        if (world.rank() == 1) {
          // A recovery lock always comes from the queue, and leaves no bit in the lock word.
          window.lockForRecovery(0);
          world.barrier();
          Thread.sleep(Duration.ofMinutes(1));
          return;
        }
        world.barrier();
        System.out.println("holding");
        try (Epoch _ = window.lockForRecovery(0)) {
          // A process lets go of its memory before it closes its sockets, and ends after that.
          boolean exited = holder.info().command().isEmpty();
          System.out.println(exited ? "recovered after its exit" : "recovered too soon");
        }
      }
    }
  }
}
