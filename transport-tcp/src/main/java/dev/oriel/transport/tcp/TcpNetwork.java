package dev.oriel.transport.tcp;

import static java.net.StandardProtocolFamily.INET;
import static java.util.Objects.requireNonNullElse;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Transport;
import dev.oriel.spi.Host;
import dev.oriel.spi.Link;
import dev.oriel.spi.Log;
import dev.oriel.spi.Network;
import io.netty.channel.ChannelException;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One rank's sockets and its agent. The event loop is driven by hand, because the agent must be
 * able to stay out of the selector while the application's threads poll the same sockets.
 */
final class TcpNetwork implements Network {
  /** All the ranks of a large job may dial rank 0 at once. The kernel caps this. */
  private static final int BACKLOG = 4096;

  /** Between turns the links are served, and the descriptors of closed sockets are freed. */
  private static final int ACCEPTS_PER_TURN = 64;

  private static final long PAUSE_NANOS = 1_000_000;

  private final Host host;
  private final SocketSelector callers = new SocketSelector();
  private final Thread agent;
  private final ManualIoEventLoop loop;
  private final List<Watch> listeners = new CopyOnWriteArrayList<>();
  private volatile boolean closed;

  /** Whether sockets can leave BBR, once that has been asked. Used on the agent's thread alone. */
  private @Nullable CompletableFuture<Boolean> canLeaveBbr;

  private TcpNetwork(Host host, String name) {
    this.host = host;
    agent = Thread.ofPlatform().name(name).daemon().unstarted(this::run);
    loop = new ManualIoEventLoop(null, NioIoHandler.newFactory());
  }

  static TcpNetwork start(Host host, String name) {
    TcpNetwork network;
    try {
      network = new TcpNetwork(host, name);
    } catch (ChannelException e) {
      throw exhausted("open a selector", requireNonNullElse(e.getCause(), e));
    }
    try {
      network.agent.start();
    } catch (OutOfMemoryError e) {
      // Only the loop's owner can close its selector.
      network.loop.setOwningThread(Thread.currentThread());
      network.shutDown();
      throw exhausted("start the thread " + name, e);
    }
    return network;
  }

  private static RmaException exhausted(String what, Throwable cause) {
    return new RmaException(ErrorClass.NO_MEM, "cannot " + what + ": " + cause.getMessage(), cause);
  }

  @Override
  public InetSocketAddress listen(InetSocketAddress address) throws IOException {
    return listen(address, link -> host.accepted(Transport.TCP, link));
  }

  @Override
  public InetSocketAddress listen(InetSocketAddress address, Consumer<Link> acceptor)
      throws IOException {
    ServerSocketChannel channel;
    try {
      channel = isIpv4(address) ? ServerSocketChannel.open(INET) : ServerSocketChannel.open();
    } catch (IOException e) {
      throw exhausted("open a socket", e);
    }
    try {
      channel
          .setOption(StandardSocketOptions.SO_REUSEADDR, true)
          .bind(address, BACKLOG)
          .configureBlocking(false);
      var watch = new Watch(this, channel, () -> accept(channel, acceptor));
      watch.setInterest(SelectionKey.OP_ACCEPT);
      listeners.add(watch);
      return (InetSocketAddress) channel.getLocalAddress();
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  @Override
  public Link dial(InetSocketAddress address) throws IOException {
    return TcpLink.open(
        this, host, isIpv4(address) ? SocketChannel.open(INET) : SocketChannel.open(), address);
  }

  /**
   * The JDK's own choice, an IPv6 socket with a mapped address, takes a longer way through the
   * kernel.
   */
  private static boolean isIpv4(InetSocketAddress address) {
    return address.getAddress() instanceof Inet4Address host && !host.isAnyLocalAddress();
  }

  @Override
  public SocketSelector selector() {
    return callers;
  }

  @Override
  public void wake() {
    if (!loop.inEventLoop()) {
      // A task, unlike a bare wake-up, also keeps the loop from starting to sleep.
      execute(() -> {});
      LockSupport.unpark(agent);
    }
  }

  @Override
  public void close() {
    closed = true;
    listeners.forEach(Watch::close);
    wake();
  }

  /** The agent does it, since it is also the one that closes sockets. */
  void leaveBbrSoon(SocketChannel socket) {
    if (Boolean.parseBoolean(host.setting("ORIEL_KEEP_BBR"))) {
      return;
    }
    // The caller is in the middle of a write, under its host's lock.
    post(
        () -> {
          var _ =
              canLeaveBbr()
                  .thenAccept(
                      can -> {
                        if (can) {
                          post(() -> Bbr.leave(socket));
                        }
                      });
        });
  }

  private CompletableFuture<Boolean> canLeaveBbr() {
    if (canLeaveBbr == null) {
      try {
        canLeaveBbr =
            CompletableFuture.supplyAsync(
                Bbr::canLeave, Thread.ofPlatform().name("oriel-tuning").daemon()::start);
      } catch (OutOfMemoryError _) {
        // No thread is to be had, and the links work as they are.
        canLeaveBbr = CompletableFuture.completedFuture(false);
      }
    }
    return canLeaveBbr;
  }

  ManualIoEventLoop loop() {
    return loop;
  }

  /**
   * Runs a task on the agent's thread: at once, if that is the caller's. Returns false if the loop
   * has ended.
   */
  boolean execute(Runnable task) {
    if (!loop.inEventLoop()) {
      return post(task);
    }
    task.run();
    return true;
  }

  private boolean post(Runnable task) {
    try {
      loop.execute(task);
      return true;
    } catch (RejectedExecutionException _) {
      return false;
    }
  }

  private void accept(ServerSocketChannel server, Consumer<Link> acceptor) {
    try {
      for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        SocketChannel socket = server.accept();
        if (socket == null) {
          return;
        }
        acceptor.accept(TcpLink.open(this, host, socket, null));
      }
    } catch (IOException _) {
      // Most likely out of descriptors. The connection stays queued, so do not spin on it.
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  private void run() {
    loop.setOwningThread(agent);
    while (!closed) {
      try {
        turn();
      } catch (RuntimeException | OutOfMemoryError e) {
        Log.warn("the agent hit an error", e);
        LockSupport.parkNanos(100 * PAUSE_NANOS);
      }
    }
    shutDown();
  }

  private void shutDown() {
    callers.close();
    var _ = loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    while (!loop.isTerminated()) {
      loop.runNow();
    }
  }

  private void turn() {
    long sleepNanos = host.tick();
    if (sleepNanos < PAUSE_NANOS || host.callersPoll()) {
      // The selector cannot sleep for less than a millisecond.
      if (loop.runNow() == 0 || host.callersPoll()) {
        LockSupport.parkNanos(sleepNanos);
      }
    } else {
      loop.run(sleepNanos);
    }
  }
}
