package dev.oriel.it.conformance;

import static dev.oriel.Datatype.LONG;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.heapCopy;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;

/** Attaching and detaching memory. */
class DynamicWindowsTest {
  @OnEveryFabric
  @Tag("W5")
  @Tag("W14")
  void anAddressStoredInRemoteMemoryCanBeFollowed(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.createDynamicWindow();
          MemorySegment head = Arena.ofAuto().allocate(JAVA_LONG);
          long address = window.attach(head);
          assertThat(address).isEqualTo(head.address());
          head.set(JAVA_LONG, 0, window.attach(longs(1, 40 + world.rank())));
          window.sync();
          int peer = 1 - world.rank();
          long remote = world.allGather(address)[peer];
          locked(
              window,
              peer,
              () ->
                  assertThat(window.getLong(peer, window.getLong(peer, remote) + 8))
                      .isEqualTo(40 + peer));
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("W6")
  @Tag("V9")
  @Tag("V11")
  void regionsMayTouchButNotOverlapAndAnAccessMaySpanThem(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.createDynamicWindow();
          MemorySegment memory = Arena.ofAuto().allocate(48, 8);
          long base = window.attach(memory.asSlice(0, 16));
          window.attach(memory.asSlice(16, 8));
          window.attach(memory.asSlice(32, 8));
          refused(ErrorClass.RMA_ATTACH, () -> window.attach(memory.asSlice(8, 4)));
          refused(ErrorClass.RMA_ATTACH, () -> window.attach(memory.asSlice(23, 8)));
          refused(ErrorClass.RMA_ATTACH, () -> window.attach(memory.asSlice(24, 24)));
          long remote = world.broadcast(1, base);
          for (int origin = 0; origin < 2; origin++) {
            onRank(
                world,
                origin,
                () -> {
                  locked(
                      window, 1, () -> window.accumulate(1, remote, new long[] {1, 2, 3}, Op.SUM));
                  locked(
                      window,
                      1,
                      () ->
                          window.accumulate(
                              1,
                              remote,
                              LONG.vector(2, 1, 4),
                              longs(10, 20),
                              LONG.contiguous(2),
                              Op.SUM));
                  refused(
                      ErrorClass.RMA_RANGE,
                      () ->
                          locked(
                              window, 1, () -> window.put(1, remote + 16, new long[] {9, 9, 9})));
                  refused(
                      ErrorClass.RMA_RANGE,
                      () -> locked(window, 1, () -> window.putLong(1, remote + 36, -1)));
                });
          }
          if (world.rank() == 1) {
            assertThat(memory.toArray(JAVA_LONG)).containsExactly(22, 4, 6, 0, 40, 0);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("W7")
  @Tag("V11")
  void aDetachedRegionIsUnreachableUntilAttachedAgain(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.createDynamicWindow();
          MemorySegment region = Arena.ofAuto().allocateFrom(JAVA_LONG, 5, 6);
          long remote = world.broadcast(1, window.attach(region));
          refused(ErrorClass.BASE, () -> window.detach(region.asSlice(8)));
          refused(ErrorClass.BASE, () -> window.detach(longs(1)));
          Runnable read =
              () -> locked(window, 1, () -> assertThat(window.getLong(1, remote)).isEqualTo(5));
          onRank(world, 0, read);
          window.detach(region);
          refused(ErrorClass.BASE, () -> window.detach(region));
          onRank(
              world,
              0,
              () ->
                  refused(
                      ErrorClass.RMA_RANGE,
                      () -> locked(window, 1, () -> window.putLong(1, remote, 9))));
          window.attach(region);
          onRank(world, 0, read);
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("V9")
  @Tag("H5")
  void aLargeAccessThatRunsOffItsRegionChangesNothing(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Backing.Exposed exposed = Backing.ATTACHED_NATIVE.expose(world, 300_000);
          Window window = exposed.window();
          for (int origin = 0; origin < 2; origin++) {
            onRank(
                world,
                origin,
                () -> {
                  refused(
                      ErrorClass.RMA_RANGE,
                      () ->
                          locked(
                              window, 1, () -> window.put(1, exposed.at(1, 0), noise(300_008, 1))));
                  refused(
                      ErrorClass.RMA_RANGE,
                      () ->
                          locked(
                              window,
                              1,
                              () ->
                                  window.accumulate(
                                      1, exposed.at(1, 0), noise(300_008, 1), LONG, Op.SUM)));
                });
          }
          assertBytes(exposed.memory(), zeros(300_000));
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("S4")
  @Tag("W7")
  @Tag("V10")
  void attachChecksWindowThenBaseThenEmptinessThenFlavor(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          Window fixed = world.allocateWindow(8);
          Window dynamic = world.createDynamicWindow();
          for (Window window : List.of(fixed, dynamic)) {
            refused(ErrorClass.ARG, () -> window.attach(null));
            assertThat(window.attach(MemorySegment.NULL)).isZero();
          }
          refused(ErrorClass.RMA_FLAVOR, () -> fixed.attach(longs(1)));
          refused(ErrorClass.RMA_FLAVOR, () -> fixed.detach(longs(1)));
          dynamic.detach(MemorySegment.NULL);
          refused(ErrorClass.BASE, () -> dynamic.detach(MemorySegment.NULL));
          try (Arena arena = Arena.ofConfined()) {
            assertThat(refused(ErrorClass.ARG, () -> dynamic.attach(arena.allocate(8))))
                .hasMessageContaining("confined");
          }
          fixed.free();
          refused(ErrorClass.WIN, () -> fixed.attach(null));
          refused(ErrorClass.WIN, () -> fixed.attach(MemorySegment.NULL));
        });
  }

  @OnEveryFabric
  @Tag("P10")
  @Tag("W6")
  @Tag("W7")
  void neighbouringRegionsComeAndGoIndependently(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.createDynamicWindow();
          MemorySegment memory = Arena.ofAuto().allocate(200 * 16).copyFrom(noise(200 * 16, 1));
          long[] addresses = new long[200];
          var kept = new ArrayList<MemorySegment>();
          if (world.rank() == 1) {
            Arrays.setAll(addresses, i -> window.attach(memory.asSlice(16L * i, 16)));
            for (int i = 0; i < 200; i += 2) {
              window.detach(memory.asSlice(16L * i, 16));
              kept.add(memory.asSlice(16L * i + 16, 16));
            }
          }
          world.broadcast(1, longs(addresses));
          onRank(
              world,
              0,
              () -> {
                MemorySegment back = heapCopy(memory);
                locked(
                    window,
                    1,
                    () -> {
                      for (int i = 1; i < 200; i += 2) {
                        window.get(1, addresses[i], back.asSlice(16L * i, 16).fill((byte) 0));
                      }
                    });
                assertBytes(back, memory);
              });
          Collections.shuffle(kept, new Random(1));
          kept.forEach(window::detach);
          window.free();
        });
  }
}
