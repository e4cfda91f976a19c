package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import com.ibm.disni.verbs.RdmaProvider;
import com.ibm.disni.verbs.RdmaVerbs;
import dev.oriel.transport.rdma.verbs.Handles.CompletionQueue;
import dev.oriel.transport.rdma.verbs.Handles.Context;
import dev.oriel.transport.rdma.verbs.Handles.Domain;
import dev.oriel.transport.rdma.verbs.Handles.QueuePair;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;

/** A DiSNI provider that needs no JNI library: it calls rdma-core by the Foreign Function API. */
final class ForeignProvider extends RdmaProvider implements Extensions {
  /** By the position of the one bit in a port's width, and in its speed. */
  private static final int[] LANES = {1, 4, 8, 12, 2};

  private static final int[] LANE_MEGABITS = {
    2500, 5000, 10_000, 10_000, 14_000, 25_000, 50_000, 100_000
  };

  /** InfiniBand's code for 0.64 ms. */
  private static final int NOT_READY_PAUSE = 12;

  private final Native c = new Native();
  private final ForeignCm cm = new ForeignCm(c);
  private final RdmaVerbs verbs = new ForeignVerbs(c);

  private final List<ForeignSleeper> sleepers = new ArrayList<>();

  ForeignProvider() throws IOException {}

  @Override
  public RdmaCm openCm() {
    return cm;
  }

  @Override
  public RdmaVerbs openVerbs() {
    return verbs;
  }

  @Override
  public int getVersion() {
    return 1;
  }

  @Override
  public Limits limits(RdmaCmId bound) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long context = ((Context) bound.getVerbs()).pointer;
      long device = Native.allocate(arena, Abi.DEVICE);
      long port = Native.allocate(arena, Abi.PORT);
      c.check("ibv_query_device", context, device);
      c.check("ibv_query_port", context, Byte.toUnsignedInt(bound.getPort_num()), port);
      if (Abi.PORT_STATE.getInt(port) != Abi.IBV_PORT_ACTIVE) {
        throw new IOException("its port is not active");
      }
      long regionBytes = Abi.DEVICE_MAX_MR_SIZE.get(device);
      return new Limits(
          Abi.DEVICE_MAX_QP.getInt(device),
          Abi.DEVICE_MAX_QP_WR.getInt(device),
          Abi.DEVICE_MAX_CQE.getInt(device),
          Math.min(
              Abi.DEVICE_MAX_QP_RD_ATOM.getInt(device),
              Abi.DEVICE_MAX_QP_INIT_RD_ATOM.getInt(device)),
          Abi.DEVICE_MAX_SRQ.getInt(device) > 0 ? Abi.DEVICE_MAX_SRQ_WR.getInt(device) : 0,
          Integer.toUnsignedLong(Abi.PORT_MAX_MSG_SZ.getInt(port)),
          regionBytes < 0 ? Long.MAX_VALUE : regionBytes,
          byBit(LANES, Abi.PORT_ACTIVE_WIDTH.getInt(port))
              * byBit(LANE_MEGABITS, Abi.PORT_ACTIVE_SPEED.getInt(port)),
          Abi.DEVICE_TRANSPORT.getInt(Abi.CONTEXT_DEVICE.get(context)) == Abi.IBV_TRANSPORT_IWARP);
    }
  }

  private static int byBit(int[] values, int bit) {
    int position = Integer.numberOfTrailingZeros(bit);
    return position < values.length ? values[position] : 0;
  }

  @Override
  public SharedQueue sharedQueue(IbvPd domain, int receives) throws IOException {
    return new ForeignSharedQueue(c, (Domain) domain, receives);
  }

  @Override
  public void setTrafficClass(RdmaCmId id, int trafficClass) throws IOException {
    cm.setOption(id, Abi.RDMA_OPTION_ID_TOS, trafficClass);
  }

  @Override
  public void setAckTimeout(RdmaCmId id, int exponent) {
    try {
      cm.setOption(id, Abi.RDMA_OPTION_ID_ACK_TIMEOUT, exponent);
    } catch (IOException _) {
      // Linux has the option since 5.1. Before that, the route decides.
    }
  }

  @Override
  public void connect(RdmaCmId id, RdmaConnParam parameters, byte[] token) throws IOException {
    cm.join("rdma_connect", id, parameters, token);
  }

  @Override
  public byte[] privateData(RdmaCmEvent request) {
    return ((Handles.Event) request).privateData;
  }

  @Override
  public void allowRemoteAccess(IbvQP qp, boolean allowed) throws IOException {
    int access = allowed ? IbvMr.IBV_ACCESS_REMOTE_WRITE | IbvMr.IBV_ACCESS_REMOTE_READ : 0;
    modify(qp, Abi.IBV_QP_ACCESS_FLAGS, Abi.QP_ATTR_QP_ACCESS_FLAGS, access);
  }

  @Override
  public void shortenNotReadyPause(IbvQP qp) {
    try {
      modify(qp, Abi.IBV_QP_MIN_RNR_TIMER, Abi.QP_ATTR_MIN_RNR_TIMER, NOT_READY_PAUSE);
    } catch (IOException _) {
      // The link works without it, and is only slow after a flood.
    }
  }

  private void modify(IbvQP qp, int mask, Field attribute, int value) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = Native.allocate(arena, Abi.QP_ATTR);
      attribute.set(attributes, value);
      c.check("ibv_modify_qp", ((QueuePair) qp).pointer, attributes, mask);
    }
  }

  @Override
  public Sleeper sleeper(RdmaCmId bound, IbvCQ completions) throws IOException {
    var sleeper = new ForeignSleeper(c, sleepers, bound, (CompletionQueue) completions);
    synchronized (sleepers) {
      sleepers.add(sleeper);
    }
    return sleeper;
  }
}
