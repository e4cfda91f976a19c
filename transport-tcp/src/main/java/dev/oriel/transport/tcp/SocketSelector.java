package dev.oriel.transport.tcp;

import dev.oriel.spi.Link;
import dev.oriel.spi.LinkSelector;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A selector beside the agent's, for the program's threads. It is opened at its first use. */
final class SocketSelector implements LinkSelector, Consumer<SelectionKey> {
  private volatile @Nullable Selector selector;
  private boolean closed;
  private List<Link> found = List.of();

  @Override
  public void add(Link link) throws IOException {
    var tcp = (TcpLink) link;
    try {
      if (tcp.callersKey == null) {
        tcp.callersKey = tcp.socket.register(open(), 0, link);
      }
      tcp.callersKey.interestOps(SelectionKey.OP_READ | tcp.writeInterest());
    } catch (CancelledKeyException | ClosedSelectorException e) {
      throw new IOException(e);
    }
  }

  private synchronized Selector open() throws IOException {
    if (closed) {
      throw new ClosedSelectorException();
    }
    Selector open = selector != null ? selector : Selector.open();
    selector = open;
    return open;
  }

  @Override
  public void select(List<Link> ready, long millis) throws IOException {
    Selector open = selector;
    found = ready;
    try {
      (open != null ? open : open()).select(this, millis);
    } catch (CancelledKeyException | ClosedSelectorException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void accept(SelectionKey key) {
    found.add((Link) key.attachment());
    // The link may never be added again, and room on it would then end every sleep.
    key.interestOps(SelectionKey.OP_READ);
  }

  @Override
  public void wake() {
    Selector open = selector;
    if (open != null) {
      open.wakeup();
    }
  }

  @Override
  public void clear() {
    Selector open = selector;
    try {
      for (SelectionKey key : open == null ? List.<SelectionKey>of() : open.keys()) {
        if (key.isValid()) {
          key.interestOps(0);
        }
      }
    } catch (CancelledKeyException | ClosedSelectorException _) {
      // A socket has just been closed. The others cost only time until the next call.
    }
    update();
  }

  /** Lets go of a socket that has been closed, whose descriptor stays open until then. */
  void drop(SelectableChannel socket) {
    Selector open = selector;
    if (open != null && socket.keyFor(open) != null) {
      open.wakeup();
      update();
    }
  }

  /** The JDK tells the kernel of changes only at a selection. */
  private void update() {
    Selector open = selector;
    try {
      if (open != null) {
        open.selectNow(_ -> {});
      }
    } catch (IOException | ClosedSelectorException _) {
      // Then it watches nothing.
    }
  }

  synchronized void close() {
    closed = true;
    Selector open = selector;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException _) {
      // Nothing more can be done with it either way.
    }
  }
}
