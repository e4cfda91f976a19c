package dev.oriel.global;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.WindowAccess;
import dev.oriel.global.array.ArrayAccess;
import dev.oriel.global.array.ArrayChecks;
import dev.oriel.global.array.ArrayStore;
import dev.oriel.global.array.Grid;
import dev.oriel.global.array.NpySaver;
import dev.oriel.global.array.Patches;
import dev.oriel.global.array.Points;
import dev.oriel.global.array.PublishedArray;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * An array of any number of dimensions, cut into one block for each rank. Any thread of any rank
 * can read and update any of it, with no call by the owner.
 *
 * <p>A <em>patch</em> runs {@code from} one index up {@code to} another, which it does not include.
 * Its values lie by rows, the last index fastest, in a buffer of exactly their size. It costs one
 * operation for each owner, and one wait in all; but a buffer from a confined arena may wait for
 * each owner in turn.
 *
 * <p>A call that returns no request is complete at the owners when it returns. Accumulates,
 * scatters and the calls on one element are atomic for each element. Gets, puts and gathers are
 * not, so keep them apart from other ranks' updates of the same elements, as {@link #sync} does.
 *
 * <p>Failures are {@link RmaException}s. A call that is refused for its arguments changes nothing.
 * One that needs a failed rank throws {@link ErrorClass#PROC_FAILED}, and may have updated the
 * other owners. An interrupt does not cut a patch short. The collective calls are calls on the
 * communicator that made the array. A client has no block and no communicator, so those calls and
 * the ones on the local block throw {@link ErrorClass#RMA_FLAVOR} there.
 *
 * @param <A> the Java array that holds values: {@code double[]} or {@code long[]}
 */
public abstract sealed class GlobalArray<A> implements AutoCloseable
    permits GlobalDoubleArray, GlobalLongArray {
  private final ArrayAccess access;
  private final WindowAccess window;
  private final Grid grid;
  private final Patches patches;
  final Points points;

  GlobalArray(ArrayAccess access) {
    this.access = access;
    window = access.window();
    grid = access.grid();
    patches = new Patches(access);
    points = new Points(access);
  }

  abstract A allocate(int length);

  abstract MemorySegment wrap(A values);

  private MemorySegment segment(A values) {
    return wrap(ArrayChecks.buffer(values));
  }

  private ArrayStore store(String call) {
    if (access instanceof ArrayStore store) {
      return store;
    }
    throw new RmaException(
        ErrorClass.RMA_FLAVOR, call + " is for an array's ranks, not its clients");
  }

  /** Returns the length of each dimension. */
  public final long[] shape() {
    return grid.shape();
  }

  /** Returns the rank that holds an element. */
  public final int owner(long... index) {
    return grid.blockOf(index).rank();
  }

  /** Returns the first index of a rank's block. */
  public final long[] from(int rank) {
    return grid.block(rank).from().clone();
  }

  /** Returns the index up to which a rank's block runs. A block may be empty. */
  public final long[] to(int rank) {
    return grid.block(rank).to().clone();
  }

  /** Returns the values of a patch in a new array. */
  public final A get(long[] from, long[] to) {
    long count = grid.count(from, to);
    if (count > Integer.MAX_VALUE - 8) {
      throw new RmaException(
          ErrorClass.COUNT, count + " elements are too many for a Java array; give a segment");
    }
    A values = allocate((int) count);
    get(from, to, values);
    return values;
  }

  /** Fills {@code values} from a patch. */
  public final void get(long[] from, long[] to, A values) {
    get(from, to, segment(values));
  }

  /** As the other form, with the values in a segment. */
  public final void get(long[] from, long[] to, MemorySegment values) {
    patches.run(from, to, values, window::get);
  }

  /** Copies {@code values} to a patch. */
  public final void put(long[] from, long[] to, A values) {
    put(from, to, segment(values));
  }

  /** As the other form, with the values in a segment. */
  public final void put(long[] from, long[] to, MemorySegment values) {
    patches.run(from, to, values, window::put);
  }

  /** Combines {@code values} into a patch. */
  public final void accumulate(long[] from, long[] to, A values, Op op) {
    accumulate(from, to, segment(values), op);
  }

  /** As the other form, with the values in a segment. */
  public final void accumulate(long[] from, long[] to, MemorySegment values, Op op) {
    patches.run(
        from,
        to,
        values,
        (rank, at, there, buffer, here) -> window.accumulate(rank, at, there, buffer, here, op));
  }

  /** Starts to fill {@code values} from a patch. They are in place once the request is complete. */
  public final Request rget(long[] from, long[] to, A values) {
    return rget(from, to, segment(values));
  }

  /** As the other form, with the values in a segment. */
  public final Request rget(long[] from, long[] to, MemorySegment values) {
    return patches.start(from, to, values, window::rget);
  }

  /**
   * Starts to copy {@code values} to a patch. They may change once the request is complete, and
   * have arrived after {@link #flush} or {@link #sync}.
   */
  public final Request rput(long[] from, long[] to, A values) {
    return rput(from, to, segment(values));
  }

  /** As the other form, with the values in a segment. */
  public final Request rput(long[] from, long[] to, MemorySegment values) {
    return patches.start(from, to, values, window::rput);
  }

  /** Starts to combine {@code values} into a patch, and completes as {@code rput} does. */
  public final Request raccumulate(long[] from, long[] to, A values, Op op) {
    return raccumulate(from, to, segment(values), op);
  }

  /** As the other form, with the values in a segment. */
  public final Request raccumulate(long[] from, long[] to, MemorySegment values, Op op) {
    return patches.start(
        from,
        to,
        values,
        (rank, at, there, buffer, here) -> window.raccumulate(rank, at, there, buffer, here, op));
  }

  /**
   * Fills {@code values} from single elements, with one wait in all.
   *
   * @param indexes one index after another: {@code {2, 3, 0, 1}} names two elements of a matrix
   */
  public final void gather(long[] indexes, A values) {
    points.gather(indexes, segment(values));
  }

  /** The reverse of {@link #gather}. An element that is named twice gets the later value. */
  public final void scatter(long[] indexes, A values) {
    scatter(indexes, values, Op.REPLACE);
  }

  /** Combines each value into its element, in order. */
  public final void scatter(long[] indexes, A values, Op op) {
    points.scatter(indexes, segment(values), op);
  }

  /** Completes this process's earlier requests at their owners. Local. */
  public final void flush() {
    window.flushAll();
  }

  /**
   * Completes every rank's earlier calls and its stores to {@link #local}, and makes them visible
   * to all. Collective.
   */
  public final void sync() {
    store("sync").sync();
  }

  /**
   * Returns this rank's block with its ghost cells, by rows, for loads and stores. Keep those apart
   * from calls on the same elements by {@link #sync}.
   */
  public final MemorySegment local() {
    return store("local").memory();
  }

  /** Returns the lengths of {@link #local}. An empty block has no ghost cells. */
  public final long[] localShape() {
    return store("localShape").block().shape().clone();
  }

  /**
   * Returns where an element is in {@link #local}, for {@code getAtIndex} and {@code setAtIndex}. A
   * ghost cell has the index that continues the block's, so beyond an edge it may be -1.
   */
  public final long localIndex(long... index) {
    return grid.placeIn(store("localIndex").block(), index);
  }

  /**
   * Does a {@link #sync}, and copies into every ghost cell, corners too, the element that it stands
   * for. Those beyond an edge that is not periodic keep their values. Collective.
   */
  public final void updateGhosts() {
    store("updateGhosts").updateGhosts(patches);
  }

  /**
   * Does a {@link #sync}, and saves the array in NumPy's {@code .npy} format: version 1.0,
   * little-endian, by rows. Collective. Each rank writes its own block. Whatever cuts the call
   * short, the path holds the old file or the new one, whole.
   *
   * @throws RmaException on every rank: {@link ErrorClass#NOT_SAME} if the path is not the same
   *     file on all, and {@link ErrorClass#IO} if it cannot be written
   */
  public final void save(Path file) {
    NpySaver.save(store("save"), file);
  }

  /** Lets clients open the array by a name, until all its ranks have closed it. Collective. */
  public final void publish(String name) {
    store("publish").window().publish(name, PublishedArray.describe(access));
  }

  /** As {@link #publish}, but a client's updates throw {@link ErrorClass#ACCESS}. */
  public final void publishReadOnly(String name) {
    store("publishReadOnly").window().publishReadOnly(name, PublishedArray.describe(access));
  }

  /**
   * Ends this process's use of the array, without waiting for any other. A rank's block stays
   * within the others' reach until all have closed.
   */
  @Override
  public final void close() {
    window.close();
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + Arrays.toString(shape());
  }
}
