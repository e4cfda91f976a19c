package dev.oriel.it.cluster;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.LockType;
import dev.oriel.RmaException;
import dev.oriel.Window;

/**
 * Each rank adds to a counter at rank 0, and waits until all have. Given a victim's rank, they
 * first wait for the victim to fail, and then count among the rest.
 */
final class ContainerRank {
  static final int ADDITIONS = 100;

  private ContainerRank() {}

  public static void main(String[] args) throws InterruptedException {
    try (Cluster cluster = Cluster.join();
        Window counter = cluster.world().allocateWindow(Long.BYTES)) {
      Communicator world = cluster.world();
      world.barrier();
      IO.println("ready");
      int counting = world.size();
      if (args.length > 0) {
        outlive(Integer.parseInt(args[0]), world.rank(), counter);
        counting--;
      }
      try (Epoch _ = counter.lock(LockType.SHARED, 0)) {
        for (int i = 0; i < ADDITIONS; i++) {
          counter.fetchAndAdd(0, 0, 1);
        }
        long total;
        do {
          total = counter.fetchAndAdd(0, 0, 0);
        } while (total < (long) counting * ADDITIONS);
        IO.println("counted " + total);
      }
    }
  }

  private static void outlive(int victim, int rank, Window counter) throws InterruptedException {
    if (rank == victim) {
      Thread.currentThread().join();
    }
    try {
      while (true) {
        try (Epoch _ = counter.lock(LockType.SHARED, victim)) {
          counter.fetchAndAdd(victim, 0, 1);
        }
      }
    } catch (RmaException e) {
      if (e.errorClass() != ErrorClass.PROC_FAILED) {
        throw e;
      }
      IO.println("lost rank " + victim);
    }
  }
}
