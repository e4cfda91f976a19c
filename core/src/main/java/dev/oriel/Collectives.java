package dev.oriel;

import org.jspecify.annotations.Nullable;

/**
 * The calls that all ranks of a {@link Communicator} make together, in the same order and with
 * buffers of matching sizes. {@link NonblockingCollectives} has a second form of each.
 *
 * <p>A buffer is a {@link java.lang.foreign.MemorySegment} or an array of any primitive type but
 * {@code boolean}. A source and a result may overlap. A call that is given one object as both works
 * <em>in place</em>. What only the root needs may be null on the other ranks.
 *
 * <p>A call that is refused for its arguments has not begun, and an interrupted barrier goes on
 * when it is called again. Any other call that fails part-way fails on the ranks that wait for it,
 * and so do all later collective calls on that communicator.
 *
 * <p>Calls that differ in kind, root, op, type or size are {@link ErrorClass#NOT_SAME}, which names
 * both. No rank gets another call's data. A rank whose share is only to send, such as the root of a
 * small broadcast, does not wait for the others, and learns of it in a later collective call.
 *
 * <p>A reduction combines the ranks' items in rank order, and groups them the same way in every
 * run. Its source is a whole number of the type's extents. An {@link Op} needs a predefined type,
 * and a {@link UserOp} takes any.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Collectives {
  /** Returns once every rank has called it. */
  void barrier();

  /** Copies the root's {@code data} to every other rank's. */
  void broadcast(int root, Object data);

  /** Returns the root's {@code value} on every rank. */
  long broadcast(int root, long value);

  /**
   * Lines up every rank's {@code source} in the root's {@code result}. In place, the root's own
   * share is there already.
   */
  void gather(int root, Object source, @Nullable Object result);

  /** As the other form, for sources that differ in size. Each must be as long as its share. */
  void gather(int root, Object source, @Nullable Object result, @Nullable Shares shares);

  /**
   * Deals the root's {@code source} into every rank's {@code result}. In place, the root's own
   * share stays where it is.
   */
  void scatter(int root, @Nullable Object source, Object result);

  /** As the other form, for results that differ in size. Each must be as long as its share. */
  void scatter(int root, @Nullable Object source, @Nullable Shares shares, Object result);

  /** As {@link #gather(int, Object, Object)}, with the result on every rank. */
  void allGather(Object source, Object result);

  /** As {@link #gather(int, Object, Object, Shares)}, with the result on every rank. */
  void allGather(Object source, Object result, Shares shares);

  /** Returns every rank's {@code value}, in rank order. */
  long[] allGather(long value);

  /**
   * Cuts every rank's {@code source} into equal shares, one for each rank. Share j of rank i
   * becomes share i of rank j's {@code result}.
   */
  void allToAll(Object source, Object result);

  /** As the other form, for shares that differ in size. */
  void allToAll(Object source, Shares sent, Object result, Shares received);

  /** Combines every rank's {@code source}, item by item, into the root's {@code result}. */
  void reduce(int root, Object source, @Nullable Object result, Datatype type, Operator op);

  /** As {@link #reduce}, with the same result, bit for bit, on every rank. */
  void allReduce(Object source, Object result, Datatype type, Operator op);

  /** Returns every rank's {@code value}, combined. */
  long allReduce(long value, Op op);

  /** Returns every rank's {@code value}, combined. */
  double allReduce(double value, Op op);

  /**
   * As {@link #reduce}, but cuts the combined items into equal shares, and gives each rank its own
   * at the start of its {@code result}.
   */
  void reduceScatter(Object source, Object result, Datatype type, Operator op);

  /** As the other form, for shares of the source that differ in size. */
  void reduceScatter(Object source, Shares shares, Object result, Operator op);

  /** Combines the sources of the ranks up to and including each rank into its {@code result}. */
  void scan(Object source, Object result, Datatype type, Operator op);

  /** As {@link #scan}, without each rank's own source. Rank 0's result stays as it is. */
  void exclusiveScan(Object source, Object result, Datatype type, Operator op);

  /**
   * Combines the items that fill {@code left} into those of {@code right}, as a reduction would.
   * This call alone is local.
   */
  void reduceLocal(Object left, Object right, Datatype type, Operator op);
}
