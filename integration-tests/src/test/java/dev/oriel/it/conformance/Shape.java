package dev.oriel.it.conformance;

import dev.oriel.Datatype;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A datatype beside its naive model: the offset of every byte in list order, and the bounds that
 * {@code resized} has marked.
 */
record Shape(
    String recipe,
    Datatype type,
    List<Long> bytes,
    int alignment,
    List<Long> lowMarks,
    List<Long> highMarks) {
  private record Item(Shape shape, long offset) {}

  static Shape of(Scalar scalar) {
    boolean pair = scalar.family() == Scalar.Family.PAIR;
    LongStream bytes =
        pair
            ? LongStream.concat(
                LongStream.range(0, scalar.width()),
                LongStream.range(scalar.second(), scalar.second() + 4L))
            : LongStream.range(0, scalar.extent());
    return new Shape(
        scalar.type().toString(),
        scalar.type(),
        bytes.boxed().toList(),
        pair ? scalar.second() : scalar.width(),
        List.of(),
        List.of());
  }

  long trueLow() {
    return bytes.isEmpty() ? 0 : Collections.min(bytes);
  }

  long trueHigh() {
    return bytes.isEmpty() ? 0 : Collections.max(bytes) + 1;
  }

  long lowerBound() {
    return lowMarks.isEmpty() ? trueLow() : Collections.min(lowMarks);
  }

  long extent() {
    return lowMarks.isEmpty()
        ? Math.ceilDiv(trueHigh() - trueLow(), alignment) * alignment
        : Collections.max(highMarks) - lowerBound();
  }

  boolean overlaps() {
    return new HashSet<>(bytes).size() < bytes.size();
  }

  /** Nests {@code depth} constructors, chosen at random, around the leaves. */
  static Shape random(SplittableRandom random, int depth, Supplier<Shape> leaves) {
    if (depth == 0) {
      return leaves.get();
    }
    Shape old = random(random, depth - 1, leaves);
    long unit = old.extent();
    int count = random.nextInt(10) == 0 ? 0 : random.nextInt(1, 4);
    long length = random.nextInt(10) == 0 ? 0 : random.nextInt(1, 4);
    long step = random.nextInt(-5, 6);
    long byteStep = step * unit + random.nextInt(4);
    long[] lengths = random.longs(count, 0, 3).toArray();
    long[] same = LongStream.generate(() -> length).limit(count).toArray();
    long[] offsets = random.longs(count, -6, 7).toArray();
    long[] scaled = Arrays.stream(offsets).map(offset -> offset * unit).toArray();
    long[] skewed = Arrays.stream(scaled).map(offset -> offset + random.nextInt(4)).toArray();
    Datatype type = old.type;
    return switch (random.nextInt(10)) {
      case 0 -> old.blocks("contiguous", type.contiguous(count), new long[] {count}, new long[1]);
      case 1 ->
          old.blocks("vector", type.vector(count, length, step), same, steps(count, step * unit));
      case 2 ->
          old.blocks(
              "hvector", type.hvector(count, length, byteStep), same, steps(count, byteStep));
      case 3 -> old.blocks("indexed", type.indexed(lengths, offsets), lengths, scaled);
      case 4 -> old.blocks("hindexed", type.hindexed(lengths, skewed), lengths, skewed);
      case 5 -> old.blocks("indexedBlock", type.indexedBlock(length, offsets), same, scaled);
      case 6 -> old.blocks("hindexedBlock", type.hindexedBlock(length, skewed), same, skewed);
      case 7 ->
          struct(
              Stream.generate(() -> random(random, depth - 1, leaves)).limit(count).toList(),
              lengths,
              skewed);
      case 8 -> old.subarray(random);
      default ->
          old.marked(
              old.recipe + ".resized", type.resized(step, unit + length), step, unit + length);
    };
  }

  private static long[] steps(int count, long step) {
    return LongStream.range(0, count).map(i -> i * step).toArray();
  }

  private Shape blocks(String name, Datatype derived, long[] lengths, long[] offsets) {
    return blocks(
        recipe + "." + name, derived, Collections.nCopies(lengths.length, this), lengths, offsets);
  }

  private static Shape blocks(
      String name, Datatype derived, List<Shape> shapes, long[] lengths, long[] offsets) {
    var items = new ArrayList<Item>();
    for (int block = 0; block < lengths.length; block++) {
      for (int i = 0; i < lengths[block]; i++) {
        items.add(new Item(shapes.get(block), offsets[block] + i * shapes.get(block).extent()));
      }
    }
    return join(name + Arrays.toString(lengths) + Arrays.toString(offsets), derived, items);
  }

  private static Shape struct(List<Shape> shapes, long[] lengths, long[] offsets) {
    Datatype derived =
        Datatype.struct(
            lengths, offsets, shapes.stream().map(Shape::type).toArray(Datatype[]::new));
    return blocks(
        "struct" + shapes.stream().map(Shape::recipe).toList(), derived, shapes, lengths, offsets);
  }

  private Shape subarray(SplittableRandom random) {
    long[] sizes = random.longs(random.nextInt(1, 4), 1, 4).toArray();
    long[] starts = Arrays.stream(sizes).map(random::nextLong).toArray();
    long[] box = new long[sizes.length];
    Arrays.setAll(box, d -> 1 + random.nextLong(sizes[d] - starts[d]));
    Datatype.Order order = random.nextBoolean() ? Datatype.Order.C : Datatype.Order.FORTRAN;
    long cells = Arrays.stream(sizes).reduce(1, Math::multiplyExact);
    var items = new ArrayList<Item>();
    for (long cell = 0; cell < cells; cell++) {
      boolean inside = true;
      long rest = cell;
      for (int i = 0; i < sizes.length; i++) {
        int d = order == Datatype.Order.FORTRAN ? i : sizes.length - 1 - i;
        inside &= rest % sizes[d] >= starts[d] && rest % sizes[d] < starts[d] + box[d];
        rest /= sizes[d];
      }
      if (inside) {
        items.add(new Item(this, cell * extent()));
      }
    }
    String name =
        recipe + ".subarray" + Arrays.deepToString(new Object[] {sizes, box, starts, order});
    return join(name, type, items)
        .marked(name, type.subarray(sizes, box, starts, order), 0, cells * extent());
  }

  private Shape marked(String name, Datatype derived, long low, long extent) {
    return new Shape(
        name + "(" + low + ", " + extent + ")",
        derived,
        bytes,
        alignment,
        List.of(low),
        List.of(low + extent));
  }

  private static Shape join(String name, Datatype derived, List<Item> items) {
    int alignment =
        items.stream()
            .filter(item -> !item.shape.bytes.isEmpty())
            .mapToInt(item -> item.shape.alignment)
            .max()
            .orElse(1);
    return new Shape(
        name,
        derived,
        shifted(items, Shape::bytes),
        alignment,
        shifted(items, Shape::lowMarks),
        shifted(items, Shape::highMarks));
  }

  private static List<Long> shifted(List<Item> items, Function<Shape, List<Long>> offsets) {
    return items.stream()
        .flatMap(item -> offsets.apply(item.shape).stream().map(offset -> offset + item.offset))
        .toList();
  }
}
