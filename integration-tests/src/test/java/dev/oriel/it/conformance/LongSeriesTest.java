package dev.oriel.it.conformance;

import static dev.oriel.Assertion.NO_SUCCEED;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.createLongs;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.onRank;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.repeats;
import static dev.oriel.it.conformance.Fixtures.seeded;
import static dev.oriel.it.conformance.Fixtures.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Window;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;

/** Thousands of like operations in a row, which take a way of their own, keep every rule. */
class LongSeriesTest {
  private static void add(Window window, int times) {
    for (int i = 0; i < times; i++) {
      window.accumulateLong(1, 0, 1, Op.SUM);
    }
  }

  @OnEveryFabric
  @Tag("A3")
  void whateverFollowsASeriesComesAfterAllOfIt(Fabric fabric) {
    SplittableRandom random = seeded();
    fabric.run(
        2,
        world -> {
          Window window = createLongs(world, 1);
          onRank(
              world,
              0,
              () -> {
                try (Epoch _ = window.lock(SHARED, 1)) {
                  for (int round = 0; round < repeats(60); round++) {
                    int times = random.nextInt(5000);
                    window.accumulateLong(1, 0, round, Op.REPLACE);
                    add(window, times);
                    refused(ErrorClass.RMA_RANGE, () -> window.accumulateLong(1, 1, 1, Op.SUM));
                    add(window, times);
                    long expected = round + 2L * times;
                    Runnable check =
                        () -> assertThat(window.fetchAndAdd(1, 0, 0)).isEqualTo(expected);
                    if (round % 2 == 0) {
                      check.run();
                    } else {
                      Task.start(check).join();
                    }
                  }
                }
              });
          window.free();
        });
  }

  @OnEveryFabric
  @Tag("N2")
  void anUnlockByAnotherThreadKeepsJustTheCallsThatReturned(Fabric fabric) {
    race(
        fabric,
        (world, window, kind, returned) ->
            onRank(
                world,
                0,
                () -> {
                  window.lock(SHARED, 1);
                  window.flush(1);
                  Task adder =
                      Task.start(
                          kind,
                          () ->
                              refused(
                                  ErrorClass.RMA_SYNC,
                                  () -> addWhile(window, () -> true, returned)));
                  awaitSeries(returned);
                  window.unlock(1);
                  adder.join();
                }));
  }

  @OnEveryFabric
  @Tag("N2")
  void aFenceByAnotherThreadLosesNothing(Fabric fabric) {
    race(
        fabric,
        (world, window, kind, returned) -> {
          var adding = new AtomicBoolean(world.rank() == 0);
          window.fence();
          Task adder = Task.start(kind, () -> addWhile(window, adding::get, returned));
          if (world.rank() == 0) {
            awaitSeries(returned);
          }
          window.fence();
          adding.set(false);
          adder.join();
          window.fence(NO_SUCCEED);
        });
  }

  private interface Race {
    void run(Communicator world, Window window, Thread.Builder kind, AtomicLong returned);
  }

  /**
   * Runs a few races in each of several jobs, since a rank that meets them learns to avoid them.
   */
  private static void race(Fabric fabric, Race race) {
    for (int job = 0; job < repeats(6); job++) {
      Supplier<Thread.Builder> kind = Task.KINDS.get(job % 2);
      var returned = new AtomicLong();
      fabric.run(
          2,
          world -> {
            Window window = createLongs(world, 1);
            for (int round = 0; round < 3; round++) {
              race.run(world, window, kind.get(), returned);
              world.barrier();
              assertThat(longAt(window, 0)).isEqualTo(world.rank() * returned.get());
              world.barrier();
            }
            window.free();
          });
    }
  }

  private static void addWhile(Window window, BooleanSupplier goesOn, AtomicLong returned) {
    while (goesOn.getAsBoolean()) {
      add(window, 1);
      // No fence, which would hide the race.
      returned.setRelease(returned.getPlain() + 1);
    }
  }

  private static void awaitSeries(AtomicLong returned) {
    long enough = returned.get() + 20_000;
    until(() -> returned.get() > enough);
  }
}
