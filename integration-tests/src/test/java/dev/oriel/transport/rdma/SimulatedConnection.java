package dev.oriel.transport.rdma;

import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_ADDR_ERROR;
import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_ADDR_RESOLVED;
import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_CONNECT_REQUEST;
import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_DISCONNECTED;
import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_ESTABLISHED;
import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_REJECTED;
import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_ROUTE_ERROR;
import static com.ibm.disni.verbs.RdmaCmEvent.EventType.RDMA_CM_EVENT_ROUTE_RESOLVED;

import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvQPInitAttr;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmEvent.EventType;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import com.ibm.disni.verbs.RdmaEventChannel;
import dev.oriel.transport.rdma.verbs.Extensions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.concurrent.Semaphore;

/** An id of a simulated rdma_cm. Only the addresses of one subnet reach each other. */
final class SimulatedConnection extends RdmaCmId {
  private static final int PRIVATE_DATA_BYTES = 56;
  private static final int TIMED_OUT = -110;
  private static final int NO_NETWORK = -101;

  static final class Channel extends RdmaEventChannel {
    record Pending(EventType type, SimulatedConnection id, int status) {}

    final SimulatedAdapter adapter;
    final ArrayDeque<Pending> events = new ArrayDeque<>();
    final ArrayDeque<Extensions.Event> deviceEvents = new ArrayDeque<>();
    final Semaphore bell = new Semaphore(0);

    Channel(SimulatedAdapter adapter) throws IOException {
      super(0);
      this.adapter = adapter;
    }

    void ring() {
      bell.release();
    }

    @Override
    public SimulatedConnection createId(short portSpace) throws IOException {
      return new SimulatedConnection(this);
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // As in rdma_cm.
    public RdmaCmEvent getCmEvent(int millis) throws IOException {
      synchronized (adapter.fabric) {
        Pending next = events.poll();
        return next == null
            ? null
            : new RdmaCmEvent(next.type.ordinal(), null, next.id) {
              @Override
              public int getStatus() {
                return next.status;
              }

              @Override
              public void ackEvent() {}
            };
      }
    }

    @Override
    public int destroyEventChannel() {
      synchronized (adapter.fabric) {
        adapter.channels.remove(this);
        return 0;
      }
    }
  }

  final Channel channel;
  byte[] privateData;
  int trafficClass;

  /** RoCE's default. */
  int ackTimeout = 17;

  int retries;
  int notReadyRetries;
  InetSocketAddress source;
  SimulatedConnection other;
  SimulatedQueuePair qp;

  private final SimulatedFabric fabric;
  private InetSocketAddress destination;
  private boolean routed;
  private boolean established;

  private SimulatedConnection(Channel channel) throws IOException {
    super(channel, null);
    this.channel = channel;
    fabric = channel.adapter.fabric;
  }

  void setTrafficClass(int wanted) throws IOException {
    synchronized (fabric) {
      if (routed) {
        throw fabric.breach("a traffic class was set after the route");
      }
      trafficClass = wanted;
    }
  }

  @Override
  public SimulatedDevice getVerbs() {
    return channel.adapter.device(source.getAddress());
  }

  @Override
  public SocketAddress getSource() {
    return source;
  }

  @Override
  public void bindAddr(SocketAddress address) {
    synchronized (fabric) {
      int port = 1 + ++fabric.lastNumber % 65_535;
      source = new InetSocketAddress(((InetSocketAddress) address).getAddress(), port);
    }
  }

  @Override
  public void listen(int backlog) {
    synchronized (fabric) {
      fabric.listeners.put(source, this);
    }
  }

  @Override
  public void resolveAddr(SocketAddress from, SocketAddress to, int millis) {
    synchronized (fabric) {
      bindAddr(from);
      destination = (InetSocketAddress) to;
      if (getVerbs().local.sharesSubnetWith(destination.getAddress())) {
        tell(RDMA_CM_EVENT_ADDR_RESOLVED, 0);
      } else {
        tell(RDMA_CM_EVENT_ADDR_ERROR, NO_NETWORK);
      }
    }
  }

  @Override
  public void resolveRoute(int millis) {
    synchronized (fabric) {
      routed = fabric.slowRoutes == 0;
      fabric.slowRoutes -= routed ? 0 : 1;
      tell(
          routed ? RDMA_CM_EVENT_ROUTE_RESOLVED : RDMA_CM_EVENT_ROUTE_ERROR,
          routed ? 0 : TIMED_OUT);
    }
  }

  @Override
  public IbvQP createQP(IbvPd domain, IbvQPInitAttr wanted) throws IOException {
    synchronized (fabric) {
      qp = new SimulatedQueuePair(this, domain, wanted);
      return qp;
    }
  }

  void connect(RdmaConnParam parameters, byte[] token) throws IOException {
    synchronized (fabric) {
      if (token.length > PRIVATE_DATA_BYTES) {
        throw fabric.breach("private data of " + token.length + " bytes");
      }
      fabric.tokens.add(token);
      SimulatedConnection listener = fabric.listeners.get(destination);
      if (listener == null) {
        tell(RDMA_CM_EVENT_REJECTED, 0);
        return;
      }
      other = new SimulatedConnection(listener.channel);
      other.other = this;
      other.source = destination;
      other.trafficClass = trafficClass;
      other.privateData = Arrays.copyOf(token, PRIVATE_DATA_BYTES);
      other.retries = retries = parameters.getRetry_count();
      other.notReadyRetries = parameters.getRnr_retry_count();
      other.tell(RDMA_CM_EVENT_CONNECT_REQUEST, 0);
    }
  }

  @Override
  public void accept(RdmaConnParam parameters) {
    synchronized (fabric) {
      if (other.isOpen()) {
        other.notReadyRetries = parameters.getRnr_retry_count();
        established = other.established = true;
        qp.connect(other.qp, false);
        other.qp.connect(qp, true);
        other.tell(RDMA_CM_EVENT_ESTABLISHED, 0);
        tell(RDMA_CM_EVENT_ESTABLISHED, 0);
      } else {
        tell(RDMA_CM_EVENT_REJECTED, 0);
      }
    }
  }

  @Override
  public int disconnect() {
    synchronized (fabric) {
      qp.fail();
      other.tell(RDMA_CM_EVENT_DISCONNECTED, 0);
      return 0;
    }
  }

  @Override
  public int destroyQP() throws IOException {
    synchronized (fabric) {
      qp.destroy();
      return 0;
    }
  }

  @Override
  public int destroyId() {
    synchronized (fabric) {
      close();
      fabric.listeners.remove(source, this);
      channel.events.removeIf(event -> event.id == this);
      if (other != null) {
        other.tell(established ? RDMA_CM_EVENT_DISCONNECTED : RDMA_CM_EVENT_REJECTED, 0);
      }
      return 0;
    }
  }

  private void tell(EventType type, int status) {
    if (isOpen()) {
      channel.events.add(new Channel.Pending(type, this, status));
      channel.ring();
    }
  }
}
