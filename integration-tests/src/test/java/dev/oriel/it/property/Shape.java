package dev.oriel.it.property;

import dev.oriel.Datatype;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A datatype beside the model's view of it: the offset of each of its bytes, none of them twice.
 * The offsets never come from Oriel.
 */
final class Shape {
  final Datatype type;
  final int[] offsets;
  final int low;
  final int high;

  /** Whether it is consecutive elements from offset 0, so that a call needs no datatype. */
  final boolean plain;

  private final String text;

  private Shape(Datatype type, String text, int[] offsets, boolean plain) {
    this.type = type;
    this.text = text;
    this.offsets = offsets;
    this.plain = plain;
    int least = offsets.length == 0 ? 0 : offsets[0];
    int end = least;
    for (int offset : offsets) {
      least = Math.min(least, offset);
      end = Math.max(end, offset + 1);
    }
    low = least;
    high = end;
  }

  static Shape plain(Element element, int count) {
    int[] one = IntStream.range(0, element.size).map(element::offsetOf).toArray();
    int[] offsets = copies(one, IntStream.range(0, count).toArray(), element.extent);
    return new Shape(element.type.contiguous(count), count + " " + element, offsets, true);
  }

  /** Returns {@code count} elements, each a whole number of extents from offset 0. */
  static Shape random(Dice dice, Element element, int count) {
    return count == 0 || dice.oneIn(3) ? plain(element, count) : derived(dice, element, count, 2);
  }

  /** Returns a struct of different types with {@code size} bytes, which only put and get allow. */
  static Shape mixed(Dice dice, int size) {
    Blocks blocks = Blocks.random(dice, size);
    long[] lengths = new long[blocks.lengths.length];
    Datatype[] types = new Datatype[lengths.length];
    for (int i = 0; i < lengths.length; i++) {
      long bytes = blocks.lengths[i];
      Element element =
          bytes % 4 == 0 ? Element.FLOAT : bytes % 2 == 0 ? Element.SHORT : Element.INT8;
      lengths[i] = bytes / element.size;
      types[i] = element.type;
    }
    return new Shape(
        Datatype.struct(lengths, blocks.starts, types),
        "struct(bytes " + blocks + ")",
        blocks.places(),
        false);
  }

  Shape shifted(int by) {
    return by == 0
        ? this
        : new Shape(
            type.hindexedBlock(1, new long[] {by}),
            "%s%+d".formatted(text, by),
            copies(offsets, new int[] {by}, 1),
            false);
  }

  byte[] gather(byte[] memory, int base) {
    byte[] packed = new byte[offsets.length];
    for (int i = 0; i < packed.length; i++) {
      packed[i] = memory[base + offsets[i]];
    }
    return packed;
  }

  void scatter(byte[] packed, byte[] memory, int base) {
    for (int i = 0; i < packed.length; i++) {
      memory[base + offsets[i]] = packed[i];
    }
  }

  private static Shape derived(Dice dice, Element element, int count, int depth) {
    int each = depth == 0 ? 1 : dice.divisorOf(count);
    if (each == 1) {
      var item = new Shape(element.type, element.name(), plain(element, 1).offsets, false);
      return item.arranged(dice, element.extent, count);
    }
    Shape inner = derived(dice, element, each, depth - 1);
    int extent = Math.ceilDiv(inner.high - inner.low, element.extent) * element.extent;
    return inner
        .derive(inner.type.resized(inner.low, extent), "resized(" + extent + ")", new int[1], 0)
        .arranged(dice, extent, count / each);
  }

  /** Returns {@code count} of this shape, whose type has that extent, by some constructor. */
  private Shape arranged(Dice dice, int extent, int count) {
    int length = dice.divisorOf(count);
    int rows = count / length;
    int stride = length + dice.between(0, 2);
    return switch (dice.between(0, 3)) {
      case 0 -> vector(dice, extent, rows, length, dice.oneIn(3) ? -stride : stride);
      case 1 -> subarray(dice, extent, rows, length, stride);
      case 2 -> indexed(dice, extent, Blocks.random(dice, count));
      default -> indexedBlock(dice, extent, rows, length, stride);
    };
  }

