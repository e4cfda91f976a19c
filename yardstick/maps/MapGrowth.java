import dev.oriel.*;
import dev.oriel.global.*;

/**
 * Times a map's life at one size and at ten times that, and weighs it. Exits 1 above 12 times.
 *
 * <p>./oriel run -n 2 --transport tcp yardstick/maps/MapGrowth.java [ENTRIES]
 */
static final int BATCH = 1000;

record Cost(double seconds, long bytes) {}

long windowBytes;

void main(String[] args) {
  int entries = args.length > 0 ? Integer.parseInt(args[0]) : 400_000;
  boolean holds = true;
  Interceptor scales =
      call -> {
        Object result = call.proceed();
        if (result instanceof Window window) {
          windowBytes = window.memory().byteSize();
        }
        return result;
      };
  try (Cluster cluster = Cluster.builder().interceptor(scales).join()) {
    Communicator world = cluster.world();
    var costs = new ArrayList<Cost>();
    // The first three warm it up.
    for (int times : new int[] {1, 1, 1, 1, 10, 1, 10, 1, 10}) {
      costs.add(live(world, times * entries));
    }
    Cost small = median(costs.get(3), costs.get(5), costs.get(7));
    Cost large = median(costs.get(4), costs.get(6), costs.get(8));
    double time = large.seconds / small.seconds;
    double memory = (double) large.bytes / small.bytes;
    if (world.rank() == 0) {
      IO.println("%,d entries: %s%nten times as many: %s".formatted(entries, small, large));
      IO.println("%.1f times the time, %.1f times the memory".formatted(time, memory));
      holds = time <= 12 && memory <= 12;
    }
  }
  if (!holds) {
    System.exit(1);
  }
}

Cost median(Cost... three) {
  Arrays.sort(three, Comparator.comparingDouble(Cost::seconds));
  return three[1];
}

/** Makes a map, and has each rank put, get, visit and remove its share. */
Cost live(Communicator world, int entries) {
  long heapBefore = heapBytes();
  world.barrier();
  long start = System.nanoTime();
  long found = 0;
  long[] visited = {0};
  try (var map = GlobalMap.create(world, Codec.LONG, Codec.LONG, entries)) {
    for (List<Long> keys : batches(world, entries)) {
      map.putAll(keys.stream().collect(Collectors.toMap(key -> key, key -> -key)));
    }
    for (List<Long> keys : batches(world, entries)) {
      found += map.getAll(keys).stream().filter(Objects::nonNull).count();
    }
    world.barrier();
    map.forEachLocal((_, _) -> visited[0]++);
    world.barrier();
    batches(world, entries).forEach(map::removeAll);
    world.barrier();
    if (world.allReduce(found + visited[0], Op.SUM) != 2L * entries || map.size() != 0) {
      throw new AssertionError("the map has lost count");
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    return new Cost(seconds, world.allReduce(windowBytes + heapBytes() - heapBefore, Op.SUM));
  }
}

Iterable<List<Long>> batches(Communicator world, int entries) {
  return () ->
      LongStream.iterate(world.rank() * BATCH, at -> at < entries, at -> at + world.size() * BATCH)
          .mapToObj(at -> LongStream.range(at, Math.min(at + BATCH, entries)).boxed().toList())
          .iterator();
}

long heapBytes() {
  System.gc();
  return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
}
