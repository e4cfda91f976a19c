package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.RdmaCmEvent.EventType;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import dev.oriel.spi.DirectAccess;
import dev.oriel.spi.Link;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One reliable connection, from its first step in rdma_cm until its queue pair is destroyed. The
 * methods of {@link Link} take the network's lock; the callers of the others hold it.
 */
final class RdmaLink implements Link {
  static final int RESOLVE_MILLIS = 3000;

  private static final long CONNECT_SECONDS = 15;
  private static final long DRAIN_NANOS = 500_000_000;
  private static final long DRAIN_PAUSE_NANOS = 20_000;
  private static final byte MAX_RETRIES = 7;

  /** Credits make these retries needless, and 7 would mean for ever. */
  private static final byte NOT_READY_RETRIES = 6;

  final int serial;
  final RdmaCmId id;

  private final RdmaNetwork network;
  private final Device device;
  private final Object lock;
  private final long deadline = System.nanoTime() + CONNECT_SECONDS * 1_000_000_000;
  private final @Nullable ByteBuffer[] single = new ByteBuffer[1];

  private @Nullable IbvQP qp;
  private @Nullable Pinned buffers;
  private @Nullable MessageStream stream;
  private @Nullable Transfers transfers;
  private @Nullable String failure;
  private boolean established;
  private boolean closed;
  private boolean watchesReads;
  private boolean watchesWrites;

  RdmaLink(RdmaNetwork network, Device device, RdmaCmId id) throws IOException {
    this.network = network;
    this.device = device;
    this.id = id;
    lock = network.lock;
    serial = device.nextSerial();
  }

