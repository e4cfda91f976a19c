package dev.oriel.it.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.it.conformance.Fixtures.assertBytes;
import static dev.oriel.it.conformance.Fixtures.hear;
import static dev.oriel.it.conformance.Fixtures.locked;
import static dev.oriel.it.conformance.Fixtures.longAt;
import static dev.oriel.it.conformance.Fixtures.longs;
import static dev.oriel.it.conformance.Fixtures.noise;
import static dev.oriel.it.conformance.Fixtures.refused;
import static dev.oriel.it.conformance.Fixtures.setLong;
import static dev.oriel.it.conformance.Fixtures.tell;
import static dev.oriel.it.conformance.Fixtures.until;
import static dev.oriel.it.conformance.Fixtures.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Encryption;
import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Info;
import dev.oriel.Op;
import dev.oriel.RemoteWindow;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.it.Ports;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is special about clients. The fabric {@code client} runs the other tests through them. */
class ClientsTest {
  private static final String SECRET = "for clients";

  private static Cluster.Builder service() {
    return Cluster.builder().clientSecret(SECRET).clientAddress("127.0.0.1:0");
  }

  private static Window published(Communicator world, String name) {
    Window window = world.allocateWindow(64);
    window.publish(name);
    return window;
  }

  private static Client connect(Window window) {
    return Client.connect(window.clientAddress().orElseThrow(), SECRET);
  }

  @Test
  @Tag("J2")
  void aClientLearnsThePartsFromAnyRankAndReachesEachOwner() {
    for (Encryption encryption : List.of(Encryption.AUTO, Encryption.ALWAYS)) {
      service()
          .encryption(encryption)
          .runLocal(
              3,
              world -> {
                Window window = world.allocateWindow((1 << 20) + 8L * world.rank(), 8);
                window.publish("täble", Info.of("shape", "3"));
                MemorySegment data = noise(1 << 20, world.rank());
                int next = (world.rank() + 1) % 3;
                try (Client client = connect(window);
                    RemoteWindow table = client.open("täble");
                    Epoch _ = table.lockAll()) {
                  assertThat(table.partCount()).isEqualTo(3);
                  assertThat(table.byteSize(2)).isEqualTo((1 << 20) + 16);
                  assertThat(table.displacementUnit(2)).isEqualTo(8);
                  assertThat(table.name()).isEqualTo("täble");
                  assertThat(table.info()).isEqualTo(Info.of("shape", "3"));
                  table.put(next, 0, data);
                  table.flush(next);
                  MemorySegment back = zeros(1 << 20);
                  table.rget(next, 0, back).future().get();
                  assertBytes(back, data);
                  try (RemoteWindow reader = client.openReadOnly("täble");
                      Epoch _ = reader.lock(SHARED, next)) {
                    reader
                        .rgetAccumulate(next, 0, null, back.fill((byte) 0), Datatype.LONG, Op.NO_OP)
                        .await();
                    assertBytes(back, data);
                  }
                }
                world.barrier();
                assertBytes(
                    window.memory().asSlice(0, 1 << 20), noise(1 << 20, (world.rank() + 2) % 3));
                window.free();
              });
    }
  }

  @Test
  @Tag("J2")
  void aPublicationFailsOnEveryRankOrOnNone() {
    service()
        .runLocal(
            2,
            world -> {
              Window first = published(world, "a");
              Window second = world.allocateWindow(8);
              refused(ErrorClass.NAME, () -> first.publish("a"));
              refused(ErrorClass.NAME, () -> second.publish("a"));
              refused(ErrorClass.ARG, () -> second.publish(world.rank() == 0 ? "" : "b"));
              refused(ErrorClass.NOT_SAME, () -> second.publish("b" + world.rank()));
              refused(
                  ErrorClass.INFO, () -> second.publish("b", Info.of("k", "v".repeat(1 << 14))));
              try (Client client = connect(first)) {
                refused(ErrorClass.NAME, () -> client.open("b"));
                world.barrier();
                second.publish("b");
                assertThat(client.open("a").byteSize(0)).isEqualTo(64);
                assertThat(client.open("b").byteSize(0)).isEqualTo(8);
              }
              world.barrier();
            });
  }

  @Test
  @Tag("J3")
  void nothingListensUnlessAskedNorBeforeTheAwaitedWindowsNorWithoutASecretOfItsOwn() {
    Cluster.builder()
        .clientSecret(SECRET)
        .runLocal(1, world -> assertThat(published(world, "a").clientAddress()).isEmpty());
    service()
        .clientWindows("a", "b")
        .runLocal(
            2,
            world -> {
              Window first = published(world, "a");
              assertThat(first.clientAddress()).isEmpty();
              published(world, "b");
              try (Client client = connect(first)) {
                client.open("a").lock(SHARED, 1 - world.rank()).close();
              }
              world.barrier();
            });
    assertThat(refused(ErrorClass.ARG, () -> Cluster.builder().clientAddress("127.0.0.1:0").join()))
        .hasMessageContaining("set ORIEL_CLIENT_SECRET");
    assertThat(refused(ErrorClass.ARG, () -> service().secret(SECRET).join()))
        .hasMessageContaining("is the same as ORIEL_SECRET");
  }

