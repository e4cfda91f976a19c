package dev.oriel.transport.rdma.verbs;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** DiSNI's objects, each with the address of the C struct that it stands for. */
final class Handles {
  private Handles() {}

  static final class Context extends IbvContext {
    final long pointer;

    Context(long pointer) throws IOException {
      super(Abi.CONTEXT_CMD_FD.getInt(pointer), Abi.CONTEXT_NUM_COMP_VECTORS.getInt(pointer));
      this.pointer = pointer;
    }

    MemorySegment operation(Field slot) {
      return MemorySegment.ofAddress(slot.get(pointer));
    }
  }

  static final class Domain extends IbvPd {
    final long pointer;

    Domain(IbvContext context, long pointer) throws IOException {
      super(context);
      this.pointer = pointer;
    }
  }

  static final class CompletionChannel extends IbvCompChannel {
    final long pointer;

    CompletionChannel(IbvContext context, long pointer) throws IOException {
      super(Abi.COMPLETIONS_FD.getInt(pointer), context);
      this.pointer = pointer;
    }
  }

  static final class CompletionQueue extends IbvCQ {
    final long pointer;

    CompletionQueue(IbvContext context, IbvCompChannel channel, long pointer) throws IOException {
      super(context, channel, 0);
      this.pointer = pointer;
    }
  }

  static final class Region extends IbvMr {
    final long pointer;

    Region(IbvContext context, long address, int length, int access, long pointer)
        throws IOException {
      super(
          context,
          address,
          length,
          access,
          Abi.MR_LKEY.getInt(pointer),
          Abi.MR_RKEY.getInt(pointer),
          Abi.MR_HANDLE.getInt(pointer));
      this.pointer = pointer;
    }
  }

  static final class QueuePair extends IbvQP {
    final long pointer;

    QueuePair(long pointer) throws IOException {
      super(Abi.QP_QP_NUM.getInt(pointer));
      this.pointer = pointer;
      context = new Context(Abi.QP_CONTEXT.get(pointer));
    }
  }

  static final class EventChannel extends RdmaEventChannel {
    final long pointer;

    EventChannel(long pointer) throws IOException {
      super(Abi.EVENTS_FD.getInt(pointer));
      this.pointer = pointer;
    }
  }

  static final class Connection extends RdmaCmId {
    final long pointer;

    Connection(RdmaEventChannel channel, long pointer) throws IOException {
      super(channel, null);
      this.pointer = pointer;
    }

    @Override
    public @Nullable IbvContext getVerbs() throws IOException {
      long device = Abi.ID_VERBS.get(pointer);
      return device == 0 ? null : new Context(device);
    }

    @Override
    public byte getPort_num() {
      return (byte) Abi.ID_PORT_NUM.get(pointer);
    }

    IbvQP adoptQueuePair() throws IOException {
      setQp(new QueuePair(Abi.ID_QP.get(pointer)));
      return getQp();
    }
  }

  static final class Event extends RdmaCmEvent {
    final byte[] privateData;

    Event(
        int event,
        int status,
        @Nullable Connection listener,
        @Nullable Connection connection,
        byte[] privateData)
        throws IOException {
      super(event, listener, connection);
      this.status = status;
      this.privateData = privateData;
    }
  }
}
