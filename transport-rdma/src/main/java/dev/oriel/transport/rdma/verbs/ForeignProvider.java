package dev.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import com.ibm.disni.verbs.RdmaProvider;
import com.ibm.disni.verbs.RdmaVerbs;
import dev.oriel.transport.rdma.verbs.Handles.Context;
import dev.oriel.transport.rdma.verbs.Handles.QueuePair;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A DiSNI provider that needs no JNI library: it calls rdma-core by the Foreign Function API. */
final class ForeignProvider extends RdmaProvider implements Extensions {
  private final Native c = new Native();
  private final RdmaCm cm = new ForeignCm(c);
  private final RdmaVerbs verbs = new ForeignVerbs(c);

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
          Integer.toUnsignedLong(Abi.PORT_MAX_MSG_SZ.getInt(port)),
          regionBytes < 0 ? Long.MAX_VALUE : regionBytes);
    }
  }

  @Override
  public void allowRemoteAccess(IbvQP qp, boolean allowed) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = Native.allocate(arena, Abi.QP_ATTR);
      int access = allowed ? IbvMr.IBV_ACCESS_REMOTE_WRITE | IbvMr.IBV_ACCESS_REMOTE_READ : 0;
      Abi.QP_ATTR_QP_ACCESS_FLAGS.set(attributes, access);
      c.check("ibv_modify_qp", ((QueuePair) qp).pointer, attributes, Abi.IBV_QP_ACCESS_FLAGS);
    }
  }

  @Override
  public Sleeper sleeper(RdmaEventChannel connections, IbvCQ completions) throws IOException {
    int bell = (int) c.call("eventfd", 0, Abi.EFD_CLOEXEC | Abi.O_NONBLOCK);
    if (bell < 0) {
      throw c.failure("eventfd", c.errno());
    }
    return new Sleeper() {
      private final IbvCompChannel channel = completions.getChannel();
      private final MemorySegment rings = Arena.ofAuto().allocate(JAVA_LONG);

      @Override
      public boolean sleep(int millis) throws IOException {
        int ready = c.awaitInput(millis, connections.getFd(), channel.getFd(), bell);
        if ((ready & 2) != 0 && channel.getCqEvent(completions, 0)) {
          completions.ackEvents(1);
        }
        if ((ready & 4) != 0) {
          c.call("eventfd_read", bell, rings.address());
        }
        return (ready & 1) != 0;
      }

      @Override
      public void wake() {
        c.call("eventfd_write", bell, 1);
      }

      @Override
      public void close() {
        c.call("close", bell);
      }
    };
  }
}
