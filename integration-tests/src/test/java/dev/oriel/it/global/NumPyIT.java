package dev.oriel.it.global;

import static dev.oriel.it.global.ArrayFixtures.at;
import static dev.oriel.it.global.ArrayFixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.global.Distribution;
import dev.oriel.global.GlobalDoubleArray;
import dev.oriel.global.GlobalLongArray;
import dev.oriel.it.process.Command;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NumPy reads what Oriel saves, and the reverse. Without Debian's python3-numpy this fails. */
@Tag("slow")
class NumPyIT {
  private static final String PYTHON = System.getProperty("oriel.python", "/usr/bin/python3");

  /** The last shape gives each rank several buffers' worth. */
  private static final long[][] SHAPES = {{}, {0, 4}, {11}, {5, 7}, {2, 3, 5, 2}, {701, 613}};

  /** Element k, by rows, is 3 k - 5: for the integers times 2^33, and for the others over 4. */
  private static final String PRELUDE =
      """
      import itertools, math, numpy
      shapes = %s
      def expected(shape, kind):
          counted = 3 * numpy.arange(math.prod(shape), dtype="i8") - 5
          return numpy.asarray((counted << 33 if kind == "i8" else counted / 4).reshape(shape))
      """
          .formatted(Arrays.deepToString(SHAPES));

  @TempDir Path folder;

  private String python(String script) {
    return Command.of(PYTHON, "-c", PRELUDE + script).in(folder).run().assertSuccess().out();
  }

  private static LongStream counted(long[] shape) {
    return LongStream.range(0, LongStream.of(shape).reduce(1, (a, b) -> a * b)).map(k -> 3 * k - 5);
  }

  private static long[] longs(long[] shape) {
    return counted(shape).map(k -> k << 33).toArray();
  }

  private static double[] doubles(long[] shape) {
    return counted(shape).mapToDouble(k -> k / 4.0).toArray();
  }

  private static Distribution withGhosts(long[] shape) {
    return Distribution.BLOCKS.withGhosts(LongStream.of(shape).map(length -> length % 2).toArray());
  }

  @Test
  void numPyReadsWhatOrielSaves() {
    Cluster.runLocal(
        3,
        world -> {
          for (int i = 0; i < SHAPES.length; i++) {
            long[] shape = SHAPES[i];
            try (var longs = GlobalLongArray.create(world, shape);
                var doubles = GlobalDoubleArray.create(world, withGhosts(shape), shape)) {
              if (world.rank() == 1) {
                longs.put(new long[shape.length], shape, longs(shape));
                doubles.put(new long[shape.length], shape, doubles(shape));
              }
              longs.save(folder.resolve(i + "i8.npy"));
              doubles.save(folder.resolve(i + "f8.npy"));
            }
          }
        });
    String script =
        """
        for (i, shape), kind in itertools.product(enumerate(shapes), ["i8", "f8"]):
            with open(f"{i}{kind}.npy", "rb") as file:
                assert numpy.lib.format.read_magic(file) == (1, 0)
            found = numpy.load(f"{i}{kind}.npy")
            assert found.dtype.str == "<" + kind and list(found.shape) == shape
            assert numpy.array_equal(found, expected(shape, kind))
            print("equal")
        """;
    assertThat(python(script).lines()).hasSize(2 * SHAPES.length);
  }

  @Test
  void orielReadsEveryVersionOrderAndByteOrderAndNamesOtherTypes() {
    python(
        """
        for (i, shape), kind, (form, (version, order, ends)) in itertools.product(
                enumerate(shapes), ["i8", "f8"], enumerate(itertools.product([1, 2, 3], "CF", "<>"))):
            with open(f"{i}-{form}{kind}.npy", "wb") as file:
                data = expected(shape, kind).astype(ends + kind, order=order)
                numpy.lib.format.write_array(file, data, (version, 0))
        numpy.save("single.npy", numpy.zeros(4, "<f4"))
        numpy.save("objects.npy", numpy.array([{}, 1], object))
        numpy.save("records.npy", numpy.zeros(4, [("x", "f8"), ("y", "f8")]))
        numpy.savez("archive.npz", numpy.zeros(4))
        with open("two.npy", "wb") as file:
            numpy.save(file, numpy.array([1.5, 2.5]))
            numpy.save(file, numpy.zeros(3))
        """);
    Cluster.runLocal(
        3,
        world -> {
          for (int i = 0; i < SHAPES.length; i++) {
            for (int form = 0; form < 12; form++) {
              checkLoads(world, i + "-" + form, SHAPES[i]);
            }
          }
          Consumer<String> load = name -> GlobalDoubleArray.load(world, folder.resolve(name));
          refused(ErrorClass.TYPE, "'<f4'", () -> load.accept("single.npy"));
          refused(ErrorClass.TYPE, "'<i8'", () -> load.accept("2-0i8.npy"));
          refused(ErrorClass.TYPE, "'|O'", () -> load.accept("objects.npy"));
          refused(ErrorClass.TYPE, "records", () -> load.accept("records.npy"));
          refused(ErrorClass.IO, ".npz", () -> load.accept("archive.npz"));
          try (var first = GlobalDoubleArray.load(world, folder.resolve("two.npy"))) {
            assertThat(first.get(at(0), first.shape())).containsExactly(1.5, 2.5);
          }
        });
  }

  private void checkLoads(Communicator world, String name, long[] shape) {
    try (var longs =
            GlobalLongArray.load(world, withGhosts(shape), folder.resolve(name + "i8.npy"));
        var doubles = GlobalDoubleArray.load(world, folder.resolve(name + "f8.npy"))) {
      if (world.rank() == 0) {
        long[] zero = new long[shape.length];
        assertThat(longs.shape()).isEqualTo(shape);
        assertThat(Arrays.mismatch(longs.get(zero, shape), longs(shape))).as(name).isEqualTo(-1);
        assertThat(Arrays.mismatch(doubles.get(zero, shape), doubles(shape)))
            .as(name)
            .isEqualTo(-1);
      }
    }
  }
}
