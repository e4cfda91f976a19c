package dev.oriel.cli.demo;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Info;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.cli.demo.Table.Size;
import java.lang.foreign.MemorySegment;

/**
 * The hash table that is spread over the ranks. Each rank's part of one window is a {@link Table}
 * of the words whose hash picks that rank. It starts empty, and grows before a merge could fill it.
 */
final class SharedTable implements AutoCloseable {
  private final Communicator world;
  private Window window;
  private Table part;

  /** At least what the part holds: what it was built with, and all that was sent to it since. */
  private Size used = Size.ZERO;

  /** Collective. */
  SharedTable(Communicator world) {
    this.world = world;
    window = allocate(world, Size.ZERO);
    part = new Table(window.memory(), Size.ZERO);
  }

  /** Adds every rank's tally to the table. Collective. */
  void merge(Tally tally) {
    makeRoom(incoming(tally));
    // No rank leaves the all-gather before every part is laid out; sync publishes those stores.
    window.sync();
    long[] slots = world.allGather(part.capacity().slots());

    // Each rank starts with its own part, so that they do not all call on the same owner at once.
    for (int step = 0; step < world.size(); step++) {
      int owner = (world.rank() + step) % world.size();
      new Merge(tally.ownedBy(owner), window, owner, slots[owner]).run();
    }

    // After these two, plain loads from the part see every rank's updates.
    world.barrier();
    window.sync();
  }

  /** Returns this rank's part, which is valid until the next merge. */
  Table part() {
    return part;
  }

  @Override
  public void close() {
    window.close();
  }

  /** Returns how much all ranks together are about to send to this one. */
  private Size incoming(Tally tally) {
    long[] totals = new long[2 * world.size()];
    for (int owner = 0; owner < world.size(); owner++) {
      Size outgoing = tally.ownedBy(owner).added();
      totals[2 * owner] = outgoing.words();
      totals[2 * owner + 1] = outgoing.longs();
    }
    MemorySegment inPlace = MemorySegment.ofArray(totals);
    world.allReduce(inPlace, inPlace, Datatype.LONG, Op.SUM);
    return new Size(totals[2 * world.rank()], totals[2 * world.rank() + 1]);
  }

  /** Moves to a new window if any part is short of room. Unlinked entries stay behind. */
  private void makeRoom(Size incoming) {
    boolean full = !used.plus(incoming).fitsIn(part.capacity());
    if (world.allReduce(full ? 1 : 0, Op.LOR) != 0) {
      used = part.linked();
      Size capacity = used.grownFor(incoming);
      Window next = allocate(world, capacity);
      part = part.copyTo(new Table(next.memory(), capacity));
      window.free();
      window = next;
    }
    used = used.plus(incoming);
  }

  // With a unit of one long, a displacement is an index into the table. Sizes may differ by rank.
  private static Window allocate(Communicator world, Size capacity) {
    return world.allocateWindow(capacity.tableLength() * Long.BYTES, Long.BYTES, Info.EMPTY);
  }
}
