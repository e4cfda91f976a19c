package dev.oriel.transport.rdma;

import static java.util.Objects.requireNonNull;

import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.RdmaCmEvent.EventType;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import dev.oriel.spi.DirectAccess;
import dev.oriel.spi.Link;
import dev.oriel.transport.rdma.verbs.Calls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One reliable connection, from its first step in rdma_cm until its queue pair is destroyed. The
 * methods of {@link Link} take the device's lock; the callers of the others hold it.
 */
final class RdmaLink implements Link {
  private static final int RESOLVE_MILLIS = 3000;

  /** An event's status for {@code ETIMEDOUT}. */
  private static final int TIMED_OUT = -110;

  private static final long PAUSE_NANOS = 20_000;

  final int serial;
  final RdmaCmId id;

  /** Whether the port lists it among the links that may be ready. */
  boolean listed;

  private final Port port;
  private final Device device;
  private final long deadline;
  private final @Nullable ByteBuffer[] single = new ByteBuffer[1];

  private @Nullable InetSocketAddress destination;
  private byte[] token = {};
  private @Nullable IbvQP qp;
  private @Nullable Receives ownReceives;
  private @Nullable SendQueue sends;
  private @Nullable MessageStream stream;
  private @Nullable Transfers transfers;
  private @Nullable String failure;
  private long pollsAtLastRead;
  private boolean established;
  private boolean closed;
  private boolean watchesReads;
  private boolean watchesWrites;

  RdmaLink(Port port, RdmaCmId id) throws IOException {
    this.port = port;
    this.id = id;
    device = port.device;
    serial = device.nextSerial();
    deadline = System.nanoTime() + port.options.connectNanos();
  }

  void dial(InetSocketAddress address, byte[] newToken) throws IOException {
    destination = address;
    token = newToken;
    port.options.setTrafficClass(device.extensions, id);
    resolveAddress();
  }

  private void resolveAddress() throws IOException {
    id.resolveAddr(new InetSocketAddress(localAddress(), 0), destination, RESOLVE_MILLIS);
  }

