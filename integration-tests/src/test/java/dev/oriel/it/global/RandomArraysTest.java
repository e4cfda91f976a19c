package dev.oriel.it.global;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.global.Distribution;
import dev.oriel.global.GlobalArray;
import dev.oriel.global.GlobalDoubleArray;
import dev.oriel.global.GlobalLongArray;
import dev.oriel.it.conformance.Fabric;
import dev.oriel.it.conformance.OnEveryFabric;
import dev.oriel.runtime.Simulation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Random calls on arrays of random shapes give what a plain array does, on 1 to 7 ranks. */
class RandomArraysTest {
  private static final int MAX_RANKS = 7;
  private static final int ROUNDS = 4;

  @TempDir Path folder;

  @OnEveryFabric
  void arraysFollowAPlainOne(Fabric fabric) {
    Simulation.seeds(MAX_RANKS)
        .forEach(
            seed -> {
              System.out.println("oriel.seed=" + seed);
              fabric.run(
                  1 + (int) (seed % MAX_RANKS),
                  world -> {
                    var random = new SplittableRandom(seed + 1000L * fabric.name().hashCode());
                    new Trial<>(world, random, DOUBLES, folder.resolve("a.npy")).run();
                    new Trial<>(world, random, LONGS, folder.resolve("a.npy")).run();
                  });
            });
  }

  private interface Maker<A, S> {
    GlobalArray<A> make(Communicator ranks, Distribution distribution, S source);
  }

  /** The model holds small whole numbers, which both types hold exactly. */
  private record Kind<A>(
      Maker<A, long[]> create,
      Maker<A, Path> load,
      Function<long[], A> values,
      Function<A, MemorySegment> segment) {}

  private static final Kind<double[]> DOUBLES =
      new Kind<>(
          GlobalDoubleArray::create,
          GlobalDoubleArray::load,
          values -> LongStream.of(values).asDoubleStream().toArray(),
          MemorySegment::ofArray);
  private static final Kind<long[]> LONGS =
      new Kind<>(
          GlobalLongArray::create, GlobalLongArray::load, long[]::clone, MemorySegment::ofArray);

  /** All ranks draw the same numbers and keep the same model. Each makes only its own calls. */
  private static final class Trial<A> {
    private final Communicator world;
    private final SplittableRandom random;
    private final Kind<A> kind;
    private final Path file;
    private final long[] shape;
    private final long[] zero;
    private final long[] ghosts;
    private final int[] periodic;
    private final long[] model;
    private GlobalArray<A> array;

    Trial(Communicator world, SplittableRandom random, Kind<A> kind, Path file) {
      this.world = world;
      this.random = random;
      this.kind = kind;
      this.file = file;
      int dimensions = random.nextInt(1, 5);
      long longest = new long[] {60, 24, 9, 6}[dimensions - 1];
      shape = random.longs(dimensions, 1, longest).toArray();
      zero = new long[dimensions];
      ghosts = random.longs(dimensions, 0, dimensions < 3 ? 5 : 2).toArray();
      periodic = IntStream.range(0, dimensions).filter(_ -> random.nextBoolean()).toArray();
      model = new long[(int) LongStream.of(shape).reduce(1, (a, b) -> a * b)];
    }

    void run() {
      try (GlobalArray<A> made = kind.create.make(world, distribution(world.size()), shape)) {
        array = made;
        checkThatTheBlocksTile();
        for (int round = 0; round < ROUNDS; round++) {
          update(random.nextInt(world.size()), Op.REPLACE);
          array.sync();
          Op op = List.of(Op.SUM, Op.SUM, Op.MAX, Op.MIN).get(random.nextInt(4));
          for (int actor = 0; actor < 2 * world.size(); actor++) {
            update(actor / 2, op);
          }
          array.sync();
          read(new SplittableRandom(random.nextLong() + world.rank()));
          array.sync();
        }
        storeLocally();
        array.updateGhosts();
        checkLocalMemory();
        array.save(file);
      }
      int fewer = random.nextInt(world.size()) + 1;
      Distribution other = distribution(fewer);
      try (Communicator some = world.split(world.rank() < fewer ? 0 : 1, 0)) {
        if (world.rank() < fewer) {
          try (GlobalArray<A> loaded = kind.load.make(some, other, file)) {
            assertThat(loaded.shape()).isEqualTo(shape);
            assertThat(loaded.get(zero, shape)).isEqualTo(kind.values.apply(model));
          }
        }
      }
    }

    private Distribution distribution(int ranks) {
      int[] grid = new int[shape.length];
      Arrays.fill(grid, 1);
      for (int left = ranks, factor = 2; left > 1; factor++) {
        for (; left % factor == 0; left /= factor) {
          grid[random.nextInt(grid.length)] *= factor;
        }
      }
      Distribution blocks = Distribution.BLOCKS.withGhosts(ghosts).withPeriodic(periodic);
      return random.nextBoolean() ? blocks.withGrid(grid) : blocks;
    }

    private int place(long[] index) {
      long place = 0;
      for (int d = 0; d < shape.length; d++) {
        place = place * shape[d] + index[d];
      }
      return (int) place;
    }

    private A expected(List<long[]> indexes) {
      return kind.values.apply(indexes.stream().mapToLong(index -> model[place(index)]).toArray());
    }

    private long[][] patch(SplittableRandom dice) {
      long[][] patch = {zero.clone(), shape.clone()};
      for (int d = 0; d < shape.length; d++) {
        patch[0][d] = dice.nextBoolean() ? 0 : dice.nextLong(shape[d]);
        patch[1][d] = patch[0][d] + (dice.nextInt(20) == 0 ? 0 : 1);
        patch[1][d] = dice.nextBoolean() ? shape[d] : dice.nextLong(patch[1][d], shape[d] + 1);
      }
      return patch;
    }

