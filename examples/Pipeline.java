// Streams blocks of numbers through a chain of ranks, each of which changes them. A rank's inbox is
// a ring of slots. One signal says that a slot is filled and another that it is free again, so
// there is no flush and no barrier, and a fast stage cannot overrun a slow one.
//
//   ./oriel run -n 4 examples/Pipeline.java

import dev.oriel.*;

static final int BLOCKS = 1_000;
static final int BLOCK_LENGTH = 512;
static final int BLOCK_BYTES = BLOCK_LENGTH * Long.BYTES;
static final int SLOTS = 8;

// A rank's part, in bytes: two counters, each on its own cache line, and the ring.
static final long FILLED = 0; // blocks that the previous stage has put here
static final long FREED = 64; // blocks that the next stage has taken from its ring
static final long RING = 128;

void main() {
  try (Cluster cluster = Cluster.join();
      Window inbox = cluster.world().allocateWindow(RING + SLOTS * BLOCK_BYTES);
      Epoch _ = inbox.lockAll()) {
    int stage = cluster.world().rank();
    int stages = cluster.world().size();
    boolean last = stage == stages - 1;
    for (long number = 0; number < BLOCKS; number++) {
      long[] block = stage == 0 ? produce(number) : take(inbox, stage - 1, number);
      transform(block, stage);
      if (last) {
        check(block, number, stages);
      } else {
        pass(inbox, stage + 1, number, block);
      }
    }
    if (last) {
      IO.println("ok: " + BLOCKS + " blocks came through " + stages + " stages in order");
    }
  }
}

void pass(Window inbox, int next, long number, long[] block) {
  inbox.awaitSignal(next, FREED, number + 1 - SLOTS);
  inbox.putWithSignal(next, slot(number), block, FILLED);
}

long[] take(Window inbox, int previous, long number) {
  inbox.awaitSignal(previous, FILLED, number + 1);
  long[] block = inbox.memory().asSlice(slot(number), BLOCK_BYTES).toArray(ValueLayout.JAVA_LONG);
  inbox.signal(previous, FREED);
  return block;
}

long slot(long number) {
  return RING + number % SLOTS * BLOCK_BYTES;
}

long[] produce(long number) {
  return LongStream.range(number * BLOCK_LENGTH, (number + 1) * BLOCK_LENGTH).toArray();
}

void transform(long[] block, int stage) {
  Arrays.setAll(block, i -> 31 * block[i] + stage);
}

void check(long[] block, long number, int stages) {
  long[] expected = produce(number);
  for (int stage = 0; stage < stages; stage++) {
    transform(expected, stage);
  }
  if (!Arrays.equals(block, expected)) {
    throw new IllegalStateException("block " + number + " arrived wrong");
  }
}
