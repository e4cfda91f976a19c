package dev.oriel.transport.rdma;

import static dev.oriel.transport.rdma.Jobs.ask;
import static dev.oriel.transport.rdma.Jobs.assertRefused;
import static dev.oriel.transport.rdma.Jobs.assertSame;
import static dev.oriel.transport.rdma.Jobs.change;
import static dev.oriel.transport.rdma.Jobs.noise;
import static dev.oriel.transport.rdma.Jobs.until;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Window;
import dev.oriel.WindowFlavor;
import dev.oriel.transport.rdma.Jobs.Shown;
import dev.oriel.transport.rdma.SimulatedFabric.Counts;
import dev.oriel.transport.rdma.SimulatedFabric.Model;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes past the target's CPU, on simulated adapters. */
class FastPathTest {
  private static final int MIB = 1 << 20;

  @AutoClose private final SimulatedFabric fabric = new SimulatedFabric(Model.INFINIBAND);

  @ParameterizedTest
  @EnumSource(names = {"ALLOCATE", "CREATE", "DYNAMIC"})
  void aStoppedTargetIsWrittenAndReadFromItsGrantOn(WindowFlavor flavor) {
    stoppedAfterTheGrant(fabric, flavor);
  }

  @Test
  void soItIsOnTheSmallestIwarpAdapter() {
    try (var iwarp = new SimulatedFabric(Model.IWARP)) {
      stoppedAfterTheGrant(iwarp, WindowFlavor.DYNAMIC);
    }
  }

