package dev.oriel.transport.rdma;

import static com.ibm.disni.verbs.IbvMr.IBV_ACCESS_LOCAL_WRITE;
import static com.ibm.disni.verbs.IbvMr.IBV_ACCESS_REMOTE_READ;
import static com.ibm.disni.verbs.IbvMr.IBV_ACCESS_REMOTE_WRITE;
import static com.ibm.disni.verbs.IbvSendWR.IBV_SEND_INLINE;
import static com.ibm.disni.verbs.IbvSendWR.IBV_SEND_SIGNALED;
import static com.ibm.disni.verbs.IbvSendWR.IBV_WR_RDMA_READ;
import static com.ibm.disni.verbs.IbvSendWR.IBV_WR_RDMA_WRITE;
import static com.ibm.disni.verbs.IbvSendWR.IBV_WR_SEND;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvQPInitAttr;
import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.IbvSge;
import com.ibm.disni.verbs.SVCPostRecv;
import com.ibm.disni.verbs.SVCPostSend;
import dev.oriel.transport.rdma.SimulatedDevice.Completion;
import dev.oriel.transport.rdma.SimulatedDevice.Receive;
import dev.oriel.transport.rdma.SimulatedDevice.Region;
import dev.oriel.wire.Frame;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;

/**
 * A reliable connection that takes every liberty of the standard, which Soft-RoCE does not:
 *
 * <ul>
 *   <li>A WRITE is acknowledged before it is in memory, until a READ or a SEND pushes it there.
 *   <li>A READ fetches its data only as it completes, after later requests have taken effect.
 *   <li>Local memory is used at any time until the completion, and its key is checked then.
 *   <li>A slot of the send queue is free only once a completion at or after it has been polled.
 *   <li>On iWARP, the dialer sends first, a SEND needs a receive, and a READ's sink remote access.
 *   <li>After an error every request is flushed, and destroying the pair drops its completions.
 * </ul>
 */
@SuppressWarnings({"restricted", "ArrayRecordComponent"})
final class SimulatedQueuePair extends IbvQP {
  private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  private static final int LOCAL_ERROR = 4;
  private static final int FLUSHED = 5;
  private static final int REMOTE_ERROR = 10;
  private static final int RETRIES_EXCEEDED = 12;
  private static final int FOR_EVER = 7;

  private record Work(
      long number,
      long id,
      int opcode,
      boolean signalled,
      byte[] inline,
      long local,
      int length,
      int localKey,
      long remote,
      int remoteKey) {}

  private record Unplaced(long address, byte[] data) {}

  final int number;
  final SimulatedConnection id;
  boolean pausesBriefly;

  private final SimulatedFabric fabric;
  private final SimulatedAdapter adapter;
  private final IbvPd domain;
  private final SimulatedDevice.Completions completions;
  private final ArrayDeque<Receive> receives;
  private final int sendDepth;
  private final int receiveDepth;
  private final int inlineBytes;
  private final ArrayDeque<Work> unsent = new ArrayDeque<>();
  private final ArrayDeque<Work> uncompleted = new ArrayDeque<>();

  /** This end's WRITEs that the other end's adapter still holds. */
  private final ArrayDeque<Unplaced> unplaced = new ArrayDeque<>();

  private SimulatedQueuePair peer;
  private boolean maySend;
  private boolean failed;
  private long posted;
  private long polled;
  private int sentBytes;

  SimulatedQueuePair(SimulatedConnection id, IbvPd domain, IbvQPInitAttr wanted)
      throws IOException {
    super(++id.channel.adapter.fabric.lastNumber);
    this.id = id;
    this.domain = domain;
    adapter = id.channel.adapter;
    fabric = adapter.fabric;
    number = fabric.lastNumber;
    completions = (SimulatedDevice.Completions) wanted.getSend_cq();
    sendDepth = wanted.cap().getMax_send_wr();
    receiveDepth = wanted.cap().getMax_recv_wr();
    inlineBytes = wanted.cap().getMax_inline_data();
    receives =
        wanted.getSrq() == 0 ? new ArrayDeque<>() : fabric.sharedQueues.get(wanted.getSrq()).posted;
    if (Math.max(sendDepth, receiveDepth) > fabric.model.requests()) {
      throw fabric.breach("a queue is deeper than the device allows");
    } else if (inlineBytes > fabric.model.inlineBytes()) {
      throw new IOException("rdma_create_qp failed: Invalid argument");
    }
    adapter.pin(queueBytes());
    adapter.queuePairs.add(this);
  }

  @Override
  public int getQp_num() {
    return number;
  }

  void connect(SimulatedQueuePair other, boolean dialled) {
    peer = other;
    maySend = dialled || !fabric.model.iwarp();
  }

