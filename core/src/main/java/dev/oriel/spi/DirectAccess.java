package dev.oriel.spi;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the memory at the other end of a {@link Link}, with no work for its owner.
 *
 * <p>Data goes through the transport's own buffers. Operations finish in the order in which they
 * began, and the link is reported ready while a finished one has not been taken. If one fails, the
 * link fails. Calls follow the rules of the link's own.
 */
public interface DirectAccess {
  /** Memory of this rank that others can reach, at its own addresses. */
  interface Registration {
    /** Returns the key, which is valid on every link of the network. */
    int key();

    /** Ends all access. An operation that comes later breaks its link. */
    void close();
  }

  /**
   * Opens at most 1 GiB of native memory to those who are given its key.
   *
   * @param closable whether the program could close its arena, which is then prevented
   * @throws IOException if this memory can be reached only by messages
   */
  Registration register(MemorySegment memory, boolean closable) throws IOException;

  /**
   * Returns the buffer that the next operation will use, or null until an earlier one has finished.
   *
   * @throws IOException if there will never be one
   */
  @Nullable MemorySegment nextBuffer() throws IOException;

  /**
   * Begins to write the start of {@link #nextBuffer}.
   *
   * @param last whether its finishing must prove that this and all earlier data is in memory
   */
  void write(long address, int key, int length, boolean last);

  /** Begins to read into the start of {@link #nextBuffer}. */
  void read(long address, int key, int length);

  /**
   * Returns the buffer of the oldest operation, if a read of the link has found it finished. It is
   * valid until the next operation on any link begins.
   */
  @Nullable MemorySegment takeFinished();
}
