package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.Function;
import mpi.Payload.Use;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of ranks that exchange messages and make windows. An {@code Object} buffer is a
 * primitive array or a {@link java.nio.Buffer}. Arguments that only a root needs are ignored on the
 * other ranks.
 */
public class Comm extends CommMessages {
  /** For {@link Intracomm#splitType}: the ranks on one host. */
  public static final int TYPE_SHARED = 0;

  private volatile @Nullable Communicator communicator;

  /** Kept here, so that interceptors do not see this layer ask. */
  int ownRank;

  private int size;

  Comm() {}

  /** Returns the caller's rank. */
  public final int getRank() throws MPIException {
    return call(() -> live().rank());
  }

  /** Returns the number of ranks. */
  public final int getSize() throws MPIException {
    return call(() -> live().size());
  }

  /** Returns the ranks as a group. */
  public final Group getGroup() throws MPIException {
    return new Group(call(() -> live().group()));
  }

  /** Makes a communicator of the same ranks, whose messages never match this one's. */
  public Comm dup() throws MPIException {
    return derive(live -> Optional.of(live.dup()));
  }

  /** Makes this a null handle. Its windows and pending messages go on (W12). */
  public final void free() throws MPIException {
    run(
        () -> {
          Communicator live = live();
          if (equals(MPI.COMM_WORLD) || equals(MPI.COMM_SELF)) {
            throw new RmaException(ErrorClass.COMM, "COMM_WORLD and COMM_SELF cannot be freed");
          }
          live.close();
          communicator = null;
        });
  }

  /** Returns whether this has been freed, or came from a call that left the caller out. */
  @Override
  public final boolean isNull() {
    return communicator == null;
  }

  /** Ends the process of every rank of this communicator, with this exit status. */
  public final void abort(int status) throws MPIException {
    run(() -> live().abort(status));
  }

  /** Returns once every rank has called it. */
  public final void barrier() throws MPIException {
    run(() -> live().barrier());
  }

