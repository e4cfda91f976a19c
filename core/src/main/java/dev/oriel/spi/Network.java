package dev.oriel.spi;

import java.io.IOException;
import java.net.InetSocketAddress;

/** One rank's links of one transport, and the thread that watches them. */
public interface Network extends AutoCloseable {
  /** Starts to accept links, and returns where. Port 0 stands for any free port. */
  InetSocketAddress listen(InetSocketAddress address) throws IOException;

  /** Starts to connect, and returns without waiting. */
  Link dial(InetSocketAddress address) throws IOException;

  /** Ends the thread's current or next sleep. Any thread may call this. */
  void wake();

  /** Stops listening and ends the thread. The host has closed the links. */
  @Override
  void close();
}
