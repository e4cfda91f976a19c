// Lets heat spread along a rod, and gets the same numbers even if ranks die on the way. The work
// goes in rounds. After each, a rank keeps its piece of the rod and a copy of its left neighbour's.
// If a round fails, the survivors have the dead replaced, and all do that round again.
//
//   ./oriel run -n 4 examples/ResilientHeat.java
//   ./oriel run -n 4 --restart 1 examples/ResilientHeat.java kill 0

import static dev.oriel.Communicator.PROC_NULL;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.*;

static final int CELLS = 200; // on each rank
static final int STEPS = 400;
static final int STEPS_PER_ROUND = 50;
static final int FATAL_STEP = 230;

@SuppressWarnings("ArrayRecordComponent")
record Checkpoint(int step, double[] own, double[] left) {}

/** The rank that is to die, if this is its first process. */
int victim = PROC_NULL;

void main(String[] args) {
  try (Cluster cluster = Cluster.join()) {
    Communicator world = cluster.world();
    if (args.length > 0 && !cluster.joinedLate()) {
      victim = victim(args, world.size());
    }
    // A new process starts here like any other, and is brought up to date in its first round.
    Checkpoint saved = initial(world);
    while (saved.step() < STEPS) {
      Checkpoint next = saved;
      try {
        next = advance(world, restore(world, saved));
      } catch (RmaException e) {
        if (e.errorClass() != ErrorClass.PROC_FAILED && e.errorClass() != ErrorClass.REVOKED) {
          throw e;
        }
        world.revoke(); // Others may be waiting for this rank.
      }
      // A round may fail on some ranks only, so they must agree whether it counts.
      if (world.agree(next.equals(saved) ? 0 : 1) == 1) {
        saved = next;
      } else {
        world = world.replaceFailed();
      }
    }
    if (world.rank() == 0) {
      IO.println("ok: " + STEPS + " steps match a run on one thread");
    }
  }
}

/** Returns this rank's share of the latest checkpoint that the ranks hold between them. */
Checkpoint restore(Communicator world, Checkpoint saved) {
  long[] steps = world.allGather(saved.step());
  int latest = (int) LongStream.of(steps).max().orElseThrow();
  for (int rank = 0; rank < steps.length; rank++) {
    if (steps[rank] < latest && steps[(rank + 1) % steps.length] < latest) {
      return initial(world); // A piece is lost together with its copy.
    }
  }
  try (Window copies = world.createWindow(MemorySegment.ofArray(saved.left()))) {
    double[] own = saved.own().clone();
    copies.fence();
    if (saved.step() < latest) {
      copies.get((world.rank() + 1) % world.size(), 0, own);
      IO.println("rank " + world.rank() + " resumes from step " + latest);
    }
    copies.fence();
    return new Checkpoint(latest, own, saved.left());
  }
}

Checkpoint advance(Communicator world, Checkpoint from) {
  int rank = world.rank();
  int end = from.step() + STEPS_PER_ROUND;
  double[] own = from.own();
  // A part holds the cell before this rank's, the cell after them, and the left neighbour's copy.
  try (Window window = world.allocateWindow((2 + CELLS) * Double.BYTES, Double.BYTES)) {
    MemorySegment part = window.memory();
    for (int step = from.step(); step < end; step++) {
      if (rank == victim && step == FATAL_STEP) {
        Runtime.getRuntime().halt(9);
      }
      window.fence();
      window.putDouble(rank < world.size() - 1 ? rank + 1 : PROC_NULL, 0, own[CELLS - 1]);
      window.putDouble(rank > 0 ? rank - 1 : PROC_NULL, 1, own[0]);
      window.fence();
      own = step(part.getAtIndex(JAVA_DOUBLE, 0), own, part.getAtIndex(JAVA_DOUBLE, 1));
    }
    window.put((rank + 1) % world.size(), 2, own);
    window.fence();
    if (end == STEPS) {
      check(world, own);
    }
    return new Checkpoint(end, own, part.asSlice(2 * Double.BYTES).toArray(JAVA_DOUBLE));
  }
}

Checkpoint initial(Communicator world) {
  return new Checkpoint(0, cells(world.rank() * CELLS, CELLS), new double[CELLS]);
}

/** Hot and cold stretches, which lie across the pieces. */
double[] cells(int first, int count) {
  return IntStream.range(first, first + count).mapToDouble(x -> x / 70 % 2).toArray();
}

/** Each cell becomes the mean of itself and the two beside it. */
double[] step(double before, double[] cells, double after) {
  double[] next = new double[cells.length];
  for (int x = 0; x < cells.length; x++) {
    double left = x > 0 ? cells[x - 1] : before;
    double right = x < cells.length - 1 ? cells[x + 1] : after;
    next[x] = (left + cells[x] + right) / 3;
  }
  return next;
}

void check(Communicator world, double[] own) {
  double[] rod = cells(0, world.size() * CELLS);
  for (int step = 0; step < STEPS; step++) {
    rod = step(0, rod, 0);
  }
  int first = world.rank() * CELLS;
  if (!Arrays.equals(own, 0, CELLS, rod, first, first + CELLS)) {
    throw new IllegalStateException("the rod differs from a run on one thread");
  }
}

int victim(String[] args, int size) {
  boolean valid = args.length == 2 && args[0].equals("kill") && args[1].matches("[0-9]{1,9}");
  if (!valid || size < 2 || Integer.parseInt(args[1]) >= size) {
    throw new IllegalArgumentException("the arguments are 'kill' and one of 2 or more ranks");
  }
  return Integer.parseInt(args[1]);
}
