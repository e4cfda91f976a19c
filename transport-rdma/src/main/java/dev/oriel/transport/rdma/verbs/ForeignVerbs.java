package dev.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvRecvWR;
import com.ibm.disni.verbs.IbvSendWR;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.RdmaVerbs;
import com.ibm.disni.verbs.SVCDeregMr;
import com.ibm.disni.verbs.SVCPollCq;
import com.ibm.disni.verbs.SVCPostRecv;
import com.ibm.disni.verbs.SVCPostSend;
import com.ibm.disni.verbs.SVCRegMr;
import com.ibm.disni.verbs.SVCReqNotify;
import dev.oriel.transport.rdma.verbs.Handles.CompletionChannel;
import dev.oriel.transport.rdma.verbs.Handles.CompletionQueue;
import dev.oriel.transport.rdma.verbs.Handles.Context;
import dev.oriel.transport.rdma.verbs.Handles.Domain;
import dev.oriel.transport.rdma.verbs.Handles.QueuePair;
import dev.oriel.transport.rdma.verbs.Handles.Region;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DiSNI's verbs over libibverbs. */
final class ForeignVerbs extends RdmaVerbs {
  private final Native c;

  ForeignVerbs(Native c) {
    this.c = c;
  }

  @Override
  public IbvPd allocPd(IbvContext context) throws IOException {
    return new Domain(context, c.create("ibv_alloc_pd", ((Context) context).pointer));
  }

  @Override
  public IbvCompChannel createCompChannel(IbvContext context) throws IOException {
    long pointer = c.create("ibv_create_comp_channel", ((Context) context).pointer);
    var channel = new CompletionChannel(context, pointer);
    c.setNonBlocking(channel.getFd());
    return channel;
  }

  @Override
  public IbvCQ createCQ(IbvContext context, IbvCompChannel channel, int entries, int vector)
      throws IOException {
    long events = ((CompletionChannel) channel).pointer;
    long pointer =
        c.create("ibv_create_cq", ((Context) context).pointer, entries, 0, events, vector);
    return new CompletionQueue(context, channel, pointer);
  }

  @Override
  public boolean getCqEvent(IbvCompChannel channel, IbvCQ cq, int millis) {
    if (millis != 0 && c.awaitInput(millis, channel.getFd()) == 0) {
      return false;
    }
    try (Arena arena = Arena.ofConfined()) {
      long out = arena.allocate(JAVA_LONG, 2).address();
      long events = ((CompletionChannel) channel).pointer;
      return (int) c.call("ibv_get_cq_event", events, out, out + Long.BYTES) == 0;
    }
  }

  @Override
  public int ackCqEvents(IbvCQ cq, int events) {
    c.call("ibv_ack_cq_events", ((CompletionQueue) cq).pointer, events);
    return 0;
  }

  @Override
  public SVCRegMr regMr(IbvPd pd, ByteBuffer buffer, int access) {
    long address = MemorySegment.ofBuffer(buffer.duplicate().clear()).address();
    return regMr(pd, address, buffer.capacity(), access);
  }

  @Override
  public SVCRegMr regMr(IbvPd pd, long address, int length, int access) {
    return new SVCRegMr() {
      private @Nullable IbvMr region;

      @Override
      public SVCRegMr execute() throws IOException {
        long pointer = c.create("ibv_reg_mr", ((Domain) pd).pointer, address, length, access);
        region = new Region(pd.getContext(), address, length, access, pointer);
        return this;
      }

      @Override
      public @Nullable IbvMr getMr() {
        return region;
      }

      @Override
      public boolean isValid() {
        return pd.isOpen();
      }

      @Override
      public SVCRegMr free() {
        return this;
      }
    };
  }

  @Override
  public SVCDeregMr deregMr(IbvMr region) {
    return new SVCDeregMr() {
      @Override
      public SVCDeregMr execute() throws IOException {
        if (isValid()) {
          region.close();
          c.check("ibv_dereg_mr", ((Region) region).pointer);
        }
        return this;
      }

      @Override
      public boolean isValid() {
        return region.isOpen();
      }

      @Override
      public SVCDeregMr free() {
        return this;
      }
    };
  }

  /** Reports none: this provider does not register memory on demand. */
  @Override
  public int queryOdpSupport(IbvContext context) {
    return -1;
  }

  @Override
  public int expPrefetchMr(IbvMr region, long address, int length) throws IOException {
    throw new IOException("Oriel's provider does not register memory on demand");
  }

  @Override
  public SVCPostSend postSend(IbvQP qp, List<IbvSendWR> chain, @Nullable List<IbvSendWR> refused) {
    return new PostSend(c, (QueuePair) qp, chain);
  }

  @Override
  public SVCPostRecv postRecv(IbvQP qp, List<IbvRecvWR> chain, @Nullable List<IbvRecvWR> refused) {
    return new PostReceive(c, (QueuePair) qp, chain);
  }

  @Override
  public SVCPollCq pollCQ(IbvCQ cq, IbvWC[] results, int count) {
    return new Poll((CompletionQueue) cq, results, count);
  }

  @Override
  public SVCReqNotify reqNotifyCQ(IbvCQ cq, boolean solicitedOnly) {
    MemorySegment function = ((Context) cq.getContext()).operation(Abi.CONTEXT_REQ_NOTIFY_CQ);
    return new SVCReqNotify() {
      @Override
      public SVCReqNotify execute() throws IOException {
        long queue = ((CompletionQueue) cq).pointer;
        if (!isValid() || Native.operate(function, queue, solicitedOnly ? 1 : 0, 0) != 0) {
          throw new IOException("ibv_req_notify_cq failed");
        }
        return this;
      }

      @Override
      public boolean isValid() {
        return cq.isOpen();
      }

      @Override
      public SVCReqNotify free() {
        return this;
      }
    };
  }

  @Override
  public int destroyCompChannel(IbvCompChannel channel) throws IOException {
    channel.close();
    return c.check("ibv_destroy_comp_channel", ((CompletionChannel) channel).pointer);
  }

  @Override
  public int deallocPd(IbvPd pd) throws IOException {
    pd.close();
    return c.check("ibv_dealloc_pd", ((Domain) pd).pointer);
  }

  @Override
  public int destroyCQ(IbvCQ cq) throws IOException {
    cq.close();
    return c.check("ibv_destroy_cq", ((CompletionQueue) cq).pointer);
  }
}
