package dev.oriel.it.observe;

import static dev.oriel.LockType.EXCLUSIVE;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.RmaException;
import dev.oriel.Window;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** The jobs that the tests observe. */
final class Programs {
  /** Clears the screen, starts a line, turns text around, and ends a JSON string. */
  static final String ODD_NAME = "a\033[2J\n" + (char) 0x202E + (char) 0x9B + "\"\\é😀";

  private Programs() {}

  /** Ranks 1 and 2 lock two windows in opposite orders, and rank 0 is no member of the second. */
  static final class Deadlock {
    public static void main(String[] args) {
      Cluster cluster = Cluster.join();
      Communicator world = cluster.world();
      int rank = world.rank();
      for (int i = 0; i < rank; i++) {
        // So that each rank has another id for each of the next windows.
        cluster.self().allocateWindow(8).free();
      }
      Window accounts = world.allocateWindow(8);
      accounts.setName("accounts");
      Communicator reversed = world.split(rank == 0 ? 0 : 1, -rank);
      if (rank > 0) {
        Window odd = reversed.allocateWindow(8);
        odd.setName(rank == 2 ? ODD_NAME : "");
        Window first = rank == 1 ? accounts : odd;
        // In shared memory, the second lock on a part is one that only the lock word records.
        first.lock(EXCLUSIVE, 0).close();
        first.lock(EXCLUSIVE, 0);
        first.flush(0);
        reversed.barrier();
        System.out.println("holding");
        Window second = rank == 1 ? odd : accounts;
        second.lock(EXCLUSIVE, 0);
        second.flush(0);
      }
      world.barrier();
    }
  }

  /** Every rank but 0 takes the same two locks in the same order, for ever. */
  static final class Busy {
    public static void main(String[] args) throws InterruptedException {
      Communicator world = Cluster.join().world();
      Window window = world.allocateWindow(8);
      System.out.println("ready");
      while (world.rank() > 0) {
        try (Epoch _ = window.lock(EXCLUSIVE, 0);
            Epoch _ = window.lock(EXCLUSIVE, 1)) {
          window.fetchAndAdd(1, 0, 1);
          Thread.sleep(1);
        }
      }
      new CountDownLatch(1).await();
    }
  }

  /** Every rank holds its own lock, and makes no more calls. */
  static final class Idle {
    public static void main(String[] args) throws InterruptedException {
      Communicator world = Cluster.join().world();
      world.allocateWindow(8).lock(EXCLUSIVE, world.rank());
      System.out.println("ready");
      new CountDownLatch(1).await();
    }
  }

  /** Comes to both places that would record an event: a long wait for a lock, and a failure. */
  static final class Eventful {
    public static void main(String[] args) throws InterruptedException {
      try (Cluster cluster = Cluster.join();
          Window window = cluster.world().allocateWindow(8)) {
        Communicator world = cluster.world();
        if (world.rank() == 1) {
          window.lock(EXCLUSIVE, 1);
          world.barrier();
          world.barrier();
          window.unlock(1);
          Runtime.getRuntime().halt(0);
        }
        world.barrier();
        boolean locked = window.tryLock(EXCLUSIVE, 1, Duration.ofMillis(100)).isPresent();
        var failed = new CountDownLatch(1);
        world.onFailure(_ -> failed.countDown());
        try {
          world.barrier();
        } catch (RmaException _) {
          // Rank 1 may have halted before its word got out.
        }
        failed.await();
        System.out.println("locked " + locked + ", failed " + cluster.counters().failedRanks());
      }
    }
  }
}
