package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.oriel.Cluster;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Window;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

class TicketsTest {
  @Test
  void fourRanksDrawFourTickets() {
    Set<Long> tickets = ConcurrentHashMap.newKeySet();
    Cluster.runLocal(
        4,
        world -> {
          try (Window counter = world.allocateWindow(Long.BYTES);
              Epoch _ = counter.lock(LockType.SHARED, 0)) {
            tickets.add(counter.fetchAndAdd(0, 0, 1));
          }
        });
    assertEquals(Set.of(0L, 1L, 2L, 3L), tickets);
  }
}
