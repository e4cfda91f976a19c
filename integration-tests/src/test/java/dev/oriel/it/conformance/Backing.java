package dev.oriel.it.conformance;

import static dev.oriel.it.conformance.Fixtures.zeros;

import dev.oriel.Communicator;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The kinds of memory that can stand behind a window. */
enum Backing {
  ALLOCATED,
  NATIVE,
  HEAP,
  ATTACHED_NATIVE,
  ATTACHED_HEAP;

  /** A window, this rank's memory in it, and the displacement of each rank's first byte. */
  record Exposed(Window window, MemorySegment memory, List<Long> bases) {
    long at(int rank, long offset) {
      return bases.get(rank) + offset;
    }
  }

  /** Exposes zeroed memory. Collective. */
  Exposed expose(Communicator world, long bytes) {
    List<Long> bases = Collections.nCopies(world.size(), 0L);
    if (this == ALLOCATED) {
      Window window = world.allocateWindow(bytes);
      return new Exposed(window, window.memory(), bases);
    }
    MemorySegment memory =
        switch (this) {
          case HEAP -> MemorySegment.ofArray(new long[(int) (bytes + 7) / 8]).asSlice(0, bytes);
          case ATTACHED_HEAP -> zeros(bytes);
          default -> Arena.ofAuto().allocate(bytes, 8);
        };
    if (this == NATIVE || this == HEAP) {
      return new Exposed(world.createWindow(memory), memory, bases);
    }
    Window window = world.createDynamicWindow();
    return new Exposed(
        window, memory, Arrays.stream(world.allGather(window.attach(memory))).boxed().toList());
  }
}
