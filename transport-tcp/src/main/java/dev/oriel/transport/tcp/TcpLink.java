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
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A non-blocking socket. Not blocking also means that an interrupt does not close it. */
final class TcpLink implements Link {
  /** Only large transfers gain from leaving BBR, and linking its calls takes some megabytes. */
  private static final int LARGE_BYTES = 128 << 10;

  private static final long BUSY_BYTES = 16 << 20;

  private final TcpNetwork network;
  final SocketChannel socket;

  /** Its place in the {@link SocketSelector}, which alone uses this. */
  @Nullable SelectionKey callersKey;

  private final Watch watch;
  private boolean connected;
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
    return connected ? socket.read(destination) : finishConnect();
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return connected ? socket.write(source) : 0;
  }

  @Override
  public void write(ByteBuffer[] sources, int count) throws IOException {
    if (!connected) {
      return;
    }
    boolean counts = bytesUntilBusy > 0 && anyIsLarge(sources, count);
    long written = socket.write(sources, 0, count);
    if (counts) {
      bytesUntilBusy -= written;
      if (bytesUntilBusy <= 0) {
        network.leaveBbrSoon(socket);
      }
    }
  }

  private static boolean anyIsLarge(ByteBuffer[] sources, int count) {
    for (int i = 0; i < count; i++) {
      if (sources[i].remaining() >= LARGE_BYTES) {
        return true;
      }
    }
    return false;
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

  int writeInterest() {
    return watch.interest() & SelectionKey.OP_WRITE;
  }

  @Override
  public InetAddress localAddress() throws IOException {
    return ((InetSocketAddress) socket.getLocalAddress()).getAddress();
  }

  @Override
  public boolean isExposed() throws IOException {
    return Link.isElsewhere(((InetSocketAddress) socket.getRemoteAddress()).getAddress());
  }

  @Override
  public Optional<InetSocketAddress> remoteAddress() {
    return Optional.ofNullable((InetSocketAddress) socket.socket().getRemoteSocketAddress());
  }

  @Override
  public void close() {
    watch.closeSoon();
  }
}