  private static void stoppedAfterTheGrant(SimulatedFabric fabric, WindowFlavor flavor) {
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Shown shown = Shown.of(world, flavor, MIB);
              Window window = shown.window();
              if (world.rank() == 0) {
                window.lock(LockType.SHARED, 1);
                fabric.adapter(1).setStopped(true);
                try (Arena confined = Arena.ofConfined()) {
                  window.putLong(1, shown.base(), 42);
                  window.flush(1);
                  assertThat(window.getLong(1, shown.base())).isEqualTo(42);
                  // With a time limit, no buffer is lent to the adapter.
                  for (int limited = 0; limited < 2; limited++) {
                    for (Arena arena : List.of(Arena.ofAuto(), confined)) {
                      for (int bytes : new int[] {8, 1000, 20_000, 64 << 10, MIB}) {
                        MemorySegment data = noise(arena, bytes, bytes + limited);
                        MemorySegment back = arena.allocate(bytes);
                        window.put(1, shown.base(), data);
                        window.flush(1);
                        window.get(1, shown.base(), back);
                        window.flush(1);
                        assertSame(back, data);
                      }
                    }
                    window.setTimeLimit(Duration.ofHours(1));
                  }
                } finally {
                  fabric.adapter(1).setStopped(false);
                }
                window.unlock(1);
              }
              window.free();
            });
  }

  @Test
  void aStoppedTargetIsReadFromItsPostAndItsFenceOn() {
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Group other = world.group().exclude(world.rank());
              for (boolean fences : new boolean[] {true, false}) {
                Window window = world.allocateWindow(2 * Long.BYTES);
                for (long round = 0; round < 40; round++) {
                  if (fences) {
                    window.fence();
                  } else if (world.rank() == 0) {
                    window.start(other);
                  } else {
                    window.post(other);
                  }
                  if (world.rank() == 0) {
                    fabric.adapter(1).setStopped(true);
                    long seen = window.getLong(1, round % 2 * Long.BYTES);
                    window.putLong(1, (round + 1) % 2 * Long.BYTES, round + 1);
                    fabric.adapter(1).setStopped(false);
                    assertThat(seen).isEqualTo(round);
                  }
                  if (!fences && world.rank() == 0) {
                    window.complete();
                  } else if (!fences) {
                    window.await();
                  }
                }
                window.fence();
                window.free();
              }
            });
  }

  @Test
  void aFlushedPutIsInMemoryThoughItsWriteIsAcknowledgedEarlier() {
    var target = new CompletableFuture<MemorySegment>();
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Window window = world.allocateWindow(MIB);
              if (world.rank() == 1) {
                target.complete(window.memory());
              } else {
                try (Epoch _ = window.lock(LockType.SHARED, 1)) {
                  for (int round = 0; round < 60; round++) {
                    MemorySegment data = noise(Arena.ofAuto(), 8 << round % 17, round);
                    window.put(1, 0, data);
                    window.flush(1);
                    assertSame(target.get(), data);
                  }
                }
              }
              window.free();
            });
  }

  @ParameterizedTest
  @CsvSource({"shared, 2", "confined, 2", "auto, 2", "global, 6"})
  @SuppressWarnings("MustBeClosedChecker") // Not every arena can be closed.
  void aLargeNativeBufferIsNotCopiedAndStaysRegisteredOnlyWhileItsArenaIsOpen(
      String kind, int registrations) {
    SimulatedAdapter adapter = fabric.adapter(0);
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Window window = world.allocateWindow((long) world.rank() * MIB);
              if (world.rank() == 0) {
                Arena arena =
                    switch (kind) {
                      case "shared" -> Arena.ofShared();
                      case "confined" -> Arena.ofConfined();
                      case "auto" -> Arena.ofAuto();
                      default -> Arena.global();
                    };
                MemorySegment buffer = arena.allocate(MIB);
                fabric.setUsersBuffer(buffer);
                window.lock(LockType.SHARED, 1);
                long pinned = ask(fabric, () -> adapter.pinnedBytes);
                long registered = ask(fabric, () -> adapter.registrations);
                Counts before = fabric.counts();
                for (int round = 0; round < 3; round++) {
                  MemorySegment data = noise(Arena.ofAuto(), MIB, round);
                  window.put(1, 0, buffer.copyFrom(data));
                  window.flush(1);
                  window.get(1, 0, buffer.fill((byte) 0));
                  window.flush(1);
                  assertSame(buffer, data);
                }
                // The target's call to free the window sends a few bytes meanwhile.
                assertThat(fabric.counts().minus(before).copied()).isLessThan(200);
                assertThat(ask(fabric, () -> adapter.registrations) - registered)
                    .isEqualTo(registrations);
                if (kind.equals("auto")) {
                  buffer = null;
                  arena = null;
                  fabric.setUsersBuffer(MemorySegment.NULL);
                  until(
                      () -> {
                        System.gc();
                        return ask(fabric, () -> adapter.pinnedBytes) == pinned;
                      });
                } else if (!kind.equals("global")) {
                  arena.close();
                }
                assertThat(ask(fabric, () -> adapter.pinnedBytes)).isEqualTo(pinned);
                window.unlock(1);
              }
              window.free();
            });
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // When the arena closes is what is tested.
  void anArenaThatClosesUnderAReadIsFreedOnlyAfterIt() {
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Window window = world.allocateWindow(MIB);
              if (world.rank() == 0) {
                Arena arena = Arena.ofShared();
                MemorySegment buffer = arena.allocate(MIB);
                window.lock(LockType.SHARED, 1);
                change(fabric, () -> fabric.outage = Duration.ofSeconds(1));
                window.get(1, 0, buffer);
                Thread closer = Thread.ofPlatform().start(arena::close);
                until(() -> closer.getState() == Thread.State.TIMED_WAITING || !closer.isAlive());
                boolean waited = closer.isAlive();
                change(fabric, () -> fabric.outage = Duration.ZERO);
                closer.join();
                assertThat(waited).isTrue();
                window.unlock(1);
              }
              window.free();
            });
  }

  @Test
  void anUnlockThatGivesUpReturnsOnlyOnceTheAdapterHasLeftTheBuffer() {
    MemorySegment data = noise(Arena.ofAuto(), MIB, 1);
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Window window = world.createWindow(data);
              if (world.rank() == 0) {
                MemorySegment buffer = Arena.ofAuto().allocate(MIB);
                window.lock(LockType.SHARED, 1);
                change(fabric, () -> fabric.outage = Duration.ofSeconds(1));
                window.get(1, 0, buffer);
                window.setTimeLimit(Duration.ofMillis(1));
                var unlocker = Thread.currentThread();
                var repair =
                    new FutureTask<>(
                        () -> {
                          until(
                              () ->
                                  Arrays.toString(unlocker.getStackTrace())
                                      .contains("awaitInPlace"));
                          change(fabric, () -> fabric.outage = Duration.ZERO);
                          return true;
                        });
                Thread.ofPlatform().start(repair);
                try {
                  assertRefused(ErrorClass.TIMEOUT, () -> window.unlock(1));
                  assertSame(buffer, data);
                } finally {
                  repair.cancel(true);
                  change(fabric, () -> fabric.outage = Duration.ZERO);
                }
              }
              world.barrier();
              window.close();
            });
  }

  @Test
  void noFramePassesTheReadBeforeIt() {
    var done = new CyclicBarrier(2);
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Window window = world.allocateWindow(2 * Long.BYTES);
              MemorySegment back = Arena.ofAuto().allocate(Long.BYTES);
              window.lockAll();
              world.barrier();
              for (int round = 0; world.rank() == 0 && round < 3; round++) {
                long before = window.getLong(1, 0);
                // The READ stays in the adapter until the frame could have been posted behind it.
                change(fabric, () -> fabric.outage = Duration.ofSeconds(1));
                window.get(1, 0, back);
                long posted = fabric.counts().requests();
                window.accumulateLong(1, 0, 1, Op.SUM);

                Request pending = window.rget(1, Long.BYTES, Arena.ofAuto().allocate(1));
                assertThat(pending.test()).isFalse();
                long passed = fabric.counts().requests() - posted;
                change(fabric, () -> fabric.outage = Duration.ZERO);
                window.flush(1);
                assertThat(passed).isZero();
                assertThat(back.get(JAVA_LONG, 0)).isEqualTo(before);
              }
              done.await();
              window.unlockAll();
              window.free();
            });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @SuppressWarnings("MustBeClosedChecker") // When the arena closes is what is tested.
  void memoryThatGoesUnderFireRefusesLaterAccessAndSparesTheLink(boolean detaches) {
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Window window = world.createDynamicWindow();
              window.lockAll();
              for (int bytes : new int[] {8, 4000, 300_000, 8, 4000, 300_000}) {
                Arena arena = Arena.ofShared();
                MemorySegment memory = arena.allocate(bytes);
                long address = world.broadcast(1, window.attach(memory));
                MemorySegment data = noise(Arena.ofAuto(), bytes, 1);
                if (world.rank() == 0) {
                  MemorySegment back = Arena.ofAuto().allocate(bytes);
                  assertRefused(
                      ErrorClass.RMA_RANGE,
                      () -> {
                        while (true) {
                          window.put(1, address, data);
                          window.get(1, address, back);
                          window.flush(1);
                        }
                      });
                } else {
                  until(() -> memory.mismatch(data) < 0);
                  if (detaches) {
                    window.detach(memory);
                    memory.fill((byte) 0);
                  } else {
                    arena.close();
                  }
                }
                world.barrier();
                if (world.rank() == 1 && detaches) {
                  assertSame(memory, MemorySegment.ofArray(new byte[bytes]));
                } else {
                  window.detach(memory);
                }
                if (arena.scope().isAlive()) {
                  arena.close();
                }
              }
              window.unlockAll();
              window.free();
            });
  }

  @Test
  void regionsBeyondThoseOnOfferAreAskedForAndATransferSpansThem() {
    int regions = 300;
    int each = 256;
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Window window = world.createDynamicWindow();
              MemorySegment memory = Arena.ofAuto().allocate((long) regions * each);
              for (long i = 0; i < regions; i++) {
                window.attach(memory.asSlice(i * each, each));
              }
              long address = world.broadcast(1, memory.address());
              MemorySegment data = noise(Arena.ofAuto(), regions * each, 1);
              if (world.rank() == 0) {
                window.lock(LockType.SHARED, 1);
                window.put(1, address + 1, data);
                assertRefused(ErrorClass.RMA_RANGE, () -> window.flush(1));
                assertThat(window.getLong(1, address + Long.BYTES)).isZero();
                fabric.adapter(1).setStopped(true);
                window.put(1, address, data);
                window.flush(1);
                fabric.adapter(1).setStopped(false);
                window.unlock(1);
              }
              world.barrier();
              if (world.rank() == 1) {
                assertSame(memory, data);
              }
              window.free();
            });
  }

  @Test
  void memoryThatCannotBeLockedIsReachedByMessagesAndCopies() {
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              Window window = world.allocateWindow((long) world.rank() * MIB);
              SimulatedAdapter adapter = fabric.adapter(world.rank());
              for (int shortRank : new int[] {0, 1}) {
                Window tried =
                    shortRank == 0 ? window : world.allocateWindow((long) world.rank() * MIB);
                change(
                    fabric,
                    () ->
                        adapter.pinLimit =
                            world.rank() == shortRank
                                ? adapter.pinnedBytes + 100_000
                                : Long.MAX_VALUE);
                world.barrier();
                if (world.rank() == 0) {
                  MemorySegment data = noise(Arena.ofAuto(), MIB, shortRank);
                  MemorySegment back = Arena.ofAuto().allocate(MIB);
                  try (Epoch _ = tried.lock(LockType.SHARED, 1)) {
                    tried.put(1, 0, data);
                    tried.flush(1);
                    tried.get(1, 0, back);
                  }
                  assertSame(back, data);
                }
                tried.free();
              }
            });
  }

  /** A put of 1 KiB is a mark, four packets and a mark. The next starts with the seventh packet. */
  @ParameterizedTest
  @CsvSource({"0, false", "1, true", "3, true", "5, true", "6, false"})
  void aDeathPoisonsThePartExactlyIfItCouldTearAWrite(
      int packets, boolean poisons, @TempDir Path folder) throws Exception {
    change(fabric, () -> fabric.packetBytes = 256);
    var mayDie = new CyclicBarrier(2);
    var origin =
        Thread.ofPlatform()
            .start(
                () -> {
                  try (Cluster cluster = rank(1, folder).join()) {
                    Window window = cluster.world().allocateWindow(1024);
                    window.lock(LockType.SHARED, 0);
                    mayDie.await();
                    change(fabric, () -> fabric.adapter(1).packetsToLive = packets);
                    while (true) {
                      window.put(0, 0, noise(Arena.ofAuto(), 1024, 1));
                      window.flush(0);
                    }
                  } catch (Exception _) {
                    // Its link has died.
                  }
                });
    try (Cluster cluster = rank(0, folder).join();
        Window window = cluster.world().allocateWindow(1024)) {
      mayDie.await();
      until(() -> cluster.world().failedRanks().length > 0);
      if (poisons) {
        assertRefused(ErrorClass.LOCK_POISONED, () -> window.lock(LockType.EXCLUSIVE, 0));
      } else {
        window.lock(LockType.EXCLUSIVE, 0).close();
      }
    }
    origin.join();
  }

  private Cluster.Builder rank(int rank, Path folder) {
    return fabric.builder().rank(rank).size(2).rendezvous("file:" + folder.resolve("rendezvous"));
  }
}
