package dev.oriel.transport.rdma;

import static dev.oriel.transport.rdma.Jobs.ask;
import static dev.oriel.transport.rdma.Jobs.change;
import static dev.oriel.transport.rdma.Jobs.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.ibm.disni.verbs.IbvQPInitAttr;
import com.ibm.disni.verbs.RdmaCmEvent.EventType;
import com.ibm.disni.verbs.RdmaConnParam;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Request;
import dev.oriel.Transport;
import dev.oriel.Window;
import dev.oriel.transport.rdma.SimulatedFabric.Model;
import dev.oriel.transport.rdma.verbs.Extensions.Event;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What real adapters need and Soft-RoCE does not show, on simulated ones. */
class AdaptersTest {
  private static final Logger LOG = Logger.getLogger("dev.oriel");

  @AutoClose private final SimulatedFabric fabric = new SimulatedFabric(Model.INFINIBAND);
  @TempDir Path folder;

  private final Queue<String> warnings = new ConcurrentLinkedQueue<>();
  private final Handler handler =
      new Handler() {
        @Override
        public void publish(LogRecord record) {
          warnings.add(record.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };

  @BeforeEach
  void listenToTheLog() {
    LOG.addHandler(handler);
  }

  @AfterEach
  void stopListening() {
    LOG.removeHandler(handler);
  }

  @Test
  void eachPairTakesTheFastestAdaptersThatReachEachOther() {
    for (int rank = 0; rank < 3; rank++) {
      fabric.adapter(rank).addPort("eth0", "10.1.0." + (rank + 1), 25_000);
    }
    fabric.adapter(0).addPort("ib0", "10.2.0.1", 100_000);
    fabric.adapter(1).addPort("ib0", "10.2.0.2", 100_000);
    fabric.adapter(2).addPort("ib0", "10.3.0.3", 400_000);
    fabric
        .builder()
        .runLocal(
            3,
            world -> {
              Window window = world.allocateWindow(3 * Long.BYTES);
              try (Epoch _ = window.lockAll()) {
                for (int target = 0; target < 3; target++) {
                  window.putLong(target, (long) world.rank() * Long.BYTES, 7);
                  window.flush(target);
                  assertThat(window.getLong(target, (long) world.rank() * Long.BYTES)).isEqualTo(7);
                }
              }
              assertThat(peersOf(world.rank()))
                  .containsOnly(
                      switch (world.rank()) {
                        case 0 -> new String[] {"10.2.0.2", "10.1.0.3"};
                        case 1 -> new String[] {"10.2.0.1", "10.1.0.3"};
                        default -> new String[] {"10.1.0.1", "10.1.0.2"};
                      });
              window.free();
            });
  }

  @Test
  void theJobsInterfaceWinsOverAFasterAdapter() {
    for (int rank = 0; rank < 2; rank++) {
      fabric.adapter(rank).addPort("fast", "10.2.0." + (rank + 1), 400_000);
      fabric.adapter(rank).addPort("slow", "127.0.0." + (rank + 1), 10_000);
    }
    fabric
        .builder()
        .networkInterface("127.0.0.0/8")
        .runLocal(
            2,
            world -> {
              world.barrier();
              assertThat(peersOf(world.rank())).containsOnly("127.0.0." + (2 - world.rank()));
              world.barrier();
            });
  }

  private List<String> peersOf(int rank) {
    return ask(
        fabric,
        () ->
            fabric.adapter(rank).queuePairs.stream()
                .filter(qp -> qp.id.other != null)
                .map(qp -> qp.id.other.source.getAddress().getHostAddress())
                .toList());
  }

  @Test
  void aCallerWithoutAFreshTokenGetsNoQueuePair() {
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              world.barrier();
              if (world.rank() == 0) {
                var tokens = ask(fabric, () -> new ArrayList<>(fabric.tokens));
                tokens.add(new byte[0]);
                tokens.add(new byte[48]);
                for (InetSocketAddress listener :
                    ask(fabric, () -> List.copyOf(fabric.listeners.keySet()))) {
                  for (byte[] token : tokens) {
                    assertThat(call(listener, token)).isEqualTo(EventType.RDMA_CM_EVENT_REJECTED);
                  }
                }
              }
              world.barrier();
            });
  }

  private EventType call(InetSocketAddress listener, byte[] token) throws Exception {
    SimulatedAdapter stranger = fabric.adapter(99);
    var channel = (SimulatedConnection.Channel) stranger.eventChannel();
    SimulatedConnection id = channel.createId((short) 0);
    id.resolveAddr(
        new InetSocketAddress(stranger.addresses().getFirst().address(), 0), listener, 0);
    var wanted = new IbvQPInitAttr();
    wanted.setSend_cq(id.getVerbs().createCQ(null, 1, 0));
    id.createQP(id.getVerbs().allocPd(), wanted);
    id.connect(new RdmaConnParam(), token);
    until(() -> ask(fabric, () -> channel.events.size() > 1));
    return ask(fabric, () -> List.copyOf(channel.events).get(1).type());
  }

  @ParameterizedTest
  @ValueSource(ints = {30, 600})
  void anOutageShorterThanTheFailureTimeoutCostsNoLink(int seconds) {
    fabric
        .builder()
        .failureTimeout(Duration.ofSeconds(seconds))
        .runLocal(
            2,
            world -> {
              Window window = world.allocateWindow(Long.BYTES);
              if (world.rank() == 0) {
                window.lock(LockType.SHARED, 1);
                change(fabric, () -> fabric.outage = Duration.ofSeconds(seconds - 1));
                window.putLong(1, 0, 42);
                // The simulated adapter decides at once whether its retries would outlast the
                // outage.
                change(fabric, fabric::moveAll);
                change(fabric, () -> fabric.outage = Duration.ZERO);
                window.flush(1);
                assertThat(window.getLong(1, 0)).isEqualTo(42);
                window.unlock(1);
              }
              window.free();
            });
  }

