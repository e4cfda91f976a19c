package dev.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvQPInitAttr;
import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import com.ibm.disni.verbs.RdmaEventChannel;
import dev.oriel.transport.rdma.verbs.Handles.CompletionQueue;
import dev.oriel.transport.rdma.verbs.Handles.Connection;
import dev.oriel.transport.rdma.verbs.Handles.Domain;
import dev.oriel.transport.rdma.verbs.Handles.Event;
import dev.oriel.transport.rdma.verbs.Handles.EventChannel;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** DiSNI's connection management over librdmacm. Like DiSNI's own, it speaks IPv4 alone. */
final class ForeignCm extends RdmaCm {
  /** {@code sockaddr_in}: the family, the port, the address and padding. */
  private static final int SOCKET_BYTES = 16;

  private static final int PORT_AT = 2;
  private static final int ADDRESS_AT = 4;
  private static final ValueLayout.OfShort PORT = JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN);

  private final Native c;
  private final Map<Long, Connection> ids = new ConcurrentHashMap<>();

  ForeignCm(Native c) {
    this.c = c;
  }

  @Override
  public RdmaEventChannel createEventChannel() throws IOException {
    var channel = new EventChannel(c.create("rdma_create_event_channel"));
    c.setNonBlocking(channel.getFd());
    return channel;
  }

  @Override
  public RdmaCmId createId(RdmaEventChannel channel, short portSpace) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG);
      c.check("rdma_create_id", ((EventChannel) channel).pointer, out.address(), 0, portSpace);
      return adopt(channel, out.get(JAVA_LONG, 0));
    }
  }

  @Override
  public IbvQP createQP(RdmaCmId id, IbvPd pd, IbvQPInitAttr wanted) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long init = Native.allocate(arena, Abi.INIT);
      Abi.INIT_SEND_CQ.set(init, ((CompletionQueue) wanted.getSend_cq()).pointer);
      Abi.INIT_RECV_CQ.set(init, ((CompletionQueue) wanted.getRecv_cq()).pointer);
      Abi.INIT_SRQ.set(init, wanted.getSrq());
      Abi.INIT_MAX_SEND_WR.set(init, wanted.cap().getMax_send_wr());
      Abi.INIT_MAX_RECV_WR.set(init, wanted.cap().getMax_recv_wr());
      Abi.INIT_MAX_SEND_SGE.set(init, wanted.cap().getMax_send_sge());
      Abi.INIT_MAX_RECV_SGE.set(init, wanted.cap().getMax_recv_sge());
      Abi.INIT_MAX_INLINE_DATA.set(init, wanted.cap().getMax_inline_data());
      Abi.INIT_QP_TYPE.set(init, wanted.getQp_type());
      Abi.INIT_SQ_SIG_ALL.set(init, wanted.getSq_sig_all());
      c.check("rdma_create_qp", pointer(id), ((Domain) pd).pointer, init);
      return ((Connection) id).adoptQueuePair();
    }
  }

  @Override
  public void bindAddr(RdmaCmId id, SocketAddress address) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      c.check("rdma_bind_addr", pointer(id), encode(arena, address));
    }
  }

  @Override
  public void listen(RdmaCmId id, int backlog) throws IOException {
    c.check("rdma_listen", pointer(id), backlog);
  }

  @Override
  public void resolveAddr(RdmaCmId id, @Nullable SocketAddress from, SocketAddress to, int millis)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long source = from == null ? 0 : encode(arena, from);
      c.check("rdma_resolve_addr", pointer(id), source, encode(arena, to), millis);
    }
  }

  @Override
  public void resolveRoute(RdmaCmId id, int millis) throws IOException {
    c.check("rdma_resolve_route", pointer(id), millis);
  }

  /** Acknowledges the event at once, since an id with an open event cannot be destroyed. */
  @Override
  public @Nullable RdmaCmEvent getCmEvent(RdmaEventChannel channel, int millis) throws IOException {
    if (millis != 0 && c.awaitInput(millis, channel.getFd()) == 0) {
      return null;
    }
    long event;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(JAVA_LONG);
      if ((int) c.call("rdma_get_cm_event", ((EventChannel) channel).pointer, out.address()) != 0) {
        if (c.errno() == Abi.EAGAIN) {
          return null;
        }
        throw c.failure("rdma_get_cm_event", c.errno());
      }
      event = out.get(JAVA_LONG, 0);
    }
    try {
      long id = Abi.EVENT_ID.get(event);
      long data = Abi.EVENT_PRIVATE_DATA.get(event);
      long dataBytes = data == 0 ? 0 : Abi.EVENT_PRIVATE_DATA_LEN.get(event);
      return new Event(
          Abi.EVENT_EVENT.getInt(event),
          Abi.EVENT_STATUS.getInt(event),
          ids.get(Abi.EVENT_LISTEN_ID.get(event)),
          ids.containsKey(id) ? ids.get(id) : adopt(channel, id),
          Native.MEMORY.asSlice(data, dataBytes).toArray(JAVA_BYTE));
    } finally {
      c.call("rdma_ack_cm_event", event);
    }
  }

  @Override
  public int ackCmEvent(RdmaCmEvent event) {
    return 0;
  }

  @Override
  public void connect(RdmaCmId id, RdmaConnParam parameters) throws IOException {
    join("rdma_connect", id, parameters, new byte[0]);
  }

  @Override
  public void accept(RdmaCmId id, RdmaConnParam parameters) throws IOException {
    join("rdma_accept", id, parameters, new byte[0]);
  }

  void setOption(RdmaCmId id, int option, int value) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long at = arena.allocateFrom(JAVA_BYTE, (byte) value).address();
      c.check("rdma_set_option", pointer(id), Abi.RDMA_OPTION_ID, option, at, 1);
    }
  }

  void join(String function, RdmaCmId id, RdmaConnParam parameters, byte[] privateData)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long conn = Native.allocate(arena, Abi.CONN);
      if (privateData.length > 0) {
        Abi.CONN_PRIVATE_DATA.set(conn, arena.allocateFrom(JAVA_BYTE, privateData).address());
        Abi.CONN_PRIVATE_DATA_LEN.set(conn, privateData.length);
      }
      // DiSNI cannot set these. They ask for as many outstanding READs as both devices allow.
      Abi.CONN_RESPONDER_RESOURCES.set(conn, Abi.RDMA_MAX_RESP_RES);
      Abi.CONN_INITIATOR_DEPTH.set(conn, Abi.RDMA_MAX_INIT_DEPTH);
      Abi.CONN_RETRY_COUNT.set(conn, parameters.getRetry_count());
      Abi.CONN_RNR_RETRY_COUNT.set(conn, parameters.getRnr_retry_count());
      c.check(function, pointer(id), conn);
    }
  }

  @Override
  public int disconnect(RdmaCmId id) throws IOException {
    return c.check("rdma_disconnect", pointer(id));
  }

  @Override
  public int destroyEventChannel(RdmaEventChannel channel) {
    channel.close();
    c.call("rdma_destroy_event_channel", ((EventChannel) channel).pointer);
    return 0;
  }

  @Override
  public int destroyCmId(RdmaCmId id) throws IOException {
    long pointer = pointer(id);
    id.close();
    ids.remove(pointer);
    return c.check("rdma_destroy_id", pointer);
  }

  @Override
  public int destroyQP(RdmaCmId id) throws IOException {
    if (id.getQp() != null && id.getQp().isOpen()) {
      id.getQp().close();
      c.call("rdma_destroy_qp", pointer(id));
    }
    return 0;
  }

  @Override
  public int destroyEp(RdmaCmId id) throws IOException {
    destroyQP(id);
    return destroyCmId(id);
  }

  @Override
  public SocketAddress getSrcAddr(RdmaCmId id) throws IOException {
    return decode(pointer(id) + Abi.ID_SRC_ADDR.offset());
  }

  @Override
  public SocketAddress getDstAddr(RdmaCmId id) throws IOException {
    return decode(pointer(id) + Abi.ID_DST_ADDR.offset());
  }

  private Connection adopt(RdmaEventChannel channel, long pointer) throws IOException {
    var id = new Connection(channel, pointer);
    ids.put(pointer, id);
    return id;
  }

  private static long pointer(RdmaCmId id) throws IOException {
    if (!id.isOpen()) {
      throw new IOException("the connection has been destroyed");
    }
    return ((Connection) id).pointer;
  }

  private static long encode(Arena arena, SocketAddress address) throws IOException {
    if (!(address instanceof InetSocketAddress socket
        && socket.getAddress() instanceof Inet4Address host)) {
      throw new IOException(address + " is not an IPv4 address");
    }
    MemorySegment out = arena.allocate(SOCKET_BYTES, Long.BYTES);
    out.set(JAVA_SHORT, 0, (short) Abi.AF_INET);
    out.set(PORT, PORT_AT, (short) socket.getPort());
    MemorySegment.copy(host.getAddress(), 0, out, JAVA_BYTE, ADDRESS_AT, Integer.BYTES);
    return out.address();
  }

  private static SocketAddress decode(long socket) throws IOException {
    byte[] host = Native.MEMORY.asSlice(socket + ADDRESS_AT, Integer.BYTES).toArray(JAVA_BYTE);
    int port = Short.toUnsignedInt(Native.MEMORY.get(PORT, socket + PORT_AT));
    return new InetSocketAddress(InetAddress.getByAddress(host), port);
  }
}
