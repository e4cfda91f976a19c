// The twin of ga_patches.c. Rank 0 gets or accumulates patches of rank 1's block, from and to a
// Java array, while rank 1 waits in a sync. Prints "scenario,microseconds" lines.

import dev.oriel.*;
import dev.oriel.global.*;

static final int SIDE = 1500;
static final int PLACES = 8;
static final double WARM_S = 1.5;
static final double TIMED_S = 0.3;

GlobalDoubleArray array;
long steps;

void main() {
  try (Cluster cluster = Cluster.join()) {
    for (int side = 64; side <= 1024; side *= 16) {
      scenario(cluster.world(), false, side);
      scenario(cluster.world(), true, side);
    }
  }
}

long top(long step) {
  return SIDE + step % PLACES * 59;
}

long left(long step) {
  return step % PLACES * 61;
}

void move(boolean accumulates, int side, long step, double[] values) {
  long[] from = {top(step), left(step)};
  long[] to = {from[0] + side, from[1] + side};
  if (accumulates) {
    array.accumulate(from, to, values, Op.SUM);
  } else {
    array.get(from, to, values);
  }
}

double run(boolean accumulates, int side, double seconds, double[] values) {
  long first = steps;
  long start = System.nanoTime();
  do {
    for (int i = 0; i < PLACES; i++) {
      move(accumulates, side, steps++, values);
    }
  } while (System.nanoTime() - start < seconds * 1e9);
  return (System.nanoTime() - start) / 1e3 / (steps - first);
}

void scenario(Communicator world, boolean accumulates, int side) {
  array = GlobalDoubleArray.create(world, 2 * SIDE, SIDE);
  MemorySegment block = array.local();
  block.copyFrom(MemorySegment.ofArray(IntStream.range(0, SIDE * SIDE).asDoubleStream().toArray()));
  array.sync();

  steps = 0;
  double micros = 0;
  if (world.rank() == 0) {
    double[] values = new double[side * side];
    Arrays.fill(values, 1);
    run(accumulates, side, WARM_S, values);
    micros = run(accumulates, side, TIMED_S, values);
    for (int i = 0; i < values.length && !accumulates; i++) {
      check(values[i] == (top(steps - 1) - SIDE + i / side) * SIDE + left(steps - 1) + i % side);
    }
  }
  array.sync();
  double[] after = block.toArray(ValueLayout.JAVA_DOUBLE);
  double gain = 0;
  for (int i = 0; i < after.length; i++) {
    gain += after[i] - i;
  }
  gain = world.allReduce(gain, Op.SUM);
  if (world.rank() == 0) {
    check(gain == (accumulates ? (double) steps * side * side : 0));
    IO.println((accumulates ? "accumulate_" : "get_") + side + "," + micros);
  }
  array.close();
}

void check(boolean right) {
  if (!right) {
    throw new IllegalStateException("wrong values");
  }
}
