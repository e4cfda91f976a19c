package dev.oriel.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.it.Ports;
import dev.oriel.wire.Fault;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Processes that come to a running job on loopback, at each kind of rendezvous. */
class NewcomersTest {
  enum Place {
    ADDRESS,
    FILE,
    FILE_WITH_ITS_OWN_SECRET
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Node> nodes = new ArrayList<>();
  private String rendezvous = "";
  private String secret = "";

  @TempDir Path folder;

  @AfterEach
  void endRanks() {
    nodes.forEach(NewcomersTest::crash);
    threads.shutdownNow();
  }

  @ParameterizedTest
  @EnumSource
  void anyRanksAreReplacedAgainAndAgain(Place place) throws Exception {
    List<Communicator> worlds = start(place, 3);
    for (List<Integer> victims : List.of(List.of(0), List.of(2), List.of(0, 1))) {
      victims.forEach(victim -> crash(nodes.get(victim)));
      var next = new ArrayList<Future<Communicator>>();
      for (int rank = 0; rank < 3; rank++) {
        int own = rank;
        Communicator old = worlds.get(rank);
        next.add(threads.submit(() -> victims.contains(own) ? replace(own) : old.replaceFailed()));
      }
      worlds = all(next);
      assertWork(worlds);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ADDRESS", "FILE"})
  void aBadNewcomerIsToldWhyAndHarmsNobody(Place place) throws Exception {
    List<Communicator> worlds = start(place, 3);
    for (int rank : new int[] {0, 2}) {
      assertThatThrownBy(() -> Node.join(options(rank, 3)))
          .hasMessageContaining("rank " + rank + " is already taken");
    }
    Options stranger = options(3, 4);
    stranger.set("ORIEL_SECRET", "a guess");
    assertThatThrownBy(() -> Node.join(stranger)).hasMessageContaining("its secret is different");
    Options unasked = options(3, 4);
    unasked.set("ORIEL_JOIN_TIMEOUT", "300ms");
    assertThatThrownBy(() -> Node.join(unasked))
        .hasMessageContaining("has not asked for a new rank 3");
    assertWork(worlds);
  }

  private List<Communicator> start(Place place, int size) throws Exception {
    rendezvous =
        place == Place.ADDRESS
            ? "127.0.0.1:" + Ports.free(InetAddress.getLoopbackAddress())
            : "file:" + folder.resolve("job");
    secret = place == Place.FILE_WITH_ITS_OWN_SECRET ? "" : "ours";
    nodes.addAll(
        all(
            IntStream.range(0, size)
                .mapToObj(rank -> threads.submit(() -> Node.join(options(rank, size))))
                .toList()));
    return nodes.stream().map(Node::world).toList();
  }

  private Communicator replace(int rank) {
    Node node = Node.join(options(rank, 3));
    nodes.set(rank, node);
    assertThat(node.joinedLate()).isTrue();
    return node.world();
  }

  private Options options(int rank, int size) {
    var options = new Options();
    options.set("ORIEL_RANK", rank);
    options.set("ORIEL_SIZE", size);
    options.set("ORIEL_RENDEZVOUS", rendezvous);
    options.set("ORIEL_SECRET", secret);
    options.set("ORIEL_JOIN_TIMEOUT", "20s");
    return options;
  }

  private void assertWork(List<Communicator> worlds) throws Exception {
    assertThat(worlds).map(Communicator::rank).containsExactly(0, 1, 2);
    assertThat(
            all(
                worlds.stream()
                    .map(world -> threads.submit(() -> world.allReduce(1L, Op.SUM)))
                    .toList()))
        .containsOnly(3L);
    assertThat(worlds).allMatch(world -> world.failedRanks().length == 0);
  }

  private static void crash(Node node) {
    node.engine.locked(() -> node.shutdown.stop(Fault.CLOSED));
  }

  private static <T> List<T> all(List<Future<T>> futures) throws Exception {
    var results = new ArrayList<T>();
    for (Future<T> future : futures) {
      results.add(future.get());
    }
    return results;
  }
}
