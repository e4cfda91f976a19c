package com.example;

import dev.oriel.Cluster;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.global.GlobalLongArray;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** Four ranks draw two tickets each, on two transports, and must leave no thread behind. */
public final class Tickets {
  private Tickets() {}

  public static void main(String[] args) throws InterruptedException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    System.out.println(draw(Transport.TCP) + " " + draw(Transport.SHM));
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (!before.contains(thread) && !isTheJvms(thread) && !thread.join(Duration.ofSeconds(20))) {
        throw new IllegalStateException("left behind: " + thread);
      }
    }
  }

  private static boolean isTheJvms(Thread thread) {
    return thread.getClass().getName().startsWith("jdk.internal.");
  }

  static Set<Long> draw(Transport transport) {
    Set<Long> tickets = new ConcurrentSkipListSet<>();
    Cluster.builder()
        .transport(transport)
        .runLocal(
            4,
            world -> {
              try (Window counter = world.allocateWindow(Long.BYTES);
                  Epoch _ = counter.lock(LockType.SHARED, 0)) {
                tickets.add(counter.fetchAndAdd(0, 0, 1));
              }
              try (var counter = GlobalLongArray.create(world, 1)) {
                tickets.add(world.size() + counter.fetchAndAdd(new long[] {0}, 1));
              }
            });
    return tickets;
  }
}