  @Override
  public SVCPostSend postSend(List<IbvSendWR> chain, List<IbvSendWR> refused) {
    return new SimulatedRequest(this, chain.getFirst());
  }

  @Override
  public SVCPostRecv postRecv(List<IbvRecvWR> chain, List<IbvRecvWR> refused) {
    IbvSge element = chain.getFirst().getSg_list().getFirst();
    long request = chain.getFirst().getWr_id();
    var receive = new Receive(request, element.getAddr(), element.getLength(), element.getLkey());
    return new SVCPostRecv() {
      @Override
      public SVCPostRecv execute() throws IOException {
        synchronized (fabric) {
          if (!isOpen() || receives.size() >= receiveDepth) {
            throw fabric.breach("a receive queue overflowed, or was gone");
          }
          receives.add(receive);
          if (failed) {
            fail();
          }
        }
        return this;
      }

      @Override
      public RecvWRMod getWrMod(int index) {
        return receive::id;
      }

      @Override
      public boolean isValid() {
        return true;
      }

      @Override
      public SVCPostRecv free() {
        return this;
      }
    };
  }

  void post(SimulatedRequest request) throws IOException {
    synchronized (fabric) {
      boolean inline = (request.getSend_flags() & IBV_SEND_INLINE) != 0;
      int length = request.getLength();
      if (!isOpen() || peer == null || !maySend) {
        throw fabric.breach("a request was posted before its time, or after the pair's end");
      } else if (posted - polled >= sendDepth) {
        throw fabric.breach("a send queue overflowed");
      } else if (inline && (length > inlineBytes || request.getOpcode() == IBV_WR_RDMA_READ)) {
        throw fabric.breach("a request that cannot be inline");
      } else if (length <= 0 || length > fabric.model.messageBytes()) {
        throw fabric.breach("a request of " + length + " bytes");
      }
      var work =
          new Work(
              ++posted,
              request.getWr_id(),
              request.getOpcode(),
              (request.getSend_flags() & IBV_SEND_SIGNALED) != 0,
              inline ? bytesAt(request.getAddr(), length) : null,
              request.getAddr(),
              length,
              request.getLkey(),
              request.getRemote_addr(),
              request.getRkey());
      count(work);
      unsent.add(work);
      if (failed) {
        fail();
      }
      fabric.onWork(this);
      fabric.moveSome();
    }
  }

  private void count(Work work) {
    boolean message = work.opcode == IBV_WR_SEND;
    if (message && isHousekeeping(work)) {
      return;
    }
    long inBuffer = work.local - fabric.usersBuffer.address();
    boolean inPlace = inBuffer >= 0 && inBuffer < fabric.usersBuffer.byteSize();
    fabric.requests++;
    fabric.completions += (work.signalled && work.inline == null ? 1 : 0) + (message ? 1 : 0);
    fabric.copied += inPlace || work.length == 1 ? 0 : work.length;
    fabric.messages += message && peer.adapter.rank == 1 ? 1 : 0;
  }

  /** Returns whether a message holds only credits, or those and one control frame of the job's. */
  private static boolean isHousekeeping(Work work) {
    int body = work.length - Integer.BYTES - Frame.HEADER_BYTES;
    return work.length == Integer.BYTES
        || (body >= 0
            && MEMORY.get(Frame.WORD, work.local + Integer.BYTES)
                == Frame.head(Frame.CONTROL, body, 0));
  }

  void onPolled(long request) {
    polled = Math.max(polled, request);
  }

  boolean isIdle() {
    return unsent.isEmpty() && uncompleted.isEmpty() && unplaced.isEmpty();
  }

  /** Sends one packet or completes one request, and returns whether it could. */
  boolean step() {
    if (unsent.isEmpty() && uncompleted.isEmpty()) {
      return false;
    } else if (peer.failed || (4096L << id.ackTimeout) * id.retries < fabric.outage.toNanos()) {
      return failWith(RETRIES_EXCEEDED);
    } else if (!fabric.outage.isZero()) {
      return false;
    }
    boolean sendsFirst = uncompleted.isEmpty() || fabric.random.nextInt(4) > 0;
    return (sendsFirst && !unsent.isEmpty() && send(unsent.getFirst()))
        || (!uncompleted.isEmpty() && complete(uncompleted.getFirst()));
  }

