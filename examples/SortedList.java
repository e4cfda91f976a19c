// Builds one sorted linked list whose nodes lie on all ranks. A rank allocates a node, attaches it
// to a dynamic window, and links it in with a compareAndSwap, so nobody waits for anybody.
//
//   ./oriel run -n 4 examples/SortedList.java

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.*;

static final int KEYS = 400;

// The fields of a node, in bytes from its start.
static final long KEY = 0;
static final long NEXT = 8;

// A pointer must fit one long to be swapped: a rank, above an address of 48 bits.
static final long END = 0;

long pointer(int rank, long address) {
  return (long) rank << 48 | address;
}

int rank(long pointer) {
  return (int) (pointer >>> 48);
}

long address(long pointer) {
  return pointer & ((1L << 48) - 1);
}

void main() {
  // The arena comes before the window, so that the nodes outlive it.
  try (Cluster cluster = Cluster.join();
      Arena arena = Arena.ofShared();
      Window list = cluster.world().createDynamicWindow()) {
    Communicator world = cluster.world();
    int me = world.rank();
    long head = world.broadcast(0, me == 0 ? newNode(list, arena, me, -1) : END);

    try (Epoch _ = list.lockAll()) {
      // This rank's keys ascend, so each search goes on from the node before.
      long last = head;
      for (long key = me; key < KEYS; key += world.size()) {
        long node = newNode(list, arena, me, key);
        insert(list, last, node, key);
        last = node;
      }
      world.barrier();
      if (me == 0) {
        check(list, head);
        IO.println("ok: " + KEYS + " keys in order, on " + world.size() + " ranks");
      }
    }
    // Unlike close, this keeps our nodes exposed until all ranks are done with them.
    list.free();
  }
}

long newNode(Window list, Arena arena, int me, long key) {
  return pointer(me, list.attach(arena.allocateFrom(JAVA_LONG, key, END)));
}

/** Links a node in, somewhere after a node with a smaller key. */
void insert(Window list, long before, long node, long key) {
  while (true) {
    long after = next(list, before);
    if (after != END && key(list, after) < key) {
      before = after;
      continue;
    }
    // The node must be whole before others can reach it.
    list.accumulateLong(rank(node), address(node) + NEXT, after, Op.REPLACE);
    list.flush(rank(node));
    if (list.compareAndSwap(rank(before), address(before) + NEXT, after, node) == after) {
      return;
    }
  }
}

/** A key never changes, so a plain get will do. */
long key(Window list, long node) {
  return list.getLong(rank(node), address(node) + KEY);
}

/** Others may be swapping the link, so this read is atomic. */
long next(Window list, long node) {
  return list.fetch(rank(node), address(node) + NEXT);
}

void check(Window list, long head) {
  long count = 0;
  for (long node = next(list, head); node != END; node = next(list, node)) {
    long key = key(list, node);
    if (key != count) {
      throw new IllegalStateException("found key " + key + " in place " + count);
    }
    count++;
  }
  if (count != KEYS) {
    throw new IllegalStateException("found " + count + " keys, not " + KEYS);
  }
}
