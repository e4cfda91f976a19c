package dev.oriel.wire;

import dev.oriel.spi.Link;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/** A rank's link to itself, so that its own locks, posts and messages need no second protocol. */
public final class Loopback implements Link {
  private final ByteBuffer bytes = ByteBuffer.allocate(32 << 10).limit(0);

  public boolean hasData() {
    return bytes.hasRemaining();
  }

  @Override
  public int read(ByteBuffer destination) {
    int length = Math.min(bytes.remaining(), destination.remaining());
    destination.put(bytes.slice(bytes.position(), length));
    bytes.position(bytes.position() + length);
    return length;
  }

  @Override
  public int write(ByteBuffer source) {
    if (!bytes.hasRemaining()) {
      bytes.limit(0);
    }
    int end = bytes.limit();
    int length = Math.min(bytes.capacity() - end, source.remaining());
    source.get(bytes.array(), bytes.arrayOffset() + end, length);
    bytes.limit(end + length);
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
    bytes.limit(0);
  }
}
