package mpi;

import dev.oriel.ErrorClass;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** A communicator whose ranks lie on a grid: see {@link Intracomm#createCart}. */
public final class CartComm extends Intracomm {
  private final Grid grid;

  CartComm(Grid grid) {
    this.grid = grid;
  }

  @Override
  public CartComm dup() throws MPIException {
    return (CartComm) super.dup();
  }

  @Override
  public CartComm dupWithInfo(Info info) throws MPIException {
    return (CartComm) super.dupWithInfo(info);
  }

  @Override
  public CartComm iDup() throws MPIException {
    return (CartComm) super.iDup();
  }

  @Override
  public CartComm clone() {
    return (CartComm) super.clone();
  }

  /**
   * Replaces the zeros among some dimensions so that the grid has {@code ranks} places. The new
   * dimensions do not rise, and the greatest is as small as can be.
   */
  public static void createDims(int ranks, int[] dims) throws MPIException {
    int[] given = MPI.COMM_WORLD.call(() -> given(dims, ErrorClass.ARG, "list of dimensions"));
    int[] open = IntStream.range(0, given.length).filter(d -> given[d] == 0).toArray();
    long fixed = Grid.product(Arrays.stream(given).filter(dim -> dim > 0));
    if (ranks <= 0
        || Arrays.stream(given).anyMatch(dim -> dim < 0)
        || (open.length == 0 ? ranks != fixed : ranks % fixed != 0)) {
      throw MPI.COMM_WORLD.fail(
          new MPIException(
              MPI.ERR_DIMS,
              "ERR_DIMS: no grid of %d ranks has the dimensions %s"
                  .formatted(ranks, Arrays.toString(given))));
    }
    int[] factors = Grid.factors((int) (ranks / fixed), open.length);
    for (int i = 0; i < open.length; i++) {
      given[open[i]] = factors[i];
    }
  }

  /** Returns the grid's shape, and the caller's place in it. */
  public CartParms getTopo() throws MPIException {
    return new CartParms(grid, getCoords(ownRank));
  }

  /** Returns a rank's coordinates. */
  public int[] getCoords(int rank) throws MPIException {
    return call(() -> liveGrid().coordsOf(rank));
  }

  /** Returns the rank at some coordinates, which wrap round in the periodic dimensions. */
  public int getRank(int[] coords) throws MPIException {
    return call(() -> liveGrid().rankAt(coords));
  }

  /** Returns the caller's partners when all ranks send so many steps along a dimension. */
  public ShiftParms shift(int dimension, int steps) throws MPIException {
    return call(
        () ->
            new ShiftParms(
                liveGrid().neighbour(ownRank, dimension, -(long) steps),
                grid.neighbour(ownRank, dimension, steps)));
  }

  /** Cuts the grid into grids of the dimensions that are kept, and returns the caller's. */
  public CartComm sub(boolean[] kept) throws MPIException {
    return derive(
        new CartComm(call(() -> liveGrid().slice(kept))),
        live -> Optional.of(live.split(grid.cornerOf(ownRank, kept), 0)));
  }

  /** Returns the rank that the caller would have in another grid, or {@link MPI#UNDEFINED}. */
  public int map(int[] dims, boolean[] periods) throws MPIException {
    return ownRank < Grid.of(dims, periods, this).places() ? ownRank : MPI.UNDEFINED;
  }

  @Override
  Comm blank() {
    return new CartComm(grid);
  }

  private Grid liveGrid() {
    var _ = live();
    return grid;
  }
}