  @Test
  void theTrafficClassIsSetAndChecked() {
    fabric
        .builder()
        .rdmaTrafficClass(106)
        .runLocal(
            2,
            world -> {
              world.barrier();
              change(
                  fabric,
                  () ->
                      assertThat(fabric.adapter(world.rank()).queuePairs)
                          .isNotEmpty()
                          .allMatch(qp -> qp.id.trafficClass == 106));
              world.barrier();
            });
    assertThatThrownBy(() -> fabric.builder().rdmaTrafficClass(256).runLocal(1, _ -> {}))
        .hasMessageContaining(
            "ORIEL_RDMA_TRAFFIC_CLASS is '256', but must be a number from 0 to 255");
  }

  @Test
  void aPortThatGoesDownIsNamedAndKeepsItsLinks() {
    fabric
        .builder()
        .runLocal(
            2,
            world -> {
              world.barrier();
              if (world.rank() == 0) {
                fabric.adapter(0).raise(new Event(Event.Kind.PORT_DOWN, "IBV_EVENT_PORT_ERR", 0));
                until(() -> warned("sim0 is down (IBV_EVENT_PORT_ERR)") == 1);
                fabric.adapter(0).raise(new Event(Event.Kind.PORT_UP, "IBV_EVENT_PORT_ACTIVE", 0));
              }
              world.barrier();
            });
  }

  @Test
  void anOverrunQueueFailsTheCallsByName() {
    var broken = new CountDownLatch(1);
    assertThatThrownBy(
            () ->
                fabric
                    .builder()
                    .runLocal(
                        2,
                        world -> {
                          world.barrier();
                          if (world.rank() == 0) {
                            fabric
                                .adapter(0)
                                .raise(new Event(Event.Kind.DEVICE_FAILED, "IBV_EVENT_CQ_ERR", 0));
                            world.barrier();
                          } else {
                            broken.await();
                          }
                        }))
        .hasMessageContaining("IBV_EVENT_CQ_ERR");
  }

  @Test
  void aSlowRouteIsAskedForAgain() {
    change(fabric, () -> fabric.slowRoutes = 4);
    assertThat(transports()).containsExactly(Transport.RDMA, Transport.RDMA);
    assertThat(ask(fabric, () -> fabric.slowRoutes)).isZero();
  }

  @Test
  void ranksWhoseAdaptersDoNotReachEachOtherSaySoAndUseTcp() throws InterruptedException {
    fabric.adapter(0).addPort("ib0", "10.1.0.1", 100_000);
    fabric.adapter(1).addPort("ib0", "10.2.0.1", 100_000);
    assertThat(transports()).containsExactly(Transport.TCP, Transport.TCP);
    until(() -> warned("though both have an RDMA adapter") > 0);
    assertThat(warned("rank 0 turns to TCP")).isLessThanOrEqualTo(1);
    assertThat(warned("rank 1 turns to TCP")).isLessThanOrEqualTo(1);
  }

  private List<Transport> transports() {
    var other = CompletableFuture.supplyAsync(() -> transport(1), task -> new Thread(task).start());
    return List.of(transport(0), other.join());
  }

  private Transport transport(int rank) {
    var builder = fabric.builder().transport(Transport.AUTO).rank(rank).size(2);
    builder.sharedMemoryFolder(folder.resolve("none"));
    try (Cluster cluster = builder.rendezvous("file:" + folder.resolve("rendezvous")).join()) {
      Transport transport = cluster.transportTo(1 - rank);
      cluster.world().barrier();
      return transport;
    }
  }

  private long warned(String text) {
    return warnings.stream().filter(warning -> warning.contains(text)).count();
  }

  @Test
  void aTestOfARequestPollsOnceHoweverManyLinksAreIdle() {
    int size = 6;
    SimulatedAdapter adapter = fabric.adapter(0);
    fabric
        .builder()
        .runLocal(
            size,
            world -> {
              if (world.rank() > 0) {
                world.send(0, 0, new byte[1]);
                world.receive(0, 0, new byte[1]);
                if (world.rank() == 1) {
                  world.send(0, 1, new byte[1]);
                }
                return;
              }
              for (int peer = 1; peer < size; peer++) {
                world.receive(peer, 0, new byte[1]);
              }
              Request request = world.ireceive(1, 1, new byte[1]);
              long before = ask(fabric, () -> adapter.callersPolls);
              for (int i = 0; i < 100; i++) {
                assertThat(request.test()).isFalse();
              }
              assertThat(ask(fabric, () -> adapter.callersPolls) - before).isBetween(1L, 110L);
              for (int peer = 1; peer < size; peer++) {
                world.send(peer, 0, new byte[1]);
              }
              request.await();
            });
  }

  @Test
  void ranksSpreadOverTheCompletionVectors() {
    fabric.builder().runLocal(SimulatedAdapter.VECTORS, Communicator::barrier);
    var vectors = new ArrayList<Integer>();
    for (int rank = 0; rank < SimulatedAdapter.VECTORS; rank++) {
      vectors.addAll(fabric.adapter(rank).vectors);
    }
    assertThat(vectors).containsExactlyInAnyOrder(0, 1, 2, 3);
  }
}
