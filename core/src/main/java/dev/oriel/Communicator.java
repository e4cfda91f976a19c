package dev.oriel;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of ranks that make windows together, and exchange messages apart from any other.
 *
 * <p>The calls that make a window or a communicator are collective. If making a window fails on one
 * rank, it fails on all (W13).
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Communicator extends Collectives, NonblockingCollectives, Messages, AutoCloseable {
  /** A rank that is always valid, and on which every operation, lock and message does nothing. */
  int PROC_NULL = -2;

  /** Returns the caller's rank, from 0 to {@code size() - 1}. */
  int rank();

  /** Returns the number of ranks. */
  int size();

  /** Returns the ranks as a group. */
  Group group();

  /** Makes a window over zeroed memory that Oriel supplies, with displacements in bytes. */
  default Window allocateWindow(long byteSize) {
    return allocateWindow(byteSize, 1, Info.EMPTY);
  }

  /** As {@link #allocateWindow(long, int, Info)}, with no hints. */
  default Window allocateWindow(long byteSize, int displacementUnit) {
    return allocateWindow(byteSize, displacementUnit, Info.EMPTY);
  }

  /**
   * Makes a window over zeroed memory that Oriel supplies, aligned to 64 bytes (W2). The arguments
   * may differ from rank to rank, and a size may be 0.
   *
   * @param displacementUnit the bytes in one step of a displacement into this rank's part
   */
  Window allocateWindow(long byteSize, int displacementUnit, Info info);

  /** Makes a shared window with displacements in bytes. */
  default Window allocateSharedWindow(long byteSize) {
    return allocateSharedWindow(byteSize, 1, Info.EMPTY);
  }

  /** As {@link #allocateSharedWindow(long, int, Info)}, with no hints. */
  default Window allocateSharedWindow(long byteSize, int displacementUnit) {
    return allocateSharedWindow(byteSize, displacementUnit, Info.EMPTY);
  }

  /**
   * As {@link #allocateWindow(long, int, Info)}, but every rank can load and store every part
   * through {@link Window#sharedQuery}, whatever the transport (W3). The ranks must be on one host.
   * The parts follow one another with no padding, unless all give the hint {@code
   * alloc_shared_noncontig}.
   */
  Window allocateSharedWindow(long byteSize, int displacementUnit, Info info);

  /** Makes a window over the caller's memory, with displacements in bytes. */
  default Window createWindow(MemorySegment memory) {
    return createWindow(memory, 1, Info.EMPTY);
  }

  /** As {@link #createWindow(MemorySegment, int, Info)}, with no hints. */
  default Window createWindow(MemorySegment memory, int displacementUnit) {
    return createWindow(memory, displacementUnit, Info.EMPTY);
  }

  /**
   * Makes a window over the caller's memory, on the heap or off it (W1). The memory must be
   * writable, not confined to a thread, and alive until the window ends.
   *
   * @param displacementUnit the bytes in one step of a displacement into this rank's part
   */
  Window createWindow(MemorySegment memory, int displacementUnit, Info info);

  /** Makes a dynamic window with no hints. */
  default Window createDynamicWindow() {
    return createDynamicWindow(Info.EMPTY);
  }

  /** Makes a window with no memory, whose displacements come from {@link Window#attach} (W5). */
  Window createDynamicWindow(Info info);

  /** Makes a communicator of the same ranks, whose messages never match this one's. */
  Communicator dup();

  /**
   * Starts a {@link #dup}, as one of the {@link NonblockingCollectives}. {@code result} holds the
   * new communicator once the request's completion has been reported.
   */
  Request idup(AtomicReference<@Nullable Communicator> result);

  /**
   * Makes one communicator for each {@code color}, which must not be negative, ordered by {@code
   * key} and then by rank here. Returns the caller's.
   */
  Communicator split(int color, int key);

  /**
   * Makes one communicator for each set of ranks that can share memory: those of one host, user and
   * container. It keeps the order of this one, and returns the caller's.
   */
  Communicator splitByHost();

  /** Makes a communicator of some of these ranks. Those that are not in the group get nothing. */
  Optional<Communicator> create(Group members);

  /**
   * As the other form, but only the group's members need call it, so it is no collective call of
   * this communicator. Calls that overlap in time, and any after one that failed, need tags that
   * differ. These tags never match a message's.
   */
  Optional<Communicator> create(Group members, int tag);

  /** Returns the ranks that are known to have failed, ascending. A rank that left has not. */
  int[] failedRanks();

  /** Returns the ranks that are not known to have failed or closed their cluster, ascending. */
  int[] liveRanks();

  /**
   * Tells a listener, once, the rank of each member that has failed or later fails. It runs on a
   * thread of its own, and may call Oriel. It hears of no failure after {@link #close}.
   */
  void onFailure(IntConsumer listener);

  /** As {@link #onFailure}, for each other member that has closed its cluster or later does. */
  void onLeave(IntConsumer listener);

  /**
   * Makes this communicator's messages and collectives throw {@link ErrorClass#REVOKED} on every
   * rank, those that are waiting too (R4). One rank calls it, and does not wait for the others. Its
   * windows go on, and so do the next four calls.
   */
  void revoke();

  /**
   * Returns the bitwise AND of the ranks' flags, the same on all (R5). Like the next three calls it
   * is collective, and finishes whichever ranks fail before or during it. A rank that has failed,
   * or has closed this communicator or its cluster, need not take part.
   */
  long agree(long flags);

  /**
   * Makes a communicator of the ranks that are left, in the same order (R6). It may hold a rank
   * that failed during the call.
   */
  Communicator shrink();

  /**
   * Waits for a new process in the place of each rank that is gone, and makes a communicator of the
   * same size and numbers (R7). Such a process calls {@link Cluster#join} with its predecessor's
   * settings, and has the result as its world. This communicator must hold every live rank of the
   * job.
   *
   * @throws RmaException of class TIMEOUT, on every rank, if some process has not come within the
   *     join timeout. Nothing has changed then.
   */
  Communicator replaceFailed();

  /**
   * As {@link #replaceFailed}, but also adds ranks after the present ones, up to a size (R8). Their
   * processes join as the lowest world ranks that are free.
   */
  Communicator grow(int size);

  /** Returns the error handler. The first one does nothing, so that failed calls just throw. */
  ErrorHandler<Communicator> errorHandler();

  /** Replaces the error handler, which communicators made from this one inherit (H1). */
  void setErrorHandler(ErrorHandler<Communicator> handler);

  /**
   * Ends the process of every rank of this communicator at once, with this exit status, or with 1
   * if the system would take it for 0, as it does 256. Under {@link Cluster#runLocal} it makes
   * their calls throw instead. Never returns.
   */
  void abort(int status);

  /** Ends this rank's use of the communicator. Local; its windows and pending requests go on. */
  @Override
  void close();
}
