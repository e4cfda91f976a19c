package dev.oriel.it.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.Transaction.HERE;
import static dev.oriel.Transaction.LINK;
import static dev.oriel.Transaction.MAX_LONGS;
import static dev.oriel.it.conformance.Fixtures.longsOf;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.repeats;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.RemoteWindow;
import dev.oriel.Transaction;
import dev.oriel.Window;
import dev.oriel.WindowAccess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Steps on one part that take effect as a whole. */
class TransactionsTest {
  private static final Duration LONG = Duration.ofDays(1);

  /** Returns what the present block gave. */
  private static List<Long> rest(Transaction.Outcome outcome) {
    var longs = new ArrayList<Long>();
    while (outcome.hasNext()) {
      longs.add(outcome.next());
    }
    return longs;
  }

  private static List<Long> contents(WindowAccess window, int count) {
    return rest(window.transact(0, window.newTransaction().get(0, count)));
  }

  private static CompletableFuture<Void> parked(Runnable call) {
    var blocking = new Blocking();
    var done = CompletableFuture.runAsync(() -> blocking.run(call), Thread.ofPlatform()::start);
    blocking.awaitParked();
    return done;
  }

  @OnEveryFabric
  @Tag("Y1")
  void stepsRunInOrderAndAFailedTestEndsItsBlock(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(8 * Long.BYTES);
          // Place 0 lists the records at 2, 4 and 6, whose keys are 20, 40 and 60.
          Transaction steps = window.newTransaction().put(0, 2, 0, 4, 20, 6, 40, 0, 60);
          steps.block().search(0, 1, 40).add(HERE + 1, 1).move(LINK, 1, 1).get(HERE, 2);
          steps.otherwise().put(3, -1);
          steps.block().search(0, 1, 40).put(3, -1).otherwise().move(0, 0, 3).put(3, -1);
          steps.otherwise().follow(0).copy(HERE + 1, 7);
          steps.block().add(3, 1).expect(3, 0xF, 4).put(3, -1).otherwise().put(3, -1);
          for (int origin = 0; origin < 3; origin++) {
            onRank(
                world,
                origin,
                () -> {
                  Transaction.Outcome outcome = window.transact(0, steps);
                  assertThat(outcome.isComplete() && outcome.nextBlock()).isTrue();
                  assertThat(rest(outcome)).containsExactly(4L, 4L, 0L, 41L);
                  assertThat(outcome.nextBlock() && outcome.isComplete()).isTrue();
                  assertThat(rest(outcome)).containsExactly(0L, 0L, 2L);
                  assertThat(outcome.nextBlock() && !outcome.isComplete()).isTrue();
                  assertThat(outcome.nextBlock()).isFalse();
                  refused(ErrorClass.COUNT, outcome::next);
                  Transaction guarded = window.newTransaction().expect(0, 9).block().put(0, -1);
                  assertThat(window.transact(0, guarded).nextBlock()).isFalse();
                  assertThat(contents(window, 8))
                      .containsExactly(2L, 4L, 6L, 21L, 0L, 41L, 0L, 20L);
                });
          }
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("Y2")
  void theyAreAtomicOnEveryRouteAndPassAnothersLock(Fabric fabric) {
    int rounds = repeats(40);
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(100 * Long.BYTES);
          if (world.rank() == 0) {
            window.lock(EXCLUSIVE, 0);
          }
          world.barrier();
          // On a mapped part the short one runs in place, and the long one goes to the owner.
          Stream.of(2, 100)
              .parallel()
              .forEach(
                  copies -> {
                    Transaction count = window.newTransaction().get(0, 2);
                    LongStream.range(0, copies).forEach(place -> count.add(place, 1));
                    Stream.generate(() -> window.submit(0, count))
                        .limit(rounds)
                        .toList()
                        .forEach(outcome -> assertThat(outcome.next()).isEqualTo(outcome.next()));
                  });
          world.barrier();
          assertThat(contents(window, 3)).containsExactly(6L * rounds, 6L * rounds, 3L * rounds);
          window.close();
        });
  }

  @OnEveryFabric
  @Tag("Y3")
  void oneThatFailsChangesNothing(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(3 * Long.BYTES + 7);
          Transaction steps = window.newTransaction();
          refused(ErrorClass.RMA_RANGE, () -> window.transact(0, steps.put(1, 5, 5, 5)));
          refused(ErrorClass.RMA_RANGE, () -> window.transact(0, steps.clear().add(HERE, 1)));
          steps.clear().put(0, -8).follow(0);
          refused(ErrorClass.RMA_RANGE, () -> window.submit(0, steps).next());
          steps.clear().put(0, 1, 1).search(0, 1, 7);
          refused(ErrorClass.COUNT, () -> window.transact(0, steps));
          refused(ErrorClass.RANK, () -> window.transact(3, steps));
          refused(ErrorClass.ARG, () -> window.transact(0, null));
          refused(ErrorClass.ARG, () -> window.transact(0, steps, Duration.ofNanos(-1)));
          assertThat(window.transact(Communicator.PROC_NULL, steps).hasNext()).isFalse();
          refused(ErrorClass.ARG, () -> steps.clear().otherwise());
          refused(ErrorClass.DISP, () -> steps.add(-1, 1));
          refused(ErrorClass.BUFFER, () -> steps.put(0, new long[1], 1, 1));
          refused(ErrorClass.COUNT, () -> steps.put(0, new long[MAX_LONGS]));
          refused(ErrorClass.COUNT, () -> steps.get(0, MAX_LONGS));
          assertThat(rest(window.transact(0, steps.get(0, 3)))).containsExactly(0L, 0L, 0L);
          try (Window dynamic = world.createDynamicWindow()) {
            refused(ErrorClass.RMA_FLAVOR, () -> dynamic.transact(0, steps));
          }
          window.free();
          refused(ErrorClass.WIN, () -> window.transact(0, steps));
        });
  }

  @OnEveryFabric
  @Tag("Y3")
  void theLargestGoesThereAndBackInSpiteOfAnInterrupt(Fabric fabric) {
    fabric.run(
        2,
        world -> {
          Window window = Fixtures.createLongs(world, MAX_LONGS);
          long[] values = LongStream.range(2, MAX_LONGS).map(i -> i + world.rank()).toArray();
          Transaction steps = window.newTransaction().put(0, values).get(0, values.length + 1);
          assertThat(steps.room()).isZero();
          Thread.currentThread().interrupt();
          var outcomes =
              Stream.generate(() -> window.submit(1 - world.rank(), steps)).limit(40).toList();
          steps.clear().put(0, new long[values.length]);
          long[] back = new long[values.length];
          outcomes.getLast().next(back, 0, back.length);
          assertThat(Thread.interrupted()).isTrue();
          assertThat(back).isEqualTo(values);
          world.barrier();
          assertThat(longsOf(window)[0]).isEqualTo(3 - world.rank());
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("Y4")
  void aSleepEndsWithAnUpdateAnInterruptACloseOrAFailure(Fabric fabric) {
    fabric.run(
        3,
        world -> {
          Window window = world.allocateWindow(Long.BYTES);
          Transaction never = window.newTransaction().expect(0, -1).put(0, -2);
          assertThat(window.transact(0, never, Duration.ofMillis(1)).isComplete()).isFalse();
          Thread.currentThread().interrupt();
          refused(ErrorClass.INTERRUPTED, () -> window.transact(0, never, LONG));
          assertThat(Thread.interrupted()).isTrue();
          try (WindowAccess handle = window.open()) {
            for (int turn = world.rank(); turn < 12; turn += 3) {
              Transaction pass = window.newTransaction().expect(0, turn).add(0, 1);
              assertThat((turn < 6 ? window : handle).transact(0, pass, LONG).isComplete())
                  .isTrue();
            }
          }
          world.barrier();
          if (world.rank() == 1) {
            var ended =
                parked(() -> refused(ErrorClass.WIN, () -> window.transact(0, never, LONG)));
            window.close();
            ended.get();
          } else if (world.rank() == 2) {
            var ended =
                parked(
                    () -> refused(ErrorClass.PROC_FAILED, () -> window.transact(0, never, LONG)));
            Fixtures.tell(world, 0);
            ended.get();
          }
          if (world.rank() == 1) {
            Fixtures.tell(world, 0);
          } else if (world.rank() == 0) {
            Fixtures.hear(world, 1);
            Fixtures.hear(world, 2);
            Cluster.crash();
          }
        });
  }

  @OnEveryFabric
  @Tag("Y5")
  void theCheckKnowsThatAnOutcomeOrdersOtherOperations(Fabric fabric) {
    fabric
        .with(builder -> builder.check(true))
        .run(
            2,
            world -> {
              try (Window data = world.allocateWindow(Long.BYTES);
                  Window flag = world.allocateWindow(Long.BYTES);
                  Epoch _ = data.lock(SHARED, 0)) {
                world.barrier();
                if (world.rank() == 0) {
                  data.putLong(0, 0, 7);
                  data.flush(0);
                  flag.transact(0, flag.newTransaction().put(0, 1));
                } else {
                  flag.transact(0, flag.newTransaction().expect(0, 1), LONG);
                  assertThat(data.getLong(0, 0)).isEqualTo(7);
                }
              }
            });
  }

  @Test
  @Tag("Y3")
  void aReadOnlyClientCannotUpdate() {
    Cluster.builder()
        .clientSecret("for clients")
        .clientAddress("127.0.0.1:0")
        .runLocal(
            1,
            world -> {
              Window window = world.allocateWindow(Long.BYTES);
              window.publish("w");
              try (var client =
                  Client.connect(window.clientAddress().orElseThrow(), "for clients")) {
                Transaction add = window.newTransaction().add(0, 1);
                client.open("w").transact(0, add);
                RemoteWindow reader = client.openReadOnly("w");
                refused(ErrorClass.ACCESS, () -> reader.transact(0, add));
                assertThat(contents(reader, 1)).containsExactly(1L);
              }
            });
  }
}
