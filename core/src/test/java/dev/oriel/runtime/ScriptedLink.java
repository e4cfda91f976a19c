package dev.oriel.runtime;

import dev.oriel.spi.Link;
import dev.oriel.wire.Control;
import dev.oriel.wire.ControlCodec;
import dev.oriel.wire.Frame;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** A link in memory, whose other end is the test. */
final class ScriptedLink implements Link {
  /** The most that one read returns. */
  int readBytes = Integer.MAX_VALUE;

  /** Whether the other end has stopped reading, so that nothing can be written. */
  boolean full;

  /** Whether the other end has closed, so that the stream ends after what it has sent. */
  boolean ended;

  boolean closed;
  Consumer<ByteBuffer> onWrite = _ -> {};

  /** Sees each part of a destination that a read fills. */
  Consumer<ByteBuffer> onRead = _ -> {};

  private final ArrayDeque<ByteBuffer> incoming = new ArrayDeque<>();

  void feed(byte[] bytes) {
    if (bytes.length > 0 && !closed) {
      incoming.add(ByteBuffer.wrap(bytes));
    }
  }

  void feed(long head, long offset, byte[] body) {
    feed(
        ByteBuffer.allocate(Frame.HEADER_BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(head)
            .putLong(offset)
            .array());
    feed(body);
  }

  void feed(int context, Control control) {
    feedControl(context, ControlCodec.encode(control));
  }

  void feedOffer(int context, long id, long tag, long length) {
    var body = ByteBuffer.allocate(Frame.OFFER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    feed(Frame.head(Frame.OFFER, 0, context), tag, body.putLong(id).putLong(length).array());
  }

  void feedControl(int context, byte[] message) {
    feed(Frame.head(Frame.CONTROL, message.length, context), 0, message);
  }

  boolean hasInput() {
    return !incoming.isEmpty();
  }

  @Override
  public int read(ByteBuffer destination) {
    int read = 0;
    while (hasInput() && destination.hasRemaining() && read < readBytes) {
      ByteBuffer next = incoming.getFirst();
      int length = Math.min(Math.min(next.remaining(), destination.remaining()), readBytes - read);
      onRead.accept(destination.slice(destination.position(), length));
      destination.put(next.slice(next.position(), length));
      read += length;
      if (!next.position(next.position() + length).hasRemaining()) {
        incoming.removeFirst();
      }
    }
    return read == 0 && ended && !hasInput() ? -1 : read;
  }

  @Override
  public int write(ByteBuffer source) {
    int length = full ? 0 : source.remaining();
    onWrite.accept(source.slice(source.position(), length));
    source.position(source.position() + length);
    return length;
  }

  @Override
  public void watch(boolean reads, boolean writes) {}

  @Override
  public InetAddress localAddress() {
    return InetAddress.getLoopbackAddress();
  }

  @Override
  public void close() {
    closed = true;
    incoming.clear();
  }
}
