package dev.oriel.it.mpi;

import static dev.oriel.it.mpi.Expect.refused;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;

/** The collective calls that combine data, against a fold over the ranks in their order. */
final class ReductionTour extends Collecting {
  private final Op op;
  private final IntBinaryOperator model;

  /** Types with gaps need an op of the program's own. */
  ReductionTour(int count, int stride, boolean blocks, boolean ownOp) throws MPIException {
    super(count, stride, blocks);
    model = ownOp ? ReductionTour::compose : Integer::sum;
    op = ownOp ? new Op(new Composing(), false) : MPI.SUM;
  }

  /** Composes two maps x to a x + b, with a and b in 16 bits each. The order matters. */
  private static int compose(int first, int second) {
    int a = second >>> 16;
    return (a * (first >>> 16)) << 16 | ((a * first + second) & 0xFFFF);
  }

  private final class Composing extends UserFunction {
    @Override
    public void call(Object in, Object inOut, int items, Datatype given) {
      assertThat(given).isSameAs(type);
      int[] right = (int[]) inOut;
      assertThat(right).hasSize(items * stride);
      for (int i = 0; i < right.length; i += stride) {
        right[i] = compose(((int[]) in)[i], right[i]);
      }
    }
  }

  private static int value(int owner, int index) {
    return (2 * owner + 3) << 16 | ((7 * owner + index) & 0xFFFF);
  }

  private IntBuffer mine(int length) {
    return items(length, i -> value(rank, i));
  }

  /** Returns the first ranks' items combined, from some item on. */
  private IntUnaryOperator fold(int ranks, int from) {
    return i -> IntStream.range(0, ranks).map(r -> value(r, from + i)).reduce(model).orElseThrow();
  }

  void run() throws MPIException {
    reduce();
    scan();
    reduceScatter();
    IntBuffer local = items(count, i -> value(1, i));
    Comm.reduceLocal(items(count, i -> value(0, i)), local, count, type, op);
    hasItems(local, count, fold(2, 0));
    call(
        () -> world.allReduce(null, null, 0, type, op),
        () -> world.iAllReduce(null, null, 0, type, op));
    refused(MPI.ERR_COUNT, "-2", () -> world.reduceScatterBlock(local, -2, type, op));
    refused(
        MPI.ERR_BUFFER, "byte order", () -> world.allReduce(WindowMisuse.reversed(8), 1, type, op));
  }

  private void reduce() throws MPIException {
    IntBuffer out = mine(count);
    IntBuffer atRoot = blank(count);
    call(
        () -> world.reduce(out, atRoot, count, type, op, root),
        () -> world.iReduce(out, atRoot, count, type, op, root));
    hasItems(atRoot, rank == root ? count : 0, fold(size, 0));
    IntBuffer in = blank(count);
    call(
        () -> world.allReduce(out, in, count, type, op),
        () -> world.iAllReduce(out, in, count, type, op));
    hasItems(in, count, fold(size, 0));
    call(
        () -> world.reduce(out, count, type, op, root),
        () -> world.iReduce(out, count, type, op, root));
    hasItems(out, count, rank == root ? fold(size, 0) : i -> value(rank, i));
    IntBuffer both = mine(count);
    call(
        () -> world.allReduce(both, count, type, op),
        () -> world.iAllReduce(both, count, type, op));
    hasItems(both, count, fold(size, 0));
  }

  private void scan() throws MPIException {
    IntBuffer out = mine(count);
    IntBuffer in = blank(count);
    call(
        () -> world.exScan(out, in, count, type, op),
        () -> world.iExScan(out, in, count, type, op));
    hasItems(in, rank == 0 ? 0 : count, fold(rank, 0));
    call(() -> world.scan(out, in, count, type, op), () -> world.iScan(out, in, count, type, op));
    hasItems(in, count, fold(rank + 1, 0));
    call(() -> world.scan(out, count, type, op), () -> world.iScan(out, count, type, op));
    hasItems(out, count, fold(rank + 1, 0));
    IntBuffer both = mine(count);
    call(() -> world.exScan(both, count, type, op), () -> world.iExScan(both, count, type, op));
    hasItems(both, count, fold(Math.max(rank, 1), 0));
  }

  private void reduceScatter() throws MPIException {
    int[] counts = uneven(1);
    int total = Arrays.stream(counts).sum();
    IntUnaryOperator share = fold(size, Arrays.stream(counts, 0, rank).sum());
    IntBuffer out = mine(total);
    IntBuffer in = blank(counts[rank]);
    call(
        () -> world.reduceScatter(out, in, counts, type, op),
        () -> world.iReduceScatter(out, in, counts, type, op));
    hasItems(in, counts[rank], share);
    call(
        () -> world.reduceScatter(out, counts, type, op),
        () -> world.iReduceScatter(out, counts, type, op));
    hasItems(out, total, i -> i < counts[rank] ? share.applyAsInt(i) : value(rank, i));

    IntUnaryOperator block = fold(size, rank * count);
    IntBuffer blocks = mine(size * count);
    IntBuffer one = blank(count);
    call(
        () -> world.reduceScatterBlock(blocks, one, count, type, op),
        () -> world.iReduceScatterBlock(blocks, one, count, type, op));
    hasItems(one, count, block);
    call(
        () -> world.reduceScatterBlock(blocks, count, type, op),
        () -> world.iReduceScatterBlock(blocks, count, type, op));
    hasItems(blocks, size * count, i -> i < count ? block.applyAsInt(i) : value(rank, i));
  }
}
