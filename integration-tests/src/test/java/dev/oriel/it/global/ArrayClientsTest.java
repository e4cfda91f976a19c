package dev.oriel.it.global;

import static dev.oriel.it.global.ArrayFixtures.at;
import static dev.oriel.it.global.ArrayFixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Client;
import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.global.Distribution;
import dev.oriel.global.GlobalDoubleArray;
import dev.oriel.global.GlobalLongArray;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Arrays that are published, and opened by a client. */
class ArrayClientsTest {
  private static final String SECRET = "for clients";

  private static Cluster.Builder service() {
    return Cluster.builder().clientSecret(SECRET).clientAddress("127.0.0.1:0");
  }

  /** Collective. Publishes a window that is no array, and returns this rank's address. */
  private static String address(Communicator world) {
    Window plain = world.allocateWindow(8);
    plain.publish("plain");
    return plain.clientAddress().orElseThrow();
  }

  @Test
  void aClientFindsEveryElementWhereTheRanksHaveIt() {
    Distribution columns = Distribution.BLOCKS.withGrid(1, 3).withGhosts(2, 1);
    service()
        .runLocal(
            3,
            world -> {
              String address = address(world);
              try (var array = GlobalLongArray.create(world, columns, 9, 7)) {
                array.publish("counts");
                long[] expected = LongStream.range(0, 63).toArray();
                if (world.rank() == 1) {
                  try (Client client = Client.connect(address, SECRET);
                      var opened = GlobalLongArray.open(client, "counts")) {
                    assertThat(opened.shape()).containsExactly(9, 7);
                    assertThat(opened.from(2)).isEqualTo(array.from(2));
                    opened.rput(at(0, 0), at(9, 7), expected).await();
                    opened.flush();
                    opened.accumulate(at(1, 2), at(2, 6), at(100, 100, 100, 100), Op.SUM);
                    opened.scatter(at(8, 6), at(-1));
                    assertThat(opened.fetchAndAdd(at(0, 5), 1000)).isEqualTo(5);
                    assertThat(opened.get(at(1, 4), at(3, 7)))
                        .containsExactly(111, 112, 13, 18, 19, 20);
                  }
                }
                array.sync();
                for (int place = 9; place < 13; place++) {
                  expected[place] += 100;
                }
                expected[62] = -1;
                expected[5] += 1000;
                assertThat(array.get(at(0, 0), at(9, 7))).isEqualTo(expected);
              }
            });
  }

  @Test
  void whatAClientMayNotDoIsNamed() {
    service()
        .runLocal(
            2,
            world -> {
              try (Client client = Client.connect(address(world), SECRET);
                  var scalar = GlobalDoubleArray.create(world)) {
                scalar.put(at(), 2.5);
                scalar.publishReadOnly("scalar");
                refused(ErrorClass.NAME, "other", () -> GlobalDoubleArray.open(client, "other"));
                refused(ErrorClass.TYPE, "array", () -> GlobalDoubleArray.open(client, "plain"));
                refused(ErrorClass.TYPE, "float64", () -> GlobalLongArray.open(client, "scalar"));
                var opened = GlobalDoubleArray.open(client, "scalar");
                refused(ErrorClass.ACCESS, "read-only", () -> opened.fetchAndAdd(at(), 1));
                refused(ErrorClass.RMA_FLAVOR, "sync", opened::sync);
                refused(ErrorClass.RMA_FLAVOR, "local", opened::local);
                refused(ErrorClass.RMA_FLAVOR, "updateGhosts", opened::updateGhosts);
                refused(ErrorClass.RMA_FLAVOR, "save", () -> opened.save(Path.of("a.npy")));
                refused(ErrorClass.RMA_FLAVOR, "publish", () -> opened.publish("again"));
                assertThat(opened.get()).isEqualTo(2.5);
                assertThat(opened.get(at(), at())).containsExactly(2.5);
                opened.close();
                refused(ErrorClass.WIN, "closed", opened::get);
                world.barrier();
              }
            });
  }

  @Test
  void aClientThatComesAfterAFailureReachesTheOtherBlocks() {
    service()
        .runLocal(
            3,
            world -> {
              String address = address(world);
              try (var array = GlobalLongArray.create(world, 6)) {
                array.publish("counts");
                if (world.rank() == 2) {
                  world.receive(0, 0, new byte[0]);
                  Cluster.crash();
                } else if (world.rank() == 1) {
                  world.send(0, 0, new byte[0]);
                  world.receive(0, 0, new byte[0]);
                  return;
                }
                world.receive(1, 0, new byte[0]);
                world.send(2, 0, new byte[0]);
                refused(ErrorClass.PROC_FAILED, "2", () -> world.receive(2, 0, new byte[0]));
                try (Client client = Client.connect(address, SECRET);
                    var opened = GlobalLongArray.open(client, "counts")) {
                  refused(ErrorClass.PROC_FAILED, "2", () -> opened.get(at(0), at(6)));
                  opened.put(at(1), at(3), at(7, 8));
                  assertThat(opened.get(at(0), at(4))).containsExactly(0, 7, 8, 0);
                }
                world.send(1, 0, new byte[0]);
              }
            });
  }
}
