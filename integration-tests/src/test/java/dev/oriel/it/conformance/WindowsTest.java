package dev.oriel.it.conformance;

import static dev.oriel.Messages.ANY_SOURCE;
import static dev.oriel.Messages.ANY_TAG;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.lockedBy;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Info;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Status;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** Making windows, naming them, and their hints. */
@RanksOnly("the making of windows")
class WindowsTest {
  @OnEveryFabric
  @Tag("W1")
  void partsDifferInSizeAndUnitAndTheTargetsUnitCounts(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          int rank = world.rank();
          MemorySegment memory =
              rank == 0 ? MemorySegment.NULL : Arena.ofAuto().allocate(32L * rank, 8);
          Window window = world.createWindow(memory, 1 + 7 * rank, Info.of("same_size", "false"));
          assertThat(new long[] {window.byteSize(0), window.byteSize(1), window.byteSize(2)})
              .containsExactly(0, 32, 64);
          onRank(
              world,
              0,
              () -> {
                locked(window, 1, () -> window.putLong(1, 2, 11));
                locked(window, 2, () -> window.putLong(2, 2, 22));
              });
          if (rank > 0) {
            assertThat(memory.get(JAVA_LONG_UNALIGNED, rank == 1 ? 16 : 30)).isEqualTo(11L * rank);
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("W1")
  void aUnitNeedsNoHintsAndFetchReadsWithoutWriting(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int other = 1 - world.rank();
          assertThat(world.liveRanks()).containsExactly(0, 1);
          for (Window window :
              List.of(
                  world.allocateWindow(16, 8),
                  world.allocateSharedWindow(16, 8),
                  world.createWindow(longs(0, 0), 8))) {
            locked(
                window,
                other,
                () -> {
                  window.fetchAndAdd(other, 1, 40 + other);
                  assertThat(window.fetch(other, 1)).isEqualTo(40 + other);
                });
            world.barrier();
            assertThat(longAt(window, 1)).isEqualTo(40 + world.rank());
            window.free();
          }
        });
  }

