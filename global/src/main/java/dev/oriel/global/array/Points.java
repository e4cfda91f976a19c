package dev.oriel.global.array;

import static dev.oriel.global.support.Arguments.given;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.WindowAccess;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The calls on elements that are named one by one. A value is the bits of its type. */
public final class Points {
  private final WindowAccess window;
  private final Grid grid;
  private final ArrayType type;

  public Points(ArrayAccess array) {
    window = array.window();
    grid = array.grid();
    type = array.type();
  }

  public long fetchAndOp(long[] index, long bits, Op op) {
    Grid.Block block = grid.blockOf(index);
    long place = block.placeOf(index, 0);
    return type == ArrayType.LONG
        ? window.fetchAndOp(block.rank(), place, bits, op)
        : Double.doubleToRawLongBits(
            window.fetchAndOpDouble(block.rank(), place, Double.longBitsToDouble(bits), op));
  }

  public void gather(long[] indexes, MemorySegment values) {
    check(indexes, values);
    forEach(
        indexes,
        values,
        (rank, place, at) -> window.get(rank, place, values.asSlice(at, Long.BYTES)));
  }

  public void scatter(long[] indexes, MemorySegment values, Op op) {
    check(indexes, values);
    forEach(
        indexes,
        values,
        (rank, place, at) -> {
          if (type == ArrayType.LONG) {
            window.accumulateLong(rank, place, values.get(ValueLayout.JAVA_LONG, at), op);
          } else {
            window.accumulateDouble(rank, place, values.get(ValueLayout.JAVA_DOUBLE, at), op);
          }
        });
  }

  /** Checks every index first, so that a bad one changes nothing. */
  private void check(long[] indexes, MemorySegment values) {
    int dimensions = grid.shape.length;
    int numbers = given(indexes, "list of indexes").length;
    int count = numbers / Math.max(1, dimensions);
    if (count * dimensions != numbers) {
      throw new RmaException(
          ErrorClass.ARG,
          "%d numbers are not whole indexes of %d dimensions".formatted(numbers, dimensions));
    }
    for (int i = 0; i < count; i++) {
      var _ = grid.blockOf(indexes, i * dimensions);
    }
    ArrayChecks.values(values, count);
  }

  private interface Step {
    void issue(int rank, long place, long valueOffset);
  }

  private void forEach(long[] indexes, MemorySegment values, Step step) {
    var owners = new Owners(window);
    owners.run(
        () -> {
          int at = 0;
          for (long offset = 0; offset < values.byteSize(); offset += Long.BYTES) {
            Grid.Block block = grid.blockOf(indexes, at);
            long place = block.placeOf(indexes, at);
            long valueOffset = offset;
            owners.issue(block.rank(), () -> step.issue(block.rank(), place, valueOffset));
            at += grid.shape.length;
          }
        });
  }
}
