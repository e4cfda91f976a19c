package mpi;

import org.jspecify.annotations.Nullable;

/** The blocking collective calls of a {@link Comm}. */
abstract class CommCollectives extends CommMessages {
  /** Kept here, so that interceptors do not see this layer ask. */
  int ownRank;

  int size;

  /** Returns once every rank has called it. */
  public void barrier() throws MPIException {
    run(() -> movements().barrier().run());
  }

  /** Copies the root's buffer to every other rank's. */
  public void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
    run(() -> movements().bcast(buf, count, type, root).run());
  }

  /** Lines up every rank's items in the root's {@code recvBuf}, {@code recvCount} from each. */
  public void gather(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      @Nullable Object recvBuf,
      int recvCount,
      Datatype recvType,
      int root)
      throws MPIException {
    run(
        () ->
            movements()
                .gather(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType, root)
                .run());
  }

  /** Gathers in place: the root's buffer takes all shares, and already holds the root's own. */
  public void gather(Object buf, int count, Datatype type, int root) throws MPIException {
    run(() -> movements().gather(buf, count, type, root).run());
  }

  /** As {@code gather}, with a count and a displacement for each rank's share. */
  public void gatherv(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      @Nullable Object recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype recvType,
      int root)
      throws MPIException {
    run(
        () ->
            movements()
                .gatherv(
                    sendBuf, sendCount, sendType, recvBuf, recvCounts, recvDispls, recvType, root)
                .run());
  }

  /** The root's form of a {@code gatherv} in place: its buffer already holds its own share. */
  public void gatherv(Object buf, int[] counts, int[] displs, Datatype type, int root)
      throws MPIException {
    run(() -> movements().gatherv(buf, counts, displs, type, root).run());
  }

  /** The form of {@code gatherv} for the ranks that are not the root. */
  public void gatherv(Object buf, int count, Datatype type, int root) throws MPIException {
    run(() -> movements().gatherv(buf, count, type, root).run());
  }

  /** Deals the root's {@code sendBuf} to the ranks, {@code sendCount} items to each. */
  public void scatter(
      @Nullable Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType,
      int root)
      throws MPIException {
    run(
        () ->
            movements()
                .scatter(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType, root)
                .run());
  }

  /** Scatters in place: the root's buffer holds all shares, and does not change. */
  public void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
    run(() -> movements().scatter(buf, count, type, root).run());
  }

  /** As {@code scatter}, with a count and a displacement for each rank's share. */
  public void scatterv(
      @Nullable Object sendBuf,
      int[] sendCounts,
      int[] sendDispls,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType,
      int root)
      throws MPIException {
    run(
        () ->
            movements()
                .scatterv(
                    sendBuf, sendCounts, sendDispls, sendType, recvBuf, recvCount, recvType, root)
                .run());
  }

  /** The root's form of a {@code scatterv} in place: its own share stays where it is. */
  public void scatterv(Object buf, int[] counts, int[] displs, Datatype type, int root)
      throws MPIException {
    run(() -> movements().scatterv(buf, counts, displs, type, root).run());
  }

  /** The form of {@code scatterv} for the ranks that are not the root. */
  public void scatterv(Object buf, int count, Datatype type, int root) throws MPIException {
    run(() -> movements().scatterv(buf, count, type, root).run());
  }

  /** As {@code gather}, with the result on every rank. */
  public void allGather(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType)
      throws MPIException {
    run(
        () ->
            movements()
                .allGather(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType)
                .run());
  }

  /** Gathers in place on every rank: each buffer already holds its rank's own share. */
  public void allGather(Object buf, int count, Datatype type) throws MPIException {
    run(() -> movements().allGather(buf, count, type).run());
  }

  /** As {@code gatherv}, with the result on every rank. */
  public void allGatherv(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype recvType)
      throws MPIException {
    run(
        () ->
            movements()
                .allGatherv(sendBuf, sendCount, sendType, recvBuf, recvCounts, recvDispls, recvType)
                .run());
  }

  /** An {@code allGatherv} in place: each buffer already holds its rank's own share. */
  public void allGatherv(Object buf, int[] counts, int[] displs, Datatype type)
      throws MPIException {
    run(() -> movements().allGatherv(buf, counts, displs, type).run());
  }

  /** Gives share j of rank i's {@code sendBuf} to rank j, as share i of its {@code recvBuf}. */
  public void allToAll(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType)
      throws MPIException {
    run(
        () ->
            movements().allToAll(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType).run());
  }

  /** As {@code allToAll}, with a count and a displacement for each share. */
  public void allToAllv(
      Object sendBuf,
      int[] sendCounts,
      int[] sendDispls,
      Datatype sendType,
      Object recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype recvType)
      throws MPIException {
    run(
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
                .run());
  }

  /** As {@code allToAllv}, with a type for each share, and displacements in bytes. */
  public void allToAllw(
      Object sendBuf,
      int[] sendCounts,
      int[] sendDispls,
      Datatype[] sendTypes,
      Object recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype[] recvTypes)
      throws MPIException {
    run(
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
                .run());
  }

  /** Combines every rank's items, in rank order, into the root's {@code recvBuf}. */
  public void reduce(
      Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    run(() -> reductions().reduce(sendBuf, recvBuf, count, type, op, root).run());
  }

  /** Reduces in place: the result replaces the root's own items. */
  public void reduce(Object buf, int count, Datatype type, Op op, int root) throws MPIException {
    reduce(buf, buf, count, type, op, root);
  }

  /** As {@code reduce}, with the result on every rank. */
  public void allReduce(Object sendBuf, Object recvBuf, int count, Datatype type, Op op)
      throws MPIException {
    run(() -> reductions().allReduce(sendBuf, recvBuf, count, type, op).run());
  }

  /** Reduces in place on every rank. */
  public void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    allReduce(buf, buf, count, type, op);
  }

  /** Reduces as many items as the counts add up to, and deals each rank its count of them. */
  public void reduceScatter(Object sendBuf, Object recvBuf, int[] counts, Datatype type, Op op)
      throws MPIException {
    run(() -> reductions().reduceScatter(sendBuf, recvBuf, counts, type, op).run());
  }

  /** A {@code reduceScatter} in place: each rank's share ends up at the start of its buffer. */
  public void reduceScatter(Object buf, int[] counts, Datatype type, Op op) throws MPIException {
    reduceScatter(buf, buf, counts, type, op);
  }

  /** As {@code reduceScatter}, with the same count for every rank. */
  public void reduceScatterBlock(Object sendBuf, Object recvBuf, int count, Datatype type, Op op)
      throws MPIException {
    run(() -> reductions().reduceScatterBlock(sendBuf, recvBuf, count, type, op).run());
  }

  /** A {@code reduceScatterBlock} in place. */
  public void reduceScatterBlock(Object buf, int count, Datatype type, Op op) throws MPIException {
    reduceScatterBlock(buf, buf, count, type, op);
  }

  final Movements movements() {
    return new Movements(live(), ownRank, size);
  }

  final Reductions reductions() {
    return new Reductions(live(), ownRank, size);
  }
}
