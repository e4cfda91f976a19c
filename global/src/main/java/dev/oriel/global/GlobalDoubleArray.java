package dev.oriel.global;

import dev.oriel.Client;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.global.array.ArrayAccess;
import dev.oriel.global.array.ArrayStore;
import dev.oriel.global.array.ArrayType;
import dev.oriel.global.array.NpyLoader;
import dev.oriel.global.array.PublishedArray;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** A {@link GlobalArray} of {@code double}s, which NumPy calls {@code float64}. */
public final class GlobalDoubleArray extends GlobalArray<double[]> {
  private GlobalDoubleArray(ArrayAccess access) {
    super(access);
  }

  /** Makes an array of zeros in {@link Distribution#BLOCKS}. Collective. */
  public static GlobalDoubleArray create(Communicator ranks, long... shape) {
    return create(ranks, Distribution.BLOCKS, shape);
  }

  /** Makes an array of zeros. Collective, with the same arguments on all ranks. */
  public static GlobalDoubleArray create(
      Communicator ranks, Distribution distribution, long... shape) {
    return new GlobalDoubleArray(
        ArrayStore.create(ranks, ArrayType.DOUBLE, Distribution.cutsOf(distribution), shape));
  }

  /** As the other form, in {@link Distribution#BLOCKS}. */
  public static GlobalDoubleArray load(Communicator ranks, Path file) {
    return load(ranks, Distribution.BLOCKS, file);
  }

  /**
   * Makes an array from a {@code .npy} file of {@code float64}, as {@link #save} or NumPy writes
   * it. Collective.
   *
   * @throws RmaException on every rank: {@link ErrorClass#TYPE} for another type, {@link
   *     ErrorClass#NOT_SAME} if the ranks' files differ, and {@link ErrorClass#IO} for a file that
   *     is missing, truncated or malformed
   */
  public static GlobalDoubleArray load(Communicator ranks, Distribution distribution, Path file) {
    return new GlobalDoubleArray(
        NpyLoader.load(ranks, ArrayType.DOUBLE, Distribution.cutsOf(distribution), file));
  }

  /**
   * Opens an array that a job has {@linkplain #publish published}.
   *
   * @throws RmaException {@link ErrorClass#NAME} if nothing has that name, and {@link
   *     ErrorClass#TYPE} if it is not an array of {@code double}s
   */
  public static GlobalDoubleArray open(Client client, String name) {
    return new GlobalDoubleArray(PublishedArray.open(client, name, ArrayType.DOUBLE));
  }

  /** Reads one element, atomically. */
  public double get(long... index) {
    return Double.longBitsToDouble(points.fetchAndOp(index, 0, Op.NO_OP));
  }

  /** Replaces one element, atomically. */
  public void put(long[] index, double value) {
    var _ = points.fetchAndOp(index, Double.doubleToRawLongBits(value), Op.REPLACE);
  }

  /** Adds to one element, atomically, and returns what was there. */
  public double fetchAndAdd(long[] index, double value) {
    return Double.longBitsToDouble(
        points.fetchAndOp(index, Double.doubleToRawLongBits(value), Op.SUM));
  }

  @Override
  double[] allocate(int length) {
    return new double[length];
  }

  @Override
  MemorySegment wrap(double[] values) {
    return MemorySegment.ofArray(values);
  }
}
