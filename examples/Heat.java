// Lets heat spread over a plate, and draws it. Each rank owns a strip of rows, and before every
// step puts its edge rows into its neighbours' halos. With post and start, only neighbours wait for
// each other.
//
//   ./oriel run -n 4 examples/Heat.java

import static dev.oriel.Communicator.PROC_NULL;

import dev.oriel.*;
import java.awt.image.BufferedImage;
import javax.imageio.ImageIO;

static final int WIDTH = 384;
static final int HEIGHT = 256;
static final int STEPS = 300;
static final int ROW_BYTES = WIDTH * Double.BYTES;

// The two rows of a rank's halo.
static final int ABOVE = 0;
static final int BELOW = 1;

void main() throws IOException {
  try (Cluster cluster = Cluster.join()) {
    Communicator world = cluster.world();
    if (world.size() > HEIGHT) {
      throw new IllegalArgumentException("the plate has rows for " + HEIGHT + " ranks at most");
    }
    int first = HEIGHT * world.rank() / world.size();
    int end = HEIGHT * (world.rank() + 1) / world.size();
    double[][] strip = simulate(world, initialRows(first, end));

    // Displacements count in rows, and only rank 0 has a part.
    try (Window all = world.allocateWindow(world.rank() == 0 ? HEIGHT * ROW_BYTES : 0, ROW_BYTES)) {
      all.fence();
      for (int y = first; y < end; y++) {
        all.put(0, y, strip[y - first]);
      }
      all.fence();
      if (world.rank() == 0) {
        double[][] plate = new double[HEIGHT][];
        Arrays.setAll(plate, y -> row(all, y));
        check(plate);
        IO.println("ok: " + STEPS + " steps match a run on one thread; see " + draw(plate));
      }
    }
  }
}

double[][] simulate(Communicator world, double[][] strip) {
  // A put to PROC_NULL does nothing, so the halos at the plate's rim stay cold.
  int up = world.rank() > 0 ? world.rank() - 1 : PROC_NULL;
  int down = world.rank() < world.size() - 1 ? world.rank() + 1 : PROC_NULL;
  Group neighbours =
      world.group().include(IntStream.of(up, down).filter(rank -> rank != PROC_NULL).toArray());
  try (Window halo = world.allocateWindow(2 * ROW_BYTES, ROW_BYTES)) {
    for (int i = 0; i < STEPS; i++) {
      halo.post(neighbours);
      try (Epoch _ = halo.start(neighbours)) {
        halo.put(up, BELOW, strip[0]);
        halo.put(down, ABOVE, strip[strip.length - 1]);
      }
      halo.await();
      strip = step(row(halo, ABOVE), strip, row(halo, BELOW));
    }
  }
  return strip;
}

double[] row(Window window, long index) {
  return window.memory().asSlice(index * ROW_BYTES, ROW_BYTES).toArray(ValueLayout.JAVA_DOUBLE);
}

/** A hot ring and a hot disc, which lie across the strips. */
double[][] initialRows(int first, int end) {
  double[][] rows = new double[end - first][WIDTH];
  for (int y = first; y < end; y++) {
    for (int x = 0; x < WIDTH; x++) {
      boolean ring = Math.abs(Math.hypot(x - 135, y - 128) - 75) < 14;
      boolean disc = Math.hypot(x - 295, y - 100) < 38;
      rows[y - first][x] = ring || disc ? 1 : 0;
    }
  }
  return rows;
}

/** Each cell becomes the mean of itself and the four beside it. */
double[][] step(double[] above, double[][] rows, double[] below) {
  double[][] next = new double[rows.length][WIDTH];
  for (int y = 0; y < rows.length; y++) {
    double[] north = y > 0 ? rows[y - 1] : above;
    double[] south = y < rows.length - 1 ? rows[y + 1] : below;
    for (int x = 1; x < WIDTH - 1; x++) {
      next[y][x] = (rows[y][x - 1] + rows[y][x] + rows[y][x + 1] + north[x] + south[x]) / 5;
    }
  }
  return next;
}

/** The same sums in the same order give the same bits, however the plate was cut. */
void check(double[][] plate) {
  double[] cold = new double[WIDTH];
  double[][] expected = initialRows(0, HEIGHT);
  for (int i = 0; i < STEPS; i++) {
    expected = step(cold, expected, cold);
  }
  if (!Arrays.deepEquals(plate, expected)) {
    throw new IllegalStateException("the plate differs from a run on one thread");
  }
}

/** From black through red and yellow to white. */
Path draw(double[][] plate) throws IOException {
  var image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      double heat = 3 * plate[y][x];
      image.setRGB(x, y, channel(heat) << 16 | channel(heat - 1) << 8 | channel(heat - 2));
    }
  }
  // A new file with a random name: in a shared folder, a fixed name may be somebody else's.
  Path file = Files.createTempFile("heat-", ".png");
  try (OutputStream out = Files.newOutputStream(file)) {
    ImageIO.write(image, "png", out);
  }
  return file;
}

int channel(double level) {
  return Math.clamp(Math.round(255 * level), 0, 255);
}
