package dev.oriel.it.failure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.it.process.Running;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A job in which ranks 1 and 2 survive and every other is struck in turn, while it plays every
 * {@link Scene}.
 */
final class Casualties {
  private final Round round;
  private final Communicator survivors;
  private final List<Scene> scenes = new ArrayList<>();

  private Casualties(Round round, Communicator survivors) {
    this.round = round;
    this.survivors = survivors;
    scenes.addAll(LockScenes.of(round, false));
    scenes.addAll(LockScenes.of(round, true));
    scenes.addAll(ActiveScenes.of(round));
  }

  public static void main(String[] args) throws InterruptedException {
    try (Cluster cluster = Cluster.join()) {
      Communicator world = cluster.world();
      Communicator survivors = world.create(Group.of(1, 2)).orElse(null);
      List<Round> rounds = new ArrayList<>();
      for (int victim : victims(world.size())) {
        Optional<Communicator> team = world.create(Group.of(victim, 1, 2));
        if (team.isPresent()) {
          boolean shares =
              cluster.transportTo(world.rank() == victim ? 1 : victim) == Transport.SHM;
          rounds.add(new Round(team.get(), victim, shares));
        }
      }
      world.barrier();
      for (Round round : rounds) {
        new Casualties(round, survivors).play();
      }
      if (survivors != null) {
        assertThat(world.failedRanks()).containsExactly(victims(world.size()));
      }
    }
    System.out.println("closed");
  }

  static int[] victims(int size) {
    return IntStream.range(0, size).filter(rank -> rank != 1 && rank != 2).toArray();
  }

  private void play() throws InterruptedException {
    Communicator team = round.team();
    boolean isVictim = team.rank() == Scene.VICTIM;
    long pid = team.broadcast(Scene.VICTIM, ProcessHandle.current().pid());
    ProcessHandle process = ProcessHandle.of(pid).orElseThrow();
    var known = new CountDownLatch(1);
    team.onFailure(
        _ -> {
          System.out.println("knew of " + round.victim() + " at " + System.nanoTime());
          known.countDown();
        });
    step(team, Scene::prepare);
    step(team, isVictim ? Scene::placeVictim : _ -> {});
    step(team, isVictim ? _ -> {} : Scene::placeSurvivor);
    System.out.println("placed for " + round.victim());
    if (isVictim) {
      suffer();
      return;
    }
    scenes.getFirst().assertNamesVictim(team::barrier);
    known.await();
    step(survivors, Scene::afterFailure);
    System.out.println("survived " + round.victim());
    Scene.until(() -> Running.hasEnded(process));
    step(survivors, Scene::afterExit);
    scenes.forEach(scene -> scene.window.free());
  }

  /** Waits to be struck, and then tries to spoil what it had written under its lock. */
  private void suffer() {
    RmaException news =
        catchThrowableOfType(
            RmaException.class, () -> round.team().receive(Scene.OWNER, 0, MemorySegment.NULL));
    System.out.println("victim " + round.victim() + " learnt: " + news);
    var held = scenes.getFirst().window;
    RmaException refusal =
        catchThrowableOfType(
            RmaException.class,
            () -> {
              held.putLong(Scene.OWNER, 0, -1);
              held.flush(Scene.OWNER);
            });
    assertThat(refusal.errorClass()).isEqualTo(ErrorClass.PROC_FAILED);
    for (Scene scene : scenes) {
      // A put that nobody has confirmed may be lost, and then close says so (W8).
      Throwable loss = catchThrowable(scene.window::close);
      if (loss != null) {
        assertThat(loss).hasMessageContaining("not all of its operations were applied");
      }
    }
  }

  private void step(Communicator ranks, Consumer<Scene> action) {
    for (Scene scene : scenes) {
      try {
        action.accept(scene);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(
            scene.window.name() + " of victim " + round.victim() + ": " + e, e);
      }
    }
    ranks.barrier();
  }
}