  private Shape vector(Dice dice, int extent, int rows, int length, int stride) {
    return derive(
        dice.oneIn(2)
            ? type.vector(rows, length, stride)
            : type.hvector(rows, length, (long) stride * extent),
        "vector(%d, %d, %d)".formatted(rows, length, stride),
        IntStream.range(0, rows * length).map(i -> i / length * stride + i % length).toArray(),
        extent);
  }

  private Shape subarray(Dice dice, int extent, int rows, int length, int stride) {
    int row = dice.between(0, 2);
    int column = dice.between(0, stride - length);
    boolean c = dice.oneIn(2);
    return derive(
        type.subarray(
            pair(rows + 2, stride, c),
            pair(rows, length, c),
            pair(row, column, c),
            c ? Datatype.Order.C : Datatype.Order.FORTRAN),
        "subarray(%dx%d at %d,%d in rows of %d)".formatted(rows, length, row, column, stride),
        IntStream.range(0, rows * length)
            .map(i -> (row + i / length) * stride + column + i % length)
            .toArray(),
        extent);
  }

  private Shape indexed(Dice dice, int extent, Blocks blocks) {
    Datatype[] types = new Datatype[blocks.lengths.length];
    Arrays.fill(types, type);
    return derive(
        switch (dice.between(0, 2)) {
          case 0 -> type.indexed(blocks.lengths, blocks.starts);
          case 1 -> type.hindexed(blocks.lengths, blocks.startsBytes(extent));
          default -> Datatype.struct(blocks.lengths, blocks.startsBytes(extent), types);
        },
        "indexed(" + blocks + ")",
        blocks.places(),
        extent);
  }

  private Shape indexedBlock(Dice dice, int extent, int rows, int length, int stride) {
    long[] lengths = new long[rows];
    Arrays.fill(lengths, length);
    var blocks =
        new Blocks(
            lengths, dice.shuffled(rows).stream().mapToLong(i -> (long) i * stride).toArray());
    return derive(
        dice.oneIn(2)
            ? type.indexedBlock(length, blocks.starts)
            : type.hindexedBlock(length, blocks.startsBytes(extent)),
        "indexedBlock(" + blocks + ")",
        blocks.places(),
        extent);
  }

  /** Returns this shape at each of the places, which are counted in extents. */
  private Shape derive(Datatype derived, String constructor, int[] places, int extent) {
    return new Shape(derived, text + "." + constructor, copies(offsets, places, extent), false);
  }

  private static int[] copies(int[] offsets, int[] places, int extent) {
    int[] all = new int[places.length * offsets.length];
    int next = 0;
    for (int place : places) {
      for (int offset : offsets) {
        all[next++] = place * extent + offset;
      }
    }
    return all;
  }

  private static long[] pair(long slow, long fast, boolean c) {
    return c ? new long[] {slow, fast} : new long[] {fast, slow};
  }

  @Override
  public String toString() {
    return text;
  }

  private static final class Blocks {
    final long[] lengths;
    final long[] starts;

    Blocks(long[] lengths, long[] starts) {
      this.lengths = lengths;
      this.starts = starts;
    }

    /** Returns blocks that hold {@code count} items in any order, and an empty one. */
    static Blocks random(Dice dice, int count) {
      int[] cuts = dice.cuts(0, count, dice.between(1, 5));
      var blocks = new Blocks(new long[cuts.length], new long[cuts.length]);
      List<Integer> order = dice.shuffled(cuts.length);
      int gaps = dice.between(-3, 1);
      for (int i = 0; i + 1 < cuts.length; i++) {
        gaps += dice.between(0, 2);
        blocks.lengths[order.get(i)] = (long) cuts[i + 1] - cuts[i];
        blocks.starts[order.get(i)] = (long) cuts[i] + gaps;
      }
      return blocks;
    }

    long[] startsBytes(int extent) {
      return Arrays.stream(starts).map(start -> start * extent).toArray();
    }

    int[] places() {
      return IntStream.range(0, lengths.length)
          .flatMap(i -> IntStream.range((int) starts[i], (int) (starts[i] + lengths[i])))
          .toArray();
    }

    @Override
    public String toString() {
      return lengths.length > 8
          ? lengths.length + " shuffled blocks of " + lengths[0]
          : Arrays.toString(lengths) + " at " + Arrays.toString(starts);
    }
  }
}
