// Counts primes. Each rank owns a queue of tasks, and steals from the others once it is empty.
// A queue is just a counter of the tasks taken, so one fetchAndAdd claims a task, and its owner is
// never interrupted.
//
//   ./oriel run -n 4 examples/WorkStealing.java

import dev.oriel.*;

static final int LIMIT = 5_000_000;
static final int PRIMES_BELOW_LIMIT = 348_513;
static final int TASKS = 500;

void main() {
  try (Cluster cluster = Cluster.join();
      Window taken = cluster.world().allocateWindow(Long.BYTES)) {
    Communicator world = cluster.world();
    long primes = 0;
    long done = 0;
    long stolen = 0;
    try (Epoch _ = taken.lockAll()) {
      for (int i = 0; i < world.size(); i++) {
        int owner = (world.rank() + i) % world.size();
        long first = (long) TASKS * owner / world.size();
        long end = TASKS * (owner + 1L) / world.size();
        long task;
        while ((task = first + taken.fetchAndAdd(owner, 0, 1)) < end) {
          primes += countPrimes((int) task);
          done++;
          stolen += owner == world.rank() ? 0 : 1;
        }
      }
    }
    IO.println("rank %d did %d tasks, %d of them stolen".formatted(world.rank(), done, stolen));

    long total = world.allReduce(primes, Op.SUM);
    if (total != PRIMES_BELOW_LIMIT) {
      throw new IllegalStateException("found " + total + " primes, not " + PRIMES_BELOW_LIMIT);
    }
    if (world.rank() == 0) {
      IO.println("ok: " + total + " primes below " + LIMIT);
    }
  }
}

/** Later tasks hold larger numbers and take longer, so equal queues are not equal work. */
long countPrimes(int task) {
  int width = LIMIT / TASKS;
  return IntStream.range(task * width, (task + 1) * width).filter(this::isPrime).count();
}

boolean isPrime(int number) {
  if (number % 2 == 0) {
    return number == 2;
  }
  for (int divisor = 3; divisor * divisor <= number; divisor += 2) {
    if (number % divisor == 0) {
      return false;
    }
  }
  return number > 1;
}
