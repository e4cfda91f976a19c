package dev.oriel.runtime;

import static dev.oriel.ErrorClass.NOT_SAME;
import static dev.oriel.runtime.Story.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Shares;
import dev.oriel.UserOp;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Collective calls that differ, or are cut short, fail on every rank. None hangs or mixes data. */
class SimulatedCollectivesTest {
  private record Call(String name, Consumer<Communicator> body) {}

  private static final List<Call> CALLS =
      List.of(
          new Call("barrier", Communicator::barrier),
          new Call("broadcast(root 0)", w -> assertThat(w.broadcast(0, w.rank())).isZero()),
          new Call("broadcast(root 1)", w -> assertThat(w.broadcast(1, w.rank())).isOne()),
          new Call("broadcast(root 0)", w -> w.broadcast(0, longs(2))),
          new Call("broadcast(root 1)", w -> w.broadcast(1, longs(10_000))),
          new Call("gather(root 0)", w -> w.gather(0, longs(1), longs(w.size()))),
          new Call("gather(root 1)", w -> w.gather(1, longs(1), longs(w.size()))),
          new Call("scatter(root 0)", w -> w.scatter(0, longs(w.size()), longs(1))),
          new Call("allGather", w -> assertThat(w.allGather(3)).containsOnly(3)),
          new Call(
              "reduce(root 0, LONG, SUM)",
              w -> w.reduce(0, longs(1), longs(1), Datatype.LONG, Op.SUM)),
          new Call("allReduce(LONG, SUM)", w -> assertThat(w.allReduce(0L, Op.SUM)).isZero()),
          new Call("allReduce(LONG, MAX)", w -> assertThat(w.allReduce(7L, Op.MAX)).isEqualTo(7)),
          new Call("allReduce(DOUBLE, SUM)", w -> w.allReduce(5.0, Op.SUM)),
          new Call(
              "allReduce(LONG, SUM)",
              w -> w.allReduce(longs(4000), longs(4000), Datatype.LONG, Op.SUM)),
          // Its first messages are as long as those of the last call, whose algorithm is another.
          new Call(
              "allReduce(LONG, SUM)",
              w -> w.iallReduce(longs(8000), longs(8000), Datatype.LONG, Op.SUM).await()),
          new Call("broadcast(root 1)", w -> w.ibroadcast(1, longs(40_000)).await()),
          new Call(
              "gather(root 0, shares)",
              w -> w.gather(0, longs(1), longs(w.size()), shares(w, _ -> 1))),
          new Call("allToAll", w -> w.allToAll(longs(w.size()), longs(w.size()))),
          new Call("allGather(shares)", w -> allGatherFrom(w, 0)),
          new Call("allGather(shares)", w -> allGatherFrom(w, 1)),
          new Call(
              "scan(LONG, SUM)", w -> w.iscan(longs(1), longs(1), Datatype.LONG, Op.SUM).await()),
          new Call(
              "reduceScatter(a type, its own operator)",
              w ->
                  w.reduceScatter(
                      longs(w.size()), longs(1), Datatype.LONG, (UserOp) (_, _, _) -> {})),
          new Call("dup", Communicator::dup),
          new Call("split", w -> w.split(0, 0)),
          new Call("a call that makes a window", w -> w.allocateWindow(8)));

  @Test
  void everyPairOfDifferentCallsIsNamed() {
    List<List<Call>> pairs = new ArrayList<>();
    for (Call first : CALLS) {
      CALLS.stream()
          .filter(other -> !other.equals(first))
          .forEach(c -> pairs.add(List.of(first, c)));
    }
    Simulation.seeds(1).forEach(seed -> differ(seed, pairs));
  }

  @Test
  void anyRanksOfAnyNumberMayDiffer() {
    Simulation.seeds(30)
        .forEach(
            seed -> {
              var random = new Random(seed * 7919);
              int usual = random.nextInt(CALLS.size());
              Call odd = CALLS.get((usual + random.nextInt(1, CALLS.size())) % CALLS.size());
              int size = random.nextInt(3, 9);
              List<Call> calls = new ArrayList<>(List.of(CALLS.get(usual)));
              while (calls.size() < size) {
                Call call = calls.size() == 1 || random.nextInt(4) == 0 ? odd : CALLS.get(usual);
                calls.add(random.nextInt(calls.size() + 1), call);
              }
              differ(seed, List.of(calls));
            });
  }

