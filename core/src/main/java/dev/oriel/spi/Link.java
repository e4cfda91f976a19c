package dev.oriel.spi;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A reliable, ordered stream of bytes in each direction.
 *
 * <p>No method blocks. Calls come from any thread, but one at a time. A link that is still
 * connecting moves no bytes, and one that could not connect throws.
 */
public interface Link {
  /** Reads what has arrived and returns its length, which may be 0, or -1 at the stream's end. */
  int read(ByteBuffer destination) throws IOException;

  /**
   * Returns whether a read would make progress on bytes that this link has already taken from its
   * network. Nothing will report those, so a reader goes on until they are used up.
   */
  default boolean holdsBytes() {
    return false;
  }

  /** Returns false if a read would find nothing, where that is far cheaper to tell than to read. */
  default boolean mayRead() {
    return true;
  }

  /** Writes as much as fits and returns its length, which may be 0. The rest must come next. */
  int write(ByteBuffer source) throws IOException;

  /** Writes as much as fits of the first {@code count} buffers, in order. */
  default void write(ByteBuffer[] sources, int count) throws IOException {
    for (int i = 0; i < count && (i == 0 || !sources[i - 1].hasRemaining()); i++) {
      write(sources[i]);
    }
  }

  /**
   * Says when to call {@link Host#ready}: for as long as a read, or a write, would make progress or
   * fail. A new link is watched for neither.
   */
  void watch(boolean reads, boolean writes);

  /** Returns the address of this end, once the link is connected. */
  InetAddress localAddress() throws IOException;

  /** Returns the address of the other end, if the transport has such. */
  default Optional<InetSocketAddress> remoteAddress() {
    return Optional.empty();
  }

  /** Returns whether this is a TCP connection that leaves the host, and so by default needs TLS. */
  default boolean isExposed() throws IOException {
    return false;
  }

  default boolean isEncrypted() {
    return false;
  }

  /** Returns whether a connection to or from an address leaves this host. */
  static boolean isElsewhere(InetAddress address) throws IOException {
    return !address.isLoopbackAddress()
        && !address.isAnyLocalAddress()
        && NetworkInterface.getByInetAddress(address) == null;
  }

  /**
   * Returns the way to the other end's memory, if the transport has one. The host asks once that
   * end has proved the secret, and until then it must not be able to reach this one's.
   */
  default @Nullable DirectAccess directAccess() {
    return null;
  }

  /**
   * Returns the link that the network reports as ready: another one, if this is built on it. Such a
   * link can hold bytes that no network knows of, so the agent asks it before it sleeps.
   */
  default Link carrier() {
    return this;
  }

  /** Learns that the network has reported the carrier as ready. */
  default void onCarrierReady() {}

  /**
   * Returns whether what is watched for has come about unknown to the network. If not, and the
   * agent is about to sleep, this sees to it that the carrier will be reported.
   */
  default boolean isReady(boolean aboutToSleep) {
    return false;
  }

  /** Closes the link. What was written is still delivered if possible. */
  void close();
}
