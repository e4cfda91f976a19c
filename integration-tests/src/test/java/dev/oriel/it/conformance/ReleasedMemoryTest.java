package dev.oriel.it.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.until;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Tag;

/** What has ended holds no memory, though the program still refers to it. */
class ReleasedMemoryTest {
  private final Queue<Object> ended = new ConcurrentLinkedQueue<>();
  private final Queue<Reference<?>> memories = new ConcurrentLinkedQueue<>();

  @OnEveryFabric
  @Tag("W8")
  void windowsAndCommunicatorsLetGoWhileTheRankRuns(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          use(world, world.createWindow(watched(64)), 0).free();
          use(world, world.createWindow(watched(64)), 0).close();
          Window dynamic = world.createDynamicWindow();
          long[] bases = world.allGather(dynamic.attach(watched(64)));
          use(world, dynamic, bases[next(world)]).free();
          Window allocated = world.allocateWindow(64);
          MemorySegment.Scope scope = allocated.memory().scope();
          use(world, allocated, 0).close();
          try (Communicator copy = world.dup()) {
            ended.add(copy);
            listen(copy);
          }
          until(() -> !scope.isAlive());
          world.barrier();
          if (world.rank() == 0) {
            awaitCollection();
          }
          world.barrier();
        });
    assertThat(ended).hasSize(15);
  }

  @OnEveryFabric
  @RanksOnly("an end along with the cluster")
  void aClusterLetsGoOfTheProgramsBuffersAndItsOwn(Fabric fabric) {
    // The first job also allocates what all later ones share.
    fabric.run(2, Communicator::barrier);
    long before = directBytesAfterCollection();
    fabric.join(3, this::leaveInMidFlight);
    awaitCollection();
    until(() -> directBytesAfterCollection() < before + (256 << 10));
    assertThat(ended).hasSize(6);
  }

  private void leaveInMidFlight(Cluster cluster) {
    Communicator world = cluster.world();
    ended.add(cluster);
    listen(world);
    Window window = use(world, world.createWindow(watched(4 << 20)), 0);
    try (Arena arena = Arena.ofConfined();
        Epoch _ = window.lock(EXCLUSIVE, next(world))) {
      window.put(next(world), 0, arena.allocate(4 << 20));
    }
    var _ = world.ireceive(next(world), 1, watched(64));
    var _ = world.isend(next(world), 2, watched(1 << 20));
    world.barrier();
  }

  private Window use(Communicator world, Window window, long base) {
    ended.add(window);
    try (Epoch _ = window.lock(EXCLUSIVE, next(world))) {
      window.put(next(world), base, longs(1, 2));
      window.get(next(world), base + 16, watched(16));
      for (int i = 0; i < 100; i++) {
        window.accumulateLong(next(world), base + 32, 1, Op.SUM);
      }
    }
    window.lock(EXCLUSIVE, world.rank()).close();
    world.barrier();
    return window;
  }

  private void listen(Communicator communicator) {
    MemorySegment state = watched(8);
    communicator.onFailure(_ -> state.fill((byte) 1));
  }

  private static int next(Communicator world) {
    return (world.rank() + 1) % world.size();
  }

  private MemorySegment watched(int bytes) {
    MemorySegment memory = zeros(bytes);
    memories.add(new WeakReference<>(memory.heapBase().orElseThrow()));
    return memory;
  }

  private void awaitCollection() {
    until(
        () -> {
          System.gc();
          return memories.stream().allMatch(memory -> memory.refersTo(null));
        });
  }

  private static long directBytesAfterCollection() {
    System.gc();
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}