  @Test
  void sizesThatDifferAreNamed() {
    Story.tell(
        2,
        story -> {
          MemorySegment data = longs(4000 << story.rank());
          int other = 1 - story.rank();
          assertFails(
              NOT_SAME,
              "rank %d has %d".formatted(other, 32_000 << other),
              () -> story.world().allReduce(data, data, Datatype.LONG, Op.SUM));
        });
  }

  @Test
  void eachOfSixteenRanksSendsWhatItsAlgorithmPromises() {
    CollectiveGrowth.check(16);
  }

  /** No barrier of six ranks receives from the next one. */
  @Test
  void aStepThatNoLaterCallWouldMeetIsNoticed() {
    Story.tell(
        6,
        story ->
            assertFails(
                NOT_SAME,
                "was in gather",
                () -> {
                  story.world().gather((story.rank() + 5) % 6, longs(1), null);
                  story.at(1);
                  story.world().barrier();
                }));
  }

  @Test
  void aRankThatHasClosedTheCommunicatorStillAnswers() {
    Story.tell(
        2,
        story -> {
          Communicator copy = story.world().dup();
          if (story.rank() == 0) {
            copy.close();
          } else {
            assertFails(NOT_SAME, "closed the communicator", copy::barrier);
          }
          story.world().barrier();
        });
  }

  @Test
  void aRootThatIsFarAheadOfASlowLinkDoesNotDiffer() {
    Simulation.seeds(3)
        .forEach(
            seed ->
                new Simulation(seed, 2)
                    .limitRate(20_000)
                    .run(
                        world -> {
                          for (int call = 0; call < 40; call++) {
                            world.broadcast(0, longs(call == 0 ? 2000 : 1));
                          }
                          assertThat(world.allReduce(1L, Op.SUM)).isEqualTo(2);
                        }));
  }

  @Test
  void aFenceDiffersFromSetInfoAndFromFree() {
    Story.tell(
        3,
        story ->
            assertFails(
                NOT_SAME,
                "was in setInfo",
                story.rank() == 1
                    ? () -> story.window().setInfo(Info.EMPTY)
                    : story.window()::fence));
    Story.tell(
        2,
        story -> {
          if (story.rank() == 0) {
            story.window().free();
          } else {
            assertFails(ErrorClass.PROC_FAILED, "rank 0 has freed", story.window()::fence);
          }
        });
  }

  @Test
  void noCallPairsWithTheRemainsOfOneThatWasCutShort() {
    Story.tell(
        2,
        story -> {
          Runnable call = () -> story.world().broadcast(0, longs(10_000));
          if (story.rank() == 0) {
            Thread.currentThread().interrupt();
            assertFails(ErrorClass.INTERRUPTED, "later collective calls here will fail", call);
            assertThat(Thread.interrupted()).isTrue();
          }
          story.at(1);
          assertFails(ErrorClass.OTHER, "rank 0 gave up a collective call", call);
        });
  }

  /** In each case, each rank makes its call at its own time, and then barriers until one throws. */
  private static void differ(long seed, List<List<Call>> cases) {
    var simulation = new Simulation(seed, cases.getFirst().size());
    var random = new Random(seed);
    simulation.run(
        world -> {
          for (List<Call> calls : cases) {
            String[] names = calls.stream().map(Call::name).distinct().toArray(String[]::new);
            Communicator copy = world.dup();
            simulation.sleep(Duration.ofMillis(random.nextInt(2) * random.nextLong(300)));
            try {
              calls.get(world.rank()).body.accept(copy);
              for (int barriers = 0; barriers < 3; barriers++) {
                copy.barrier();
              }
              throw new AssertionError("nothing was thrown for " + List.of(names));
            } catch (RmaException e) {
              assertThat(e.errorClass()).as("%s", e).isEqualTo(NOT_SAME);
              assertThat(e.getMessage()).contains(names);
            }
          }
          world.barrier();
        });
  }

  private static Shares shares(Communicator world, IntUnaryOperator count) {
    return Shares.of(
        Datatype.LONG,
        LongStream.range(0, world.size()).map(r -> count.applyAsInt((int) r)).toArray());
  }

  private static void allGatherFrom(Communicator world, int only) {
    long[] all = {world.rank() == only ? only : -1};
    world.allGather(all, all, shares(world, rank -> rank == only ? 1 : 0));
    assertThat(all).containsExactly(only);
  }

  private static MemorySegment longs(int count) {
    return MemorySegment.ofArray(new long[count]);
  }
}
