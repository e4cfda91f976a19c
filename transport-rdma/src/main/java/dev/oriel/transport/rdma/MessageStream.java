package dev.oriel.transport.rdma;

import static dev.oriel.transport.rdma.Sizes.SLOT_BYTES;

import dev.oriel.transport.rdma.memory.BufferPool.Buffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A stream of bytes over the SENDs of a queue pair.
 *
 * <p>A message is a count of credits and then data. A credit stands for a message that the other
 * end has room to keep until it is read. Data leaves two credits unused: one for a message that
 * only returns credits, without which two full ends would wait for each other, and one for the
 * message that ends the stream. The caller holds the device's lock.
 */
final class MessageStream {
  private static final int HEADER_BYTES = Integer.BYTES;

  /** In place of the credits: nothing follows. */
  private static final int END = -1;

  private static final int RESERVED_CREDITS = 2;
  private static final int MAX_CREDITS = 1 << 16;

  /** A message that waits to be read: in its slot, or else in a copy. */
  private static final class Arrival {
    int slot;
    @Nullable ByteBuffer copy;
    int at;
    int end;
  }

  private final Device device;
  private final SendQueue sends;
  private final Receives receives;

  /** A ring, whose length is a power of two. */
  private final Arrival[] arrivals;

  private long arrived;
  private long consumed;
  private int owed;
  private int credits = Sizes.MIN_CREDITS;
  private boolean ended;
  private long endRequest = Long.MAX_VALUE;

  MessageStream(Device device, SendQueue sends, Receives receives) {
    this.device = device;
    this.sends = sends;
    this.receives = receives;
    arrivals = new Arrival[device.sizes.credits()];
    Arrays.setAll(arrivals, _ -> new Arrival());
    owed = arrivals.length - Sizes.MIN_CREDITS;
  }

  boolean hasArrivals() {
    return consumed < arrived;
  }

  /** Returns whether the other end has closed. Its last messages may still be unread. */
  boolean hasEnded() {
    return ended;
  }

  boolean isEndAcknowledged() {
    return sends.hasSucceeded(endRequest);
  }

  boolean hasRoom() {
    return credits > RESERVED_CREDITS && canPost();
  }

  /** Leaves room for the end. The pool grows for a link that no completion would wake. */
  private boolean canPost() {
    return sends.room() > 1 && (device.slots.hasSpare() || !sends.awaitsCompletion());
  }

  /** Takes a message, and sees to it that its slot is posted again. */
  void onArrived(int slot, int length) throws IOException {
    int start = slot * SLOT_BYTES;
    int returned = receives.bytes.getInt(start);
    if (length < HEADER_BYTES
        || returned < END
        || returned > MAX_CREDITS - credits
        || arrived - consumed == arrivals.length) {
      receives.post(slot);
      throw new IOException("it does not speak Oriel's protocol");
    }
    ended |= returned == END;
    // Credits count at once, even while the data before them waits to be read.
    credits += Math.max(0, returned);
    if (length == HEADER_BYTES) {
      receives.post(slot);
      owed++;
      return;
    }
    Arrival arrival = arrival(arrived);
    if (receives.hold()) {
      arrival.slot = slot;
    } else {
      arrival.copy = ByteBuffer.allocate(length).put(0, receives.bytes, start, length);
      start = 0;
      receives.post(slot);
    }
    arrival.at = start + HEADER_BYTES;
    arrival.end = start + length;
    arrived++;
  }

  /** Copies what has arrived. {@link #returnCredits} must follow. */
  int read(ByteBuffer destination) throws IOException {
    int total = 0;
    while (hasArrivals() && destination.hasRemaining()) {
      Arrival arrival = arrival(consumed);
      ByteBuffer bytes = arrival.copy != null ? arrival.copy : receives.bytes;
      int count = Math.min(arrival.end - arrival.at, destination.remaining());
      try {
        destination.put(destination.position(), bytes, arrival.at, count);
      } catch (IllegalStateException e) {
        // The buffer's arena has been closed, but the bytes that it took have left the stream.
        if (total > 0) {
          break;
        }
        throw e;
      }
      destination.position(destination.position() + count);
      total += count;
      arrival.at += count;
      if (arrival.at == arrival.end) {
        consume();
      }
    }
    return total;
  }

  /** Tells the other end of the messages that have been read, once that is worth it. */
  void returnCredits() throws IOException {
    if (owed >= arrivals.length / 2 && credits >= RESERVED_CREDITS && canPost()) {
      post(device.slots.next(), HEADER_BYTES);
    }
  }

  /** Sends as much as there is room for. */
  void write(ByteBuffer[] sources, int count) throws IOException {
    for (int i = 0; i < count && hasRoom(); ) {
      Buffer buffer = device.slots.next();
      int length = HEADER_BYTES;
      try {
        while (i < count && length < SLOT_BYTES) {
          ByteBuffer source = sources[i];
          int taken = Math.min(source.remaining(), SLOT_BYTES - length);
          buffer.bytes.put(length, source, source.position(), taken);
          source.position(source.position() + taken);
          length += taken;
          i += source.hasRemaining() ? 0 : 1;
        }
      } finally {
        // Also when a source's arena has been closed: what was taken from the others must leave.
        if (length > HEADER_BYTES) {
          post(buffer, length);
        }
      }
    }
  }

  /** Sends the last message, whose acknowledgement proves that all the others have arrived. */
  void end() throws IOException {
    Buffer buffer = device.slots.next().take();
    buffer.bytes.putInt(0, END);
    sends.send(buffer.memory.address(), HEADER_BYTES, buffer);
    endRequest = sends.last();
  }

  /** Gives up the shared slots whose messages will never be read. */
  void discard() throws IOException {
    while (hasArrivals()) {
      consume();
    }
  }

  private void consume() throws IOException {
    Arrival arrival = arrival(consumed++);
    owed++;
    if (arrival.copy == null) {
      receives.release(arrival.slot);
    }
    arrival.copy = null;
  }

  private void post(Buffer buffer, int length) throws IOException {
    buffer.bytes.putInt(0, owed);
    owed = 0;
    credits--;
    sends.send(buffer.memory.address(), length, device.fitsInline(length) ? null : buffer.take());
  }

  private Arrival arrival(long message) {
    return arrivals[(int) message & (arrivals.length - 1)];
  }
}