  @OnEveryFabric
  @Tag("W1")
  @Tag("E12")
  void windowsOverOneMemoryHaveIndependentEpochs(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          MemorySegment memory = longs(0);
          Window first = world.createWindow(memory);
          Window second = world.createWindow(memory);
          lockedBy(
              world,
              0,
              first,
              1,
              () -> {
                first.putLong(1, 0, 5);
                first.flush(1);
                refused(ErrorClass.RMA_SYNC, () -> second.getLong(1, 0));
                locked(second, 1, () -> assertThat(second.getLong(1, 0)).isEqualTo(5));
              });
          first.free();
          second.free();
        });
  }

  @OnEveryFabric
  @Tag("W2")
  @Tag("W14")
  void allocatedMemoryIsZeroedAlignedAndReleasedByFree(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (long size : new long[] {0, 1, 100}) {
            Window window = world.allocateWindow(size + world.rank());
            MemorySegment memory = window.memory();
            assertBytes(memory, zeros(size + world.rank()));
            assertThat(memory.address() % 64).isZero();
            window.free();
            if (memory.byteSize() > 0) {
              assertThat(memory.scope().isAlive()).isFalse();
            }
          }
          Window aligned =
              world.allocateWindow(8, 1, Info.of("mpi_minimum_memory_alignment", "4096"));
          assertThat(aligned.memory().address() % 4096).isZero();
          aligned.free();
        });
  }

  @OnEveryFabric
  @Tag("W9")
  @Tag("G1")
  void ranksAreThoseOfTheCommunicatorThatMadeTheWindow(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Communicator reversed = world.split(0, -world.rank());
          Window window = reversed.allocateWindow(8);
          assertThat(window.group()).isEqualTo(Group.of(2, 1, 0));
          if (world.rank() == 0) {
            try (Epoch _ = window.start(window.group().include(0))) {
              window.putLong(0, 0, 7);
            }
          } else if (world.rank() == 2) {
            window.post(Group.of(0));
            window.await();
          }
          assertThat(longAt(window, 0)).isEqualTo(world.rank() == 2 ? 7 : 0);
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("W10")
  @Tag("S3")
  void aNameIsLocalAndLosesTrailingBlanksAndExcess(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(0);
          onRank(world, 0, () -> window.setName("  table  "));
          assertThat(window.name()).isEqualTo(world.rank() == 0 ? "  table" : "");
          window.setName("x".repeat(200));
          assertThat(window.name()).isEqualTo("x".repeat(127));
          window.setName("table");
          assertThat(refused(ErrorClass.RMA_SYNC, () -> window.unlock(0)))
              .hasMessageContainingAll("unlock", "table");
          window.free();
          refused(ErrorClass.WIN, () -> window.name());
        });
  }

  @OnEveryFabric
  @Tag("W11")
  @Tag("S5")
  void handlesFindLiveWindowsAndHints(Fabric fabric) {
    fabric.join(
        1,
        cluster -> {
          Window first = cluster.world().allocateWindow(8);
          Window second = cluster.self().allocateWindow(8);
          int handle = first.handle();
          assertThat(handle).isPositive().isNotEqualTo(second.handle());
          assertThat(cluster.window(handle)).containsSame(first);
          int hints = cluster.handleOf(Info.of("no_locks", "true"));
          cluster.window(handle).orElseThrow().setInfo(cluster.info(hints).orElseThrow());
          assertThat(first.info().get("no_locks")).contains("true");
          first.free();
          assertThat(cluster.world().allocateWindow(8).handle()).isNotEqualTo(handle);
          for (int bad : new int[] {handle, 0, -1, 12345}) {
            assertThat(cluster.window(bad)).isEmpty();
          }
          assertThat(cluster.info(0)).isEmpty();
          assertThat(cluster.info(hints + 1)).isEmpty();
        });
  }

  @OnEveryFabric
  @Tag("W12")
  void aWindowOutlivesItsCommunicatorAndMatchesNoMessage(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          int peer = 1 - world.rank();
          Communicator parent = world.dup();
          Window window = parent.allocateWindow(8);
          parent.close();
          Request wildcard = world.ireceive(ANY_SOURCE, ANY_TAG, longs(0));
          window.fence();
          window.putLong(peer, 0, 3);
          window.fence();
          assertThat(wildcard.test()).isFalse();
          assertThat(longAt(window, 0)).isEqualTo(3);
          window.free();
          world.send(peer, 4, longs(1));
          wildcard.await();
          assertThat(wildcard.status()).contains(new Status(peer, 4, 8));
        });
  }

  @OnEveryFabric
  @Tag("W13")
  @Tag("V2")
  @Tag("V3")
  @Tag("V4")
  void creationThatFailsOnOneRankFailsOnAll(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          boolean bad = world.rank() == 1;
          refused(ErrorClass.SIZE, () -> world.allocateWindow(bad ? -1 : 8));
          refused(ErrorClass.NO_MEM, () -> world.allocateWindow(bad ? 1L << 60 : 8));
          refused(ErrorClass.DISP, () -> world.allocateWindow(8, bad ? 0 : 1, Info.EMPTY));
          refused(ErrorClass.DISP, () -> world.createWindow(longs(0), bad ? -1 : 1, Info.EMPTY));
          refused(ErrorClass.INFO, () -> world.createDynamicWindow(bad ? null : Info.EMPTY));
          try (Arena arena = Arena.ofConfined()) {
            RmaException error =
                refused(
                    ErrorClass.ARG, () -> world.createWindow(bad ? arena.allocate(8) : longs(0)));
            assertThat(error).hasMessageContaining(bad ? "confined" : "rank 1");
          }
          refused(ErrorClass.ARG, () -> world.createWindow(bad ? longs(0).asReadOnly() : longs(0)));
          refused(ErrorClass.ARG, () -> world.createWindow(bad ? null : longs(0)));
          world.allocateWindow(8).free();
        });
  }

  @OnEveryFabric
  @Tag("I1")
  @Tag("I3")
  void infoListsDefaultsAndAcceptedHintsOnly(Fabric fabric) {
    fabric.run(
        1,
        world -> {
          var expected =
              new HashMap<>(
                  Map.of(
                      "no_locks",
                      "false",
                      "accumulate_ordering",
                      "rar,raw,war,waw",
                      "accumulate_ops",
                      "same_op_no_op",
                      "mpi_accumulate_granularity",
                      "0",
                      "same_size",
                      "false",
                      "same_disp_unit",
                      "false",
                      "alloc_shared_noncontig",
                      "false"));
          assertThat(world.allocateWindow(8).info().asMap()).isEqualTo(expected);
          Info hints =
              Info.of("colour", "red")
                  .with("no_locks", "perhaps")
                  .with("mpi_minimum_memory_alignment", "100")
                  .with("accumulate_ordering", "waw,rar")
                  .with("accumulate_ops", "same_op");
          expected.putAll(Map.of("accumulate_ordering", "rar,waw", "accumulate_ops", "same_op"));
          assertThat(world.allocateWindow(8, 1, hints).info().asMap()).isEqualTo(expected);
        });
  }

  @OnEveryFabric
  @Tag("I2")
  @Tag("I3")
  void setInfoMergesAndIgnoresLayoutKeys(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8, 1, Info.of("accumulate_ops", "same_op"));
          Info before = window.info();
          window.setInfo(
              Info.of("accumulate_ordering", "none")
                  .with("accumulate_ops", "any")
                  .with("alloc_shared_noncontig", "true")
                  .with("mpi_minimum_memory_alignment", "4096"));
          assertThat(window.info()).isEqualTo(before.with("accumulate_ordering", "none"));
          assertThat(before.get("accumulate_ordering")).contains("rar,raw,war,waw");
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("P16")
  @Tag("W2")
  void siblingCommunicatorsNeverSeeEachOthersWindows(Fabric fabric) {
    fabric.run(
        4,
        world -> {
          Communicator pair = world.split(world.rank() / 2, 0);
          for (int round = 0; round < 100; round++) {
            Window window = pair.allocateWindow(8);
            window.fence();
            window.putLong(1 - pair.rank(), 0, 1000L * round + world.rank());
            window.fence();
            assertThat(longAt(window, 0)).isEqualTo(1000L * round + (world.rank() ^ 1));
            window.free();
          }
        });
  }
}
