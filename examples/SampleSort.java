// Sorts keys that are spread over the ranks. The ranks pool samples of their keys and pick the same
// splitters from them. One all-to-all then takes each key to the rank whose range it is in.
//
//   ./oriel run -n 4 examples/SampleSort.java

import dev.oriel.*;

static final int KEYS_PER_RANK = 200_000;
static final int SAMPLES_PER_RANK = 64;

void main() {
  try (Cluster cluster = Cluster.join()) {
    Communicator world = cluster.world();
    var random = new SplittableRandom(world.rank());
    // Cubes crowd near zero, so equal ranges would not make equal shares.
    long[] keys = random.longs(KEYS_PER_RANK, 0, 1 << 20).map(x -> x * x * x).toArray();
    long checksum = checksum(world, keys);
    long[] sorted = sort(world, keys);
    check(world, sorted, checksum);
  }
}

/** Returns this rank's part of all the keys in order. Lower ranks get lower keys. */
long[] sort(Communicator world, long[] keys) {
  Arrays.sort(keys);
  long[] sendCounts = counts(keys, splitters(world, keys));
  long[] receiveCounts = new long[world.size()];
  world.allToAll(sendCounts, receiveCounts);

  Shares received = Shares.of(Datatype.LONG, receiveCounts);
  long[] mine = new long[Math.toIntExact(received.total())];
  world.allToAll(keys, Shares.of(Datatype.LONG, sendCounts), mine, received);
  Arrays.sort(mine);
  return mine;
}

/** Returns the highest key that each rank is to get. */
long[] splitters(Communicator world, long[] sortedKeys) {
  long[] samples = new long[SAMPLES_PER_RANK];
  Arrays.setAll(samples, i -> sortedKeys[(int) ((i + 0.5) * sortedKeys.length / samples.length)]);
  long[] pool = new long[SAMPLES_PER_RANK * world.size()];
  world.allGather(samples, pool);
  Arrays.sort(pool);
  long[] splitters = new long[world.size()];
  Arrays.setAll(splitters, rank -> pool[(rank + 1) * SAMPLES_PER_RANK - 1]);
  splitters[world.size() - 1] = Long.MAX_VALUE;
  return splitters;
}

long[] counts(long[] sortedKeys, long[] splitters) {
  long[] counts = new long[splitters.length];
  int rank = 0;
  for (long key : sortedKeys) {
    while (key > splitters[rank]) {
      rank++;
    }
    counts[rank]++;
  }
  return counts;
}

long checksum(Communicator world, long[] keys) {
  return world.allReduce(LongStream.of(keys).map(key -> key * key + key + 1).sum(), Op.SUM);
}

void check(Communicator world, long[] sorted, long expected) {
  long[] highestBelow = {Long.MIN_VALUE};
  long[] highest = {LongStream.of(sorted).max().orElse(Long.MIN_VALUE)};
  world.exclusiveScan(highest, highestBelow, Datatype.LONG, Op.MAX);
  long misplaced =
      IntStream.range(0, sorted.length)
          .filter(i -> sorted[i] < (i == 0 ? highestBelow[0] : sorted[i - 1]))
          .count();
  if (world.allReduce(misplaced, Op.SUM) > 0 || checksum(world, sorted) != expected) {
    throw new IllegalStateException("keys are out of order, lost or doubled");
  }
  long largest = world.allReduce((long) sorted.length, Op.MAX);
  if (world.rank() == 0) {
    IO.println(
        "ok: %d keys sorted on %d ranks, of which the fullest holds %d"
            .formatted((long) KEYS_PER_RANK * world.size(), world.size(), largest));
  }
}
