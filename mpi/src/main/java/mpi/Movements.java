package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Shares;
import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Payload.Use;
import org.jspecify.annotations.Nullable;

/**
 * Translates the collective calls that only move data. Oriel works in place when it is given one
 * object as both buffers.
 */
record Movements(Communicator live, int rank, int size) {
  Collective barrier() {
    return new Collective(live::barrier, live::ibarrier, Payload.EMPTY);
  }

  Collective bcast(Object buf, int count, Datatype type, int root) {
    Payload data = Payload.of(buf, count, type, root == rank ? Use.READ : Use.WRITE);
    return new Collective(
        () -> live.broadcast(root, data.bytes),
        () -> live.ibroadcast(root, data.bytes),
        root == rank ? Payload.EMPTY : data);
  }

  Collective gather(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      @Nullable Object recvBuf,
      int recvCount,
      Datatype recvType,
      int root) {
    Payload out = Payload.of(sendBuf, sendCount, sendType, Use.READ);
    return gather(
        root,
        out,
        root == rank ? even(recvBuf, recvCount, recvType, Use.WRITE, out) : Payload.EMPTY);
  }

  Collective gather(Object buf, int count, Datatype type, int root) {
    if (root != rank) {
      return gather(root, Payload.of(buf, count, type, Use.READ), Payload.EMPTY);
    }
    Payload all = even(buf, count, type, Use.BOTH);
    return gather(root, all, all);
  }

  private Collective gather(int root, Payload out, Payload all) {
    return new Collective(
        () -> live.gather(root, out.bytes, all.bytes),
        () -> live.igather(root, out.bytes, all.bytes),
        all);
  }

  Collective gatherv(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      @Nullable Object recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype recvType,
      int root) {
    if (root != rank) {
      return gatherv(sendBuf, sendCount, sendType, root);
    }
    Payload out = Payload.of(sendBuf, sendCount, sendType, Use.READ);
    Shares shares = shares(recvCounts, recvDispls, recvType);
    return gatherv(root, out, Payload.whole(recvBuf, shares), shares);
  }

  Collective gatherv(Object buf, int count, Datatype type, int root) {
    checkRole(root, false);
    return gatherv(root, Payload.of(buf, count, type, Use.READ), Payload.EMPTY, null);
  }

  Collective gatherv(Object buf, int[] counts, int[] displs, Datatype type, int root) {
    checkRole(root, true);
    Shares shares = shares(counts, displs, type);
    Payload all = Payload.whole(buf, shares);
    return gatherv(root, all, all, shares);
  }

  private Collective gatherv(int root, Payload out, Payload all, @Nullable Shares shares) {
    return new Collective(
        () -> live.gather(root, out.bytes, all.bytes, shares),
        () -> live.igather(root, out.bytes, all.bytes, shares),
        all);
  }

  Collective scatter(
      @Nullable Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType,
      int root) {
    Payload in = Payload.of(recvBuf, recvCount, recvType, Use.WRITE);
    Payload all = root == rank ? even(sendBuf, sendCount, sendType, Use.READ, in) : Payload.EMPTY;
    return scatter(root, all, in);
  }

  Collective scatter(Object buf, int count, Datatype type, int root) {
    if (root != rank) {
      return scatter(root, Payload.EMPTY, Payload.of(buf, count, type, Use.WRITE));
    }
    Payload all = even(buf, count, type, Use.READ);
    return scatter(root, all, Payload.discarded(all.bytes.byteSize() / size));
  }

  private Collective scatter(int root, Payload all, Payload in) {
    return new Collective(
        () -> live.scatter(root, all.bytes, in.bytes),
        () -> live.iscatter(root, all.bytes, in.bytes),
        in);
  }

  Collective scatterv(
      @Nullable Object sendBuf,
      int[] sendCounts,
      int[] sendDispls,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType,
      int root) {
    if (root != rank) {
      return scatterv(recvBuf, recvCount, recvType, root);
    }
    Payload in = Payload.of(recvBuf, recvCount, recvType, Use.WRITE);
    Shares shares = shares(sendCounts, sendDispls, sendType);
    return scatterv(root, Payload.whole(sendBuf, shares), shares, in);
  }

  Collective scatterv(Object buf, int count, Datatype type, int root) {
    checkRole(root, false);
    return scatterv(root, Payload.EMPTY, null, Payload.of(buf, count, type, Use.WRITE));
  }

  Collective scatterv(Object buf, int[] counts, int[] displs, Datatype type, int root) {
    checkRole(root, true);
    // The root's own share goes nowhere.
    long[] others = widened(counts, "counts", size);
    others[rank] = Math.min(others[rank], 0);
    Shares shares = shares(others, displs, type);
    return scatterv(root, Payload.whole(buf, shares), shares, Payload.EMPTY);
  }

  private Collective scatterv(int root, Payload all, @Nullable Shares shares, Payload in) {
    return new Collective(
        () -> live.scatter(root, all.bytes, shares, in.bytes),
        () -> live.iscatter(root, all.bytes, shares, in.bytes),
        in);
  }

  Collective allGather(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType) {
    Payload out = Payload.of(sendBuf, sendCount, sendType, Use.READ);
    return allGather(out, even(recvBuf, recvCount, recvType, Use.WRITE, out));
  }

  Collective allGather(Object buf, int count, Datatype type) {
    Payload all = even(buf, count, type, Use.BOTH);
    return allGather(all, all);
  }

  private Collective allGather(Payload out, Payload all) {
    return new Collective(
        () -> live.allGather(out.bytes, all.bytes),
        () -> live.iallGather(out.bytes, all.bytes),
        all);
  }

  Collective allGatherv(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype recvType) {
    Payload out = Payload.of(sendBuf, sendCount, sendType, Use.READ);
    Shares shares = shares(recvCounts, recvDispls, recvType);
    return allGatherv(out, Payload.whole(recvBuf, shares), shares);
  }

