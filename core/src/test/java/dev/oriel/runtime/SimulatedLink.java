package dev.oriel.runtime;

import dev.oriel.spi.Link;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/** One end of a stream with random delays and buffer size, which reads and writes in odd pieces. */
final class SimulatedLink implements Link {
  /** Bytes on their way, or with null the end of the stream. */
  private record Packet(long arrival, ByteBuffer bytes) {}

  private static final int PACKET_BYTES = 1460;

  final SimulatedNetwork network;
  SimulatedLink other;
  boolean watchesWrites;

  private final Scheduler scheduler;
  private final ArrayDeque<Packet> incoming = new ArrayDeque<>();
  private final int capacity;
  private int buffered;
  private boolean watchesReads;

  private boolean closed;

  /** The process that was dialled or has dialled. */
  int remote;

  SimulatedLink(SimulatedNetwork network, Scheduler scheduler) {
    this.network = network;
    this.scheduler = scheduler;
    this.capacity = 1 << scheduler.random.nextInt(12, 21);
  }

  boolean isReady() {
    return isReady(watchesReads, watchesWrites);
  }

  boolean isReady(boolean reads, boolean writes) {
    boolean writable = other != null && (other.closed || other.buffered < other.capacity);
    return !closed && ((reads && hasArrived()) || (writes && writable));
  }

  @Override
  public int read(ByteBuffer destination) throws IOException {
    int limit = piece(destination.remaining());
    int read = 0;
    while (read < limit && hasArrived()) {
      ByteBuffer bytes = incoming.getFirst().bytes;
      if (bytes == null && other == null) {
        throw new ConnectException("Connection refused");
      } else if (bytes == null) {
        return read == 0 ? -1 : read;
      }
      int length = Math.min(limit - read, bytes.remaining());
      destination.put(bytes.slice(bytes.position(), length));
      read += length;
      if (!bytes.position(bytes.position() + length).hasRemaining()) {
        incoming.removeFirst();
      }
      buffered -= length;
      other.network.notice(0);
    }
    return read;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    if (other == null) {
      return 0;
    } else if (other.closed && !isCut()) {
      throw new IOException("Broken pipe");
    }
    byte[] bytes = new byte[piece(Math.min(source.remaining(), other.capacity - other.buffered))];
    if (bytes.length > 0) {
      source.get(bytes);
      network.bytesWritten += bytes.length;
      other.buffered += bytes.length;
      int most = network.simulation.nanosPerByte > 0 ? PACKET_BYTES : bytes.length;
      for (int at = 0; at < bytes.length; at += most) {
        other.deliver(ByteBuffer.wrap(bytes, at, Math.min(most, bytes.length - at)));
      }
    }
    return bytes.length;
  }

  @Override
  public void watch(boolean reads, boolean writes) {
    watchesReads = reads;
    watchesWrites = writes;
    if (isReady()) {
      network.notice(0);
    }
  }

  @Override
  public InetAddress localAddress() {
    return InetAddress.getLoopbackAddress();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      network.forget(this);
      if (other != null) {
        other.deliver(null);
      }
    }
  }

  void deliver(ByteBuffer bytes) {
    long delay = scheduler.jitter();
    if (!incoming.isEmpty()) {
      delay = Math.max(delay, incoming.getLast().arrival - scheduler.now());
    }
    delay += bytes == null ? 0 : bytes.remaining() * network.simulation.nanosPerByte;
    incoming.addLast(new Packet(scheduler.now() + delay, bytes));
    network.notice(delay);
  }

  private boolean hasArrived() {
    return !isCut() && !incoming.isEmpty() && incoming.getFirst().arrival <= scheduler.now();
  }

  /** Nothing gets to this end meanwhile, not even the end of the stream. */
  private boolean isCut() {
    return network.simulation.isCut(remote, network.rank);
  }

  private int piece(int most) {
    return most > 1 && scheduler.random.nextInt(6) == 0 ? scheduler.random.nextInt(1, most) : most;
  }
}
