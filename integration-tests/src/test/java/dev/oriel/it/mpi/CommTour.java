package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.ints;
import static dev.oriel.it.mpi.Expect.refused;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import mpi.CartComm;
import mpi.CartParms;
import mpi.Comm;
import mpi.Datatype;
import mpi.Freeable;
import mpi.Group;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.ShiftParms;

/** Making communicators, grids, and the names, attributes and hints of objects. */
final class CommTour extends Ring {
  CommTour() throws MPIException {}

  void run() throws MPIException {
    environment();
    duplicates();
    duplicateWithoutWaiting();
    labelsOfTypes();
    ranges();
    membersAlone();
    dimensions();
    grid();
    badGrids();
  }

  private void environment() throws MPIException {
    assertThat(new MPI()).isNotNull();
    assertThat(List.of(MPI.getVersion().getVersion(), MPI.getVersion().getSubVersion()))
        .containsExactly(MPI.VERSION, MPI.SUBVERSION);
    assertThat(MPI.getLibVersion()).startsWith("Oriel");
    assertThat(MPI.isThreadMain()).isTrue();
    var other = new FutureTask<>(MPI::isThreadMain);
    Thread.ofPlatform().start(other);
    assertThat(other).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(false);
    assertThat(MPI.INFO_ENV.clone().get("maxprocs")).isEqualTo(Integer.toString(size));
    refused(MPI.ERR_INFO, "INFO_ENV", MPI.INFO_ENV::free);
    assertThatThrownBy(MPI.INFO_NULL::clone).hasCauseInstanceOf(MPIException.class);
    var cause = new IllegalStateException("why");
    assertThat(new MPIException(cause)).hasCause(cause).hasMessageContaining("why");

    var values = new ArrayList<>();
    for (int key :
        new int[] {
          MPI.HOST, MPI.IO, MPI.WTIME_IS_GLOBAL, MPI.APPNUM, MPI.LASTUSEDCODE, MPI.UNIVERSE_SIZE
        }) {
      values.add(world.getAttr(key));
    }
    assertThat(values)
        .containsExactly(MPI.PROC_NULL, MPI.ANY_SOURCE, false, 0, MPI.ERR_LASTCODE, size);
    int top = (Integer) world.getAttr(MPI.TAG_UB);
    assertThat(world.sendRecvReplace(null, 0, INT, next, top, previous, top).getTag())
        .isEqualTo(top);
    refused(MPI.ERR_KEYVAL, "not a key", () -> world.setAttr(MPI.TAG_UB, 5));
    assertThat(List.of(world.getName(), MPI.COMM_SELF.getName()))
        .containsExactly("MPI_COMM_WORLD", "MPI_COMM_SELF");
    assertThat(world.isInter()).isFalse();
    assertThat(world.getTopology()).isEqualTo(MPI.UNDEFINED);
    world.callErrhandler(MPI.ERR_PROC_ABORTED);
  }

  private void duplicates() throws MPIException {
    var hints = new Info();
    hints.set("a", "1");
    Comm first = world.dupWithInfo(hints);
    hints.set("b", "2");
    first.setInfo(hints);
    first.setName("first");
    int key = Comm.createKeyval();
    first.setAttr(key, "value");
    Comm second = first.clone();
    first.deleteAttr(key);
    assertThat(first.getAttr(key)).isNull();
    Comm.freeKeyval(key);
    assertThat(second.getAttr(key)).isEqualTo("value");
    refused(MPI.ERR_KEYVAL, key + " is not a key", () -> first.getAttr(key));
    refused(MPI.ERR_KEYVAL, "Comm.createKeyval", () -> first.setAttr(Datatype.createKeyval(), 1));
    assertThat(List.of(first.getName(), second.getName(), second.getInfo().get("b")))
        .containsExactly("first", "", "2");
    assertThat(second.dupWithInfo(MPI.INFO_NULL).getInfo().size()).isZero();

    assertThat(Comm.compare(first, first)).isEqualTo(MPI.IDENT);
    assertThat(Comm.compare(second, world.clone())).isEqualTo(MPI.CONGRUENT);
    assertThat(Comm.compare(world, world.split(0, -rank)))
        .isEqualTo(size > 1 ? MPI.SIMILAR : MPI.CONGRUENT);
    assertThat(Comm.compare(world, MPI.COMM_SELF))
        .isEqualTo(size > 1 ? MPI.UNEQUAL : MPI.CONGRUENT);
    for (Freeable each : List.of(first, second, hints)) {
      each.free();
    }
    refused(MPI.ERR_COMM, "freed", first::getName);
  }

