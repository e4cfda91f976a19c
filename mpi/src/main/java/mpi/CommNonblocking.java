package mpi;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * The nonblocking collective calls of a {@link Comm}. They go on while the rank computes. Leave a
 * call's buffers alone until its request is complete.
 */
abstract class CommNonblocking extends CommCollectives {
  /** Starts a {@code barrier}. */
  public Request iBarrier() throws MPIException {
    return started(() -> movements().barrier().start());
  }

  /** Starts a {@code bcast}. */
  public Request iBcast(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return started(() -> movements().bcast(buf, count, type, root).start());
  }

  /** Starts a {@code gather}. */
  public Request iGather(
      Buffer sendBuf,
      int sendCount,
      Datatype sendType,
      @Nullable Buffer recvBuf,
      int recvCount,
      Datatype recvType,
      int root)
      throws MPIException {
    return started(
        () ->
            movements()
                .gather(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType, root)
                .start());
  }

  /** Starts a {@code gather} in place. */
  public Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return started(() -> movements().gather(buf, count, type, root).start());
  }

  /** Starts a {@code gatherv}. */
  public Request iGatherv(
      Buffer sendBuf,
      int sendCount,
      Datatype sendType,
      @Nullable Buffer recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype recvType,
      int root)
      throws MPIException {
    return started(
        () ->
            movements()
                .gatherv(
                    sendBuf, sendCount, sendType, recvBuf, recvCounts, recvDispls, recvType, root)
                .start());
  }

  /** Starts a {@code gatherv} in place, at the root. */
  public Request iGatherv(Buffer buf, int[] counts, int[] displs, Datatype type, int root)
      throws MPIException {
    return started(() -> movements().gatherv(buf, counts, displs, type, root).start());
  }

  /** Starts a {@code gatherv} at a rank that is not the root. */
  public Request iGatherv(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return started(() -> movements().gatherv(buf, count, type, root).start());
  }

  /** Starts a {@code scatter}. */
  public Request iScatter(
      @Nullable Buffer sendBuf,
      int sendCount,
      Datatype sendType,
      Buffer recvBuf,
      int recvCount,
      Datatype recvType,
      int root)
      throws MPIException {
    return started(
        () ->
            movements()
                .scatter(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType, root)
                .start());
  }

  /** Starts a {@code scatter} in place. */
  public Request iScatter(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return started(() -> movements().scatter(buf, count, type, root).start());
  }

  /** Starts a {@code scatterv}. */
  public Request iScatterv(
      @Nullable Buffer sendBuf,
      int[] sendCounts,
      int[] sendDispls,
      Datatype sendType,
      Buffer recvBuf,
      int recvCount,
      Datatype recvType,
      int root)
      throws MPIException {
    return started(
        () ->
            movements()
                .scatterv(
                    sendBuf, sendCounts, sendDispls, sendType, recvBuf, recvCount, recvType, root)
                .start());
  }

  /** Starts a {@code scatterv} in place, at the root. */
  public Request iScatterv(Buffer buf, int[] counts, int[] displs, Datatype type, int root)
      throws MPIException {
    return started(() -> movements().scatterv(buf, counts, displs, type, root).start());
  }

  /** Starts a {@code scatterv} at a rank that is not the root. */
  public Request iScatterv(Buffer buf, int count, Datatype type, int root) throws MPIException {
    return started(() -> movements().scatterv(buf, count, type, root).start());
  }

  /** Starts an {@code allGather}. */
  public Request iAllGather(
      Buffer sendBuf,
      int sendCount,
      Datatype sendType,
      Buffer recvBuf,
      int recvCount,
      Datatype recvType)
      throws MPIException {
    return started(
        () ->
            movements()
                .allGather(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .start());
  }

  /** Starts an {@code allGather} in place. */
  public Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
    return started(() -> movements().allGather(buf, count, type).start());
  }

  /** Starts an {@code allGatherv}. */
  public Request iAllGatherv(
      Buffer sendBuf,
      int sendCount,
      Datatype sendType,
      Buffer recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype recvType)
      throws MPIException {
    return started(
        () ->
            movements()
                .allGatherv(sendBuf, sendCount, sendType, recvBuf, recvCounts, recvDispls, recvType)
                .start());
  }

  /** Starts an {@code allGatherv} in place. */
  public Request iAllGatherv(Buffer buf, int[] counts, int[] displs, Datatype type)
      throws MPIException {
    return started(() -> movements().allGatherv(buf, counts, displs, type).start());
  }

  /** Starts an {@code allToAll}. */
  public Request iAllToAll(
      Buffer sendBuf,
      int sendCount,
      Datatype sendType,
      Buffer recvBuf,
      int recvCount,
      Datatype recvType)
      throws MPIException {
    return started(
        () ->
            movements()
                .allToAll(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .start());
  }

  /** Starts an {@code allToAllv}. */
  public Request iAllToAllv(
      Buffer sendBuf,
      int[] sendCounts,
      int[] sendDispls,
      Datatype sendType,
      Buffer recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype recvType)
      throws MPIException {
    return started(
        () ->
            movements()
                .allToAllv(
                    sendBuf,
                    sendCounts,
                    sendDispls,
                    sendType,
                    recvBuf,
                    recvCounts,
                    recvDispls,
                    recvType)
                .start());
  }

  /** Starts an {@code allToAllw}. */
  public Request iAllToAllw(
      Buffer sendBuf,
      int[] sendCounts,
      int[] sendDispls,
      Datatype[] sendTypes,
      Buffer recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype[] recvTypes)
      throws MPIException {
    return started(
        () ->
            movements()
                .allToAllw(
                    sendBuf,
                    sendCounts,
                    sendDispls,
                    sendTypes,
                    recvBuf,
                    recvCounts,
                    recvDispls,
                    recvTypes)
                .start());
  }

  /** Starts a {@code reduce}. */
  public Request iReduce(
      Buffer sendBuf, @Nullable Buffer recvBuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return started(() -> reductions().reduce(sendBuf, recvBuf, count, type, op, root).start());
  }

  /** Starts a {@code reduce} in place. */
  public Request iReduce(Buffer buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return iReduce(buf, buf, count, type, op, root);
  }

  /** Starts an {@code allReduce}. */
  public Request iAllReduce(Buffer sendBuf, Buffer recvBuf, int count, Datatype type, Op op)
      throws MPIException {
    return started(() -> reductions().allReduce(sendBuf, recvBuf, count, type, op).start());
  }

  /** Starts an {@code allReduce} in place. */
  public Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iAllReduce(buf, buf, count, type, op);
  }

  /** Starts a {@code reduceScatter}. */
  public Request iReduceScatter(Buffer sendBuf, Buffer recvBuf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return started(() -> reductions().reduceScatter(sendBuf, recvBuf, counts, type, op).start());
  }

  /** Starts a {@code reduceScatter} in place. */
  public Request iReduceScatter(Buffer buf, int[] counts, Datatype type, Op op)
      throws MPIException {
    return iReduceScatter(buf, buf, counts, type, op);
  }

  /** Starts a {@code reduceScatterBlock}. */
  public Request iReduceScatterBlock(
      Buffer sendBuf, Buffer recvBuf, int count, Datatype type, Op op) throws MPIException {
    return started(
        () -> reductions().reduceScatterBlock(sendBuf, recvBuf, count, type, op).start());
  }

  /** Starts a {@code reduceScatterBlock} in place. */
  public Request iReduceScatterBlock(Buffer buf, int count, Datatype type, Op op)
      throws MPIException {
    return iReduceScatterBlock(buf, buf, count, type, op);
  }
}
