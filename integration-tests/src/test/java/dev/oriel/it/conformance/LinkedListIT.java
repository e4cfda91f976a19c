package dev.oriel.it.conformance;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.Window;
import dev.oriel.it.process.Command;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Four processes append to one linked list, whose nodes lie in the memory of whoever made them. */
class LinkedListIT {
  private static final int RANKS = 4;
  private static final int NODES = 200;

  @Test
  void theListHoldsEveryNodeWithEachRanksInOrder() {
    List<Integer> values =
        Command.ranks(RANKS, Appender.class).run().assertSuccess().outLines().stream()
            .map(Integer::valueOf)
            .toList();
    assertThat(values).hasSize(RANKS * NODES);
    for (int rank = 0; rank < RANKS; rank++) {
      int owner = rank;
      assertThat(values)
          .filteredOn(value -> value / NODES == owner)
          .containsExactlyElementsOf(
              IntStream.range(rank * NODES, (rank + 1) * NODES).boxed().toList());
    }
  }

  /** A node is a pointer to the next, or 0, and a value. A pointer is an address and a rank. */
  static final class Appender {
    public static void main(String[] args) {
      try (Cluster cluster = Cluster.join();
          Arena arena = Arena.ofShared()) {
        Communicator world = cluster.world();
        Window window = world.createDynamicWindow();
        long head = world.broadcast(0, node(world, window, arena, -1));
        try (Epoch _ = window.lockAll()) {
          long tail = head;
          for (int i = 0; i < NODES; i++) {
            long node = node(world, window, arena, world.rank() * NODES + i);
            while (tail != node) {
              long next = window.compareAndSwap(rank(tail), address(tail), 0, node);
              tail = next == 0 ? node : next;
            }
          }
          world.barrier();
          if (world.rank() == 0) {
            for (long at = window.getLong(0, address(head));
                at != 0;
                at = window.getLong(rank(at), address(at))) {
              System.out.println(window.getLong(rank(at), address(at) + 8));
            }
          }
        }
        window.free();
      }
    }

    private static long node(Communicator world, Window window, Arena arena, int value) {
      return window.attach(arena.allocateFrom(JAVA_LONG, 0, value)) * RANKS + world.rank();
    }

    private static int rank(long pointer) {
      return (int) (pointer % RANKS);
    }

    private static long address(long pointer) {
      return pointer / RANKS;
    }
  }
}
