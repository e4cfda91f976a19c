package dev.oriel.transport.rdma;

import static dev.oriel.transport.rdma.Jobs.ask;
import static dev.oriel.transport.rdma.Jobs.assertSame;
import static dev.oriel.transport.rdma.Jobs.change;
import static dev.oriel.transport.rdma.Jobs.noise;
import static dev.oriel.transport.rdma.Jobs.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.it.Suite;
import dev.oriel.it.process.Command;
import dev.oriel.transport.rdma.SimulatedFabric.Model;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The longer runs on simulated adapters. */
@Tag("slow")
@Timeout(300)
class SimulatedRdmaIT {
  @ParameterizedTest
  @ValueSource(strings = {"simulated-ib", "simulated-iwarp"})
  void theConformanceSuiteAndTheRandomProgramsPass(String fabric) {
    Command.of(Path.of(System.getProperty("java.home"), "bin", "java").toString())
        .option("-ea", "--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1")
        .option("-Doriel.fabrics=" + fabric, "-Doriel.it.maxRepeats=100", "-Doriel.seeds=6")
        .option("-cp", System.getProperty("java.class.path"), Suite.class.getName())
        .option("conformance") // The tag, and then where to look for it.
        .option("conformance", "property.RandomProgramsTest")
        .limit(Duration.ofMinutes(4))
        .run()
        .assertSuccess();
  }

  @Test
  void sixteenTimesThePeersTakeAtMostTwiceTheLockedMemory() {
    long few = pinnedWith(4);
    long many = pinnedWith(64);
    System.out.printf(
        "locked memory: %d KiB with 4 peers, %d KiB with 64%n", few >> 10, many >> 10);
    assertThat(many).isLessThanOrEqualTo(2 * few);
  }

  /** All peers flood rank 0 while it is stopped, which also empties its shared receive queue. */
  private static long pinnedWith(int peers) {
    var pinned = new CompletableFuture<Long>();
    var flooded = new CountDownLatch(peers);
    try (var fabric = new SimulatedFabric(Model.INFINIBAND)) {
      fabric
          .builder()
          .failureTimeout(Duration.ofMinutes(5))
          .runLocal(
              peers + 1,
              world -> {
                MemorySegment data = noise(Arena.ofAuto(), 60_000, world.rank());
                if (world.rank() > 0) {
                  world.receive(0, 0, Arena.ofAuto().allocate(60_000));
                  world.send(0, 1, data.asSlice(0, 1));
                  until(() -> ask(fabric, () -> fabric.adapter(0).stopped));
                  world.send(0, 0, data);
                  flooded.countDown();
                } else {
                  MemorySegment back = Arena.ofAuto().allocate(60_000);
                  for (int peer = 1; peer <= peers; peer++) {
                    world.send(peer, 0, data);
                  }
                  for (int peer = 1; peer <= peers; peer++) {
                    world.receive(peer, 1, back);
                  }
                  fabric.adapter(0).setStopped(true);
                  flooded.await();
                  change(fabric, fabric::moveAll);
                  fabric.adapter(0).setStopped(false);
                  for (int peer = 1; peer <= peers; peer++) {
                    world.receive(peer, 0, back);
                    assertSame(back, noise(Arena.ofAuto(), 60_000, peer));
                  }
                  assertThat(ask(fabric, () -> fabric.adapter(0).queuePairs.size()))
                      .isEqualTo(peers);
                  pinned.complete(ask(fabric, () -> fabric.adapter(0).pinnedBytes));
                }
                world.barrier();
              });
    }
    return pinned.join();
  }
}
