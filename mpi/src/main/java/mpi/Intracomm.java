package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A communicator from which others can be made. The calls that make one are collective. */
public final class Intracomm extends Comm {
  Intracomm() {}

  @Override
  public Intracomm dup() throws MPIException {
    return (Intracomm) super.dup();
  }

  /**
   * Makes one communicator for each color, ordered by key and then by rank here. Returns the
   * caller's, or a null handle for the color {@link MPI#UNDEFINED}.
   */
  public Intracomm split(int color, int key) throws MPIException {
    return derive(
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
    return derive(live -> live.create(Group.of(group)));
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
