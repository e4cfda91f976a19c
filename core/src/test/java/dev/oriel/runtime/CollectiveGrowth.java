package dev.oriel.runtime;

import static dev.oriel.Datatype.LONG;
import static dev.oriel.Op.SUM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Shares;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Counts the messages and bytes that the busiest rank of a simulated job sends in a collective. */
public final class CollectiveGrowth {
  private static final int LARGE = 64 << 10;
  private static final int HUGE = 256 << 10;

  /** For each round: headers, offers, a new link's handshake, heartbeats and a barrier. */
  private static final int OVERHEAD_BYTES = 512;

  private static final int MAX_PAIRWISE_RANKS = 64;

  /** What an algorithm promises, for a power of two of ranks. */
  private record Promise(String name, long messages, long bytes, Consumer<Communicator> call) {}

  private CollectiveGrowth() {}

  private static List<Promise> promises(int ranks, long log) {
    long[] ones = new long[ranks];
    Arrays.fill(ones, 1);
    Shares shares = Shares.of(LONG, ones);
    // No result is read, so the ranks share the largest buffer.
    byte[] huge = new byte[HUGE];
    var all =
        new ArrayList<>(
            List.of(
                new Promise("barrier", log, 0, Communicator::barrier),
                new Promise("broadcast, 8 B", log, 8 * log, w -> w.broadcast(3, 1)),
                new Promise("broadcast, 256 KiB", 2 * log + 2, 2 * HUGE, w -> w.broadcast(3, huge)),
                new Promise(
                    "gather, 64 B",
                    2,
                    32L * ranks,
                    w -> w.gather(3, new long[8], new long[8 * ranks])),
                new Promise(
                    "scatter, 64 B",
                    log + 1,
                    64L * ranks,
                    w -> w.scatter(3, new long[8 * ranks], new long[8])),
                new Promise(
                    "allGather, 64 B",
                    2 * log,
                    64L * ranks,
                    w -> w.allGather(new long[8], new long[8 * ranks])),
                new Promise(
                    "allGather, shares",
                    2 * log,
                    8L * ranks,
                    w -> w.allGather(new long[1], new long[ranks], shares)),
                new Promise(
                    "allToAll, 8 B", log, 4 * log * ranks, w -> w.allToAll(ones, new long[ranks])),
                new Promise(
                    "reduce, 8 B", 1, 8, w -> w.reduce(3, new long[1], new long[1], LONG, SUM)),
                new Promise(
                    "reduce, 64 KiB",
                    log + 1,
                    3 * LARGE / 2,
                    w -> w.reduce(3, large(), large(), LONG, SUM)),
                new Promise("allReduce, 8 B", log, 8 * log, w -> w.allReduce(1L, SUM)),
                new Promise(
                    "iallReduce, 64 KiB",
                    2 * log,
                    2 * LARGE,
                    w -> w.iallReduce(large(), large(), LONG, SUM).await()),
                new Promise(
                    "reduceScatter, 64 KiB",
                    log + 1,
                    LARGE,
                    w -> w.reduceScatter(large(), large(), LONG, SUM)),
                new Promise(
                    "scan, 8 B", log, 8 * log, w -> w.scan(new long[1], new long[1], LONG, SUM))));
    if (ranks <= MAX_PAIRWISE_RANKS) {
      int bytes = 4096 * ranks;
      all.add(
          new Promise(
              "allToAll, 4 KiB",
              ranks - 1,
              bytes,
              w -> w.allToAll(new byte[bytes], new byte[bytes])));
    }
    return all;
  }

  private static byte[] large() {
    return new byte[LARGE];
  }

  /** Checks that each count is within its promise and more than half of it, and prints them all. */
  public static void check(int ranks) {
    int log = Integer.numberOfTrailingZeros(ranks);
    List<Promise> promises = promises(ranks, log);
    long[] messages = new long[promises.size()];
    long[] bytes = new long[promises.size()];
    var simulation = new Simulation(1, ranks);
    simulation.run(
        world -> {
          int rank = world.rank();
          world.barrier();
          for (int i = 0; i < promises.size(); i++) {
            long messagesBefore = simulation.node(rank).messenger.stepsSent();
            long bytesBefore = simulation.bytesWritten(rank);
            promises.get(i).call.accept(world);
            messages[i] =
                Math.max(messages[i], simulation.node(rank).messenger.stepsSent() - messagesBefore);
            // Once all ranks are through, all of this one's bytes have left.
            world.barrier();
            bytes[i] = Math.max(bytes[i], simulation.bytesWritten(rank) - bytesBefore);
          }
        });
    for (int i = 0; i < promises.size(); i++) {
      Promise promise = promises.get(i);
      String line =
          "%4d ranks, %-22s %3d messages %7d bytes"
              .formatted(ranks, promise.name, messages[i], bytes[i]);
      System.out.println(line);
      assertThat(messages[i]).as(line).isBetween((promise.messages + 1) / 2, promise.messages);
      assertThat(bytes[i])
          .as(line)
          .isBetween(
              promise.bytes / 2, promise.bytes + OVERHEAD_BYTES * Math.max(log, promise.messages));
    }
  }
}
