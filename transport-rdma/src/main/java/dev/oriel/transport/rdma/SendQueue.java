package dev.oriel.transport.rdma;

import static com.ibm.disni.verbs.IbvSendWR.IBV_SEND_INLINE;
import static com.ibm.disni.verbs.IbvSendWR.IBV_SEND_SIGNALED;
import static com.ibm.disni.verbs.IbvSendWR.IBV_WR_RDMA_READ;
import static com.ibm.disni.verbs.IbvSendWR.IBV_WR_RDMA_WRITE;
import static com.ibm.disni.verbs.IbvSendWR.IBV_WR_SEND;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.SVCPostSend;
import dev.oriel.transport.rdma.memory.Lease;
import dev.oriel.transport.rdma.memory.Pinned;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's outstanding requests. They complete in order, so one completion retires all before
 * it, and a request is signalled only if something waits for it. The caller holds the lock.
 */
final class SendQueue {
  final int depth;

  private final int serial;
  private final SVCPostSend send;
  private final SVCPostSend write;
  private final SVCPostSend read;

  /** By a request's number, modulo the depth. */
  private final @Nullable Lease[] leases;

  private long posted;
  private long signalled;
  private long retired;
  private long succeeded;

  SendQueue(IbvQP qp, int serial, int depth) throws IOException {
    this.serial = serial;
    this.depth = depth;
    leases = new Lease[depth];
    send = keptCall(qp, IBV_WR_SEND);
    write = keptCall(qp, IBV_WR_RDMA_WRITE);
    read = keptCall(qp, IBV_WR_RDMA_READ);
  }

  /** Only a request's opcode cannot be changed. */
  private static SVCPostSend keptCall(IbvQP qp, int opcode) throws IOException {
    var request = new IbvSendWR();
    request.setOpcode(opcode);
    request.setSg_list(Pinned.list(0, 0, 0));
    request.setNum_sge(1);
    return qp.postSend(List.of(request), null);
  }

  int room() {
    return depth - (int) (posted - retired);
  }

  /** Returns whether a completion is on its way. */
  boolean awaitsCompletion() {
    return signalled > retired;
  }

  /** Returns the number of the last request. */
  long last() {
    return posted;
  }

  boolean hasSucceeded(long request) {
    return succeeded >= request;
  }

  boolean isRetired(long request) {
    return retired >= request;
  }

  /** Like the next two, this posts inline if there is no lease, and releases one when done. */
  void send(long local, int length, @Nullable Lease lease) throws IOException {
    post(send, local, length, lease);
  }

  void write(long local, int length, @Nullable Lease lease, long remote, int key)
      throws IOException {
    post(aimed(write, remote, key), local, length, lease);
  }

  void read(long local, int length, Lease lease, long remote, int key) throws IOException {
    post(aimed(read, remote, key), local, length, lease);
  }

  private static SVCPostSend aimed(SVCPostSend call, long remote, int key) throws IOException {
    call.getWrMod(0).getRdmaMod().setRemote_addr(remote);
    call.getWrMod(0).getRdmaMod().setRkey(key);
    return call;
  }

  private void post(SVCPostSend call, long local, int length, @Nullable Lease lease)
      throws IOException {
    long number = posted + 1;
    // So a full queue always has completions on the way.
    boolean signals = lease != null || number - signalled >= depth / 4;
    try {
      SVCPostSend.SendWRMod request = call.getWrMod(0);
      request.setWr_id(RequestId.ofSend(serial, number));
      request.setSend_flags(
          (signals ? IBV_SEND_SIGNALED : 0) | (lease == null ? IBV_SEND_INLINE : 0));
      request.getSgeMod(0).setAddr(local);
      request.getSgeMod(0).setLength(length);
      request.getSgeMod(0).setLkey(lease == null ? 0 : lease.localKey());
      call.execute();
    } catch (IOException e) {
      if (lease != null) {
        lease.release();
      }
      throw e;
    }
    leases[(int) number & (depth - 1)] = lease;
    posted = number;
    signalled = signals ? number : signalled;
  }

  void onCompleted(long id, boolean success) {
    long number = RequestId.number(id, posted);
    retire(number);
    succeeded = success ? number : succeeded;
  }

  /** The queue pair has been destroyed, so the adapter is done with all memory. */
  void close() {
    retire(posted);
    send.free();
    write.free();
    read.free();
  }

  private void retire(long last) {
    while (retired < last) {
      int at = (int) ++retired & (depth - 1);
      Lease lease = leases[at];
      if (lease != null) {
        leases[at] = null;
        lease.release();
      }
    }
  }
}
