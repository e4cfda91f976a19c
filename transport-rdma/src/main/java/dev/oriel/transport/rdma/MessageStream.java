package dev.oriel.transport.rdma;

import static com.ibm.disni.verbs.IbvSendWR.IBV_SEND_INLINE;
import static com.ibm.disni.verbs.IbvSendWR.IBV_SEND_SIGNALED;
import static com.ibm.disni.verbs.IbvSendWR.IBV_WR_SEND;
import static dev.oriel.transport.rdma.Sizes.SLOT_BYTES;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.SVCPostRecv;
import com.ibm.disni.verbs.SVCPostSend;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * A stream of bytes over the SENDs of a queue pair, through a ring of registered slots each way.
 *
 * <p>A message is a count of credits and then data. A credit stands for a receive that has been
 * posted, so no SEND ever finds its receiver not ready. Data leaves two credits unused: one for a
 * message that only returns credits, without which two full ends would wait for each other, and one
 * for the message that ends the stream. The caller holds the network's lock.
 */
final class MessageStream {
  private static final int HEADER_BYTES = Integer.BYTES;

  /** In place of the credits: nothing follows. */
  private static final int END = -1;

  private static final int RESERVED_CREDITS = 2;
  private static final int MAX_CREDITS = 1 << 16;
  private static final int CHAIN = 4;

  private final int serial;
  private final int slots;
  private final int inlineBytes;
  private final Pinned pinned;

  /** The slots for receiving, those for sending, and one for the end of the stream. */
  private final ByteBuffer rings;

  private final int[] lengths;
  private final SVCPostRecv[] receives;
  private final SVCPostSend sendOne;
  private final SVCPostSend sendChain;

  private long arrived;
  private long consumed;
  private long reposted;
  private int readAt = HEADER_BYTES;
  private int owed;
  private boolean ended;

  private long filled;
  private long posted;
  private long signalled;
  private long acknowledged;
  private int credits = Sizes.MIN_SLOTS;
  private boolean endAcknowledged;

  /** Posts every receive. The queue pair must not be connected yet. */
  MessageStream(IbvQP qp, Pinned pinned, int serial, int slots, int inlineBytes)
      throws IOException {
    this.serial = serial;
    this.slots = slots;
    this.inlineBytes = inlineBytes;
    this.pinned = pinned;
    rings = pinned.memory.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    lengths = new int[2 * slots];
    owed = slots - Sizes.MIN_SLOTS;
    receives = new SVCPostRecv[slots];
    for (int slot = 0; slot < slots; slot++) {
      var request = new IbvRecvWR();
      request.setWr_id(Request.id(serial, Request.RECEIVE, 0));
      request.setSg_list(pinned.list(slot * SLOT_BYTES, SLOT_BYTES));
      request.setNum_sge(1);
      receives[slot] = qp.postRecv(List.of(request), null).execute();
    }
    sendOne = Request.chain(qp, pinned, IBV_WR_SEND);
    sendChain = Request.chain(qp, pinned, IBV_WR_SEND, IBV_WR_SEND, IBV_WR_SEND, IBV_WR_SEND);
  }

  boolean hasArrivals() {
    return consumed < arrived;
  }

  /** Returns whether the other end has closed. Its last messages may still be unread. */
  boolean hasEnded() {
    return ended;
  }

  boolean isEndAcknowledged() {
    return endAcknowledged;
  }

  boolean hasRoom() {
    return credits > RESERVED_CREDITS && filled - acknowledged < slots;
  }

  /** Receives complete in the order in which they were posted, which is that of the ring. */
  void onArrived(int length) throws IOException {
    int slot = receiveSlot(arrived);
    int returned = rings.getInt(slot * SLOT_BYTES);
    if (length < HEADER_BYTES || returned < END || returned > MAX_CREDITS - credits) {
      throw new IOException("it does not speak Oriel's protocol");
    } else if (returned == END) {
      ended = true;
    } else {
      // Credits count at once, even while the data before them waits to be read.
      credits += returned;
      lengths[slot] = length;
      arrived++;
    }
  }