  /** Takes the next step of connecting, or learns that the connection has ended. */
  void onEvent(EventType event, int status) {
    if (failure != null) {
      return;
    }
    try {
      switch (event) {
        case RDMA_CM_EVENT_ADDR_RESOLVED -> id.resolveRoute(RESOLVE_MILLIS);
        case RDMA_CM_EVENT_ROUTE_RESOLVED -> id.connect(prepare());
        case RDMA_CM_EVENT_CONNECT_REQUEST -> {
          id.accept(prepare());
          allowRemoteAccess(false);
        }
        case RDMA_CM_EVENT_ESTABLISHED -> {
          allowRemoteAccess(false);
          established = true;
        }
        case RDMA_CM_EVENT_DISCONNECTED -> fail("its connection closed");
        case RDMA_CM_EVENT_ADDR_ERROR, RDMA_CM_EVENT_ROUTE_ERROR, RDMA_CM_EVENT_UNREACHABLE ->
            fail("no RDMA route leads there (%s, status %d)".formatted(event, status));
        case RDMA_CM_EVENT_REJECTED -> fail("the RDMA connection was refused");
        case RDMA_CM_EVENT_CONNECT_ERROR, RDMA_CM_EVENT_DEVICE_REMOVAL ->
            fail("the RDMA connection failed (%s, status %d)".formatted(event, status));
        default -> {}
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  private RdmaConnParam prepare() throws IOException {
    qp = device.createQueuePair(id);
    buffers = Pinned.allocate(device.domain, device.sizes.linkBytes());
    stream = new MessageStream(qp, buffers, serial, device.sizes.slots(), device.inlineBytes());
    var parameters = new RdmaConnParam();
    parameters.setRetry_count(MAX_RETRIES);
    parameters.setRnr_retry_count(NOT_READY_RETRIES);
    return parameters;
  }

  /** Keys are short enough to guess, so a stranger's queue pair must not be able to use any. */
  private void allowRemoteAccess(boolean allowed) throws IOException {
    if (qp != null) {
      device.extensions.allowRemoteAccess(qp, allowed);
    }
  }

  void completed(IbvWC completion) {
    MessageStream messages = stream;
    if (completion.getStatus() != 0) {
      var statuses = IbvWC.IbvWcStatus.values();
      int status = completion.getStatus();
      fail("its queue pair failed with " + (status < statuses.length ? statuses[status] : status));
    } else if (messages != null) {
      try {
        long request = completion.getWr_id();
        switch (Request.kind(request)) {
          case Request.RECEIVE -> messages.onArrived(completion.getByte_len());
          case Request.MESSAGE -> messages.onAcknowledged(Request.count(request));
          case Request.END -> messages.onEndAcknowledged();
          default -> {
            if (transfers != null) {
              transfers.onCompleted();
            }
          }
        }
      } catch (IOException e) {
        fail(e);
      }
      if (messages.hasEnded()) {
        fail("its connection closed");
      }
      // Credits may have been waiting for a free slot, or for credit of their own.
      replenish(messages);
    }
  }

  void expire(long now) {
    if (!established && now - deadline > 0) {
      fail("the RDMA connection was not established within " + CONNECT_SECONDS + " s");
    }
  }

  void fail(IOException cause) {
    fail(String.valueOf(cause.getMessage()));
  }

  void fail(String reason) {
    if (failure == null) {
      failure = reason;
      network.rouse();
    }
  }

  boolean isUsable() {
    return established && failure == null && !closed;
  }

  /** Returns whether the host has something to do here. */
  boolean isReady() {
    if (failure != null) {
      return watchesReads || watchesWrites;
    }
    return established
        && stream != null
        && ((watchesReads && stream.hasArrivals())
            || (watchesWrites && stream.hasRoom())
            || (transfers != null && transfers.hasFinished()));
  }

  @Override
  public int read(ByteBuffer destination) throws IOException {
    synchronized (lock) {
      MessageStream messages = stream;
      // After a failure too: messages that arrived before it may still be in the queue.
      if (messages != null && !messages.hasArrivals()) {
        device.poll();
      }
      if (messages != null && messages.hasArrivals() && (established || failure != null)) {
        int count = messages.read(destination);
        replenish(messages);
        return count;
      } else if (failure != null) {
        throw new IOException(failure);
      }
      return 0;
    }
  }

  private void replenish(MessageStream messages) {
    try {
      if (isUsable()) {
        messages.replenish();
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  @Override
  @SuppressWarnings("NullAway") // The one buffer is set.
  public int write(ByteBuffer source) throws IOException {
    int before = source.remaining();
    single[0] = source;
    try {
      write(single, 1);
    } finally {
      single[0] = null;
    }
    return before - source.remaining();
  }

  @Override
  public void write(ByteBuffer[] sources, int count) throws IOException {
    synchronized (lock) {
      MessageStream messages = stream;
      if (messages != null && isUsable() && !messages.hasRoom()) {
        device.poll();
      }
      if (failure != null) {
        throw new IOException(failure);
      } else if (messages != null && established) {
        try {
          messages.write(sources, count);
        } catch (IOException e) {
          fail(e);
          throw e;
        }
      }
    }
  }

  @Override
  public void watch(boolean reads, boolean writes) {
    synchronized (lock) {
      boolean wider = (reads && !watchesReads) || (writes && !watchesWrites);
      watchesReads = reads;
      watchesWrites = writes;
      if (wider && isReady()) {
        network.rouse();
      }
    }
  }

  @Override
  public @Nullable DirectAccess directAccess() {
    synchronized (lock) {
      if (transfers == null && qp != null && isUsable() && device.sizes.transfers() > 0) {
        try {
          allowRemoteAccess(true);
          transfers = new Transfers(this, qp, device, lock);
        } catch (IOException e) {
          fail(e);
        }
      }
      return transfers;
    }
  }

  @Override
  public InetAddress localAddress() {
    return network.address();
  }

  /** When this returns, the other end can no longer reach this rank's memory. */
  @Override
  public void close() {
    synchronized (lock) {
      if (closed) {
        return;
      }
      boolean usable = isUsable();
      closed = true;
      if (usable && stream != null) {
        drain(stream);
      }
      failure = "the link has been closed";
      network.forget(this);
      if (established) {
        try {
          id.disconnect();
        } catch (IOException _) {
          // It is already down, and destroying it is all that remains.
        }
      }
      if (qp != null) {
        Device.release(id::destroyQP);
      }
      Device.release(id::destroyId);
      // The flushed requests must leave the queue before another link counts on their room.
      device.poll();
      freeBuffers();
    }
  }

  /** A queue pair, unlike a socket, takes what is unsent with it. This lasts one round trip. */
  private void drain(MessageStream messages) {
    long start = System.nanoTime();
    device.poll();
    try {
      if (failure == null) {
        messages.end();
      }
    } catch (IOException _) {
      return;
    }
    while (failure == null
        && !messages.isEndAcknowledged()
        && System.nanoTime() - start < DRAIN_NANOS) {
      LockSupport.parkNanos(DRAIN_PAUSE_NANOS);
      device.poll();
    }
  }

  private void freeBuffers() {
    if (transfers != null) {
      transfers.free();
    }
    if (stream != null) {
      stream.free();
      stream = null;
    }
    if (buffers != null) {
      buffers.close();
      buffers = null;
    }
  }
}
