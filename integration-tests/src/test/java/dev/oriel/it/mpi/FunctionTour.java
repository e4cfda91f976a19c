package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.holds;
import static dev.oriel.it.mpi.Expect.ints;
import static dev.oriel.it.mpi.Expect.refused;
import static dev.oriel.it.mpi.Expect.window;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import mpi.Win;

/** Ops of the program's own, and collective calls on the kinds of buffer that programs use. */
final class FunctionTour extends Ring {
  FunctionTour() throws MPIException {}

  void run() throws MPIException {
    recordOfBytes();
    arraysOfEachElement();
    lifeOfAnOp();
    sharesOfArrays();
  }

  /** A reduction of this length would be cut into pieces if it could be. */
  private void recordOfBytes() throws MPIException {
    int length = (1 << 20) + 8;
    var keepsBest =
        new UserFunction() {
          @Override
          public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
            assertThat(List.of(count, in.remaining(), inOut.remaining())).containsOnly(length);
            if (in.getInt(0) > inOut.getInt(0)) {
              inOut.put(in);
            }
          }
        };
    ByteBuffer record = MPI.newByteBuffer(length).putInt(0, -rank).putInt(length - 4, 50 + rank);
    world.allReduce(record, length, MPI.BYTE, new Op(keepsBest, true));
    assertThat(record.getInt(length - 4)).isEqualTo(50);
  }

  private void arraysOfEachElement() throws MPIException {
    UserFunction takesFirst =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            System.arraycopy(in, 0, inOut, 0, Array.getLength(in));
          }
        };
    var op = new Op(takesFirst, false);
    Object[][] cases = {
      {MPI.BOOLEAN, new boolean[] {true, false}},
      {MPI.BYTE, new byte[] {1, -2}},
      {MPI.CHAR, new char[] {'a', 'b'}},
      {MPI.SHORT, new short[] {1, -2}},
      {MPI.LONG, new long[] {1, -2}},
      {MPI.FLOAT, new float[] {1, -2}},
      {MPI.DOUBLE_COMPLEX, new double[] {1, -2, 3, 4}},
      {MPI.SHORT_INT, new byte[] {1, 2, 0, 0, 3, 4, 5, 6, 7, 8, 0, 0, 9, 8, 7, 6}}
    };
    for (Object[] each : cases) {
      Object result =
          Array.newInstance(each[1].getClass().componentType(), Array.getLength(each[1]));
      Comm.reduceLocal(each[1], result, 2, (Datatype) each[0], op);
      assertThat(result).isEqualTo(each[1]);
    }
    ByteBuffer inOut = MPI.newByteBuffer(4);
    takesFirst.call(MPI.newByteBuffer(4).putInt(0, 9), inOut, 1, INT);
    assertThat(inOut.getInt(0)).isEqualTo(9);
  }

  private void lifeOfAnOp() throws MPIException {
    UserFunction empty = new UserFunction() {};
    assertThatThrownBy(() -> empty.call(new int[1], new int[1], 1, INT))
        .hasMessageContaining("no form of call");
    var op = new Op(empty, false);
    assertThat(List.of(op.isCommutative(), op.isNull(), MPI.SUM.isCommutative(), MPI.SUM.isNull()))
        .containsExactly(false, false, true, false);
    if (size > 1) {
      Comm spoilt = world.dup();
      refused(MPI.ERR_OTHER, "no form of call", () -> spoilt.allReduce(new int[1], 1, INT, op));
      spoilt.free();
    }
    Win win = window(MPI.newIntBuffer(1));
    win.fence(0);
    refused(
        MPI.ERR_OP,
        "only in reductions",
        () -> win.accumulate(direct(1, _ -> 1), 1, INT, next, 0, 1, INT, op));
    win.free();
    op.free();
    assertThat(op.isNull()).isTrue();
    refused(MPI.ERR_OP, "freed", () -> world.allReduce(new int[1], 1, INT, op));
    refused(MPI.ERR_OP, "freed", op::free);
    refused(MPI.ERR_OP, "predefined SUM", MPI.SUM::free);
  }

  private void sharesOfArrays() throws MPIException {
    // Entries past the last rank are ignored.
    int[] ones = ints(size + 1, _ -> 1);
    int[] places = ints(size + 1, r -> r);
    char[] letters = new char[size];
    letters[rank] = (char) ('a' + rank);
    world.allGatherv(letters, ones, places, MPI.CHAR);
    holds(ints(size, r -> letters[r]), r -> 'a' + r);
    boolean[] odd = new boolean[size];
    world.allGatherv(new boolean[] {rank % 2 == 1}, 1, MPI.BOOLEAN, odd, ones, places, MPI.BOOLEAN);
    holds(ints(size, r -> odd[r] ? 1 : 0), r -> r % 2);

    // The columns of a matrix interleave, and so do not overlap.
    Datatype column = Datatype.createResized(Datatype.createVector(3, 1, size, INT), 0, 4);
    column.commit();
    int[] matrix = new int[3 * size];
    world.allGatherv(ints(3, row -> row * size + rank), 3, INT, matrix, ones, places, column);
    holds(matrix, i -> i);

    IntBuffer reversed = WindowMisuse.reversed(4 * size).asIntBuffer().put(rank, 70 + rank);
    world.allGatherv(reversed, ones, places, INT);
    holds(reversed, size, r -> 70 + r);
  }
}
