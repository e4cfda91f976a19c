package dev.oriel.it.conformance;

import static dev.oriel.Communicator.PROC_NULL;
import static dev.oriel.it.conformance.Fixtures.createLongs;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.AttributeKey;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.Window;
import dev.oriel.WindowFlavor;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Tag;

/** Windows that are allocated as shared, which every transport offers on one host. */
@RanksOnly("mapped parts")
class SharedWindowsTest {
  @OnEveryFabric
  @Tag("W3")
  @Tag("P9")
  void partsFollowOneAnotherAndAnEmptyOneKeepsItsPlace(Fabric fabric) {
    long[] sizes = {16, 0, 16, 3};
    fabric.run(
        4,
        world -> {
          try (Window window =
              world.allocateSharedWindow(sizes[world.rank()], 1 + world.rank(), Info.EMPTY)) {
            long next = window.sharedQuery(0).address();
            assertThat(next % 64).isZero();
            for (int rank = 0; rank < sizes.length; rank++) {
              assertThat(window.sharedQuery(rank).address()).isEqualTo(next);
              assertThat(window.sharedQuery(rank).byteSize()).isEqualTo(sizes[rank]);
              assertThat(window.displacementUnit(rank)).isEqualTo(1 + rank);
              next += sizes[rank];
            }
            assertThat(window.memory().address())
                .isEqualTo(window.sharedQuery(world.rank()).address());
            assertThat(window.attribute(AttributeKey.FLAVOR)).contains(WindowFlavor.SHARED);
          }
        });
  }

  @OnEveryFabric
  @Tag("W3")
  void theNoncontiguousHintAlignsEveryPart(Fabric fabric) {
    Info hints =
        Info.of("alloc_shared_noncontig", "true").with("mpi_minimum_memory_alignment", "256");
    fabric.run(
        3,
        world -> {
          try (Window window = world.allocateSharedWindow(5, 1, hints)) {
            assertThat(window.memory().address() % 256).isZero();
            assertThat(window.memory().byteSize()).isEqualTo(5);
          }
        });
  }

  @OnEveryFabric
  @Tag("W3")
  @Tag("U3")
  void storesLoadsAndOperationsMeetInTheSameBytes(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          int next = (world.rank() + 1) % 3;
          try (Window window = world.allocateSharedWindow(16)) {
            window.sharedQuery(next).set(JAVA_LONG, 0, 10 + next);
            window.sync();
            world.barrier();
            window.sync();
            assertThat(window.memory().get(JAVA_LONG, 0)).isEqualTo(10 + world.rank());
            for (int i = 0; i < 100; i++) {
              MemorySegment counter = window.sharedQuery(0);
              locked(window, 0, () -> counter.set(JAVA_LONG, 8, counter.get(JAVA_LONG, 8) + 1));
            }
            world.barrier();
            try (Epoch _ = window.lockAll()) {
              assertThat(window.getLong(0, 8)).isEqualTo(300);
              assertThat(window.getLong(next, 0)).isEqualTo(10 + next);
            }
          }
        });
  }

  @OnEveryFabric
  @Tag("W4")
  void procNullStandsForTheLowestPartThatIsNotEmpty(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          try (Window some = world.allocateSharedWindow(8L * world.rank());
              Window none = world.allocateSharedWindow(0)) {
            assertThat(some.sharedQuery(PROC_NULL)).isEqualTo(some.sharedQuery(1));
            assertThat(some.sharedQuery(PROC_NULL).byteSize()).isEqualTo(8);
            assertThat(none.sharedQuery(PROC_NULL).byteSize()).isZero();
          }
        });
  }

  @OnEveryFabric
  @Tag("W4")
  @Tag("V10")
  void otherFlavorsGiveWhatIsMappedAndDynamicOnesRefuse(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int other = 1 - world.rank();
          try (Window created = createLongs(world, 2);
              Window allocated = world.allocateWindow(24);
              Window dynamic = world.createDynamicWindow()) {
            assertThat(created.sharedQuery(world.rank())).isEqualTo(created.memory());
            assertThat(created.sharedQuery(other).byteSize()).isZero();
            boolean maps = fabric.name().equals("shm") || fabric.name().equals("mixed");
            assertThat(allocated.sharedQuery(other).byteSize()).isEqualTo(maps ? 24 : 0);
            refused(ErrorClass.RMA_FLAVOR, () -> dynamic.sharedQuery(0));
            refused(ErrorClass.RANK, () -> allocated.sharedQuery(2));
          }
        });
  }

  @OnEveryFabric
  @Tag("W13")
  @Tag("V4")
  void aPartThatIsTooLargeFailsOnEveryRank(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          refused(
              ErrorClass.NO_MEM, () -> world.allocateSharedWindow(world.rank() * Long.MAX_VALUE));
          try (Window window = world.allocateSharedWindow(8)) {
            assertThat(window.sharedQuery(1).get(JAVA_LONG, 0)).isZero();
          }
        });
  }

  @OnEveryFabric
  @Tag("P16")
  void siblingCommunicatorsNeverSeeEachOthersSharedWindows(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          Communicator pair = world.split(world.rank() / 2, 0);
          for (int round = 0; round < 100; round++) {
            Window window = pair.allocateSharedWindow(1);
            window.memory().set(JAVA_BYTE, 0, (byte) (4 * round + world.rank()));
            window.fence();
            assertThat(window.sharedQuery(1 - pair.rank()).get(JAVA_BYTE, 0))
                .isEqualTo((byte) (4 * round + (world.rank() ^ 1)));
            window.free();
          }
        });
  }
}
