package dev.oriel.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Group;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** What the scenarios work on, on one of the two ranks. */
final class Fixture {
  static final int ORIGIN = 0;
  static final int TARGET = 1;

  /** The calls in a step of a rate, and the elements in a strided put. */
  static final int BURST = 1024;

  static final long STRIDE_BYTES = 64;
  static final long BLOCK_BYTES = 1 << 20;
  static final int BLOCKS = 16;
  static final long WINDOW_BYTES = BLOCKS * BLOCK_BYTES;
  static final long WORDS = WINDOW_BYTES / Long.BYTES;
  static final long COUNTER = Long.BYTES;
  static final long FIRST_WORD = Double.doubleToRawLongBits(pattern(0));

  static final Datatype ROW = Datatype.DOUBLE.contiguous(BURST);
  static final Datatype COLUMN = Datatype.DOUBLE.vector(BURST, 1, STRIDE_BYTES / Double.BYTES);

  final Window window;
  final boolean isOrigin;
  final Group peer;
  final MemorySegment buffer = Arena.global().allocate(WINDOW_BYTES, 4096);
  final MemorySegment word = buffer.asSlice(0, Long.BYTES);
  final MemorySegment[] blocks = new MemorySegment[BLOCKS];

  /** The steps taken since the last reset. */
  long steps;

  /** The bits in which any fetched value differed from the right one. */
  long wrongBits;

  Fixture(Communicator world, Window window) {
    this.window = window;
    isOrigin = world.rank() == ORIGIN;
    peer = world.group().exclude(world.rank());
    for (int i = 0; i < BLOCKS; i++) {
      blocks[i] = buffer.asSlice(i * BLOCK_BYTES, BLOCK_BYTES);
    }
  }

  /** Returns the double that a source holds at an index. No two are alike, and none is zero. */
  static double pattern(long word) {
    return (double) (word + 1);
  }

  /** Returns this rank's end of the transfers: the origin's buffer, or the target's part. */
  MemorySegment memory() {
    return isOrigin ? buffer : window.memory();
  }

  /** Fills this rank's memory with the pattern if it is the source, and else with zeros. */
  void reset(boolean isSource) {
    MemorySegment memory = memory();
    for (long word = 0; word < WORDS; word++) {
      memory.setAtIndex(JAVA_DOUBLE, word, isSource ? pattern(word) : 0);
    }
    window.sync();
    steps = 0;
    wrongBits = 0;
  }
}
