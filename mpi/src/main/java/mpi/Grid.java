package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The shape of a {@link CartComm}, and the arithmetic between its ranks and its coordinates. */
final class Grid {
  final int[] dims;
  final boolean[] periods;

  private Grid(int[] dims, boolean[] periods) {
    this.dims = dims;
    this.periods = periods;
  }

  /** Returns a grid that a communicator's ranks can fill, or runs its handler. */
  static Grid of(int[] dims, boolean[] periods, Comm comm) throws MPIException {
    comm.call(comm::live);
    if (dims == null || periods == null || periods.length < dims.length) {
      throw comm.fail(
          new RmaException(
              ErrorClass.ARG,
              "the dimensions %s need a period each, not %s"
                  .formatted(Arrays.toString(dims), Arrays.toString(periods))));
    }
    var grid = new Grid(dims.clone(), Arrays.copyOf(periods, dims.length));
    if (Arrays.stream(dims).anyMatch(dim -> dim <= 0)) {
      throw comm.fail(
          new MPIException(MPI.ERR_DIMS, "ERR_DIMS: " + grid + " has a dimension below 1"));
    } else if (grid.places() > comm.size) {
      throw comm.fail(
          new MPIException(
              MPI.ERR_TOPOLOGY,
              "ERR_TOPOLOGY: %s has more places than the %d ranks".formatted(grid, comm.size)));
    }
    return grid;
  }

  /** Returns the product of the dimensions, or a lesser number that is also past any int. */
  long places() {
    return product(Arrays.stream(dims));
  }

  static long product(IntStream factors) {
    return factors.asLongStream().reduce(1, (all, one) -> Math.min(all * one, 1L << 31));
  }

  /** Fails on every rank if any has another grid. */
  void checkSameOn(Communicator ranks) {
    long own = toString().chars().asLongStream().reduce(0, (hash, c) -> hash * 1_000_003 + c);
    long[] all = ranks.allGather(own);
    for (int rank = 0; rank < all.length; rank++) {
      if (all[rank] != own) {
        throw new RmaException(
            ErrorClass.NOT_SAME,
            "rank %d has %s, but rank %d has another".formatted(ranks.rank(), this, rank));
      }
    }
  }

  int[] coordsOf(int rank) {
    if (rank < 0 || rank >= places()) {
      throw new RmaException(
          ErrorClass.RANK, "rank %d is not among the ranks 0 to %d".formatted(rank, places() - 1));
    }
    int[] coords = new int[dims.length];
    int rest = rank;
    for (int d = dims.length - 1; d >= 0; d--) {
      coords[d] = rest % dims[d];
      rest /= dims[d];
    }
    return coords;
  }

  int rankAt(int[] coords) {
    checkLength(Guarded.given(coords, ErrorClass.ARG, "list of coordinates").length);
    int rank = 0;
    for (int d = 0; d < dims.length; d++) {
      if (!reaches(d, coords[d])) {
        throw new RmaException(
            ErrorClass.ARG,
            "the coordinates %s lie outside %s".formatted(Arrays.toString(coords), this));
      }
      rank = rank * dims[d] + Math.floorMod(coords[d], dims[d]);
    }
    return rank;
  }

  /** Returns the rank so many steps along a dimension, or PROC_NULL past an edge. */
  int neighbour(int rank, int dimension, long steps) {
    if (dimension < 0 || dimension >= dims.length) {
      throw new RmaException(ErrorClass.ARG, "%s has no dimension %d".formatted(this, dimension));
    }
    int[] coords = coordsOf(rank);
    long moved = coords[dimension] + steps;
    coords[dimension] = Math.floorMod(moved, dims[dimension]);
    return reaches(dimension, moved) ? rankAt(coords) : MPI.PROC_NULL;
  }

  /** Returns the grid of the dimensions that are kept. */
  Grid slice(boolean[] kept) {
    checkLength(Guarded.given(kept, ErrorClass.ARG, "list of dimensions to keep").length);
    int[] which = IntStream.range(0, dims.length).filter(d -> kept[d]).toArray();
    var slice = new Grid(new int[which.length], new boolean[which.length]);
    for (int i = 0; i < which.length; i++) {
      slice.dims[i] = dims[which[i]];
      slice.periods[i] = periods[which[i]];
    }
    return slice;
  }

  /** Returns the lowest rank of the slice in which a rank lies. */
  int cornerOf(int rank, boolean[] kept) {
    int[] coords = coordsOf(rank);
    Arrays.setAll(coords, d -> kept[d] ? 0 : coords[d]);
    return rankAt(coords);
  }

  /** Splits a number into factors that do not rise, with the earlier ones as small as can be. */
  static int[] factors(int number, int count) {
    int[] divisors =
        IntStream.rangeClosed(1, (int) Math.sqrt(number))
            .filter(d -> number % d == 0)
            .flatMap(d -> IntStream.of(d, number / d))
            .distinct()
            .sorted()
            .toArray();
    int[] factors = new int[count];
    var _ = fill(factors, 0, number, divisors);
    return factors;
  }

  private static boolean fill(int[] factors, int from, int rest, int[] divisors) {
    if (rest == 1 || from == factors.length) {
      Arrays.fill(factors, from, factors.length, 1);
      return rest == 1;
    }
    int most = from == 0 ? rest : factors[from - 1];
    for (int i = 1; i < divisors.length && divisors[i] <= most; i++) {
      factors[from] = divisors[i];
      if (rest % divisors[i] == 0
          && Math.pow(divisors[i], factors.length - from) >= rest
          && fill(factors, from + 1, rest / divisors[i], divisors)) {
        return true;
      }
    }
    return false;
  }

  private boolean reaches(int dimension, long coord) {
    return periods[dimension] || (coord >= 0 && coord < dims[dimension]);
  }

  private void checkLength(int length) {
    if (length < dims.length) {
      throw new RmaException(
          ErrorClass.ARG, "%s needs %d entries, not %d".formatted(this, dims.length, length));
    }
  }

  @Override
  public String toString() {
    return "the grid " + Arrays.toString(dims) + " with the periods " + Arrays.toString(periods);
  }
}
