import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.*;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

// Adds to a counter on Oriel and on Redis in turn, and checks every value that comes back. Takes
// Oriel's address, Redis's port and the number of rounds. Exits with 1 if Oriel misses a bar.

static final int BATCH = 1024;
static final long WARM_NANOS = 3_000_000_000L;
static final long ROUND_NANOS = 300_000_000;

/** Adds 1 once or BATCH times to a counter that has a value, and returns its new value. */
interface Step {
  long run(long value);
}

static final class Counter {
  long value;

  /** Returns the microseconds for each addition. */
  double time(Step step, long nanos) {
    long first = value;
    long start = System.nanoTime();
    long now;
    do {
      value = step.run(value);
    } while ((now = System.nanoTime()) - start < nanos);
    return (now - start) / 1e3 / (value - first);
  }
}

static final Counter ON_ORIEL = new Counter();
static final Counter ON_REDIS = new Counter();
static final byte[] KEY = {'n'};

static long checked(long actual, long expected) {
  if (actual != expected) {
    throw new AssertionError("the counter was " + actual + ", not " + expected);
  }
  return actual;
}

static Step calls(RemoteWindow counter) {
  MemorySegment one = Arena.global().allocateFrom(JAVA_LONG, 1);
  MemorySegment results = Arena.global().allocate(JAVA_LONG, BATCH);
  MemorySegment[] slots = results.elements(JAVA_LONG).toArray(MemorySegment[]::new);
  return value -> {
    for (MemorySegment slot : slots) {
      counter.fetchAndOp(0, 0, one, slot, Datatype.LONG, Op.SUM);
    }
    counter.flush(0);
    for (int i = 0; i < BATCH; i++) {
      checked(results.getAtIndex(JAVA_LONG, i), value + i);
    }
    return value + BATCH;
  };
}

static Step transaction(RemoteWindow counter) {
  Transaction batch = counter.newTransaction();
  return value -> {
    batch.clear();
    for (int i = 0; i < BATCH; i++) {
      batch.get(0, 1).add(0, 1);
    }
    Transaction.Outcome results = counter.transact(0, batch);
    for (int i = 0; i < BATCH; i++) {
      checked(results.next(), value + i);
    }
    return value + BATCH;
  };
}

static Step pipeline(Jedis jedis) {
  var results = new ArrayList<Response<Long>>();
  return value -> {
    results.clear();
    try (Pipeline pipeline = jedis.pipelined()) {
      for (int i = 0; i < BATCH; i++) {
        results.add(pipeline.incr(KEY));
      }
    }
    for (int i = 0; i < BATCH; i++) {
      checked(results.get(i).get(), value + i + 1);
    }
    return value + BATCH;
  };
}

/** Prints the medians and ranges of the rounds, and returns the ratio of the medians. */
static double compare(String name, Step oriel, Step redis, int rounds) {
  ON_ORIEL.time(oriel, WARM_NANOS);
  ON_REDIS.time(redis, WARM_NANOS);
  double[] ours = new double[rounds];
  double[] theirs = new double[rounds];
  for (int round = 0; round < rounds; round++) {
    ours[round] = ON_ORIEL.time(oriel, ROUND_NANOS);
    theirs[round] = ON_REDIS.time(redis, ROUND_NANOS);
  }
  Arrays.sort(ours);
  Arrays.sort(theirs);
  double ratio = theirs[rounds / 2] / ours[rounds / 2];
  IO.println("%-22s %-28s %-28s %.2f".formatted(name, spread(ours), spread(theirs), ratio));
  return ratio;
}

static String spread(double[] sorted) {
  return "%.3g (%.3g to %.3g)"
      .formatted(sorted[sorted.length / 2], sorted[0], sorted[sorted.length - 1]);
}

void main(String[] args) {
  int rounds = Integer.parseInt(args[2]);
  boolean met;
  try (Client client = Client.connect(args[0]);
      RemoteWindow counter = client.open("counter");
      Epoch _ = counter.lock(LockType.SHARED, 0);
      Jedis jedis = new Jedis("127.0.0.1", Integer.parseInt(args[1]))) {
    IO.println("%-22s %-28s %-28s times better".formatted("us for each", "Oriel", "Redis"));
    Step fetchAndAdd = value -> checked(counter.fetchAndAdd(0, 0, 1), value) + 1;
    Step incr = value -> checked(jedis.incr(KEY), value + 1);
    Step pipeline = pipeline(jedis);
    met = compare("singly", fetchAndAdd, incr, rounds) >= 3;
    met &= compare("batch of calls", calls(counter), pipeline, rounds) >= 10;
    met &= compare("batch in a transaction", transaction(counter), pipeline, rounds) >= 10;
  }
  System.exit(met ? 0 : 1);
}
