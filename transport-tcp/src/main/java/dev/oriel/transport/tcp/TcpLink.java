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
  /**
   * A read takes the socket's lock, and one straight after another would hold up what is arriving.
   */
  private static final int PAUSES_WHEN_EMPTY = 8;

  private final SocketChannel socket;
  private final Watch watch;
  private final Traffic traffic;
  private boolean connected;
  private boolean closed;

  /** The quicker way, once the link has been busy for a while. */
  private volatile @Nullable Descriptor descriptor;

  private TcpLink(TcpNetwork network, Host host, SocketChannel socket) {
    this.socket = socket;
    this.watch = new Watch(network, socket, () -> host.ready(this));
    this.traffic = new Traffic(() -> network.tune(socket, found -> descriptor = found));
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
    if (!connected) {
      return 0;
    }
    traffic.onWrite(source.remaining());
    Descriptor quick = quick();
    int written = quick == null ? Descriptor.DECLINED : quick.send(source);
    return written == Descriptor.DECLINED ? socket.write(source) : written;
  }

  @Override
  public void write(ByteBuffer[] sources, int count) throws IOException {
    if (connected) {
      int longest = 0;
      for (int i = 0; i < count; i++) {
        longest = Math.max(longest, sources[i].remaining());
      }
      traffic.onGatheredWrite(longest, socket.write(sources, 0, count));
    }
  }

  private @Nullable Descriptor quick() {
    return closed || !traffic.isChatter() ? null : descriptor;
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
