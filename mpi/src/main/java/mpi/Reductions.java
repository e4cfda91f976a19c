package mpi;

import dev.oriel.Communicator;
import dev.oriel.Operator;
import dev.oriel.Shares;
import java.util.Arrays;
import mpi.Payload.Use;
import org.jspecify.annotations.Nullable;

/**
 * Translates the collective calls that combine data. A predefined op works on the buffers as they
 * are. A function of the program's own gets them packed, as a single item, which Oriel never cuts.
 */
@SuppressWarnings("ReferenceEquality") // One object as both buffers means in place.
record Reductions(Communicator live, int rank, int size) {
  /** The arguments that all reductions share. {@code item} is what Oriel takes for the type. */
  private record Operands(Payload out, Payload in, dev.oriel.Datatype item, Operator op) {}

  Collective reduce(
      Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op, int root) {
    Operands x = operands(sendBuf, recvBuf, count, root == rank, type, op);
    return new Collective(
        () -> live.reduce(root, x.out.bytes, x.in.bytes, x.item, x.op),
        () -> live.ireduce(root, x.out.bytes, x.in.bytes, x.item, x.op),
        x.in);
  }

  Collective allReduce(Object sendBuf, Object recvBuf, int count, Datatype type, Op op) {
    Operands x = operands(sendBuf, recvBuf, count, true, type, op);
    return new Collective(
        () -> live.allReduce(x.out.bytes, x.in.bytes, x.item, x.op),
        () -> live.iallReduce(x.out.bytes, x.in.bytes, x.item, x.op),
        x.in);
  }

  Collective scan(Object sendBuf, Object recvBuf, int count, Datatype type, Op op) {
    Operands x = operands(sendBuf, recvBuf, count, true, type, op);
    return new Collective(
        () -> live.scan(x.out.bytes, x.in.bytes, x.item, x.op),
        () -> live.iscan(x.out.bytes, x.in.bytes, x.item, x.op),
        x.in);
  }

  Collective exScan(Object sendBuf, Object recvBuf, int count, Datatype type, Op op) {
    Operands x = operands(sendBuf, recvBuf, count, rank > 0, type, op);
    return new Collective(
        () -> live.exclusiveScan(x.out.bytes, x.in.bytes, x.item, x.op),
        () -> live.iexclusiveScan(x.out.bytes, x.in.bytes, x.item, x.op),
        x.in);
  }

  Collective reduceScatter(Object sendBuf, Object recvBuf, int[] counts, Datatype type, Op op) {
    return reduceScatter(sendBuf, recvBuf, Movements.widened(counts, "counts", size), type, op);
  }

  Collective reduceScatterBlock(Object sendBuf, Object recvBuf, int count, Datatype type, Op op) {
    long[] counts = new long[size];
    Arrays.fill(counts, count);
    return reduceScatter(sendBuf, recvBuf, counts, type, op);
  }

  private Collective reduceScatter(
      Object sendBuf, Object recvBuf, long[] counts, Datatype type, Op op) {
    Shares shares = Shares.of(item(1, type, op), counts);
    Payload out = payload(sendBuf, shares.total(), type, op, Use.READ);
    Payload in = payload(recvBuf, counts[rank], type, op, Use.WRITE);
    Operator operator = operator(type, op);
    return new Collective(
        () -> live.reduceScatter(out.bytes, shares, in.bytes, operator),
        () -> live.ireduceScatter(out.bytes, shares, in.bytes, operator),
        in);
  }

  void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op) {
    Payload left = payload(inBuf, count, type, op, Use.READ);
    Payload right = payload(inOutBuf, count, type, op, Use.BOTH);
    live.reduceLocal(left.bytes, right.bytes, item(count, type, op), operator(type, op));
    right.store();
  }

  private static Operands operands(
      Object sendBuf,
      @Nullable Object recvBuf,
      int count,
      boolean hasResult,
      Datatype type,
      Op op) {
    boolean inPlace = hasResult && sendBuf == recvBuf;
    Payload out = payload(sendBuf, count, type, op, inPlace ? Use.BOTH : Use.READ);
    Payload in = inPlace ? out : payload(recvBuf, hasResult ? count : 0, type, op, Use.WRITE);
    return new Operands(out, in, item(count, type, op), operator(type, op));
  }

  private static Payload payload(@Nullable Object buf, long count, Datatype type, Op op, Use use) {
    return Op.of(op) != null
        ? Payload.unpacked(buf, count, type, use)
        : Payload.packed(buf, count, type, use);
  }

  private static dev.oriel.Datatype item(int count, Datatype type, Op op) {
    return Op.of(op) != null
        ? Datatype.committed(type)
        : dev.oriel.Datatype.BYTE.contiguous(Payload.items(count, type).size());
  }

  private static Operator operator(Datatype type, Op op) {
    return Op.of(op) != null ? Op.of(op) : new FunctionCall(Op.functionOf(op), type);
  }
}
