package dev.oriel.spi;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the memory at the other end of a {@link Link}, with no work for its owner.
 *
 * <p>A write takes effect before whatever follows it on the link, the stream's bytes included. What
 * follows a read may pass it. Some operations are <em>reported</em>: they finish in the order in
 * which they began, and the link is ready while a finished one has not been taken. If an operation
 * fails, the link fails. Calls follow the rules of the link's own.
 */
public interface DirectAccess {
  /** A write of at most this travels in one packet, so its origin's death cannot tear it. */
  int WHOLE_BYTES = 256;

  /** Memory of this rank that others can reach, at its own addresses. */
  interface Registration {
    /**
     * Returns the key for the other end of a link.
     *
     * @throws IOException if that end can reach this memory only by messages
     */
    int key(DirectAccess link) throws IOException;

    /** Ends all access. An operation that comes later breaks its link. */
    void close();
  }

  /**
   * Opens at most 1 GiB of native memory to those who are given its key.
   *
   * @param beforeFreed if the program could close the arena, runs on the thread that does, and must
   *     see to it that the registration is closed
   * @throws IllegalStateException if the arena is closed
   */
  Registration expose(MemorySegment memory, @Nullable Runnable beforeFreed) throws IOException;

  /** Returns a view for any thread, to use only while the confined memory's owner waits. */
  MemorySegment share(MemorySegment confined) throws IOException;

  /**
   * Returns whether one operation and two marks can begin. If not, the link is ready once they may.
   */
  boolean hasRoom();

  /**
   * Returns a buffer for the next operation, which may be too short, or null if there is no room.
   */
  @Nullable MemorySegment nextBuffer(int length);

  /** Writes the start of {@link #nextBuffer}. */
  void write(long address, int key, int length);

  /** Reads into the start of {@link #nextBuffer}. This is reported. */
  void read(long address, int key, int length);

  /**
   * Writes or reads the start of some native memory where it lies. This is reported.
   *
   * @return how many bytes, or 0 if they must be copied
   * @throws IllegalStateException if the arena is closed
   */
  int moveInPlace(MemorySegment own, long address, int key, boolean reads);

  /** Writes one byte: 1 or 0. */
  void mark(long address, int key, boolean set);

  /**
   * Proves by its report that all earlier writes are in memory. It reads the byte at an address.
   */
  void confirm(long address, int key);

  /**
   * Returns the buffer of the oldest reported operation, or no bytes if it has none, once a read of
   * the link has found it finished. The buffer is valid until the next call.
   */
  @Nullable MemorySegment takeFinished();

  /** Returns when nothing moves in place any more. If that takes a second, it breaks the link. */
  void awaitInPlace();
}
