package dev.oriel.runtime;

import static dev.oriel.Datatype.LONG;
import static dev.oriel.ErrorClass.NOT_SAME;
import static dev.oriel.ErrorClass.PROC_FAILED;
import static dev.oriel.runtime.Story.assertFails;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Shares;
import dev.oriel.UserOp;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Nonblocking collectives go on, and fail, with no call by the program. */
class SimulatedNonblockingTest {
  private static final UserOp SUM =
      (left, right, _) -> {
        for (long at = 0; at < left.byteSize(); at += Long.BYTES) {
          right.set(JAVA_LONG, at, left.get(JAVA_LONG, at) + right.get(JAVA_LONG, at));
        }
      };

  private static final List<Function<Communicator, Request>> CALLS =
      List.of(
          Communicator::ibarrier,
          w -> w.ibroadcast(1, new long[33_000]),
          w -> w.igather(0, new long[1], new long[w.size()], ones(w)),
          w -> w.iscatter(2, new long[9000 * w.size()], new long[9000]),
          w -> w.iallGather(new long[1], new long[w.size()], ones(w)),
          w -> w.iallToAll(new long[w.size()], new long[w.size()]),
          w -> w.iallToAll(new long[w.size()], ones(w), new long[w.size()], ones(w)),
          w -> w.ireduce(1, new long[5000], new long[5000], LONG, Op.SUM),
          w -> w.iallReduce(new long[5000], new long[5000], LONG, SUM),
          w -> w.ireduceScatter(new long[w.size()], new long[1], LONG, Op.SUM),
          w -> w.iexclusiveScan(new long[1], new long[1], LONG, SUM));

  @Test
  void theyFinishWhileEveryRankComputes() {
    Story.tell(
        5,
        story -> {
          long[] sum = {story.rank()};
          List<Request> requests = CALLS.stream().map(call -> call.apply(story.world())).toList();
          Request last = story.world().iallReduce(sum, sum, LONG, SUM);
          story.at(5);
          long sent = story.simulation().node(story.rank()).messenger.stepsSent();
          assertThat(last.test()).isTrue();
          assertThat(requests).allMatch(Request::test);
          assertThat(story.simulation().node(story.rank()).messenger.stepsSent()).isEqualTo(sent);
          assertThat(sum).containsExactly(10);
        });
  }

  @Test
  void aCrashAtAnyMomentMakesEverySurvivorThrow() {
    Simulation.seeds(15)
        .forEach(
            seed -> {
              var random = new Random(seed * 7919);
              var simulation = new Simulation(seed, random.nextInt(3, 8));
              int victim = random.nextInt(3);
              int moment = random.nextInt(1500);
              simulation.atEachStep(
                  step -> {
                    if (step == moment) {
                      simulation.crash(victim);
                    }
                  });
              simulation.run(
                  world ->
                      assertFails(
                          PROC_FAILED,
                          "rank " + victim,
                          () -> {
                            for (long i = seed; ; i++) {
                              Request request = CALLS.get((int) (i % CALLS.size())).apply(world);
                              world.allReduce(1L, Op.SUM);
                              request.await();
                            }
                          }));
            });
  }

  @Test
  void callsThatDifferFailThoughNobodyWaits() {
    Story.tell(
        2,
        story -> {
          Request request = story.world().ibroadcast(1 - story.rank(), new long[1]);
          var future = request.future();
          story.at(2);
          assertThat(future).isCompletedExceptionally();
          assertFails(NOT_SAME, "broadcast(root 1)", request::await);
        });
  }

  @Test
  void aRankThatLeavesFailsTheCall() {
    Story.tell(
        new Simulation(1, 3),
        story -> {
          Communicator copy = story.world().dup();
          if (story.rank() == 0) {
            copy.close();
          } else {
            assertFails(NOT_SAME, "closed the communicator", copy.ibarrier()::await);
          }
          story.world().barrier();
        });
    new Simulation(1, 2)
        .run(
            world -> {
              if (world.rank() == 1) {
                assertFails(PROC_FAILED, "rank 0 has left", world.ibarrier()::await);
              }
            });
  }

  @Test
  void revokingEndsTheCallsThatAreUnderWayOrQueued() {
    Story.tell(
        3,
        story -> {
          Communicator copy = story.world().dup();
          if (story.rank() == 0) {
            story.at(1);
            copy.revoke();
          } else {
            Request first = copy.iallReduce(new long[1], new long[1], LONG, SUM);
            var second = copy.ibarrier().future();
            story.at(2);
            assertThat(second).isCompletedExceptionally();
            assertFails(ErrorClass.REVOKED, "revoked", first::await);
          }
          assertFails(ErrorClass.REVOKED, "revoked", copy::ibarrier);
          story.world().barrier();
        });
  }

  @Test
  void anInterruptedWaitCanBeMadeAgainAndOutlivesItsCommunicator() {
    Story.tell(
        3,
        story -> {
          Communicator copy = story.world().dup();
          long[] ranks = new long[3];
          story.at(1 + story.rank());
          Request request = copy.iallGather(new long[] {story.rank()}, ranks);
          if (story.rank() == 0) {
            Thread.currentThread().interrupt();
            assertFails(ErrorClass.INTERRUPTED, "interrupted", request::await);
            assertFails(ErrorClass.INTERRUPTED, "interrupted", () -> copy.allReduce(1L, Op.SUM));
            assertThat(Thread.interrupted()).isTrue();
            assertFails(ErrorClass.REQUEST, "cancelled", request::cancel);
          }
          Request second = copy.ibarrier();
          copy.close();
          Request.awaitAll(request, second);
          assertThat(ranks).containsExactly(0, 1, 2);
        });
  }

  @Test
  void anOperatorThatThrowsFailsTheCallEverywhere() {
    for (boolean blocks : new boolean[] {true, false}) {
      Story.tell(
          6,
          story -> {
            var cause = new IllegalStateException("no such record");
            UserOp op =
                (_, _, _) -> {
                  if (story.rank() == 2) {
                    throw cause;
                  }
                };
            long[] data = {1};
            try {
              if (blocks) {
                story.world().allReduce(data, data, LONG, op);
              } else {
                story.world().iallReduce(data, data, LONG, op).await();
              }
              throw new AssertionError("nothing was thrown");
            } catch (RmaException e) {
              assertThat(e.errorClass()).isEqualTo(ErrorClass.OTHER);
              assertThat(e).hasMessageContaining("no such record");
              assertThat(e.getCause()).isEqualTo(story.rank() == 2 ? cause : null);
            }
            assertThat(story.seconds()).isLessThan(2);
            story.at(3);
          });
    }
  }

  private static Shares ones(Communicator world) {
    return Shares.of(LONG, LongStream.generate(() -> 1).limit(world.size()).toArray());
  }
}
