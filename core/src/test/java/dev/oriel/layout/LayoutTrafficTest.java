package dev.oriel.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Window;
import dev.oriel.runtime.Simulation;
import dev.oriel.wire.Limits;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A target keeps the layouts that an origin has sent it. */
class LayoutTrafficTest {
  private static final int BLOCKS = 1000;

  @Test
  void aLayoutIsSentOnceHoweverOftenItIsBuiltAndUsed() {
    for (long seed : Simulation.seeds(3).toArray()) {
      var simulation = new Simulation(seed, 2);
      simulation.run(
          world -> {
            Window window = world.allocateWindow((long) BLOCKS * BLOCKS);
            for (int i = 0; i < 4 && world.rank() == 0; i++) {
              long before = simulation.bytesWritten(0);
              Datatype squares =
                  Datatype.BYTE.indexedBlock(
                      1, LongStream.range(0, BLOCKS).map(n -> n * n).toArray());
              try (Epoch _ = window.lock(LockType.EXCLUSIVE, 1)) {
                window.put(1, i, squares, filled(BLOCKS, 1), Datatype.BYTE.contiguous(BLOCKS));
              }
              long overhead = simulation.bytesWritten(0) - before - BLOCKS;
              assertThat(overhead).isBetween(i == 0 ? 4L * BLOCKS : 0, i == 0 ? 8L * BLOCKS : 500);
            }
            window.free();
          });
    }
  }

  @Test
  void moreLayoutsThanTheTargetKeepsAreAllApplied() {
    int layouts = 2 * Limits.LAYOUT_SLOTS + 10;
    for (long seed : Simulation.seeds(3).toArray()) {
      new Simulation(seed, 2)
          .run(
              world -> {
                Window window = world.allocateWindow(4L * layouts);
                window.fence();
                // The second round meets layouts that were known once and then forgotten.
                for (int i = 0; i < 2 * layouts && world.rank() == 0; i++) {
                  Datatype ends = Datatype.BYTE.hvector(2, 1, 2L * (i % layouts) + 1);
                  long start = layouts - 1 - i % layouts + i / layouts * 2L * layouts;
                  window.put(1, start, ends, filled(2, i % layouts), Datatype.BYTE.contiguous(2));
                }
                window.fence();
                for (int at = 0; at < 4 * layouts && world.rank() == 1; at++) {
                  int fromMiddle = at % (2 * layouts) - layouts;
                  assertThat(window.memory().get(JAVA_BYTE, at))
                      .isEqualTo((byte) (fromMiddle < 0 ? -fromMiddle - 1 : fromMiddle));
                }
                window.free();
              });
    }
  }

  private static MemorySegment filled(int size, int value) {
    return MemorySegment.ofArray(new byte[size]).fill((byte) value);
  }
}
