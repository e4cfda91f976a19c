package dev.oriel.it.conformance;

import static dev.oriel.Datatype.BYTE;
import static dev.oriel.Datatype.LONG;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.ints;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Info;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.UserOp;
import dev.oriel.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Collectives, groups, and the communicators made from others. */
@RanksOnly("a communicator")
class CollectivesTest {
  @OnEveryFabric
  @Tag("M1")
  void everyCollectiveWorksAtEverySizeFromEveryRoot(Fabric fabric) {
    for (int size = 1; size <= 7; size++) {
      var entered = new AtomicInteger();
      fabric.run(
          size,
          world -> {
            int n = world.size();
            long own = world.rank();
            long[] squares = LongStream.range(0, n).map(rank -> rank * rank).toArray();
            for (int root = 0; root < n; root++) {
              boolean isRoot = root == own;
              entered.incrementAndGet();
              world.barrier();
              assertThat(entered.get()).isGreaterThanOrEqualTo(n * (root + 1));
              assertThat(world.broadcast(root, own + 5)).isEqualTo(root + 5);
              long[] gathered = new long[n];
              long[] share = {-1};
              long[] reduced = {0, 0};
              world.gather(root, longs(own * own), isRoot ? longs(gathered) : null);
              world.scatter(root, isRoot ? longs(squares) : null, longs(share));
              world.reduce(root, longs(1L << own, 1), isRoot ? longs(reduced) : null, LONG, Op.SUM);
              assertThat(share).containsExactly(own * own);
              if (isRoot) {
                assertThat(gathered).isEqualTo(squares);
                assertThat(reduced).containsExactly((1L << n) - 1, n);
              }
            }
            assertThat(world.allGather(own * own)).isEqualTo(squares);
            assertThat(world.allReduce(own, Op.MAX)).isEqualTo(n - 1);
            long bits = Double.doubleToRawLongBits(world.allReduce(0.1 / (own + 1), Op.SUM));
            assertThat(world.allGather(bits)).containsOnly(bits);
            int[] best = {(int) own % 3, (int) own};
            world.allReduce(ints(best), ints(best), Datatype.INT_INT, Op.MAXLOC);
            assertThat(best).containsExactly(Math.min(n - 1, 2), Math.min(n - 1, 2));
          });
    }
  }

