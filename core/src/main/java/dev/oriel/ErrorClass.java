package dev.oriel;

/** What kind of failure an {@link RmaException} reports. Most are MPI's, without {@code ERR_}. */
public enum ErrorClass {
  /** An argument or setting that no other class covers is wrong. */
  ARG,
  /** The call does not accept one of the assertions. */
  ASSERT,
  /** The memory to detach is not attached. */
  BASE,
  /** A buffer is null, too small, read-only, closed, or confined to another thread. */
  BUFFER,
  /** The communicator or its cluster is closed. */
  COMM,
  /** A count is negative. */
  COUNT,
  /** A displacement is negative, or a displacement unit is not positive. */
  DISP,
  /** The error handler is null. */
  ERRHANDLER,
  /** The group is null, or lists a rank that does not belong. */
  GROUP,
  /** The info object is null, or a key or value is malformed. */
  INFO,
  /** The waiting thread was interrupted. Its interrupt status stays set. */
  INTERRUPTED,
  /** A file is missing or malformed, or cannot be read or written. */
  IO,
  /** The attribute key is null, freed, or predefined. */
  KEYVAL,
  /** The lock type is null. */
  LOCKTYPE,
  /** An exclusive holder of the lock failed, so the data may be half-written. */
  LOCK_POISONED,
  /** The ranks' collective calls differ in kind, root, op, type or size. */
  NOT_SAME,
  /** The memory could not be allocated. */
  NO_MEM,
  /** The op is null, or not valid for the call or the type. */
  OP,
  /** A failure with no class of its own, such as an attribute's callback that threw. */
  OTHER,
  /** The call needs a rank that has failed, or that has left the cluster. */
  PROC_FAILED,
  /** The rank is outside the group. */
  RANK,
  /** The request is null or belongs to another cluster. */
  REQUEST,
  /** The memory overlaps a region that is already attached. */
  RMA_ATTACH,
  /** Conflicting accesses (A5), which only {@link Cluster.Builder#check} looks for. */
  RMA_CONFLICT,
  /** The window is not of the flavor that the call needs. */
  RMA_FLAVOR,
  /** The access falls outside the target's window or its attached memory. */
  RMA_RANGE,
  /** The ranks cannot share memory. */
  RMA_SHARED,
  /** The call is not allowed in the current epoch. */
  RMA_SYNC,
  /** The root is outside the group. */
  ROOT,
  /** A size is negative. */
  SIZE,
  /** A tag is negative. */
  TAG,
  /** A wait outlasted the window's time limit. */
  TIMEOUT,
  /** The source is longer than the destination. */
  TRUNCATE,
  /** A datatype is null, malformed, or does not suit the call. */
  TYPE,
  /** The window is freed or closed. */
  WIN,
  /** The communicator has been revoked. */
  REVOKED,
  /** A client's secret is wrong, or a handle that is read-only was asked to write. */
  ACCESS,
  /** No window is published under the name, or another one already is. */
  NAME
}
