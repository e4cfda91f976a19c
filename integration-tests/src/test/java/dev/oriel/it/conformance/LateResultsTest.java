package dev.oriel.it.conformance;

import static dev.oriel.ErrorClass.BUFFER;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.setLong;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Datatype;
import dev.oriel.Epoch;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.Transport;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code runLocal} gives buffers back no sooner than the rules promise. */
@RanksOnly("late results")
class LateResultsTest {
  @Test
  void aResultIsLateByDefaultAndNotIfThatIsTurnedOff() {
    Cluster.Builder shm = Cluster.builder().transport(Transport.SHM);
    shm.runLocal(3, reading(window -> assertThat(getWithoutFlush(window)).containsExactly(0)));
    shm.lateResults(false)
        .runLocal(3, reading(window -> assertThat(getWithoutFlush(window)).containsExactly(7)));
  }

  private static long[] getWithoutFlush(Window window) {
    long[] result = new long[1];
    window.get(2, 0, result);
    return result;
  }

  @OnEveryFabric
  @Tag("Q3")
  void aResultAppearsWithItsCompletionAndNotBefore(Fabric fabric) {
    run(
        fabric,
        window -> {
          List<Consumer<Request>> completions =
              List.of(
                  Request::await,
                  Request::awaitAny,
                  request -> Fixtures.until(request::test),
                  request -> request.future().join(),
                  _ -> window.flushLocal(2),
                  _ -> window.flushAll(),
                  _ -> window.signal(2, 8));
          for (Consumer<Request> completion : completions) {
            long[] result = {-1};
            Request request = window.rget(2, 0, MemorySegment.ofArray(result));
            assertThat(window.getLong(2, 0)).isEqualTo(7);
            window.flush(1);
            assertThat(result).containsExactly(-1);
            completion.accept(request);
            assertThat(result).containsExactly(7);
            result[0] = -2;
            window.flush(2);
            request.await();
            assertThat(result).containsExactly(-2);
          }
        });
  }

  @OnEveryFabric
  @Tag("C11")
  void aBufferThatChangesTooEarlyIsReportedByTheCompletingCall(Fabric fabric) {
    run(
        fabric,
        window -> {
          long[] array = new long[1];
          MemorySegment buffer = MemorySegment.ofArray(array);
          MemorySegment other = Fixtures.longs(0);
          List<Runnable> operations =
              List.of(
                  () -> window.put(2, 8, array),
                  () -> window.accumulate(2, 8, array, Op.SUM),
                  () -> window.get(2, 0, array),
                  () -> window.compareAndSwap(2, 8, other, other, buffer, Datatype.LONG));
          for (Runnable operation : operations) {
            operation.run();
            array[0]++;
            assertThat(refused(BUFFER, () -> window.flush(2)))
                .hasMessageContainingAll("at LateResultsTest.java:", "was changed");
          }
          Request request = window.rput(2, 8, buffer);
          array[0]++;
          refused(BUFFER, request::await);
        });
  }

  @OnEveryFabric
  @Tag("F1")
  void aResultInTheWindowIsThereForTheOtherRanksAfterTheFence(Fabric fabric) {
    fabric
        .with(builder -> builder.lateResults(true))
        .run(
            3,
            world -> {
              int next = (world.rank() + 1) % 3;
              try (Window window = world.allocateWindow(16, 8)) {
                setLong(window, 0, world.rank());
                window.fence();
                for (int step = 0; step < 60; step++) {
                  window.get(next, step % 2, window.memory().asSlice((step + 1) % 2 * 8L, 8));
                  window.fence();
                }
                assertThat(longAt(window, 0)).isEqualTo(world.rank());
              }
            });
  }

  private static void run(Fabric fabric, Consumer<Window> steps) {
    fabric.with(builder -> builder.lateResults(true)).run(3, reading(steps));
  }

  /** Has rank 0 take steps with all parts locked. Each part starts with a 7. */
  private static Cluster.Program reading(Consumer<Window> steps) {
    return world -> {
      try (Window window = world.allocateWindow(16)) {
        setLong(window, 0, 7);
        window.sync();
        world.barrier();
        if (world.rank() == 0) {
          try (Epoch _ = window.lockAll()) {
            steps.accept(window);
          }
        }
      }
    };
  }
}
