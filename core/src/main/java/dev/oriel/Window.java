package dev.oriel;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Memory that the ranks of a communicator expose to each other: one part for each rank.
 *
 * <p>Open an epoch with the calls of {@link Synchronization}, reach the parts with those of {@link
 * Transfers}, {@link Atomics} and {@link Signals}, and end the epoch to complete them:
 *
 * {@snippet :
 * try (Epoch _ = window.lock(LockType.EXCLUSIVE, 1)) {
 *   window.put(1, 0, new long[] {42, 43});
 * }
 * }
 *
 * <p>Every call but {@link #close} throws {@link ErrorClass#WIN} once the window has ended.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Window extends WindowAccess, Synchronization, Signals {
  /** Returns this rank's part, for loads and stores. It is empty in a dynamic window. */
  MemorySegment memory();

  /**
   * Returns a rank's part as this process maps it, or an empty segment if it does not (W4). {@link
   * Communicator#PROC_NULL} stands for the lowest mapped rank whose part is not empty. Not for
   * dynamic windows. Order loads and stores there by epochs, or by {@link #sync} and a barrier
   * (U3).
   */
  MemorySegment sharedQuery(int rank);

  /** Returns the ranks of the communicator that made the window (W9). */
  Group group();

  /**
   * Adds memory to a dynamic window, for any origin to use at once (W6, S4). Local. Regions may
   * touch but not overlap, and must not be confined to a thread.
   *
   * @return the displacement at which origins find the region: for native memory, its address
   */
  long attach(MemorySegment region);

  /**
   * Removes the region that starts where {@code region} does. Oriel never touches it again (W7).
   * Over RDMA this waits for the agents of the ranks that hold its key.
   */
  void detach(MemorySegment region);

  /** Returns the name that this rank gave the window: at first the empty string (W10, S3). */
  String name();

  /** Names the window on this rank. Drops trailing blanks, and all past 127 characters. */
  void setName(String name);

  /** Returns the hints in force, defaults included (I3). */
  Info info();

  /** Merges hints into those in force (I2). Collective. */
  void setInfo(Info info);

  /** Returns the value stored under a key; nothing if there is none or it is null (K2). */
  <T> Optional<T> attribute(AttributeKey<T> key);

  /** Returns whether a value, which may be null, is stored under a key. */
  boolean hasAttribute(AttributeKey<?> key);

  /** Stores a value under a key, after running the key's callback on any old value (K3). */
  <T> void setAttribute(AttributeKey<T> key, @Nullable T value);

  /**
   * Runs the key's callback on the stored value, if there is one, and removes it. Every failure on
   * a live window is {@link ErrorClass#OTHER} (S2).
   */
  void deleteAttribute(AttributeKey<?> key);

  /** Returns the error handler. The first one does nothing, so that failed calls just throw. */
  ErrorHandler<Window> errorHandler();

  /** Replaces the error handler (H3). */
  void setErrorHandler(ErrorHandler<Window> handler);

  /** Runs the error handler on an error of the program's own, and returns if that does (H4). */
  void callErrorHandler(ErrorClass errorClass);

  /** Returns a positive number by which {@link Cluster#window} finds this window (W11). */
  int handle();

  /**
   * Lets a {@link Client} open the window by a name, until every rank has freed or closed it (J2).
   * Collective. The first call makes this rank listen for clients, if {@link
   * Cluster.Builder#clientAddress} has asked for that.
   *
   * @param name 1 to 127 characters, which no other live window of these ranks is published under
   */
  default void publish(String name) {
    publish(name, Info.EMPTY);
  }

  /** As {@link #publish(String)}, with up to 16 KiB for {@link RemoteWindow#info} to return. */
  void publish(String name, Info info);

  /**
   * As {@link #publish(String)}, but clients' handles are {@linkplain RemoteWindow#isReadOnly
   * read-only}.
   */
  default void publishReadOnly(String name) {
    publishReadOnly(name, Info.EMPTY);
  }

  /** As {@link #publishReadOnly(String)}, with up to 16 KiB for {@link RemoteWindow#info}. */
  void publishReadOnly(String name, Info info);

  /** Returns the {@code HOST:PORT} at which this rank listens for clients, if it does. */
  Optional<String> clientAddress();

  /**
   * Ends the window once every rank has called this or {@link #close} (W8). Collective. The
   * caller's epochs must have ended. Runs the attributes' callbacks first, newest first; if one
   * throws, the window stays usable.
   */
  void free();

  /**
   * Ends the window on this rank, without waiting for a call by any other. Closes its handles; ends
   * this rank's epochs, giving up any lock that it is still queued for along with that epoch's
   * operations; runs the attributes' callbacks; and counts as entering {@link #free}. Does nothing
   * the second time.
   *
   * <p>Allocated memory stays exposed until every rank has closed or failed. The caller's own
   * memory is withdrawn at once, so use {@code free} if others may still need it. An operation that
   * another thread is in the middle of may finish outside its epoch.
   */
  @Override
  void close();
}
