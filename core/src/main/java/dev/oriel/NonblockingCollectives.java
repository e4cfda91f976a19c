package dev.oriel;

import org.jspecify.annotations.Nullable;

/**
 * The {@link Collectives}, as calls that return at once and go on while the rank computes. Leave a
 * call's buffers alone until its request is complete.
 *
 * <p>Any number may be under way. All ranks start them in the same order, among the communicator's
 * other collective calls, and they run in that order. One rank's nonblocking call matches another's
 * blocking one. A wait for the request that is interrupted can be made again.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface NonblockingCollectives {
  /** Starts {@link Collectives#barrier()}. */
  Request ibarrier();

  /** Starts {@link Collectives#broadcast(int, Object)}. */
  Request ibroadcast(int root, Object data);

  /** Starts {@link Collectives#gather(int, Object, Object)}. */
  Request igather(int root, Object source, @Nullable Object result);

  /** Starts {@link Collectives#gather(int, Object, Object, Shares)}. */
  Request igather(int root, Object source, @Nullable Object result, @Nullable Shares shares);

  /** Starts {@link Collectives#scatter(int, Object, Object)}. */
  Request iscatter(int root, @Nullable Object source, Object result);

  /** Starts {@link Collectives#scatter(int, Object, Shares, Object)}. */
  Request iscatter(int root, @Nullable Object source, @Nullable Shares shares, Object result);

  /** Starts {@link Collectives#allGather(Object, Object)}. */
  Request iallGather(Object source, Object result);

  /** Starts {@link Collectives#allGather(Object, Object, Shares)}. */
  Request iallGather(Object source, Object result, Shares shares);

  /** Starts {@link Collectives#allToAll(Object, Object)}. */
  Request iallToAll(Object source, Object result);

  /** Starts {@link Collectives#allToAll(Object, Shares, Object, Shares)}. */
  Request iallToAll(Object source, Shares sent, Object result, Shares received);

  /** Starts {@link Collectives#reduce(int, Object, Object, Datatype, Operator)}. */
  Request ireduce(int root, Object source, @Nullable Object result, Datatype type, Operator op);

  /** Starts {@link Collectives#allReduce(Object, Object, Datatype, Operator)}. */
  Request iallReduce(Object source, Object result, Datatype type, Operator op);

  /** Starts {@link Collectives#reduceScatter(Object, Object, Datatype, Operator)}. */
  Request ireduceScatter(Object source, Object result, Datatype type, Operator op);

  /** Starts {@link Collectives#reduceScatter(Object, Shares, Object, Operator)}. */
  Request ireduceScatter(Object source, Shares shares, Object result, Operator op);

  /** Starts {@link Collectives#scan(Object, Object, Datatype, Operator)}. */
  Request iscan(Object source, Object result, Datatype type, Operator op);

  /** Starts {@link Collectives#exclusiveScan(Object, Object, Datatype, Operator)}. */
  Request iexclusiveScan(Object source, Object result, Datatype type, Operator op);
}
