// Multiplies two matrices that are spread over the ranks. Each rank draws tiles of the product from
// a shared counter, gets the rows and columns that they need, and puts the result where it belongs.
//
//   ./oriel run -n 4 examples/MatrixProduct.java [PRODUCT.npy]

import dev.oriel.*;
import dev.oriel.global.*;

static final int N = 300;
static final int TILE = 64;
static final int TILES_ACROSS = Math.ceilDiv(N, TILE);

void main(String[] arguments) {
  try (Cluster cluster = Cluster.join()) {
    Communicator world = cluster.world();
    try (var a = GlobalDoubleArray.create(world, N, N);
        var b = GlobalDoubleArray.create(world, N, N);
        var c = GlobalDoubleArray.create(world, N, N);
        var counter = GlobalLongArray.create(world, 1)) {
      fill(a, world.rank(), (i, k) -> i + k);
      fill(b, world.rank(), (k, j) -> k - j);

      long[] next = {0};
      long tile;
      while ((tile = counter.fetchAndAdd(next, 1)) < (long) TILES_ACROSS * TILES_ACROSS) {
        multiply(a, b, c, tile / TILES_ACROSS * TILE, tile % TILES_ACROSS * TILE);
      }
      c.sync();

      if (arguments.length > 0) {
        c.save(Path.of(arguments[0]));
      }
      if (world.rank() == 0) {
        check(c);
        IO.println(
            "ok: multiplied two %d by %d matrices on %d ranks".formatted(N, N, world.size()));
      }
    }
  }
}

/** Every rank stores its own block. */
void fill(GlobalDoubleArray matrix, int rank, LongBinaryOperator value) {
  long[] from = matrix.from(rank);
  long[] to = matrix.to(rank);
  MemorySegment block = matrix.local();
  for (long i = from[0]; i < to[0]; i++) {
    for (long j = from[1]; j < to[1]; j++) {
      block.setAtIndex(
          ValueLayout.JAVA_DOUBLE, matrix.localIndex(i, j), (double) value.applyAsLong(i, j));
    }
  }
  matrix.sync();
}

void multiply(GlobalDoubleArray a, GlobalDoubleArray b, GlobalDoubleArray c, long top, long left) {
  int height = (int) Math.min(TILE, N - top);
  int width = (int) Math.min(TILE, N - left);
  double[] rows = new double[height * N];
  double[] columns = new double[N * width];
  Request.awaitAll(
      a.rget(new long[] {top, 0}, new long[] {top + height, N}, rows),
      b.rget(new long[] {0, left}, new long[] {N, left + width}, columns));

  double[] product = new double[height * width];
  for (int i = 0; i < height; i++) {
    for (int k = 0; k < N; k++) {
      for (int j = 0; j < width; j++) {
        product[i * width + j] += rows[i * N + k] * columns[k * width + j];
      }
    }
  }
  c.put(new long[] {top, left}, new long[] {top + height, left + width}, product);
}

/** The sum of (i + k)(k - j) over k has a closed form, and doubles hold it exactly. */
void check(GlobalDoubleArray c) {
  double[] all = c.get(new long[] {0, 0}, c.shape());
  double sum = N * (N - 1.0) / 2;
  double squares = sum * (2 * N - 1) / 3;
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < N; j++) {
      if (all[i * N + j] != squares + (i - j) * sum - (double) N * i * j) {
        throw new IllegalStateException("element %d, %d is wrong".formatted(i, j));
      }
    }
  }
}
