package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.direct;
import static dev.oriel.it.mpi.Expect.holds;
import static dev.oriel.it.mpi.Expect.ints;
import static mpi.MPI.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.function.IntUnaryOperator;
import mpi.Datatype;
import mpi.MPIException;
import mpi.Request;

/** Makes collective calls in one of their two forms, on ints that may have gaps between them. */
abstract class Collecting extends Ring {
  /** What a buffer holds wherever no call may write. */
  static final int UNTOUCHED = -1;

  interface Blocking {
    void call() throws MPIException;
  }

  interface Nonblocking {
    Request start() throws MPIException;
  }

  final int count;
  final int root = size / 2;

  /** The type of an item, and the ints from one item to the next. */
  final Datatype type;

  final int stride;

  private final boolean blocks;

  Collecting(int count, int stride, boolean blocks) throws MPIException {
    this.count = count;
    this.stride = stride;
    this.blocks = blocks;
    type = stride == 1 ? INT : Datatype.createResized(INT, 0, 4 * stride);
    type.commit();
  }

  final void call(Blocking blocking, Nonblocking nonblocking) throws MPIException {
    if (blocks) {
      blocking.call();
    } else {
      Request request = nonblocking.start();
      request.waitFor();
      assertThat(request.isNull()).isTrue();
    }
  }

  /** Returns a buffer of items, with room to spare. */
  final IntBuffer items(int length, IntUnaryOperator value) {
    return direct(stride * length + 2, spread(length, value));
  }

  final IntBuffer blank(int length) {
    return items(length, _ -> UNTOUCHED);
  }

  /** Checks the items, and that nothing between or after them has changed. */
  final void hasItems(IntBuffer buffer, int length, IntUnaryOperator value) {
    holds(buffer, buffer.capacity(), spread(length, value));
  }

  /** Returns counts that differ from rank to rank, of which every third is 0. */
  final int[] uneven(int shift) {
    return ints(size, r -> (r + shift) % 3 * count);
  }

  private IntUnaryOperator spread(int length, IntUnaryOperator value) {
    return i -> i % stride == 0 && i / stride < length ? value.applyAsInt(i / stride) : UNTOUCHED;
  }
}
