package mpi;

/** The shape of a {@link CartComm}, and one rank's place in it. */
public final class CartParms {
  private final Grid grid;
  private final int[] coords;

  CartParms(Grid grid, int[] coords) {
    this.grid = grid;
    this.coords = coords;
  }

  /** Returns the number of dimensions. */
  public int getDimCount() {
    return coords.length;
  }

  /** Returns the number of ranks along a dimension. */
  public int getDim(int dimension) {
    return grid.dims[dimension];
  }

  /** Returns whether a dimension wraps round. */
  public boolean getPeriod(int dimension) {
    return grid.periods[dimension];
  }

  /** Returns the rank's coordinate in a dimension. */
  public int getCoord(int dimension) {
    return coords[dimension];
  }
}
