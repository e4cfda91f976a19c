package dev.oriel.it.shm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.it.process.Command;
import dev.oriel.it.process.Running;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rank that maps a part may still write to it after it has been declared failed. */
class StoppedHolderIT {
  @Test
  @Tag("slow")
  void aLockFromTheQueueIsKeptUntilItsHoldersProcessExits() {
    try (Running job =
        Command.ranks(2, Ranks.class)
            .transport(Transport.SHM)
            .option("--keep-going")
            .env("ORIEL_FAILURE_TIMEOUT", "3s")
            .start()) {
      job.awaitOut("holding", 1);
      ProcessHandle holder = job.rank(1);
      Running.signal(holder, "STOP");
      job.awaitOut("refused", 1);
      Running.signal(holder, "KILL");
      assertThat(job.await().outLines())
          .containsExactly("holding", "refused: PROC_FAILED", "recovered");
    }
  }

  static final class Ranks {
    public static void main(String[] args) throws InterruptedException {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(8)) {
        Communicator world = cluster.world();
        if (world.rank() == 1) {
          // A recovery lock always comes from the queue, and leaves no bit in the lock word.
          window.lockForRecovery(0);
          world.barrier();
          Thread.sleep(Duration.ofMinutes(1));
          return;
        }
        world.barrier();
        System.out.println("holding");
        for (int attempt = 0; attempt < 3000; attempt++) {
          try (Epoch _ = window.lockForRecovery(0)) {
            System.out.println("recovered");
            return;
          } catch (RmaException e) {
            if (attempt == 0) {
              System.out.println("refused: " + e.errorClass());
            }
            Thread.sleep(10);
          }
        }
      }
    }
  }
}
