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

/** A {@link GlobalArray} of {@code long}s, which NumPy calls {@code int64}. */
public final class GlobalLongArray extends GlobalArray<long[]> {
  private GlobalLongArray(ArrayAccess access) {
    super(access);
  }

  /** Makes an array of zeros in {@link Distribution#BLOCKS}. Collective. */
  public static GlobalLongArray create(Communicator ranks, long... shape) {
    return create(ranks, Distribution.BLOCKS, shape);
  }

  /** Makes an array of zeros. Collective, with the same arguments on all ranks. */
  public static GlobalLongArray create(
      Communicator ranks, Distribution distribution, long... shape) {
    return new GlobalLongArray(
        ArrayStore.create(ranks, ArrayType.LONG, Distribution.cutsOf(distribution), shape));
  }

  /** As the other form, in {@link Distribution#BLOCKS}. */
  public static GlobalLongArray load(Communicator ranks, Path file) {
    return load(ranks, Distribution.BLOCKS, file);
  }

  /**
   * Makes an array from a {@code .npy} file of {@code int64}, as {@link #save} or NumPy writes it.
   * Collective.
   *
   * @throws RmaException on every rank: {@link ErrorClass#TYPE} for another type, {@link
   *     ErrorClass#NOT_SAME} if the ranks' files differ, and {@link ErrorClass#IO} for a file that
   *     is missing, truncated or malformed
   */
  public static GlobalLongArray load(Communicator ranks, Distribution distribution, Path file) {
    return new GlobalLongArray(
        NpyLoader.load(ranks, ArrayType.LONG, Distribution.cutsOf(distribution), file));
  }

  /**
   * Opens an array that a job has {@linkplain #publish published}.
   *
   * @throws RmaException {@link ErrorClass#NAME} if nothing has that name, and {@link
   *     ErrorClass#TYPE} if it is not an array of {@code long}s
   */
  public static GlobalLongArray open(Client client, String name) {
    return new GlobalLongArray(PublishedArray.open(client, name, ArrayType.LONG));
  }

  /** Reads one element, atomically. */
  public long get(long... index) {
    return points.fetchAndOp(index, 0, Op.NO_OP);
  }

  /** Replaces one element, atomically. */
  public void put(long[] index, long value) {
    var _ = points.fetchAndOp(index, value, Op.REPLACE);
  }

  /** Adds to one element, atomically, and returns what was there. */
  public long fetchAndAdd(long[] index, long value) {
    return points.fetchAndOp(index, value, Op.SUM);
  }

  @Override
  long[] allocate(int length) {
    return new long[length];
  }

  @Override
  MemorySegment wrap(long[] values) {
    return MemorySegment.ofArray(values);
  }
}
