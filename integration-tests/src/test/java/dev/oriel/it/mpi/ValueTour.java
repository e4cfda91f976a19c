package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.ints;
import static dev.oriel.it.mpi.Expect.refused;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.Buffer;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.Group;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Buffers, datatypes, groups, hints and communicators. */
final class ValueTour extends Ring {
  ValueTour() throws MPIException {}

  void run() throws MPIException {
    buffers();
    datatypes();
    groups();
    hints();
    communicators();
  }

  private static void buffers() {
    List<Buffer> direct =
        List.of(
            MPI.slice(MPI.newByteBuffer(5).limit(1), 2),
            MPI.slice(MPI.newCharBuffer(5).position(4), 2),
            MPI.slice(MPI.newShortBuffer(5), 2),
            MPI.slice(MPI.newIntBuffer(5), 2),
            MPI.slice(MPI.newLongBuffer(5), 2),
            MPI.slice(MPI.newFloatBuffer(5), 2),
            MPI.slice(MPI.newDoubleBuffer(5), 2));
    assertThat(direct).allMatch(slice -> slice.isDirect() && slice.capacity() == 3);
    List<Buffer> wrapped =
        List.of(
            MPI.slice(new byte[5], 2),
            MPI.slice(new char[5], 2),
            MPI.slice(new short[5], 2),
            MPI.slice(new int[5], 2),
            MPI.slice(new long[5], 2),
            MPI.slice(new float[5], 2),
            MPI.slice(new double[5], 2));
    assertThat(wrapped).allMatch(slice -> slice.arrayOffset() == 2 && slice.capacity() == 3);
    assertThat(MPI.slice(MPI.newByteBuffer(8).putInt(4, 77), 4).getInt(0)).isEqualTo(77);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MPI.newLongBuffer((1 << 29) + 1))
        .withMessageContaining("4294967304 bytes");
  }

  private static void datatypes() throws MPIException {
    measures(MPI.LONG, 1, 0, 1);
    measures(MPI.DOUBLE_COMPLEX, 2, 0, 2);
    measures(MPI.SHORT_INT, 6, 0, 8);
    measures(MPI.LONG_INT, 12, 0, 16);
    measures(MPI.FLOAT_INT, 8, 0, 8);
    measures(Datatype.createResized(INT, -4, 12), 1, -1, 3);
    measures(Datatype.createVector(3, 2, 4, MPI.DOUBLE), 6, 0, 10);
    Datatype huge = Datatype.createContiguous(1 << 20, Datatype.createContiguous(1 << 20, INT));
    assertThat(huge.getSize()).isEqualTo(MPI.UNDEFINED);

    int[] lengths = {1, 2};
    selects(Datatype.createContiguous(3, INT), 0, 1, 2);
    selects(Datatype.createHVector(2, 1, 12, INT), 0, 3);
    selects(Datatype.createIndexed(lengths, new int[] {5, 1}, INT), 5, 1, 2);
    selects(Datatype.createHIndexed(lengths, new int[] {20, 4}, INT), 5, 1, 2);
    selects(
        Datatype.createStruct(lengths, new int[] {0, 8}, new Datatype[] {INT, MPI.INT2}),
        0,
        2,
        3,
        4,
        5);
    assertThat(MPI.DATATYPE_NULL.isNull()).isTrue();
    refused(MPI.ERR_TYPE, "predefined", INT::free);
    refused(MPI.ERR_TYPE, "DATATYPE_NULL", MPI.DATATYPE_NULL::commit);
    refused(MPI.ERR_COUNT, "negative", () -> Datatype.createContiguous(-1, INT));
  }

  private static void measures(Datatype type, int size, int lb, int extent) throws MPIException {
    assertThat(List.of(type.getSize(), type.getLb(), type.getExtent()))
        .containsExactly(size, lb, extent);
  }

  private static void selects(Datatype type, int... indexes) throws MPIException {
    int[] out = ints(8, i -> i);
    int[] in = new int[indexes.length];
    refused(MPI.ERR_TYPE, "committed", () -> MPI.COMM_WORLD.send(out, 1, type, 0, 0));
    type.commit();
    Datatype copy = type.dup();
    type.free();
    assertThat(type.isNull()).isTrue();
    MPI.COMM_SELF.sendRecv(out, 1, copy, 0, 0, in, in.length, INT, 0, 0);
    assertThat(in).isEqualTo(indexes);
  }

  private void groups() throws MPIException {
    Group all = world.getGroup();
    Group own = all.incl(new int[] {rank});
    Group others = all.excl(new int[] {rank});
    assertThat(List.of(all.getSize(), all.getRank(), own.getRank(), others.getRank()))
        .containsExactly(size, rank, 0, MPI.UNDEFINED);
    assertThat(Group.compare(Group.union(own, others), all))
        .isEqualTo(rank == 0 ? MPI.IDENT : MPI.SIMILAR);
    assertThat(Group.compare(Group.intersection(own, others), MPI.GROUP_EMPTY))
        .isEqualTo(MPI.IDENT);
    assertThat(Group.compare(Group.difference(all, others), own)).isEqualTo(MPI.IDENT);
    assertThat(Group.compare(own, others)).isEqualTo(MPI.UNEQUAL);
    assertThat(Group.translateRanks(own, new int[] {0, MPI.PROC_NULL}, all))
        .containsExactly(rank, MPI.PROC_NULL);
    assertThat(Group.translateRanks(own, new int[] {0}, others)).containsExactly(MPI.UNDEFINED);
    refused(MPI.ERR_RANK, "outside", () -> all.incl(new int[] {size}));
    own.free();
    assertThat(own.isNull()).isTrue();
    refused(MPI.ERR_GROUP, "freed", own::getSize);
  }

  private static void hints() throws MPIException {
    Info info = new Info();
    info.set("b", "1");
    info.set("a", "2");
    Info copy = info.dup();
    info.delete("b");
    assertThat(info.get("b")).isNull();
    assertThat(List.of(copy.getKey(0), copy.getKey(1), copy.get("b")))
        .containsExactly("b", "a", "1");
    assertThat(info.size()).isEqualTo(1);
    assertThat(Info.fromHandle(info.toHandle())).isSameAs(info);
    refused(MPI.ERR_INFO_NOKEY, "'b'", () -> info.delete("b"));
    refused(MPI.ERR_INFO_KEY, "longer", () -> info.set("k".repeat(MPI.MAX_INFO_KEY + 1), ""));
    refused(MPI.ERR_INFO_VALUE, "longer", () -> info.set("k", "v".repeat(MPI.MAX_INFO_VAL + 1)));
    refused(MPI.ERR_ARG, "among 1", () -> info.getKey(1));
    info.free();
    assertThat(info.isNull()).isTrue();
    refused(MPI.ERR_INFO, "freed", info::size);
  }

  private void communicators() throws MPIException {
    Intracomm copy = world.dup();
    assertThat(copy.getErrhandler()).isSameAs(MPI.ERRORS_RETURN);
    Intracomm half = copy.split(rank % 2, -rank);
    assertThat(half.getSize()).isEqualTo((size + 1 - rank % 2) / 2);
    assertThat(half.getRank()).isEqualTo(half.getSize() - 1 - rank / 2);
    int[] sum = {1};
    half.allReduce(sum, 1, INT, MPI.SUM);
    assertThat(sum).containsExactly(half.getSize());
    assertThat(copy.split(rank == 0 ? MPI.UNDEFINED : 3, 0).isNull()).isEqualTo(rank == 0);
    assertThat(copy.splitType(MPI.UNDEFINED, 0, MPI.INFO_NULL).isNull()).isTrue();
    assertThat(copy.create(copy.getGroup().excl(new int[] {0})).isNull()).isEqualTo(rank == 0);
    Comm plain = copy;
    assertThat(plain.dup().getRank()).isEqualTo(rank);
    copy.free();
    refused(MPI.ERR_COMM, "freed", copy::barrier);
    refused(MPI.ERR_COMM, "cannot be freed", world::free);
  }
}
