package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.holds;
import static dev.oriel.it.mpi.Expect.ints;
import static dev.oriel.it.mpi.Expect.refused;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;

/** Messages, requests and collectives, at one count. */
final class MessageTour extends Ring {
  private final int count;
  private final int root = size - 1;

  /** An int and a gap of one. */
  private final Datatype spaced = Datatype.createResized(INT, 0, 8);

  MessageTour(int count) throws MPIException {
    this.count = count;
    spaced.commit();
  }

  void run() throws MPIException {
    blocking();
    everyKindOfBuffer();
    requests();
    broadcastAndReduce();
    gatherAndScatter();
    misuse();
  }

  private void blocking() throws MPIException {
    int[] in = new int[2 * count];
    Request receiving = world.iRecv(IntBuffer.wrap(in), count, spaced, previous, 1);
    world.send(ints(count, i -> rank + i + 1), count, INT, next, 1);
    Status status = receiving.waitStatus();
    holds(in, i -> i % 2 == 0 ? previous + i / 2 + 1 : 0);
    assertThat(
            List.of(status.getSource(), status.getTag(), status.getError(), status.getCount(INT)))
        .containsExactly(previous, 1, MPI.SUCCESS, count);
    assertThat(status.getCount(MPI.LONG)).isEqualTo(MPI.UNDEFINED);

    assertThat(world.iProbe(previous, 99)).isNull();
    Request sending = world.iSend(direct(2 * count, i -> i).position(1), count, spaced, next, 2);
    assertThat(world.probe(previous, 2).getCount(INT)).isEqualTo(count);
    assertThat(world.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG).getTag()).isEqualTo(2);
    Arrays.fill(in, -1);
    assertThat(world.recv(in, 2 * count, INT, previous, 2).getCount(INT)).isEqualTo(count);
    holds(in, i -> i < count ? 2 * i : -1);
    sending.waitFor();
    world.send(null, count, INT, MPI.PROC_NULL, 0);
    assertThat(world.recv(null, count, INT, MPI.PROC_NULL, 0).getSource()).isEqualTo(MPI.PROC_NULL);
    world.barrier();
  }

  private void everyKindOfBuffer() throws MPIException {
    Map.of(
            MPI.BOOLEAN, new boolean[] {true, false, true},
            MPI.BYTE, new byte[] {1, -2, 3},
            MPI.CHAR, new char[] {'a', 'b', 'c'},
            MPI.SHORT, new short[] {1, -2, 3},
            MPI.LONG, new long[] {1, -2, 3},
            MPI.FLOAT, new float[] {1, -2, 3},
            MPI.DOUBLE, new double[] {1, -2, 3})
        .forEach(this::sendToSelf);
    IntBuffer in = MPI.newIntBuffer(count);
    world.sendRecv(ints(count, i -> rank - i), count, INT, next, 3, in, count, INT, previous, 3);
    holds(in, count, i -> previous - i);
    ByteBuffer reversed = WindowMisuse.reversed(4).putInt(0, 5 + rank);
    world.sendRecvReplace(reversed, 1, INT, next, 3, previous, 3);
    assertThat(reversed.getInt(0)).isEqualTo(5 + previous);
  }

  private void sendToSelf(Datatype type, Object array) {
    Object copy = java.lang.reflect.Array.newInstance(array.getClass().componentType(), 3);
    try {
      MPI.COMM_SELF.sendRecv(array, 3, type, 0, 0, copy, 3, type, 0, 0);
    } catch (MPIException e) {
      throw new AssertionError(e);
    }
    assertThat(copy).isEqualTo(array);
  }

  private void requests() throws MPIException {
    IntBuffer out = direct(count, i -> rank * i);
    IntBuffer in = MPI.newIntBuffer(2 * count);
    Request[] pending = {MPI.REQUEST_NULL, world.iRecv(in, count, spaced, previous, 4)};
    assertThat(pending[1].test()).isFalse();
    assertThat(pending[1].testStatus()).isNull();
    assertThat(Request.testAll(pending)).isFalse();
    assertThat(Request.testAny(pending)).isEqualTo(MPI.UNDEFINED);
    refused(MPI.ERR_REQUEST, "gaps", pending[1]::free);
    world.barrier();
    Request freed = world.iSend(out, count, INT, next, 4);
    freed.free();
    assertThat(freed.isNull()).isTrue();
    while (Request.testAny(pending) != 1) {
      Thread.onSpinWait();
    }
    holds(in, 2 * count, i -> i % 2 == 0 ? previous * i / 2 : 0);
    assertThat(pending[1].isNull()).isTrue();
    assertThat(pending[1].waitStatus().getSource()).isEqualTo(MPI.ANY_SOURCE);

    Request[] both = {
      world.iRecv(MPI.slice(in, 1), count, spaced, previous, 5),
      world.iSend(out, count, INT, next, 5)
    };
    while (!Request.testAll(both)) {
      Thread.onSpinWait();
    }
    holds(in, 2 * count, i -> previous * (i / 2));
  }

  private void broadcastAndReduce() throws MPIException {
    int[] data = ints(2 * count, i -> rank + i);
    world.bcast(data, count, spaced, root);
    holds(data, i -> (i % 2 == 0 ? root : rank) + i);

    int ranks = size * (size - 1) / 2;
    int[] own = ints(count, i -> rank + i);
    int[] sum = new int[count];
    world.reduce(own, rank == root ? sum : null, count, INT, MPI.SUM, root);
    holds(sum, i -> rank == root ? ranks + size * i : 0);
    world.allReduce(own, sum, count, INT, MPI.MIN);
    holds(sum, i -> i);
    world.reduce(own, count, INT, MPI.SUM, root);
    holds(own, i -> rank == root ? ranks + size * i : rank + i);
    world.allReduce(own, count, INT, MPI.MAX);
    holds(own, i -> ranks + size * i);

    boolean[] flags = {true, rank != root};
    world.allReduce(flags, 2, MPI.BOOLEAN, MPI.LAND);
    assertThat(flags).containsExactly(true, false);
    ByteBuffer pair = MPI.newByteBuffer(16).putDouble(rank).putInt(10 + rank);
    world.allReduce(pair, 1, MPI.DOUBLE_INT, MPI.MAXLOC);
    assertThat(pair.getInt(8)).isEqualTo(10 + root);
  }

  private void gatherAndScatter() throws MPIException {
    int total = size * count;
    int[] share = ints(count, i -> rank * count + i);
    int[] all = new int[2 * total];
    boolean isRoot = rank == root;
    world.gather(share, count, INT, isRoot ? all : null, count, isRoot ? spaced : null, root);
    holds(all, i -> isRoot && i % 2 == 0 ? i / 2 : 0);
    int[] back = new int[count];
    world.scatter(isRoot ? all : null, count, spaced, back, count, INT, root);
    holds(back, i -> share[i]);
    int[] everywhere = new int[total];
    world.allGather(share, count, INT, everywhere, count, INT);
    holds(everywhere, i -> i);

    int[] placed = ints(total, i -> i / count == rank ? i : -1);
    world.gather(isRoot ? placed : share, count, INT, root);
    holds(placed, i -> isRoot || i / count == rank ? i : -1);
    int[] dealt = isRoot ? placed : new int[count];
    world.scatter(dealt, count, INT, root);
    holds(dealt, i -> isRoot ? i : share[i]);
    int[] sparse = ints(2 * total, i -> i / 2 / count == rank && i % 2 == 0 ? i : -1);
    world.allGather(sparse, count, spaced);
    holds(sparse, i -> i % 2 == 0 ? i : -1);
  }

  private void misuse() throws MPIException {
    int[] data = new int[count];
    refused(MPI.ERR_BUFFER, "needs bytes", () -> world.send(data, count + 1, INT, next, 0));
    refused(MPI.ERR_BUFFER, "java.lang.String", () -> world.send("text", 1, INT, next, 0));
    refused(MPI.ERR_BUFFER, "string", () -> world.send(CharBuffer.wrap("a"), 1, MPI.CHAR, next, 0));
    refused(
        MPI.ERR_BUFFER,
        "byte order",
        () -> world.allReduce(WindowMisuse.reversed(4), 1, INT, MPI.SUM));
    refused(
        MPI.ERR_BUFFER,
        "read-only",
        () -> world.recv(IntBuffer.wrap(data).asReadOnlyBuffer(), 1, INT, 0, 0));
    refused(MPI.ERR_COUNT, "-1", () -> world.send(data, -1, INT, next, 0));
    refused(MPI.ERR_TYPE, "null", () -> world.send(data, 1, MPI.DATATYPE_NULL, next, 0));
    refused(MPI.ERR_TAG, "-3", () -> world.send(data, 1, INT, next, -3));
    refused(MPI.ERR_ROOT, "ranks 0 to", () -> world.bcast(data, 1, INT, size));
    refused(MPI.ERR_OP, "REPLACE", () -> world.allReduce(data, 1, INT, MPI.REPLACE));
    refused(MPI.ERR_TRUNCATE, "share", () -> world.allGather(data, 2, INT, new int[size], 1, INT));
    refused(
        MPI.ERR_RANK,
        "ranks 0 to",
        () -> world.sendRecv(data, 1, INT, rank, 7, data, 1, INT, size, 7));
    assertThat(world.iProbe(rank, 7)).isNull();

    // COMM_SELF's errors are fatal, so the failure must reach the world's handler alone.
    IntBuffer good = MPI.newIntBuffer(2);
    Request[] mixed = {
      MPI.COMM_SELF.iRecv(good, 1, spaced, 0, 8),
      world.iRecv(MPI.newIntBuffer(1), 1, INT, previous, 8),
      world.iSend(IntBuffer.wrap(data), count, INT, next, 8),
      MPI.COMM_SELF.iSend(direct(1, _ -> 5), 1, INT, 0, 8)
    };
    refused(MPI.ERR_TRUNCATE, "do not fit", () -> Request.waitAll(mixed));
    assertThat(mixed).allMatch(Request::isNull);
    assertThat(good.get(0)).isEqualTo(5);
  }
}
