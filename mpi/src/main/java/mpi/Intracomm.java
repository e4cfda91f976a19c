package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.nio.Buffer;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A communicator from which others can be made. The calls that make one are collective. */
public sealed class Intracomm extends Comm permits CartComm {
  Intracomm() {}

  @Override
  public Intracomm dup() throws MPIException {
    return (Intracomm) super.dup();
  }

  @Override
  public Intracomm dupWithInfo(Info info) throws MPIException {
    return (Intracomm) super.dupWithInfo(info);
  }

  @Override
  public Intracomm iDup() throws MPIException {
    return (Intracomm) super.iDup();
  }

  @Override
  public Intracomm clone() {
    return (Intracomm) super.clone();
  }

  /**
   * Makes one communicator for each color, ordered by key and then by rank here. Returns the
   * caller's, or a null handle for the color {@link MPI#UNDEFINED}.
   */
  public Intracomm split(int color, int key) throws MPIException {
    return derive(
        new Intracomm(),
        live -> {
          if (color < 0 && color != MPI.UNDEFINED) {
            throw new RmaException(ErrorClass.ARG, "the color " + color + " is negative");
          }
          return among("split", live, color, key, willing -> willing.split(color, 0));
        });
  }

  /** As {@link #split}, by host. The type is {@link #TYPE_SHARED} or {@link MPI#UNDEFINED}. */
  public Intracomm splitType(int type, int key, Info info) throws MPIException {
    return derive(
        new Intracomm(),
        live -> {
          if (type != TYPE_SHARED && type != MPI.UNDEFINED) {
            throw new RmaException(ErrorClass.ARG, type + " is neither TYPE_SHARED nor UNDEFINED");
          }
          var _ = Info.orEmpty(info);
          return among("splitByHost", live, type, key, Communicator::splitByHost);
        });
  }

  /** Makes a communicator of some of these ranks. The others get a null handle. */
  public Intracomm create(Group group) throws MPIException {
    return derive(new Intracomm(), live -> live.create(Group.of(group)));
  }

  /**
   * As {@link #create}, but only the group's members need call it. The tag keeps apart calls that
   * threads make at the same time, and has nothing to do with the tags of messages.
   */
  public Intracomm createGroup(Group group, int tag) throws MPIException {
    return derive(new Intracomm(), live -> live.create(Group.of(group), tag));
  }

  /**
   * Lays the first ranks out on a grid, with the last coordinate varying fastest. Ranks for which
   * it has no place get a null handle. No rank is ever renumbered, whatever {@code reorder} says.
   */
  public CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
    Grid grid = Grid.of(dims, periods, this);
    return derive(
        new CartComm(grid),
        live -> {
          Profiling.runUnseen(() -> grid.checkSameOn(live));
          int color = ownRank < grid.places() ? 0 : MPI.UNDEFINED;
          return among("split", live, color, 0, Communicator::dup);
        });
  }

  /** Combines the items of the ranks up to and including each rank into its {@code recvBuf}. */
  public void scan(Object sendBuf, Object recvBuf, int count, Datatype type, Op op)
      throws MPIException {
    run(() -> reductions().scan(sendBuf, recvBuf, count, type, op).run());
  }

  /** Scans in place. */
  public void scan(Object buf, int count, Datatype type, Op op) throws MPIException {
    scan(buf, buf, count, type, op);
  }

  /** As {@code scan}, without each rank's own items. Rank 0's {@code recvBuf} stays as it is. */
  public void exScan(Object sendBuf, Object recvBuf, int count, Datatype type, Op op)
      throws MPIException {
    run(() -> reductions().exScan(sendBuf, recvBuf, count, type, op).run());
  }

  /** An {@code exScan} in place. */
  public void exScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    exScan(buf, buf, count, type, op);
  }

  /** Starts a {@code scan}. */
  public Request iScan(Buffer sendBuf, Buffer recvBuf, int count, Datatype type, Op op)
      throws MPIException {
    return started(() -> reductions().scan(sendBuf, recvBuf, count, type, op).start());
  }

  /** Starts a {@code scan} in place. */
  public Request iScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iScan(buf, buf, count, type, op);
  }

  /** Starts an {@code exScan}. */
  public Request iExScan(Buffer sendBuf, Buffer recvBuf, int count, Datatype type, Op op)
      throws MPIException {
    return started(() -> reductions().exScan(sendBuf, recvBuf, count, type, op).start());
  }

  /** Starts an {@code exScan} in place. */
  public Request iExScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iExScan(buf, buf, count, type, op);
  }

  /** Orders the ranks that take part by their keys, and splits those. */
  private static Optional<Communicator> among(
      String name, Communicator live, int color, int key, UnaryOperator<Communicator> split) {
    boolean takesPart = color != MPI.UNDEFINED;
    return Profiling.once(
        name,
        live,
        () -> {
          try (Communicator sorted = live.split(takesPart ? 0 : 1, key)) {
            return takesPart ? Optional.of(split.apply(sorted)) : Optional.empty();
          }
        },
        color,
        key);
  }
}
