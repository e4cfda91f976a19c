package dev.oriel.it.cluster;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.RmaException;

/**
 * The rank that the first argument names waits to be killed, or with a second argument halts. The
 * others have it replaced, and then all count themselves.
 */
final class ReplacedRank {
  private ReplacedRank() {}

  public static void main(String[] args) throws InterruptedException {
    try (Cluster cluster = Cluster.join()) {
      Communicator world = cluster.world();
      if (!cluster.joinedLate()) {
        world.agree(0);
        IO.println("ready");
        if (world.rank() == Integer.parseInt(args[0])) {
          if (args.length > 1) {
            Runtime.getRuntime().halt(1);
          }
          Thread.currentThread().join();
        }
        try {
          world.barrier();
        } catch (RmaException _) {
          world = world.replaceFailed();
        }
      }
      long late = world.allReduce(cluster.joinedLate() ? 1L : 0L, Op.SUM);
      IO.println(late + " of " + world.size() + " came late");
    }
  }
}
