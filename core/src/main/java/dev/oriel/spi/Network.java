package dev.oriel.spi;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One rank's links of one transport, and the thread that watches them. */
public interface Network extends AutoCloseable {
  /** Starts to accept links, and returns where. Port 0 stands for any free port. */
  InetSocketAddress listen(InetSocketAddress address) throws IOException;

  /** Listens at one more address, whose links go to {@code acceptor} and not to the host. */
  default InetSocketAddress listen(InetSocketAddress address, Consumer<Link> acceptor)
      throws IOException {
    throw new IOException("this transport takes no clients");
  }

  /** Starts to connect, and returns without waiting. */
  Link dial(InetSocketAddress address) throws IOException;

  /** As the other form, given all that the other rank has announced, its {@link #offers} too. */
  default Link dial(InetSocketAddress address, Map<String, InetSocketAddress> announced)
      throws IOException {
    return dial(address);
  }

  /** Returns what else to announce once it listens, under names that start with the transport's. */
  default Map<String, InetSocketAddress> offers() {
    return Map.of();
  }

  /** Returns whether its links may have {@link DirectAccess}. */
  default boolean isDirect() {
    return false;
  }

  /** Returns the way for the program's threads to sleep on its links, if there is one. */
  default @Nullable LinkSelector selector() {
    return null;
  }

  /** Ends the thread's current or next sleep. Any thread may call this. */
  void wake();

  /** Stops listening and ends the thread. The host has closed the links. */
  @Override
  void close();
}