  private boolean send(Work work) {
    if (work.opcode != IBV_WR_RDMA_READ && work.inline == null && !mayUseLocal(work, 0)) {
      return refuse(LOCAL_ERROR, "a source is not registered");
    } else if (work.opcode == IBV_WR_RDMA_WRITE) {
      if (!mayUseRemote(work, IBV_ACCESS_REMOTE_WRITE)) {
        return refuse(REMOTE_ERROR, "a WRITE with a dead key, or outside its region");
      } else if (adapter.packetsToLive-- <= 0) {
        id.disconnect();
        return true;
      }
      int length = Math.min(fabric.packetBytes, work.length - sentBytes);
      byte[] data = work.inline != null ? work.inline : bytesAt(work.local + sentBytes, length);
      unplaced.add(new Unplaced(work.remote + sentBytes, data));
      sentBytes += data.length;
      if (sentBytes < work.length) {
        return true;
      }
    } else if (work.opcode == IBV_WR_RDMA_READ) {
      placeWrites();
    } else if (peer.receives.isEmpty()) {
      boolean waits = !fabric.model.iwarp() && id.notReadyRetries == FOR_EVER;
      return !waits && refuse(REMOTE_ERROR, "a SEND found no receive");
    } else if (!deliver(work)) {
      return refuse(REMOTE_ERROR, "a receive is too short, or is not registered");
    }
    sentBytes = 0;
    peer.maySend = true;
    uncompleted.add(unsent.removeFirst());
    return true;
  }

  private boolean deliver(Work work) {
    placeWrites();
    Receive receive = peer.receives.remove();
    Region region = fabric.regions.get(receive.key());
    if (receive.length() < work.length
        || region == null
        || !region.allows(peer.domain, receive.address(), work.length, IBV_ACCESS_LOCAL_WRITE)) {
      return false;
    }
    store(receive.address(), work.inline != null ? work.inline : bytesAt(work.local, work.length));
    peer.completions.add(new Completion(peer, receive.id(), 0, work.length, 0));
    return true;
  }

  private boolean complete(Work work) {
    if (work.opcode == IBV_WR_RDMA_READ) {
      int sink = IBV_ACCESS_LOCAL_WRITE | (fabric.model.iwarp() ? IBV_ACCESS_REMOTE_WRITE : 0);
      if (!mayUseRemote(work, IBV_ACCESS_REMOTE_READ)) {
        return refuse(REMOTE_ERROR, "a READ with a dead key, or outside its region");
      } else if (!mayUseLocal(work, sink)) {
        return refuse(LOCAL_ERROR, "a READ's sink is not registered for it");
      }
      MemorySegment.copy(MEMORY, work.remote, MEMORY, work.local, work.length);
    }
    uncompleted.removeFirst();
    if (work.signalled) {
      completions.add(new Completion(this, work.id, 0, 0, work.number));
    }
    return true;
  }

  void placeWrites() {
    unplaced.forEach(write -> store(write.address, write.data));
    unplaced.clear();
  }

  /** What has been acknowledged reaches memory before the key dies. */
  void onDeregistering(Region region) {
    if (peer != null && peer.domain.equals(region.domain)) {
      placeWrites();
    }
  }

  /** Enters the error state. */
  void fail() {
    var _ = failWith(FLUSHED);
  }

  void destroy() throws IOException {
    fail();
    close();
    completions.waiting.removeIf(completion -> completion.qp() == this);
    adapter.pin(-queueBytes());
    adapter.queuePairs.remove(this);
  }

  private boolean refuse(int status, String rule) {
    var _ = fabric.breach(rule);
    return failWith(status);
  }

  private boolean failWith(int firstStatus) {
    failed = true;
    placeWrites();
    if (peer != null) {
      peer.placeWrites();
    }
    uncompleted.addAll(unsent);
    unsent.clear();
    for (int status = firstStatus; !uncompleted.isEmpty(); status = FLUSHED) {
      Work work = uncompleted.remove();
      completions.add(new Completion(this, work.id, status, 0, work.number));
    }
    while (receiveDepth > 0 && !receives.isEmpty()) {
      completions.add(new Completion(this, receives.remove().id(), FLUSHED, 0, 0));
    }
    return true;
  }

  private boolean mayUseLocal(Work work, int access) {
    Region region = fabric.regions.get(work.localKey);
    return region != null && region.allows(domain, work.local, work.length, access);
  }

  private boolean mayUseRemote(Work work, int access) {
    Region region = fabric.regions.get(work.remoteKey);
    return region != null && region.allows(peer.domain, work.remote, work.length, access);
  }

  private long queueBytes() {
    return (long) (sendDepth + receiveDepth) * (SimulatedDevice.ENTRY_BYTES + inlineBytes);
  }

  private static byte[] bytesAt(long address, int length) {
    return MEMORY.asSlice(address, length).toArray(JAVA_BYTE);
  }

  private static void store(long address, byte[] data) {
    MemorySegment.copy(data, 0, MEMORY, JAVA_BYTE, address, data.length);
  }
}