  /** Each rank starts only once the one before has, so a call that waited would never return. */
  private void duplicateWithoutWaiting() throws MPIException {
    if (rank > 0) {
      world.recv(null, 0, INT, previous, 0);
    }
    Intracomm copy = world.iDup();
    if (next > 0) {
      world.send(null, 0, INT, next, 0);
    }
    assertThat(copy.isNull()).isFalse();
    refused(MPI.ERR_COMM, "still being made", copy::barrier);
    Comm plain = world;
    Comm another = plain.iDup();
    Request.waitAll(new Request[] {another.getRequest(), copy.getRequest()});
    assertThat(world.getRequest()).isNull();
    copy.send(new int[] {rank}, 1, INT, next, 0);
    copy.probe(previous, 0);
    assertThat(another.iProbe(previous, 0)).isNull();
    assertThat(sum(another)).isEqualTo(size * (size - 1) / 2);
    copy.free();
    assertThat(copy.isNull()).isTrue();
  }

  private int sum(Comm comm) throws MPIException {
    int[] total = {rank};
    comm.allReduce(total, 1, INT, MPI.SUM);
    return total[0];
  }

  private void labelsOfTypes() throws MPIException {
    Datatype inner = Datatype.createIndexed(new int[] {1, 2}, new int[] {2, 5}, INT);
    Datatype type = Datatype.createResized(inner, 0, 40);
    assertThat(List.of(type.getTrueLb(), type.getTrueExtent())).containsExactly(2, 5);
    int key = Datatype.createKeyval();
    type.setAttr(key, 8);
    type.setName("x".repeat(500));
    Datatype copy = type.clone();
    type.deleteAttr(key);
    assertThat(type.getAttr(key)).isNull();
    assertThat(copy.getAttr(key)).isEqualTo(8);
    assertThat(type.getName()).hasSize(MPI.MAX_OBJECT_NAME - 1);
    assertThat(List.of(copy.getName(), INT.getName())).containsExactly("", "MPI_INT");
    Datatype.freeKeyval(key);
    refused(MPI.ERR_KEYVAL, "freed", () -> Datatype.freeKeyval(key));
  }

  private int[] worldRanks(Group group) throws MPIException {
    return Group.translateRanks(group, ints(group.getSize(), r -> r), world.getGroup());
  }

  private void ranges() throws MPIException {
    Group all = world.getGroup();
    int last = size - 1;
    assertThat(worldRanks(all.rangeIncl(new int[][] {{last, 0, -2}})))
        .isEqualTo(ints((size + 1) / 2, i -> last - 2 * i));
    assertThat(worldRanks(all.rangeExcl(new int[][] {{0, last, 2}})))
        .isEqualTo(ints(size / 2, i -> 2 * i + 1));
    refused(MPI.ERR_ARG, "[0, 1, 0]", () -> all.rangeIncl(new int[][] {{0, 1, 0}}));
    refused(MPI.ERR_ARG, "[1, 0, 1]", () -> all.rangeExcl(new int[][] {{1, 0, 1}}));
    refused(
        MPI.ERR_RANK, "rank " + size, () -> all.rangeIncl(new int[][] {{0, Integer.MAX_VALUE, 1}}));
  }

