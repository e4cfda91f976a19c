package dev.oriel.transport.tcp;

import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoOps;
import io.netty.channel.nio.NioSelectableChannelIoHandle;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import org.jspecify.annotations.Nullable;

/**
 * A socket as an I/O handle of the event loop. Unlike a Netty channel, a handle leaves reading and
 * writing to its owner, on any thread.
 */
final class Watch extends NioSelectableChannelIoHandle<SelectableChannel> {
  private final TcpNetwork network;
  private final SelectableChannel channel;
  private final Runnable onReady;
  private volatile int interest;

  /** Used on the agent's thread alone. */
  private @Nullable IoRegistration registration;

  Watch(TcpNetwork network, SelectableChannel channel, Runnable onReady) {
    super(channel);
    this.network = network;
    this.channel = channel;
    this.onReady = onReady;
  }

  int interest() {
    return interest;
  }

  void setInterest(int operations) {
    if (interest != operations) {
      interest = operations;
      network.execute(this::applyInterest);
    }
  }

  @Override
  protected void handle(SelectableChannel ready, SelectionKey key) {
    onReady.run();
  }

  /** Closes on the agent's thread, whose selector would spin on a socket that is half closed. */
  void closeSoon() {
    if (!network.execute(this::close)) {
      close();
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException _) {
      // Nothing more can be done with it either way.
    }
    // The descriptor stays open until the selectors have dropped it.
    network.selector().drop(channel);
    network.execute(
        () -> {
          if (registration != null) {
            registration.cancel();
          }
        });
  }

  private void applyInterest() {
    if (registration == null && channel.isOpen()) {
      registration = network.loop().register(this).getNow();
    }
    try {
      if (registration != null && registration.isValid()) {
        registration.submit(NioIoOps.valueOf(interest));
      }
    } catch (CancelledKeyException _) {
      // Another thread has just closed the socket.
    }
  }
}