  Collective allGatherv(Object buf, int[] counts, int[] displs, Datatype type) {
    Shares shares = shares(counts, displs, type);
    Payload all = Payload.whole(buf, shares);
    return allGatherv(all, all, shares);
  }

  private Collective allGatherv(Payload out, Payload all, Shares shares) {
    return new Collective(
        () -> live.allGather(out.bytes, all.bytes, shares),
        () -> live.iallGather(out.bytes, all.bytes, shares),
        all);
  }

  Collective allToAll(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType) {
    Payload out = even(sendBuf, sendCount, sendType, Use.READ);
    Payload in = even(recvBuf, recvCount, recvType, Use.WRITE);
    checkShare(out.bytes.byteSize() / size, in.bytes.byteSize() / size);
    return new Collective(
        () -> live.allToAll(out.bytes, in.bytes), () -> live.iallToAll(out.bytes, in.bytes), in);
  }

  Collective allToAllv(
      Object sendBuf,
      int[] sendCounts,
      int[] sendDispls,
      Datatype sendType,
      Object recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype recvType) {
    Shares sent = shares(sendCounts, sendDispls, sendType);
    Shares received = shares(recvCounts, recvDispls, recvType);
    return allToAll(Payload.whole(sendBuf, sent), sent, Payload.whole(recvBuf, received), received);
  }

  Collective allToAllw(
      Object sendBuf,
      int[] sendCounts,
      int[] sendDispls,
      Datatype[] sendTypes,
      Object recvBuf,
      int[] recvCounts,
      int[] recvDispls,
      Datatype[] recvTypes) {
    Mixed sent = mixed(sendCounts, sendDispls, sendTypes);
    Mixed received = mixed(recvCounts, recvDispls, recvTypes);
    if (received.layout.overlaps()) {
      throw new RmaException(
          ErrorClass.ARG,
          "the shares to receive overlap: %s items at the bytes %s"
              .formatted(Arrays.toString(recvCounts), Arrays.toString(recvDispls)));
    }
    return allToAll(
        Payload.of(sendBuf, sent.layout, Use.READ),
        sent.packed,
        Payload.of(recvBuf, received.layout, Use.WRITE),
        received.packed);
  }

  private Collective allToAll(Payload out, Shares sent, Payload in, Shares received) {
    return new Collective(
        () -> live.allToAll(out.bytes, sent, in.bytes, received),
        () -> live.iallToAll(out.bytes, sent, in.bytes, received),
        in);
  }

  /** Shares that each have their own type: where all of them lie, and their bytes once packed. */
  private record Mixed(dev.oriel.Datatype layout, Shares packed) {}

  private Mixed mixed(int[] counts, int[] displs, Datatype[] types) {
    long[] items = widened(counts, "counts", size);
    checkLength(Guarded.given(types, ErrorClass.TYPE, "list of types").length, "types", size);
    var parts = new dev.oriel.Datatype[size];
    // Programs leave the type of an empty share null.
    Arrays.setAll(
        parts, i -> items[i] == 0 ? dev.oriel.Datatype.BYTE : Datatype.committed(types[i]));
    var layout = dev.oriel.Datatype.struct(items, widened(displs, "displacements", size), parts);
    long[] bytes = IntStream.range(0, size).mapToLong(i -> items[i] * parts[i].size()).toArray();
    return new Mixed(layout, Shares.of(dev.oriel.Datatype.BYTE, bytes));
  }

  private Shares shares(int[] counts, int[] displs, Datatype type) {
    return shares(widened(counts, "counts", size), displs, type);
  }

  private Shares shares(long[] counts, int[] displs, Datatype type) {
    return Shares.of(Datatype.committed(type), counts).at(widened(displs, "displacements", size));
  }

  /** Returns one number for each rank. Any more are ignored. */
  static long[] widened(int[] numbers, String what, int size) {
    checkLength(Guarded.given(numbers, ErrorClass.ARG, "list of " + what).length, what, size);
    long[] wide = new long[size];
    Arrays.setAll(wide, i -> numbers[i]);
    return wide;
  }

  private static void checkLength(int length, String what, int size) {
    if (length < size) {
      throw new RmaException(
          ErrorClass.ARG, "there are %d ranks, but only %d %s".formatted(size, length, what));
    }
  }

  /** The short forms of gatherv and scatterv are each for the root alone, or for the others. */
  private void checkRole(int root, boolean isRootsForm) {
    if ((root == rank) != isRootsForm) {
      throw new RmaException(
          ErrorClass.ROOT,
          "the form %s counts and displacements is for %s, but rank %d calls it with the root %d"
              .formatted(
                  isRootsForm ? "with" : "without",
                  isRootsForm ? "the root" : "the other ranks",
                  rank,
                  root));
    }
  }

  private Payload even(@Nullable Object buf, int count, Datatype type, Use use) {
    return Payload.of(buf, count < 0 ? count : (long) count * size, type, use);
  }

  /** Oriel takes the size of a share from the caller's own, so the two must agree. */
  private Payload even(@Nullable Object buf, int count, Datatype type, Use use, Payload own) {
    Payload all = even(buf, count, type, use);
    long share = all.bytes.byteSize() / size;
    long ownShare = own.bytes.byteSize();
    checkShare(use == Use.READ ? share : ownShare, use == Use.READ ? ownShare : share);
    return all;
  }

  private static void checkShare(long sent, long received) {
    if (sent != received) {
      throw new RmaException(
          sent > received ? ErrorClass.TRUNCATE : ErrorClass.COUNT,
          "the counts and types give a share %d bytes to send, but %d to receive"
              .formatted(sent, received));
    }
  }
}