  /** Copies the root's buffer to every other rank's. */
  public final void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
    run(
        () -> {
          Communicator live = live();
          Payload data = Payload.of(buf, count, type, root == ownRank ? Use.READ : Use.WRITE);
          live.broadcast(root, data.bytes);
          if (root != ownRank) {
            data.store();
          }
        });
  }

  /** Combines every rank's elements of a predefined type into the root's {@code recvBuf}. */
  public final void reduce(
      Object sendBuf, @Nullable Object recvBuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    run(
        () -> {
          Communicator live = live();
          Payload out = Payload.unpacked(sendBuf, count, type, Use.READ);
          Payload in = Payload.unpacked(recvBuf, root == ownRank ? count : 0, type, Use.WRITE);
          live.reduce(root, out.bytes, in.bytes, Datatype.of(type), Op.of(op));
          in.store();
        });
  }

  /** Reduces in place: the result replaces the root's own elements. */
  public final void reduce(Object buf, int count, Datatype type, Op op, int root)
      throws MPIException {
    reduce(buf, buf, count, type, op, root);
  }

  /** As {@code reduce}, with the result on every rank. */
  public final void allReduce(Object sendBuf, Object recvBuf, int count, Datatype type, Op op)
      throws MPIException {
    run(
        () -> {
          Communicator live = live();
          Payload out = Payload.unpacked(sendBuf, count, type, Use.READ);
          Payload in = Payload.unpacked(recvBuf, count, type, Use.WRITE);
          live.allReduce(out.bytes, in.bytes, Datatype.of(type), Op.of(op));
          in.store();
        });
  }

  /** Reduces in place on every rank. */
  public final void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    allReduce(buf, buf, count, type, op);
  }

  /** Lines up every rank's items in the root's {@code recvBuf}, {@code recvCount} from each. */
  public final void gather(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      @Nullable Object recvBuf,
      int recvCount,
      Datatype recvType,
      int root)
      throws MPIException {
    run(
        () -> {
          Communicator live = live();
          Payload out = Payload.of(sendBuf, sendCount, sendType, Use.READ);
          Payload all =
              root == ownRank
                  ? shares(recvBuf, recvCount, recvType, Use.WRITE, out)
                  : Payload.EMPTY;
          live.gather(root, out.bytes, all.bytes);
          all.store();
        });
  }

  /** Gathers in place: the root's buffer takes all shares, and already holds the root's own. */
  public final void gather(Object buf, int count, Datatype type, int root) throws MPIException {
    if (root != ownRank) {
      gather(buf, count, type, null, count, type, root);
      return;
    }
    run(
        () -> {
          Communicator live = live();
          Payload all = shares(buf, count, type, Use.BOTH);
          live.gather(root, ownShare(all), all.bytes);
          all.store();
        });
  }

  /** Deals the root's {@code sendBuf} to the ranks, {@code sendCount} items to each. */
  public final void scatter(
      @Nullable Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType,
      int root)
      throws MPIException {
    run(
        () -> {
          Communicator live = live();
          Payload in = Payload.of(recvBuf, recvCount, recvType, Use.WRITE);
          Payload all =
              root == ownRank ? shares(sendBuf, sendCount, sendType, Use.READ, in) : Payload.EMPTY;
          live.scatter(root, all.bytes, in.bytes);
          in.store();
        });
  }

  /** Scatters in place: the root's buffer holds all shares, and does not change. */
  public final void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
    if (root != ownRank) {
      scatter(null, count, type, buf, count, type, root);
      return;
    }
    run(
        () -> {
          Communicator live = live();
          Payload all = shares(buf, count, type, Use.READ);
          live.scatter(root, all.bytes, Payload.scratch(ownShare(all).byteSize()));
        });
  }

  /** As {@code gather}, with the result on every rank. */
  public final void allGather(
      Object sendBuf,
      int sendCount,
      Datatype sendType,
      Object recvBuf,
      int recvCount,
      Datatype recvType)
      throws MPIException {
    run(
        () -> {
          Communicator live = live();
          Payload out = Payload.of(sendBuf, sendCount, sendType, Use.READ);
          Payload all = shares(recvBuf, recvCount, recvType, Use.WRITE, out);
          live.allGather(out.bytes, all.bytes);
          all.store();
        });
  }

  /** Gathers in place on every rank: each buffer already holds its rank's own share. */
  public final void allGather(Object buf, int count, Datatype type) throws MPIException {
    run(
        () -> {
          Communicator live = live();
          Payload all = shares(buf, count, type, Use.BOTH);
          live.allGather(ownShare(all), all.bytes);
          all.store();
        });
  }

  @Override
  final Communicator live() {
    Session.check();
    Communicator live = communicator;
    if (live == null) {
      throw new RmaException(ErrorClass.COMM, "the communicator is null or has been freed");
    }
    return live;
  }

  final void bind(Communicator bound) {
    Profiling.runUnseen(
        () -> {
          ownRank = bound.rank();
          size = bound.size();
          bound.setErrorHandler((_, e) -> lastFailure = e);
        });
    communicator = bound;
  }

  /** Returns a communicator that inherits this one's handler, or a null handle. */
  final Intracomm derive(Function<Communicator, Optional<Communicator>> maker) throws MPIException {
    var derived = new Intracomm();
    derived.handler = handler;
    run(() -> maker.apply(live()).ifPresent(derived::bind));
    return derived;
  }

  private Payload shares(@Nullable Object buf, int count, Datatype type, Use use) {
    return Payload.of(buf, count < 0 ? count : (long) count * size, type, use);
  }

  /** Oriel takes the size of a share from the caller's own, so the two must agree. */
  private Payload shares(@Nullable Object buf, int count, Datatype type, Use use, Payload own) {
    Payload all = shares(buf, count, type, use);
    long share = ownShare(all).byteSize();
    if (share != own.bytes.byteSize()) {
      boolean truncates = (use == Use.READ) == (share > own.bytes.byteSize());
      throw new RmaException(
          truncates ? ErrorClass.TRUNCATE : ErrorClass.COUNT,
          "the counts and types give each rank's share %d bytes, and this rank's own %d"
              .formatted(share, own.bytes.byteSize()));
    }
    return all;
  }

  private MemorySegment ownShare(Payload all) {
    long share = all.bytes.byteSize() / size;
    return all.bytes.asSlice(ownRank * share, share);
  }
}
