package dev.oriel.runtime;

import static dev.oriel.Datatype.LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.Shares;
import dev.oriel.UserOp;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The steps of nonblocking calls that run without the engine lock, on the program's buffers. */
class SimulatedWorkersTest {
  private static final int LONGS = 150_000;

  enum Ending {
    CLOSE,
    CLOSE_WHILE_INTERRUPTED,
    EXPULSION,
    CRASH_OF_THE_OTHER,
    REVOKE
  }

  /** Rank 0's operator takes from the first second to the tenth, and the end comes in between. */
  @ParameterizedTest
  @EnumSource
  void nothingReportsAnEndWhileAStepIsUnderWay(Ending ending) {
    var simulation = new Simulation(1, 2);
    var inStep = new AtomicBoolean();
    var reports = new AtomicInteger();
    Runnable report = () -> reports.addAndGet(inStep.get() ? 100 : 1);
    Story.tell(
        simulation,
        story -> {
          Communicator copy = story.world().dup();
          UserOp slow =
              (_, _, _) -> {
                if (story.rank() == 0) {
                  inStep.set(true);
                  story.at(10);
                  inStep.set(false);
                }
              };
          story.at(1);
          Request request = copy.iallReduce(new long[1], new long[1], LONG, slow);
          if (story.rank() == 1) {
            story.at(12);
            return;
          }
          var _ = request.future().whenComplete((_, _) -> report.run());
          simulation.spawn(
              0,
              () -> {
                try {
                  request.await();
                } catch (RmaException _) {
                  // The call may well have had all that it needed.
                }
                report.run();
              });
          story.at(2);
          assertThat(inStep).isTrue();
          end(ending, simulation, copy);
          if (ending == Ending.CLOSE || ending == Ending.CLOSE_WHILE_INTERRUPTED) {
            assertThat(inStep).as("a step after close").isFalse();
          }
          story.at(11);
          assertThat(reports).as("by the future and the wait, 100 for each early one").hasValue(2);
        });
  }

  private static void end(Ending ending, Simulation simulation, Communicator copy) {
    Node node = simulation.node(0);
    switch (ending) {
      case CLOSE -> node.close();
      case CLOSE_WHILE_INTERRUPTED -> {
        Thread.currentThread().interrupt();
        node.close();
        assertThat(Thread.interrupted()).isTrue();
      }
      case EXPULSION -> node.engine.locked(() -> node.shutdown.resign("the test says so"));
      case CRASH_OF_THE_OTHER -> simulation.crash(1);
      case REVOKE -> copy.revoke();
    }
  }

  @Test
  void anOperatorMayCloseTheCluster() {
    Story.tell(
        2,
        story -> {
          UserOp closes = (_, _, _) -> story.simulation().node(story.rank()).close();
          Request request = story.world().iallReduce(new long[1], new long[1], LONG, closes);
          assertThatThrownBy(request::await).isInstanceOf(RuntimeException.class);
        });
  }

  @Test
  void aLargeResultWithGapsIsUnpackedInTheBackground() {
    Story.tell(
        2,
        story -> {
          long[] mine = new long[LONGS];
          Arrays.fill(mine, 1 + story.rank());
          long[] all = new long[4 * LONGS];
          Shares spaced = Shares.of(LONG.resized(0, 16), new long[] {LONGS, LONGS});
          Request request = story.world().iallGather(mine, all, spaced);
          Request next = story.world().ibarrier();
          story.at(5);
          long[] expected = new long[all.length];
          Arrays.setAll(expected, i -> i % 2 == 1 ? 0 : 1 + i / (2 * LONGS));
          assertThat(Arrays.mismatch(all, expected)).isEqualTo(-1);
          Request.awaitAll(request, next);
        });
  }

  @Test
  void largeResultsReachConfinedBuffers() {
    Story.tell(
        2,
        story -> {
          long[] data = new long[LONGS];
          Arrays.setAll(data, i -> i);
          try (Arena arena = Arena.ofConfined()) {
            MemorySegment first = arena.allocate(JAVA_LONG, LONGS);
            MemorySegment second = arena.allocate(JAVA_LONG, LONGS);
            if (story.rank() == 0) {
              story.world().ibroadcast(0, data).await();
              story.world().send(1, 7, data);
            } else {
              Request.awaitAll(
                  story.world().ibroadcast(0, first), story.world().ireceive(0, 7, second));
              assertThat(first.mismatch(MemorySegment.ofArray(data))).isEqualTo(-1);
              assertThat(second.mismatch(first)).isEqualTo(-1);
            }
          }
        });
  }
}
