package dev.oriel.it.global;

import static dev.oriel.it.global.ArrayFixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.ErrorClass;
import dev.oriel.it.conformance.Fabric;
import dev.oriel.it.conformance.OnEveryFabric;
import dev.oriel.it.conformance.RanksOnly;
import dev.oriel.it.global.Linearizability.Call;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Records what racing threads ask and get, and looks for a sequential order that explains it. */
class HistoriesTest {
  private static final int CALLS = Integer.getInteger("oriel.it.maxRepeats", 200);
  private static final int NOBODY = -1;

  private final long seed = Histories.seed();
  private final List<Recorder> logs = new CopyOnWriteArrayList<>();

  private Recorder newLog(int calls) {
    var log = new Recorder(calls);
    logs.add(log);
    return log;
  }

  private CompletableFuture<Void> race(
      Histories shared, int victim, int thread, Runnable beforeEach) {
    var random = new SplittableRandom(seed + thread);
    Recorder log = newLog(Math.max(CALLS, 60));
    return CompletableFuture.runAsync(
        () -> {
          while (log.hasRoom()) {
            beforeEach.run();
            shared.call(victim, random, log);
          }
        },
        Thread.ofPlatform()::start);
  }

  @OnEveryFabric
  @RanksOnly("it publishes its windows itself")
  void ranksAndAClientWhileTheMapsGrow(Fabric fabric) {
    var service = new Service();
    fabric
        .with(service::configure)
        .run(
            3,
            world -> {
              var shared = Histories.create(world);
              shared.publish();
              try (Client client = service.connect()) {
                Histories second = world.rank() == 0 ? Histories.open(client) : shared;
                world.barrier();
                var one = race(shared, NOBODY, world.rank(), () -> {});
                var other = race(second, NOBODY, 3 + world.rank(), () -> {});
                shared.numbers().grow(200);
                shared.padded().grow(61_000);
                CompletableFuture.allOf(one, other).get();
                shared.readAll(NOBODY, newLog(40));
                world.barrier();
              }
            });
    Histories.assertLinearizable(logs);
  }

  /** Its rank crashes while a thread is in a call. {@link HistoriesIT} kills a process. */
  @OnEveryFabric
  void aWriterDies(Fabric fabric) {
    int victim = 1;
    fabric.run(
        3,
        world -> {
          var shared = Histories.create(world);
          if (world.rank() == victim) {
            world.receive(0, 0, new byte[0]);
            world.receive(2, 0, new byte[0]);
            var busy = new CountDownLatch(new SplittableRandom(seed).nextInt(5, 25));
            var _ = race(shared, victim, victim, busy::countDown);
            busy.await();
            Cluster.crash();
          }
          world.send(victim, 0, new byte[0]);
          var during = race(shared, victim, world.rank(), () -> {});
          refused(ErrorClass.PROC_FAILED, "1", () -> world.receive(victim, 0, new byte[0]));
          during.get();
          shared.readAll(victim, newLog(40));
        });
    Histories.assertLinearizable(logs);
  }

  @Test
  void theCheckerRefusesWhatNoOrderExplains() {
    var put = new Call(1, 4, MapCalls.PUT, 0, 7, 0, 0);
    var cutShort = new Call(1, Linearizability.UNFINISHED, MapCalls.PUT, 0, 7, 0, 0);
    assertThat(MapCalls.areLinearizable(List.of(put, get(2, 0), get(5, 7)))).isTrue();
    assertThat(MapCalls.areLinearizable(List.of(put, get(5, 0)))).isFalse();
    assertThat(MapCalls.areLinearizable(List.of(cutShort, get(5, 0), get(7, 7)))).isTrue();
    assertThat(MapCalls.areLinearizable(List.of(cutShort, get(5, 7), get(7, 0)))).isFalse();
    var first = new Call(1, 2, QueueCalls.OFFER, -1, 7, 0, 1);
    var second = new Call(3, 4, QueueCalls.OFFER, -1, 8, 0, 1);
    var poll = new Call(5, 6, QueueCalls.POLL, -1, 0, 0, 8);
    assertThat(QueueCalls.areLinearizable(List.of(second, poll))).isTrue();
    assertThat(QueueCalls.areLinearizable(List.of(first, second, poll))).isFalse();
  }

  private static Call get(long start, long result) {
    return new Call(start, start + 1, MapCalls.GET, 0, 0, 0, result);
  }
}
