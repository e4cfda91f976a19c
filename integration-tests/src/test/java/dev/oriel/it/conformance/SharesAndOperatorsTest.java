package dev.oriel.it.conformance;

import static dev.oriel.Datatype.DOUBLE;
import static dev.oriel.Datatype.INT;
import static dev.oriel.Datatype.LONG;
import static dev.oriel.ErrorClass.ARG;
import static dev.oriel.ErrorClass.BUFFER;
import static dev.oriel.ErrorClass.COUNT;
import static dev.oriel.ErrorClass.NOT_SAME;
import static dev.oriel.it.conformance.Fixtures.refused;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Shares;
import dev.oriel.UserOp;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What the random collectives leave out: misuse, rounding, and the local reduction. */
@RanksOnly("a communicator")
class SharesAndOperatorsTest {
  @Test
  @Tag("M4")
  void wrongSharesAreRefusedByTheirValues() {
    Cluster.runLocal(
        2,
        world -> {
          long[] own = {7};
          long[] all = new long[4];
          Shares two = Shares.of(LONG, 1, 1);
          if (world.rank() == 0) {
            says(COUNT, "rank 1's count of -1", () -> Shares.of(LONG, 1, -1));
            says(ARG, "2 shares need as many offsets, not 1", () -> two.at(0));
            says(
                COUNT,
                "3 shares, but there are 2 ranks",
                () -> world.allGather(own, all, Shares.of(LONG, 1, 1, 1)));
            says(
                COUNT,
                "8 bytes of its own, but the shares give it 16",
                () -> world.allGather(own, all, Shares.of(LONG, 2, 1)));
            says(
                ARG,
                "overlap: [1, 2] of LONG at [2, 1]",
                () -> world.gather(0, own, all, Shares.of(LONG, 1, 2).at(2, 1)));
            says(
                ARG,
                "overlap",
                () ->
                    world.iallToAll(
                        all,
                        two,
                        all,
                        Shares.of(INT.vector(2, 1, 2).resized(0, 4), 1, 1).at(0, 2)));
            says(
                BUFFER,
                "rank 1's share, 1 of LONG at offset 4",
                () -> world.allGather(own, all, two.at(0, 4)));
            says(BUFFER, "needs bytes -8 up to 0", () -> world.scatter(0, all, two.at(0, -1), own));
            says(BUFFER, "too large", () -> world.allGather(own, all, two.at(0, Long.MAX_VALUE)));
            says(ARG, "shares is null", () -> world.gather(0, own, all, null));
            says(
                COUNT,
                "3 bytes do not make 2 equal shares",
                () -> world.allToAll(new byte[3], all));
            says(
                COUNT,
                "1 items do not make 2 equal shares",
                () -> world.reduceScatter(own, all, LONG, Op.SUM));
            says(BUFFER, "has 8 bytes", () -> world.scan(all, own, LONG, Op.SUM));
            says(BUFFER, "is a java.lang.Double", () -> world.broadcast(0, 1.5));
            says(BUFFER, "is a boolean[]", () -> world.send(1, 0, new boolean[1]));
            UserOp nothing = (_, _, _) -> {};
            says(
                ErrorClass.TYPE,
                "within its extent of 4",
                () -> world.allReduce(all, all, LONG.resized(0, 4), nothing));
            assertThat(all).containsOnly(0);
          }
          // Shares that are only read may overlap.
          world.scatter(0, new long[] {1, 2}, two.at(1, 1), own);
          assertThat(own).containsExactly(2);
        });
  }

  @OnEveryFabric
  @Tag("M4")
  void aShareThatIsTooLongStaysInItsPlace(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          for (int count : new int[] {2, 20_000}) {
            var copy = world.dup();
            long[] sent = new long[count];
            Arrays.fill(sent, 9);
            long[] all = new long[3];
            Shares received =
                Shares.of(LONG, 1, 1).at(world.rank() == 0 ? 2 : 0, world.rank() == 0 ? 0 : 2);
            Shares wrong =
                Shares.of(LONG, world.rank() == 0 ? 1 : count, world.rank() == 0 ? count : 1)
                    .at(0, 0);
            says(
                NOT_SAME,
                "sent " + 8 * count + " bytes, but",
                () -> copy.allToAll(sent, wrong, all, received));
            assertThat(all[1]).isZero();
          }
        });
  }

  @OnEveryFabric
  @Tag("M5")
  void aSumHasTheSameBitsOnEveryRankAndInEveryRun(Fabric fabric) {
    Set<Integer> outcomes = ConcurrentHashMap.newKeySet();
    for (int run = 0; run < 2; run++) {
      fabric.run(
          6,
          world -> {
            int hash = 0;
            for (int count : new int[] {2, 100, 20_000}) {
              var random = new Random(world.rank());
              double[] terms =
                  random.doubles(count).map(x -> Math.exp(40 * x) * (x - 0.5)).toArray();
              terms[0] = Double.longBitsToDouble(0x7FF8_0000_0000_0001L + world.rank());
              world.allReduce(terms, terms, DOUBLE, Op.SUM);
              long[] bits = Arrays.stream(terms).mapToLong(Double::doubleToRawLongBits).toArray();
              assertThat(world.allGather(Arrays.hashCode(bits)))
                  .containsOnly(Arrays.hashCode(bits));
              hash = 31 * hash + Arrays.hashCode(terms);
            }
            outcomes.add(hash);
          });
    }
    assertThat(outcomes).hasSize(1);
  }

  @Test
  @Tag("M5")
  void aLocalReductionPutsItsFirstBufferOnTheLeft() {
    Cluster.runLocal(
        1,
        world -> {
          int[] right = {1, 7, 2, 7};
          world.reduceLocal(new int[] {10, 0, 20, 0}, right, INT, Op.SUM);
          assertThat(right).containsExactly(11, 7, 22, 7);
          UserOp first = (left, into, _) -> into.copyFrom(left);
          Datatype everyOther = INT.resized(0, 2 * JAVA_INT.byteSize());
          world.reduceLocal(new int[] {3, 4, 5, 6}, right, everyOther, first);
          assertThat(right).containsExactly(3, 7, 5, 7);
        });
  }

  private static void says(ErrorClass expected, String words, Executable call) {
    assertThat(refused(expected, call)).hasMessageContaining(words);
  }
}
