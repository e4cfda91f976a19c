package dev.oriel.it.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.oriel.spi.Link;
import dev.oriel.tls.Tls;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Stands between the two ends of one connection on loopback. */
public final class Relay implements AutoCloseable {
  private final ServerSocketChannel server =
      ServerSocketChannel.open().bind(new InetSocketAddress(Job.LOOPBACK, 0));
  private final ByteArrayOutputStream seen = new ByteArrayOutputStream();
  private final AtomicBoolean alters = new AtomicBoolean();
  private final Thread thread;

  /** If it {@code endsTls}, it has a session with each end, and passes on what is said in them. */
  public Relay(InetSocketAddress target, boolean endsTls) throws IOException {
    thread = Thread.ofPlatform().daemon().start(() -> run(target, endsTls));
  }

  public InetSocketAddress address() throws IOException {
    return (InetSocketAddress) server.getLocalAddress();
  }

  /** Has one bit flipped in the middle of the next large read. */
  public void alterLargeRead() {
    alters.set(true);
  }

  String seen() {
    return seen.toString(ISO_8859_1);
  }

  private void run(InetSocketAddress target, boolean endsTls) {
    try (SocketChannel near = server.accept();
        SocketChannel far = SocketChannel.open(target)) {
      near.configureBlocking(false);
      far.configureBlocking(false);
      Link dialer = new Socket(near);
      Link acceptor = new Socket(far);
      ByteBuffer up = ByteBuffer.allocate(1 << 16).flip();
      ByteBuffer down = ByteBuffer.allocate(1 << 16).flip();
      while (!Thread.currentThread().isInterrupted()) {
        forward(dialer, up, acceptor);
        // The acceptor's first message says that TLS starts.
        if (forward(acceptor, down, dialer) && endsTls && !dialer.isEncrypted()) {
          dialer = new Tls().secure(dialer, false);
          acceptor = new Tls().secure(acceptor, true);
        }
        LockSupport.parkNanos(100_000);
      }
    } catch (IOException _) {
      // One end has gone, and the other learns that as the sockets close.
    }
  }

  private boolean forward(Link from, ByteBuffer bytes, Link to) throws IOException {
    if (!bytes.hasRemaining()) {
      int length = from.read(bytes.clear());
      if (length < 0) {
        throw new EOFException();
      }
      byte[] copy = new byte[length];
      bytes.flip().get(0, copy);
      seen.writeBytes(copy);
      if (length > 1000 && alters.getAndSet(false)) {
        bytes.put(length / 2, (byte) (copy[length / 2] ^ 1));
      }
    }
    return to.write(bytes) > 0;
  }

  @Override
  public void close() throws IOException {
    thread.interrupt();
    server.close();
  }

  private record Socket(SocketChannel channel) implements Link {
    @Override
    public int read(ByteBuffer destination) throws IOException {
      return channel.read(destination);
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
      return channel.write(source);
    }

    @Override
    public void watch(boolean reads, boolean writes) {}

    @Override
    public InetAddress localAddress() {
      return Job.LOOPBACK;
    }

    @Override
    public void close() {}
  }
}
