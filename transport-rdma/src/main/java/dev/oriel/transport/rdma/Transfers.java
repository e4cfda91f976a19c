package dev.oriel.transport.rdma;

import static com.ibm.disni.verbs.IbvSendWR.IBV_SEND_SIGNALED;
import static com.ibm.disni.verbs.IbvSendWR.IBV_WR_RDMA_READ;
import static com.ibm.disni.verbs.IbvSendWR.IBV_WR_RDMA_WRITE;
import static java.util.Objects.requireNonNull;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.SVCPostSend;
import dev.oriel.spi.DirectAccess;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The WRITEs and READs of one link, between staging buffers and the other end's memory. */
final class Transfers implements DirectAccess {
  private record Calls(SVCPostSend write, SVCPostSend writeAndRead, SVCPostSend read) {}

  private final RdmaLink link;
  private final IbvQP qp;
  private final Device device;
  private final Regions regions;
  private final Object lock;
  private final long id;
  private final ArrayDeque<MemorySegment> started = new ArrayDeque<>();
  private @Nullable Calls calls;

  /** How many of those started have completed. They do so in order. */
  private int completed;

  Transfers(RdmaLink link, IbvQP qp, Device device, Object lock) {
    this.link = link;
    this.qp = qp;
    this.device = device;
    this.lock = lock;
    regions = device.regions;
    id = Request.id(link.serial, Request.TRANSFER, 0);
  }

  @Override
  public Registration register(MemorySegment memory, boolean closable) throws IOException {
    return regions.expose(memory, closable);
  }

  @Override
  public @Nullable MemorySegment nextBuffer() throws IOException {
    synchronized (lock) {
      if (!link.isUsable() || started.size() == device.sizes.transfers()) {
        return null;
      }
      if (calls == null) {
        Pinned staging = regions.staging();
        calls =
            new Calls(
                Request.chain(qp, staging, IBV_WR_RDMA_WRITE),
                Request.chain(qp, staging, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ),
                Request.chain(qp, staging, IBV_WR_RDMA_READ));
      }
      return regions.spare.peekFirst();
    }
  }

  @Override
  public void write(long address, int key, int length, boolean last) {
    synchronized (lock) {
      long local = start();
      SVCPostSend call = last ? requireNonNull(calls).writeAndRead : requireNonNull(calls).write;
      try {
        fill(call.getWrMod(0), last ? 0 : IBV_SEND_SIGNALED, local, address, key, length);
        if (last) {
          // A WRITE is acknowledged by the adapter, perhaps before its data is in memory. A READ
          // cannot pass it, so the READ's completion proves that.
          fill(call.getWrMod(1), IBV_SEND_SIGNALED, regions.sink(), address + length - 1, key, 1);
        }
        call.execute();
      } catch (IOException e) {
        link.fail(e);
      }
    }
  }

  @Override
  public void read(long address, int key, int length) {
    synchronized (lock) {
      long local = start();
      SVCPostSend call = requireNonNull(calls).read;
      try {
        fill(call.getWrMod(0), IBV_SEND_SIGNALED, local, address, key, length);
        call.execute();
      } catch (IOException e) {
        link.fail(e);
      }
    }
  }

  @Override
  public @Nullable MemorySegment takeFinished() {
    synchronized (lock) {
      if (completed == 0) {
        return null;
      }
      completed--;
      MemorySegment buffer = started.removeFirst();
      regions.spare.addFirst(buffer);
      return buffer;
    }
  }

  void onCompleted() {
    completed++;
  }

  boolean hasFinished() {
    return completed > 0;
  }

  /** The queue pair has been destroyed, so the adapter is done with the buffers. */
  void free() {
    regions.spare.addAll(started);
    started.clear();
    completed = 0;
    if (calls != null) {
      calls.write.free();
      calls.writeAndRead.free();
      calls.read.free();
    }
  }

  private long start() {
    MemorySegment buffer = regions.spare.removeFirst();
    started.addLast(buffer);
    return buffer.address();
  }

  private void fill(
      SVCPostSend.SendWRMod request, int flags, long local, long remote, int key, int length) {
    Request.fill(request, id, flags, local, length);
    request.getRdmaMod().setRemote_addr(remote);
    request.getRdmaMod().setRkey(key);
  }
}
