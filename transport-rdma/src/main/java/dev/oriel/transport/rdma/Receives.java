package dev.oriel.transport.rdma;

import static dev.oriel.transport.rdma.Sizes.SLOT_BYTES;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.SVCPostRecv;
import dev.oriel.transport.rdma.memory.Pinned;
import dev.oriel.transport.rdma.verbs.Calls;
import dev.oriel.transport.rdma.verbs.Extensions.SharedQueue;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The slots of a receive queue: a link's own, or the one that a device's links share. */
final class Receives {
  final ByteBuffer bytes;

  private final int slots;
  private final MemorySegment memory;
  private final Pinned pinned;
  private final List<SVCPostRecv> calls = new ArrayList<>();
  private @Nullable SharedQueue shared;

  /** The slots whose messages wait to be read. */
  private int held;

  Receives(Device device, int slots) throws IOException {
    this.slots = slots;
    memory = Pinned.allocate(slots * SLOT_BYTES);
    bytes = memory.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    pinned = device.domain.pin(memory, IbvMr.IBV_ACCESS_LOCAL_WRITE);
  }

  /** Posts every slot to a queue, which it destroys in the end. */
  void postAll(SharedQueue queue) throws IOException {
    shared = queue;
    for (int slot = 0; slot < slots; slot++) {
      post(slot);
    }
  }

  /** Posts every slot to a queue pair that is not connected yet. */
  void postAll(IbvQP qp, int serial) throws IOException {
    for (int slot = 0; slot < slots; slot++) {
      var request = new IbvRecvWR();
      request.setWr_id(RequestId.ofReceive(serial, slot));
      request.setSg_list(Pinned.list(address(slot), SLOT_BYTES, pinned.localKey()));
      request.setNum_sge(1);
      calls.add(qp.postRecv(List.of(request), null).execute());
    }
  }

  /** Returns the handle of the shared queue, or 0 if these are a link's own. */
  long sharedHandle() {
    return shared == null ? 0 : shared.handle();
  }

  /**
   * Returns whether a message may stay in its slot until it is read. Links that nobody reads must
   * leave half of the shared slots to the others.
   */
  boolean hold() {
    boolean allowed = shared == null || held < slots / 2;
    held += allowed ? 1 : 0;
    return allowed;
  }

  /** Posts a slot that was held. */
  void release(int slot) throws IOException {
    held--;
    post(slot);
  }

  void post(int slot) throws IOException {
    if (shared == null) {
      calls.get(slot).execute();
    } else {
      long id = RequestId.ofReceive(RequestId.SHARED, slot);
      shared.post(id, address(slot), SLOT_BYTES, pinned.localKey());
    }
  }

  /** Its queue pairs have been destroyed. */
  void close() {
    calls.forEach(SVCPostRecv::free);
    SharedQueue queue = shared;
    if (queue != null) {
      Calls.release(
          () -> {
            queue.close();
            return true;
          });
    }
    pinned.close();
  }

  private long address(int slot) {
    return memory.address() + (long) slot * SLOT_BYTES;
  }
}