  /** Takes the next step of connecting, or learns that the connection has ended. */
  void onEvent(EventType event, int status) {
    if (failure != null) {
      return;
    }
    try {
      switch (event) {
        case RDMA_CM_EVENT_ADDR_RESOLVED -> id.resolveRoute(RESOLVE_MILLIS);
        case RDMA_CM_EVENT_ROUTE_RESOLVED -> device.extensions.connect(id, prepare(), token);
        case RDMA_CM_EVENT_CONNECT_REQUEST -> id.accept(prepare());
        case RDMA_CM_EVENT_ESTABLISHED -> onEstablished();
        case RDMA_CM_EVENT_DISCONNECTED -> fail("its connection closed");
        case RDMA_CM_EVENT_ADDR_ERROR, RDMA_CM_EVENT_ROUTE_ERROR, RDMA_CM_EVENT_UNREACHABLE ->
            onNoRoute(event, status);
        case RDMA_CM_EVENT_REJECTED -> fail("the RDMA connection was refused");
        case RDMA_CM_EVENT_CONNECT_ERROR, RDMA_CM_EVENT_DEVICE_REMOVAL ->
            fail("the RDMA connection failed (%s, status %d)".formatted(event, status));
        default -> {}
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  /** A subnet manager is slow when a large job starts, so a timeout is no verdict. */
  private void onNoRoute(EventType event, int status) throws IOException {
    if (status != TIMED_OUT || event == EventType.RDMA_CM_EVENT_UNREACHABLE) {
      fail("no RDMA route leads there (%s, status %d)".formatted(event, status));
    } else if (event == EventType.RDMA_CM_EVENT_ADDR_ERROR) {
      resolveAddress();
    } else {
      id.resolveRoute(RESOLVE_MILLIS);
    }
  }

  private RdmaConnParam prepare() throws IOException {
    qp = device.createQueuePair(id);
    device.byQueuePair.put(qp.getQp_num(), this);
    Receives receives = device.sharedReceives();
    if (receives == null) {
      receives = ownReceives = new Receives(device, device.sizes.receives());
      receives.postAll(qp, serial);
    }
    sends = new SendQueue(qp, serial, device.sizes.sends());
    stream = new MessageStream(device, sends, receives);
    return port.options.prepare(device.extensions, id);
  }

  private void onEstablished() throws IOException {
    // Whoever answers at a dialled address has proved nothing yet.
    device.extensions.allowRemoteAccess(requireNonNull(qp), false);
    if (ownReceives == null) {
      device.extensions.shortenNotReadyPause(qp);
    }
    established = true;
    port.list(this);
  }

  void completed(IbvWC completion) {
    MessageStream messages = stream;
    if (messages == null || sends == null) {
      return;
    }
    long request = completion.getWr_id();
    int status = completion.getStatus();
    port.list(this);
    if (status != 0) {
      var names = IbvWC.IbvWcStatus.values();
      fail("its queue pair failed with " + (status < names.length ? names[status] : status));
    }
    try {
      if (!RequestId.isReceive(request)) {
        sends.onCompleted(request, status == 0);
        if (transfers != null) {
          transfers.onCompleted();
        }
      } else if (status == 0) {
        messages.onArrived(RequestId.slot(request), completion.getByte_len());
      }
    } catch (IOException e) {
      fail(e);
    }
    if (messages.hasEnded()) {
      fail("its connection closed");
    }
    // Credits may have been waiting for room, or for credit of their own.
    returnCredits();
  }

  /** Returns whether it is still connecting, and has time left for that. */
  boolean isConnecting(long now) {
    if (!established && now - deadline > 0) {
      fail(
          "the RDMA connection was not established within %s s"
              .formatted(port.options.connectNanos() / 1e9));
    }
    return !established && failure == null;
  }

  void fail(IOException cause) {
    fail(String.valueOf(cause.getMessage()));
  }

  void fail(String reason) {
    if (failure == null) {
      failure = reason + port.trouble();
      port.list(this);
      port.rouse();
    }
  }

  boolean isUsable() {
    return established && failure == null && !closed;
  }

  /** Returns whether the host has something to do here. */
  boolean isReady() {
    if (failure != null) {
      return !closed && (watchesReads || watchesWrites);
    }
    return established
        && stream != null
        && ((watchesReads && stream.hasArrivals())
            || (watchesWrites && stream.hasRoom())
            || (transfers != null && transfers.hasNews()));
  }

  @Override
  public int read(ByteBuffer destination) throws IOException {
    synchronized (device.lock) {
      MessageStream messages = stream;
      // One poll serves a round over all links. After a failure, the last messages may be queued.
      if (messages != null
          && !messages.hasArrivals()
          && (pollsAtLastRead == device.polls || failure != null)) {
        device.poll();
      }
      pollsAtLastRead = device.polls;
      if (messages != null && messages.hasArrivals() && (established || failure != null)) {
        int count = messages.read(destination);
        returnCredits();
        return count;
      } else if (failure != null) {
        throw new IOException(failure);
      }
      return 0;
    }
  }

  void returnCredits() {
    try {
      if (stream != null && isUsable()) {
        stream.returnCredits();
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
    synchronized (device.lock) {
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
    synchronized (device.lock) {
      boolean wider = (reads && !watchesReads) || (writes && !watchesWrites);
      watchesReads = reads;
      watchesWrites = writes;
      if (wider && isReady()) {
        port.list(this);
        port.rouse();
      }
    }
  }

  @Override
  public @Nullable DirectAccess directAccess() {
    synchronized (device.lock) {
      if (transfers == null
          && qp != null
          && sends != null
          && isUsable()
          && device.limits.reads() > 0) {
        try {
          device.extensions.allowRemoteAccess(qp, true);
          transfers = new Transfers(this, device, sends);
        } catch (IOException e) {
          fail(e);
        }
      }
      return transfers;
    }
  }

  @Override
  public InetAddress localAddress() {
    return port.bound.getAddress();
  }

  /** When this returns, the other end can no longer reach this rank's memory. */
  @Override
  public void close() {
    synchronized (device.lock) {
      if (closed) {
        return;
      }
      boolean usable = isUsable();
      closed = true;
      if (usable && stream != null) {
        drain(stream);
      }
      abort("the link has been closed");
      port.forget(this);
      Calls.release(id::destroyId);
    }
  }

  /** Fails the link, and ends all that the adapter does for it. */
  void abort(String reason) {
    fail(reason);
    if (qp == null) {
      return;
    }
    try {
      if (established) {
        id.disconnect();
        // Destroying a queue pair drops its completions, and with them the shared slots.
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    } catch (IOException _) {
      // It is already down, and destroying it is all that remains.
    }
    device.poll();
    device.byQueuePair.values().remove(this);
    Calls.release(id::destroyQP);
    qp = null;
    // The flushed requests must leave the queue before another link counts on their room.
    device.poll();
    freeBuffers();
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
        && !device.drainLimit.hasRunOut(start, System.nanoTime())) {
      LockSupport.parkNanos(PAUSE_NANOS);
      device.poll();
    }
  }

  private void freeBuffers() {
    if (transfers != null) {
      transfers.close();
    }
    if (sends != null) {
      sends.close();
    }
    if (ownReceives != null) {
      ownReceives.close();
    } else if (stream != null) {
      try {
        stream.discard();
      } catch (IOException e) {
        device.failAll(String.valueOf(e.getMessage()));
      }
    }
    stream = null;
    ownReceives = null;
  }
}