  void onAcknowledged(int messages) {
    acknowledged += messages;
  }

  void onEndAcknowledged() {
    endAcknowledged = true;
  }

  /** Copies what has arrived. {@link #replenish} must follow. */
  int read(ByteBuffer destination) {
    int total = 0;
    while (hasArrivals()) {
      int slot = receiveSlot(consumed);
      int count = Math.min(lengths[slot] - readAt, destination.remaining());
      try {
        destination.put(destination.position(), rings, slot * SLOT_BYTES + readAt, count);
      } catch (IllegalStateException e) {
        // The buffer's arena has been closed, but the bytes that it took have left the stream.
        if (total > 0) {
          break;
        }
        throw e;
      }
      destination.position(destination.position() + count);
      total += count;
      readAt += count;
      if (readAt < lengths[slot]) {
        break;
      }
      readAt = HEADER_BYTES;
      consumed++;
    }
    return total;
  }

  /** Posts the receives that have been read, and tells the other end once that is worth it. */
  void replenish() throws IOException {
    for (; reposted < consumed; reposted++) {
      receives[receiveSlot(reposted)].execute();
      owed++;
    }
    if (owed >= slots / 2 && credits >= RESERVED_CREDITS && filled - acknowledged < slots) {
      seal(HEADER_BYTES);
      post();
    }
  }

  /** Sends as much as there is room for. */
  void write(ByteBuffer[] sources, int count) throws IOException {
    int length = HEADER_BYTES;
    try {
      for (int i = 0; i < count && hasRoom(); ) {
        ByteBuffer source = sources[i];
        int taken = Math.min(source.remaining(), SLOT_BYTES - length);
        rings.put(sendSlot(filled) * SLOT_BYTES + length, source, source.position(), taken);
        source.position(source.position() + taken);
        length += taken;
        i += source.hasRemaining() ? 0 : 1;
        if (length == SLOT_BYTES) {
          seal(length);
          length = HEADER_BYTES;
          if (filled - posted == CHAIN) {
            post();
          }
        }
      }
    } finally {
      // Also when a source's arena has been closed: what was taken from the others must leave.
      if (length > HEADER_BYTES) {
        seal(length);
      }
      post();
    }
  }

  /** Sends the last message, whose acknowledgement proves that all the others have arrived. */
  void end() throws IOException {
    int at = 2 * slots * SLOT_BYTES;
    rings.putInt(at, END);
    long id = Request.id(serial, Request.END, 0);
    Request.fill(sendOne.getWrMod(0), id, IBV_SEND_SIGNALED, pinned.address(at), HEADER_BYTES);
    sendOne.execute();
  }

  void free() {
    sendOne.free();
    sendChain.free();
    for (SVCPostRecv receive : receives) {
      receive.free();
    }
  }

  private void seal(int length) {
    int slot = sendSlot(filled++);
    rings.putInt(slot * SLOT_BYTES, owed);
    lengths[slot] = length;
    owed = 0;
    credits--;
  }

  private void post() throws IOException {
    while (posted < filled) {
      int count = filled - posted >= CHAIN ? CHAIN : 1;
      SVCPostSend call = count == CHAIN ? sendChain : sendOne;
      for (int i = 0; i < count; i++) {
        int slot = sendSlot(posted++);
        int flags = lengths[slot] <= inlineBytes ? IBV_SEND_INLINE : 0;
        // One completion frees a quarter of the ring, so a full ring always has some on the way.
        int covered = (int) (posted - signalled);
        if (covered >= slots / 4) {
          flags |= IBV_SEND_SIGNALED;
          signalled = posted;
        }
        long id = Request.id(serial, Request.MESSAGE, covered);
        Request.fill(call.getWrMod(i), id, flags, pinned.address(slot * SLOT_BYTES), lengths[slot]);
      }
      call.execute();
    }
  }

  /** The number of slots is a power of two. */
  private int receiveSlot(long message) {
    return (int) message & (slots - 1);
  }

  private int sendSlot(long message) {
    return slots + receiveSlot(message);
  }
}