  @OnEveryFabric
  @Tag("M1")
  void collectivesCarryLargeBuffersOfEveryKind(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          try (Arena arena = Arena.ofConfined()) {
            Storage storage =
                List.of(Storage.LONG_ARRAY, Storage.NATIVE, Storage.CONFINED).get(world.rank());
            MemorySegment whole = noise(3 * 270_000, 1);
            MemorySegment share = storage.hold(zeros(270_000), arena);
            MemorySegment all = storage.hold(zeros(whole.byteSize()), arena);
            world.scatter(2, storage.hold(whole, arena), share);
            world.allGather(share, all);
            assertBytes(all, whole);
            world.broadcast(2, share);
            assertBytes(share, whole.asSlice(2 * 270_000));
            world.allReduce(share, share, BYTE, Op.BXOR);
            assertBytes(share, whole.asSlice(2 * 270_000));
          }
        });
  }

  @OnEveryFabric
  @Tag("M6")
  void aNonblockingCollectiveGoesOnWhileItsRanksMakeNoCall(Fabric fabric) {
    var lastHasIt = new CountDownLatch(1);
    fabric.run(
        5,
        world -> {
          long[] sums = new long[300_000];
          long[] first = {world.rank() + 10};
          Arrays.fill(sums, world.rank());
          UserOp left = (from, into, _) -> into.copyFrom(from);
          Request[] requests = {
            world.iallReduce(sums, sums, LONG, Op.SUM), world.iscan(first, first, LONG, left)
          };
          if (world.rank() < 4) {
            lastHasIt.await();
          }
          Request.awaitAll(requests);
          lastHasIt.countDown();
          assertThat(Arrays.stream(sums).distinct()).containsExactly(10L);
          assertThat(first).containsExactly(10);
        });
  }

  @OnEveryFabric
  @Tag("M1")
  void aRefusedCollectiveHasNotBegun(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          if (world.rank() == 0) {
            refused(ErrorClass.ROOT, () -> world.broadcast(2, 1));
            refused(ErrorClass.OP, () -> world.allReduce(1L, Op.REPLACE));
            refused(ErrorClass.OP, () -> world.allReduce(1.0, Op.BAND));
            refused(ErrorClass.BUFFER, () -> world.allGather(longs(1), longs(0)));
            refused(ErrorClass.ARG, () -> world.split(-1, 0));
          }
          assertThat(world.allReduce(1L, Op.SUM)).isEqualTo(2);
        });
  }

  @OnEveryFabric
  @Tag("M1")
  void callsThatDifferFailOnBothRanks(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = world.allocateWindow(8);
          boolean first = world.rank() == 0;
          refused(ErrorClass.NOT_SAME, () -> world.allReduce(1L, first ? Op.SUM : Op.MAX));
          refused(ErrorClass.NOT_SAME, first ? window::fence : () -> window.setInfo(Info.EMPTY));
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("M2")
  void splitOrdersByKeyAndCreateByGroup(Fabric fabric) {
    fabric.run(
        5,
        world -> {
          Communicator half = world.split(world.rank() % 2, world.rank() == 4 ? -1 : 0);
          assertThat(half.group())
              .isEqualTo(world.rank() % 2 == 0 ? Group.of(4, 0, 2) : Group.of(1, 3));
          assertThat(half.broadcast(0, world.rank())).isEqualTo(half.group().worldRank(0));
          assertThat(half.splitByHost().group()).isEqualTo(half.group());
          Optional<Communicator> pair = world.create(Group.of(3, 0));
          assertThat(pair.isPresent()).isEqualTo(world.rank() % 3 == 0);
          pair.ifPresent(two -> assertThat(two.allGather(world.rank())).containsExactly(3, 0));
        });
  }

  @OnEveryFabric
  @Tag("M2")
  void createWithATagNeedsOnlyItsMembers(Fabric fabric) {
    fabric.run(
        6,
        world -> {
          // Rank 2 is in a collective call meanwhile.
          if (world.rank() != 2) {
            Communicator five = world.create(Group.of(4, 0, 5, 1, 3), 0).orElseThrow();
            assertThat(five.allGather(world.rank())).containsExactly(4, 0, 5, 1, 3);
          } else {
            assertThat(world.create(Group.of(0, 1), 0)).isEmpty();
          }
          assertThat(world.allReduce(1, Op.SUM)).isEqualTo(6);
          refused(ErrorClass.TAG, () -> world.create(world.group(), -1));
          if (world.rank() < 2) {
            Group ownFirst = Group.of(world.rank(), 1 - world.rank());
            refused(ErrorClass.NOT_SAME, () -> world.create(ownFirst, 1));
            refused(ErrorClass.PROC_FAILED, () -> world.create(Group.of(world.rank(), 5), 2));
          }
        });
  }

  @OnEveryFabric
  @Tag("M2")
  void stepOfATaggedCreateDisturbsNoCollectiveCall(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          // Rank 0's step waits at rank 1 meanwhile, under a tag that is an earlier call's number.
          Request[] later = new Request[20];
          Arrays.setAll(later, _ -> world.ibarrier());
          if (world.rank() == 1) {
            Request.awaitAll(later);
          }
          assertThat(world.create(world.group(), 1).orElseThrow().allReduce(1, Op.SUM))
              .isEqualTo(2);
          Request.awaitAll(later);
        });
  }

  @OnEveryFabric
  @Tag("M2")
  void idupWaitsForNobodyAndMatchesADup(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          var copy = new AtomicReference<Communicator>();
          if (world.rank() == 0) {
            Request making = world.idup(copy);
            assertThat(making.test()).isFalse();
            world.send(1, 0, longs());
            making.future().join();
          } else {
            world.receive(0, 0, longs());
            copy.set(world.dup());
          }
          assertThat(copy.get().allGather(world.rank())).containsExactly(0, 1);
        });
  }

  @OnEveryFabric
  @Tag("M2")
  void aDuplicatesMessagesNeverMatchTheOriginals(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Communicator copy = world.dup();
          if (world.rank() == 0) {
            copy.send(1, 0, longs(1));
            world.send(1, 0, longs(2));
          } else {
            long[] got = {0, 0};
            world.receive(0, 0, longs(got).asSlice(0, 8));
            copy.receive(0, 0, longs(got).asSlice(8));
            assertThat(got).containsExactly(2, 1);
          }
          copy.close();
          refused(ErrorClass.COMM, () -> copy.barrier());
        });
  }

  @Test
  @Tag("M2")
  void groupsAreOrderedSets() {
    Group group = Group.of(5, 1, 3);
    assertThat(group.include(2, 0)).isEqualTo(Group.of(3, 5));
    assertThat(group.exclude(1)).isEqualTo(Group.of(5, 3));
    assertThat(group.union(Group.of(0, 1))).isEqualTo(Group.of(5, 1, 3, 0));
    assertThat(group.intersection(Group.of(3, 5))).isEqualTo(Group.of(5, 3));
    assertThat(group.difference(group)).isEqualTo(Group.EMPTY);
    assertThat(group.rankOf(3)).hasValue(2);
    assertThat(group.rankOf(2)).isEmpty();
    refused(ErrorClass.RANK, () -> Group.of(1, 1));
    refused(ErrorClass.RANK, () -> group.include(3));
  }
}