  /** The odd ranks make no call, and a receive with wildcards sees nothing of it. */
  private void membersAlone() throws MPIException {
    Request wildcard = world.iRecv(MPI.newIntBuffer(4), 4, INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
    Group even = world.getGroup().rangeIncl(new int[][] {{(size - 1) / 2 * 2, 0, -2}});
    int members = even.getSize();
    if (rank % 2 == 0) {
      Intracomm made = world.createGroup(even, 5);
      assertThat(made.getRank()).isEqualTo(members - 1 - rank / 2);
      assertThat(sum(made)).isEqualTo(members * (members - 1));
    }
    assertThat(world.createGroup(MPI.GROUP_EMPTY, 5).isNull()).isTrue();
    assertThat(sum(world.createGroup(world.getGroup(), 5))).isEqualTo(size * (size - 1) / 2);
    wildcard.cancel();
    assertThat(wildcard.waitStatus().isCancelled()).isTrue();
    world.barrier();
  }

  private static int[] dims(int ranks, int... given) throws MPIException {
    CartComm.createDims(ranks, given);
    return given;
  }

  private void dimensions() throws MPIException {
    assertThat(dims(6, 0, 0)).containsExactly(3, 2);
    assertThat(dims(7, 0, 0)).containsExactly(7, 1);
    assertThat(dims(6, 0, 3, 0)).containsExactly(2, 3, 1);
    assertThat(dims(72, 0, 0)).containsExactly(9, 8);
    assertThat(dims(1000, 0, 0, 0)).containsExactly(10, 10, 10);
    assertThat(dims(Integer.MAX_VALUE, 0, 0)).containsExactly(Integer.MAX_VALUE, 1);
    refused(MPI.ERR_DIMS, "7 ranks has the dimensions [0, 3, 0]", () -> dims(7, 0, 3, 0));
    refused(MPI.ERR_DIMS, "[2, 1]", () -> dims(4, 2, 1));
    refused(MPI.ERR_DIMS, "[-1, 0]", () -> dims(4, -1, 0));
  }

  /** Rows wrap round and columns do not. With an odd number of ranks, the last is left out. */
  private void grid() throws MPIException {
    int columns = Math.min(size, 2);
    int rows = size / columns;
    CartComm grid = world.createCart(new int[] {rows, columns}, new boolean[] {true, false}, true);
    assertThat(grid.isNull()).isEqualTo(rank >= rows * columns);
    if (grid.isNull()) {
      return;
    }
    int row = rank / columns;
    int column = rank % columns;
    assertThat(grid.getCoords(rank)).containsExactly(row, column);
    assertThat(grid.getRank(new int[] {row - 3 * rows, column})).isEqualTo(rank);
    refused(MPI.ERR_ARG, "[0, -1] lie outside", () -> grid.getRank(new int[] {0, -1}));
    refused(MPI.ERR_RANK, "rank " + size, () -> grid.getCoords(size));
    refused(MPI.ERR_ARG, "no dimension 2", () -> grid.shift(2, 1));
    ShiftParms down = grid.shift(0, 1);
    int[] passed = {rank};
    grid.sendRecvReplace(passed, 1, INT, down.getRankDest(), 0, down.getRankSource(), 0);
    assertThat(passed[0]).isEqualTo((row + rows - 1) % rows * columns + column);
    assertThat(grid.shift(1, 1).getRankDest())
        .isEqualTo(column + 1 < columns ? rank + 1 : MPI.PROC_NULL);
    assertThat(grid.shift(1, 1).getRankSource()).isEqualTo(column > 0 ? rank - 1 : MPI.PROC_NULL);
    assertThat(grid.map(new int[] {1}, new boolean[1])).isEqualTo(rank == 0 ? 0 : MPI.UNDEFINED);

    CartComm line = grid.sub(new boolean[] {true, false});
    assertThat(sum(line)).isEqualTo(rows * column + columns * rows * (rows - 1) / 2);
    CartComm later = line.iDup();
    later.getRequest().waitFor();
    for (CartComm same :
        List.of(later, line.dup(), line.clone(), line.dupWithInfo(MPI.INFO_NULL))) {
      CartParms shape = same.getTopo();
      assertThat(
              List.of(same.getTopology(), shape.getDimCount(), shape.getDim(0), shape.getCoord(0)))
          .containsExactly(MPI.CART, 1, rows, row);
      assertThat(shape.getPeriod(0)).isTrue();
    }
    assertThat(grid.sub(new boolean[2]).getSize()).isOne();
    assertThat(grid.split(0, 0).getTopology()).isEqualTo(MPI.UNDEFINED);
  }

  private void badGrids() {
    boolean[] flat = new boolean[2];
    refused(
        MPI.ERR_TOPOLOGY,
        "[65536, 65536]",
        () -> world.createCart(new int[] {65536, 65536}, flat, false));
    refused(MPI.ERR_DIMS, "[1, 0]", () -> world.createCart(new int[] {1, 0}, flat, false));
    refused(MPI.ERR_ARG, "a period each", () -> world.createCart(new int[] {1, 1, 1}, flat, false));
    if (size > 1) {
      int[] own = rank == 0 ? new int[] {1, size} : new int[] {size, 1};
      refused(MPI.ERR_NOT_SAME, Arrays.toString(own), () -> world.createCart(own, flat, false));
    }
  }
}
