// Prints the milliseconds from a SIGKILL to a working communicator. recovery.sh runs it.
//
// Rank 1 kills rank 0 while the others wait in a barrier. They revoke the world, and shrink it or
// have rank 0 replaced. The time ends when the last rank has finished a collective on the result.

import dev.oriel.*;

void main(String[] args) throws InterruptedException {
  try (Cluster cluster = Cluster.join()) {
    Communicator world = cluster.world();
    long killed = Long.MIN_VALUE;
    if (!cluster.joinedLate()) {
      ProcessHandle victim = ProcessHandle.of(world.broadcast(0, pid())).orElseThrow();
      world.barrier();
      if (world.rank() == 0) {
        Thread.sleep(Duration.ofMinutes(1));
      } else if (world.rank() == 1) {
        Thread.sleep(Duration.ofSeconds(1)); // Lets the JVMs finish starting.
        killed = System.nanoTime();
        victim.destroyForcibly();
      }
      try {
        world.barrier();
        throw new IllegalStateException("rank 0 was not killed");
      } catch (RmaException _) {
        world.revoke();
      }
      world = args[0].equals("shrink") ? world.shrink() : world.replaceFailed();
    }
    long members = world.allReduce(1L, Op.SUM);
    // The processes of a host share this clock.
    long nanos = world.allReduce(System.nanoTime(), Op.MAX) - world.allReduce(killed, Op.MAX);
    if (members != cluster.world().size() - (args[0].equals("shrink") ? 1 : 0)) {
      throw new IllegalStateException("the new communicator has " + members + " ranks");
    } else if (world.rank() == 0) {
      IO.println(nanos / 1_000_000);
    }
  }
}

long pid() {
  return ProcessHandle.current().pid();
}