  @Test
  @Tag("J3")
  void eachSecretOpensOnlyItsOwnPort() throws Exception {
    String rendezvous = "127.0.0.1:" + Ports.free(InetAddress.getLoopbackAddress());
    try (Cluster cluster =
        service().rank(0).size(1).rendezvous(rendezvous).secret("the job's").join()) {
      String address = published(cluster.world(), "a").clientAddress().orElseThrow();
      assertThat(refused(ErrorClass.ACCESS, () -> Client.connect(address, "the job's")))
          .hasMessageContaining("its secret is different; check ORIEL_CLIENT_SECRET");
      assertThat(refused(ErrorClass.ACCESS, () -> Client.connect(rendezvous, SECRET)))
          .hasMessageContaining("the job's own");
      Cluster.Builder intruder = Cluster.builder().rank(1).size(2).secret(SECRET);
      assertThat(refused(ErrorClass.ARG, () -> intruder.rendezvous(address).join()))
          .hasMessageContaining("for clients alone");
      assertThat(refused(ErrorClass.ARG, () -> intruder.rendezvous(rendezvous).join()))
          .hasMessageContaining("its secret is different");
    }
  }

  @Test
  @Tag("J3")
  void aPortThatIsTakenFailsThePublicationOnEveryRank() throws Exception {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      service()
          .clientAddress("127.0.0.1:" + taken.getLocalPort())
          .runLocal(
              2,
              world ->
                  assertThat(refused(ErrorClass.OTHER, () -> published(world, "a")))
                      .hasMessageContaining(
                          world.rank() == 0 ? "cannot listen for clients" : "rank 0"));
    }
  }

  @Test
  @Tag("J4")
  void aReadOnlyHandleReadsUnderSharedLocksAndDoesNothingElse() {
    service()
        .runLocal(
            1,
            world -> {
              Window writable = published(world, "writable");
              Window fixed = world.allocateWindow(64);
              fixed.publishReadOnly("fixed");
              setLong(writable, 0, 5);
              setLong(fixed, 0, 5);
              try (Client client = connect(fixed)) {
                for (RemoteWindow table :
                    List.of(client.open("fixed"), client.openReadOnly("writable").open())) {
                  assertThat(table.isReadOnly()).isTrue();
                  refused(ErrorClass.ACCESS, () -> table.lock(EXCLUSIVE, 0));
                  refused(ErrorClass.ACCESS, () -> table.lockLazily(EXCLUSIVE, 0));
                  refused(ErrorClass.ACCESS, () -> table.tryLock(EXCLUSIVE, 0, Duration.ZERO));
                  refused(ErrorClass.ACCESS, () -> table.lockForRecovery(0));
                  try (Epoch _ = table.lock(SHARED, 0)) {
                    refused(ErrorClass.ACCESS, () -> table.putLong(0, 0, 1));
                    refused(ErrorClass.ACCESS, () -> table.put(0, 0, new long[2]));
                    refused(ErrorClass.ACCESS, () -> table.fetchAndAdd(0, 0, 0));
                    refused(ErrorClass.ACCESS, () -> table.compareAndSwap(0, 0, 5, 5));
                    refused(
                        ErrorClass.ACCESS,
                        () -> table.raccumulate(0, 0, longs(1, 2), Datatype.LONG, Op.SUM));
                    long[] both = new long[2];
                    table
                        .rgetAccumulate(
                            0, 0, null, MemorySegment.ofArray(both), Datatype.LONG, Op.NO_OP)
                        .await();
                    assertThat(both[0])
                        .isEqualTo(table.getLong(0, 0))
                        .isEqualTo(table.fetchAndOp(0, 0, 0, Op.NO_OP))
                        .isEqualTo(5);
                  }
                }
              }
            });
  }

  @Test
  @Tag("J5")
  @Tag("J6")
  void aLockThatKeepsOthersWaitingCutsItsClientOffAndAnotherClientRecovers() {
    service()
        .clientLockLimit(Duration.ofMillis(50))
        .runLocal(
            1,
            world -> {
              Window window = published(world, "a");
              Window other = published(world, "b");
              published(world, "c");
              try (Client hog = connect(window);
                  Client reader = connect(window);
                  Client idle = connect(window)) {
                RemoteWindow unwanted = idle.open("b");
                unwanted.lock(EXCLUSIVE, 0);
                reader.openReadOnly("a").lock(SHARED, 0);
                locked(window, 0, () -> window.putLong(0, 0, 1));

                RemoteWindow unflushed = hog.open("c");
                unflushed.lock(SHARED, 0);
                unflushed.putLong(0, 0, 1);
                RemoteWindow held = hog.open("a");
                held.lock(EXCLUSIVE, 0);

                refused(ErrorClass.LOCK_POISONED, () -> window.lock(SHARED, 0));
                assertThat(refused(ErrorClass.PROC_FAILED, () -> held.getLong(0, 0)))
                    .hasMessageContaining("ORIEL_CLIENT_LOCK_LIMIT");

                held.close();
                assertThat(refused(ErrorClass.PROC_FAILED, unflushed::close))
                    .hasMessageContaining("not all of its operations were applied");
                RemoteWindow again = hog.open("a");
                try (Epoch _ = again.lockForRecovery(0)) {
                  again.putLong(0, 0, 2);
                  again.markRepaired(0);
                }
                locked(window, 0, () -> assertThat(window.getLong(0, 0)).isEqualTo(2));
                // It has held its lock for twice the limit, with nobody waiting.
                unwanted.putLong(0, 0, 3);
                unwanted.unlock(0);
                assertThat(longAt(other, 0)).isEqualTo(3);
              }
              assertThat(world.failedRanks()).isEmpty();
            });
  }

  @Test
  @Tag("J6")
  void theNumbersOfClientsAndOfHandlesAreLimited() {
    service()
        .clientLimit(1)
        .runLocal(
            1,
            world -> {
              Window window = published(world, "a");
              try (Client client = connect(window)) {
                assertThat(refused(ErrorClass.NO_MEM, () -> connect(window)))
                    .hasMessageContaining("ORIEL_CLIENT_LIMIT");
                RemoteWindow first = client.open("a");
                List<RemoteWindow> more =
                    IntStream.range(1, 1024).mapToObj(_ -> first.open()).toList();
                first.lockAll();
                more.forEach(handle -> handle.lockLazily(SHARED, 0));
                refused(ErrorClass.NO_MEM, first::open);
                more.getFirst().close();
                first.open().lock(SHARED, 0);
              }
            });
  }

  @Test
  @Tag("J7")
  void callsSayThatTheWindowHasGoneAndItOpensAgainOnceItIsPublishedAnew() {
    service()
        .runLocal(
            2,
            world -> {
              Window window = published(world, "a");
              try (Client client = connect(window)) {
                RemoteWindow used = client.open("a");
                RemoteWindow unused = client.open("a");
                used.lockAll();
                world.barrier();
                window.free();
                world.barrier();
                assertThat(refused(ErrorClass.WIN, () -> used.getLong(1, 0)))
                    .hasMessageContaining("freed");
                refused(ErrorClass.NAME, () -> client.open("a"));
                world.barrier();
                Window next = published(world, "a");
                refused(ErrorClass.WIN, () -> unused.lock(SHARED, 0));
                client.open("a").lockAll().close();
                world.barrier();
                next.close();
                published(world, "a");
              }
            });
  }

  @Test
  @Tag("J7")
  void onlyAFailedRanksPartIsLostEvenIfThatIsTheRankWhichWasDialled() {
    String[] address = new String[1];
    service()
        .runLocal(
            3,
            world -> {
              Window window = published(world, "a");
              if (world.rank() == 2) {
                address[0] = window.clientAddress().orElseThrow();
                tell(world, 0);
                hear(world, 0);
                Cluster.crash();
              } else if (world.rank() == 0) {
                hear(world, 2);
                try (Client client = Client.connect(address[0], SECRET)) {
                  RemoteWindow before = client.open("a");
                  tell(world, 2);
                  until(() -> world.failedRanks().length > 0);
                  for (RemoteWindow table : List.of(client.open("a"), before)) {
                    try (Epoch _ = table.lockAll()) {
                      refused(ErrorClass.PROC_FAILED, () -> table.getLong(2, 0));
                      table.accumulateLong(1, 0, 1, Op.SUM);
                    }
                  }
                }
                locked(window, 1, () -> assertThat(window.getLong(1, 0)).isEqualTo(2));
              }
            });
  }

  @Test
  @Tag("J7")
  void aClientWaitsForAServiceThatIsStartingAndOutlivesOneThatEnds() throws Exception {
    String address = "127.0.0.1:" + Ports.free(InetAddress.getLoopbackAddress());
    Client.Builder hasty = Client.builder().secret(SECRET).connectTimeout(Duration.ofMillis(20));
    assertThat(refused(ErrorClass.PROC_FAILED, () -> hasty.connect(address)))
        .hasMessageContaining("no service answered");
    var clients = new ArrayList<Client>();
    var handles = new ArrayList<RemoteWindow>();
    Task early = Task.start(() -> clients.add(Client.connect(address, SECRET))).awaitParked();
    for (int life = 0; life < 2; life++) {
      service()
          .clientAddress(address)
          .clientLimit(1)
          .runLocal(
              1,
              world -> {
                published(world, "a");
                early.join();
                // They must share one new connection.
                IntStream.range(0, 8)
                    .mapToObj(_ -> Task.start(() -> clients.getFirst().open("a")))
                    .toList()
                    .forEach(Task::join);
                handles.add(clients.getFirst().open("a"));
                handles.getLast().lockAll();
              });
      RmaException gone = assertThrows(RmaException.class, () -> handles.getLast().getLong(0, 0));
      assertThat(gone.errorClass()).isIn(ErrorClass.WIN, ErrorClass.PROC_FAILED);
    }
    clients.getFirst().close();
    refused(ErrorClass.COMM, () -> clients.getFirst().open("a"));
  }
}