    private List<long[]> points(SplittableRandom dice, int count) {
      return Stream.generate(() -> LongStream.of(shape).map(dice::nextLong).toArray())
          .limit(count)
          .toList();
    }

    private static long[] flat(List<long[]> indexes) {
      return indexes.stream().flatMapToLong(LongStream::of).toArray();
    }

    private void update(int actor, Op op) {
      int form = random.nextInt(7);
      long[][] patch = patch(random);
      List<long[]> indexes =
          form < 5
              ? ArrayFixtures.indexes(patch[0], patch[1])
              : points(random, form == 5 ? random.nextInt(40) : 1);
      long[] numbers = random.longs(indexes.size(), -1000, 1000).toArray();
      for (int i = 0; i < numbers.length; i++) {
        int place = place(indexes.get(i));
        model[place] =
            switch (op) {
              case SUM -> model[place] + numbers[i];
              case MAX -> Math.max(model[place], numbers[i]);
              case MIN -> Math.min(model[place], numbers[i]);
              default -> numbers[i];
            };
      }
      if (actor != world.rank()) {
        return;
      }
      A values = kind.values.apply(numbers);
      boolean puts = op == Op.REPLACE && form % 2 == 0;
      if (form == 6 && (op == Op.SUM || op == Op.REPLACE)) {
        updateOne(indexes.getFirst(), numbers[0], op);
      } else if (form >= 5) {
        array.scatter(flat(indexes), values, op);
      } else if (form == 4) {
        try (Arena confined = Arena.ofConfined()) {
          MemorySegment copy = confined.allocate(8L * numbers.length, 8);
          array.accumulate(patch[0], patch[1], copy.copyFrom(kind.segment.apply(values)), op);
        }
      } else if (form >= 2) {
        (puts
                ? array.rput(patch[0], patch[1], values)
                : array.raccumulate(patch[0], patch[1], values, op))
            .await();
      } else if (puts) {
        array.put(patch[0], patch[1], values);
      } else {
        array.accumulate(patch[0], patch[1], values, op);
      }
    }

    private void updateOne(long[] index, long number, Op op) {
      switch (array) {
        case GlobalDoubleArray doubles when op == Op.SUM ->
            doubles.fetchAndAdd(index, (double) number);
        case GlobalDoubleArray doubles -> doubles.put(index, (double) number);
        case GlobalLongArray longs when op == Op.SUM -> longs.fetchAndAdd(index, number);
        case GlobalLongArray longs -> longs.put(index, number);
      }
    }

    private void read(SplittableRandom dice) {
      assertThat(array.get(zero, shape)).isEqualTo(kind.values.apply(model));

      long[][] patch = patch(dice);
      List<long[]> indexes = ArrayFixtures.indexes(patch[0], patch[1]);
      A values = kind.values.apply(new long[indexes.size()]);
      Request request = array.rget(patch[0], patch[1], values);
      if (dice.nextBoolean()) {
        request.await();
      } else {
        request.future().join();
      }
      assertThat(values).isEqualTo(expected(indexes));

      List<long[]> points = points(dice, 20);
      A gathered = kind.values.apply(new long[points.size()]);
      array.gather(flat(points), gathered);
      assertThat(gathered).isEqualTo(expected(points));
      double one =
          switch (array) {
            case GlobalDoubleArray doubles -> doubles.get(points.getFirst());
            case GlobalLongArray longs -> (double) longs.get(points.getFirst());
          };
      assertThat(one).isEqualTo((double) model[place(points.getFirst())]);
    }

    private List<long[]> block(int rank) {
      return ArrayFixtures.indexes(array.from(rank), array.to(rank));
    }

    private void checkThatTheBlocksTile() {
      int[] owners = new int[model.length];
      for (int rank = 0; rank < world.size(); rank++) {
        for (long[] index : block(rank)) {
          owners[place(index)]++;
          assertThat(array.owner(index)).isEqualTo(rank);
        }
      }
      assertThat(owners).containsOnly(1);
    }

    private void storeLocally() {
      Arrays.setAll(model, place -> place % 3 == 0 ? place + 1 : model[place]);
      MemorySegment values = kind.segment.apply(kind.values.apply(model));
      for (long[] index : block(world.rank())) {
        if (place(index) % 3 == 0) {
          MemorySegment.copy(
              values, 8L * place(index), array.local(), 8 * array.localIndex(index), 8);
        }
      }
    }

    private void checkLocalMemory() {
      if (block(world.rank()).isEmpty()) {
        assertThat(array.local().byteSize()).isZero();
        return;
      }
      long[] from = array.from(world.rank());
      long[] to = array.to(world.rank());
      for (int d = 0; d < shape.length; d++) {
        from[d] -= ghosts[d];
        to[d] += ghosts[d];
        assertThat(array.localShape()[d]).isEqualTo(to[d] - from[d]);
      }
      long[] cells = ArrayFixtures.indexes(from, to).stream().mapToLong(this::standsFor).toArray();
      assertThat(array.local().mismatch(kind.segment.apply(kind.values.apply(cells))))
          .as("the first wrong byte of the block")
          .isEqualTo(-1);
    }

    private long standsFor(long[] index) {
      for (int d : periodic) {
        index[d] = Math.floorMod(index[d], shape[d]);
      }
      boolean inside =
          IntStream.range(0, shape.length).allMatch(d -> index[d] >= 0 && index[d] < shape[d]);
      return inside ? model[place(index)] : 0;
    }
  }
}
