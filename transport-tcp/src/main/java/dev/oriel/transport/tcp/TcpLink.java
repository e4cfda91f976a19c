package dev.oriel.transport.tcp;

import dev.oriel.spi.Host;
import dev.oriel.spi.Link;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A non-blocking socket. Not blocking also means that an interrupt does not close it. */
final class TcpLink implements Link {
  /** A link is worth tuning once it has sent this much, or as many small frames as that has KiB. */
  private static final long BUSY_BYTES = 16 << 20;

  /**
   * A read takes the socket's lock, and one straight after another would hold up what is arriving.
   */
  private static final int PAUSES_WHEN_EMPTY = 8;

  private static final int SMALL_BYTES = 16 << 10;
  private static final int SMALL_RUN = 1024;
  private static final int LARGE_BYTES = 128 << 10;

  private final TcpNetwork network;
  private final SocketChannel socket;
  private final Watch watch;
  private boolean connected;
  private boolean closed;
  private long smallWrites;

  /** The quicker way, once the link has been busy for a while. */
  private volatile @Nullable Descriptor descriptor;

  private long bytesUntilBusy = BUSY_BYTES;

  private TcpLink(TcpNetwork network, Host host, SocketChannel socket) {
    this.network = network;
    this.socket = socket;
    this.watch = new Watch(network, socket, () -> host.ready(this));
  }

  /** Wraps an accepted socket, or connects a new one to {@code remote}. */
  static TcpLink open(
      TcpNetwork network, Host host, SocketChannel socket, @Nullable InetSocketAddress remote)
      throws IOException {
    try {
      socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      var link = new TcpLink(network, host, socket);
      link.connected = remote == null || socket.connect(remote);
      return link;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  @Override
  public int read(ByteBuffer destination) throws IOException {
    Descriptor quick = quick();
    int read = quick == null ? Descriptor.DECLINED : quick.receive(destination);
    if (read == Descriptor.DECLINED) {
      return connected ? socket.read(destination) : finishConnect();
    }
    for (int i = 0; read == 0 && i < PAUSES_WHEN_EMPTY; i++) {
      Thread.onSpinWait();
    }
    return read;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    smallWrites = source.remaining() < SMALL_BYTES ? smallWrites + 1 : 0;
    Descriptor quick = quick();
    int written = quick == null ? Descriptor.DECLINED : quick.send(source);
    if (written == Descriptor.DECLINED) {
      written = connected ? socket.write(source) : 0;
      count(smallWrites > SMALL_RUN ? written : 0);
    }
    return written;
  }

  @Override
  public void write(ByteBuffer[] sources, int count) throws IOException {
    smallWrites = 0;
    if (connected) {
      boolean large = false;
      for (int i = 0; i < count; i++) {
        large |= sources[i].remaining() >= LARGE_BYTES;
      }
      long written = socket.write(sources, 0, count);
      count(large ? written : 0);
    }
  }

  /**
   * Direct calls save a fraction of a microsecond, which is worth their memory only to small
   * exchanges.
   */
  private @Nullable Descriptor quick() {
    return closed || smallWrites < SMALL_RUN ? null : descriptor;
  }

  /**
   * Counts runs of small frames, and large payloads. Other traffic is spared the memory that tuning
   * takes.
   */
  private void count(long written) {
    // Single bytes only ring the bell of a link in shared memory.
    if (bytesUntilBusy > 0 && written > 1) {
      bytesUntilBusy -= Math.max(written, 1024);
      if (bytesUntilBusy <= 0) {
        network.tune(socket, found -> descriptor = found);
      }
    }
  }

  /** Only a read does this, because the reader is the one that reports why a link failed. */
  private int finishConnect() throws IOException {
    connected = socket.finishConnect();
    return 0;
  }

  @Override
  public void watch(boolean reads, boolean writes) {
    int wanted = (reads ? SelectionKey.OP_READ : 0) | (writes ? SelectionKey.OP_WRITE : 0);
    watch.setInterest(connected ? wanted : SelectionKey.OP_CONNECT);
  }

  @Override
  public InetAddress localAddress() throws IOException {
    return ((InetSocketAddress) socket.getLocalAddress()).getAddress();
  }

  @Override
  public void close() {
    closed = true;
    watch.closeSoon();
  }
}
