package dev.oriel.transport.rdma;

import static java.util.Objects.requireNonNull;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.IbvQPInitAttr;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.SVCPollCq;
import com.ibm.disni.verbs.SVCReqNotify;
import dev.oriel.spi.Log;
import dev.oriel.transport.rdma.memory.BufferPool;
import dev.oriel.transport.rdma.memory.BufferPool.Buffer;
import dev.oriel.transport.rdma.memory.Domain;
import dev.oriel.transport.rdma.verbs.Calls;
import dev.oriel.transport.rdma.verbs.Extensions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * What one rank's links share on an adapter: a protection domain, the buffers, and one completion
 * queue, so that a poll for any link is a poll for all. The caller holds the lock.
 */
final class Device {
  /** Where in the constants a byte is 0, where one is 1, and where nobody needs the value. */
  static final int ZERO_AT = 0;

  static final int ONE_AT = 1;
  static final int SINK_AT = 64;

  private static final int POLL_BATCH = 16;
  private static final int INLINE_BYTES = 128;
  private static final int SLOTS = 128;
  private static final int STAGING_BUFFERS = 16;
  private static final int STAGING_BYTES = 128 << 10;

  /** Guards the device and all its links. */
  final Object lock = new Object();

  final Extensions extensions;
  final Extensions.Limits limits;
  final Sizes sizes;
  final IbvCQ queue;

  /** For messages that are sent, and for small transfers. */
  final BufferPool slots;

  final Domain domain;

  /** By serial number, modulo the length. */
  final @Nullable RdmaLink[] links;

  final Map<Integer, RdmaLink> byQueuePair = new HashMap<>();

  final DrainLimit drainLimit = new DrainLimit(System.nanoTime());

  /** How often the completion queue has been polled. */
  long polls;

  private final IbvContext context;
  private final IbvPd pd;
  private final IbvWC[] completions = new IbvWC[POLL_BATCH];
  private final SVCPollCq poll;
  private final SVCReqNotify notify;
  private final ArrayDeque<Callable<?>> undo = new ArrayDeque<>();
  private final BufferPool staging;
  private boolean triedStaging;
  private @Nullable Buffer constants;
  private @Nullable Receives shared;
  private int inlineBytes = INLINE_BYTES;
  private int lastSerial;

  Device(Extensions extensions, RdmaCmId bound, int rank, int jobSize) throws IOException {
    this.extensions = extensions;
    context = bound.getVerbs();
    limits = extensions.limits(bound);
    sizes = Sizes.of(limits, jobSize);

    links = new RdmaLink[sizes.links()];
    Arrays.setAll(completions, _ -> new IbvWC());
    try {
      pd = Calls.made(context.allocPd(), "protection domain");
      undo.push(pd::deallocPd);
      IbvCompChannel channel = Calls.made(context.createCompChannel(), "completion channel");
      undo.push(channel::destroyCompChannel);
      int vector = vector(rank, Math.max(1, context.getNumCompVectors()));
      queue =
          Calls.made(context.createCQ(channel, sizes.completions(), vector), "completion queue");
      undo.push(queue::destroyCQ);
      poll = queue.poll(completions, POLL_BATCH);
      undo.push(poll::free);
      notify = queue.reqNotification(false);
    } catch (IOException e) {
      undo.forEach(Calls::release);
      throw e;
    }
    domain = new Domain(pd, limits, lock, this::poll);
    slots = new BufferPool(domain, Sizes.SLOT_BYTES);
    staging = new BufferPool(domain, (int) Math.min(STAGING_BYTES, limits.messageBytes()));
  }

  /** Spreads the ranks of a host, whether their numbers are consecutive or dealt out in turn. */
  private static int vector(int rank, int vectors) {
    return (rank + rank / vectors) % vectors;
  }

  /** Registers the buffers that every link needs, unless that has been done. */
  void prepare() throws IOException {
    if (constants == null) {
      slots.grow(SLOTS);
      constants = slots.next().take();
      constants.bytes.put(ONE_AT, (byte) 1);
    }
    if (shared == null && sizes.sharedReceives() > 0) {
      var receives = new Receives(this, sizes.sharedReceives());
      try {
        receives.postAll(extensions.sharedQueue(pd, sizes.sharedReceives()));
      } catch (IOException e) {
        receives.close();
        throw e;
      }
      shared = receives;
    }
  }

  @Nullable Receives sharedReceives() {
    return shared;
  }

  Buffer constants() {
    return requireNonNull(constants);
  }

  /** Returns the pool for larger transfers, which is registered at its first use if it can be. */
  BufferPool staging() {
    if (!triedStaging) {
      triedStaging = true;
      try {
        staging.grow(STAGING_BUFFERS);
      } catch (IOException e) {
        Log.warn("RDMA transfers go in small pieces, for want of buffers: " + e.getMessage());
      }
    }
    return staging.hasGrown() ? staging : slots;
  }

  /** Returns a number for a new link, whose place in {@link #links} is free. */
  int nextSerial() throws IOException {
    for (int i = 0; i < links.length; i++) {
      lastSerial = (lastSerial + 1) & Integer.MAX_VALUE;
      if (links[lastSerial % links.length] == null) {
        return lastSerial;
      }
    }
    throw new IOException("the device has no room for more than " + links.length + " links");
  }

  IbvQP createQueuePair(RdmaCmId id) throws IOException {
    if (id.getVerbs().getCmd_fd() != context.getCmd_fd()) {
      throw new IOException("the route leads through another RDMA device");
    }
    prepare();
    var wanted = new IbvQPInitAttr();
    wanted.setQp_type(IbvQP.IBV_QPT_RC);
    wanted.setSend_cq(queue);
    wanted.setRecv_cq(queue);
    wanted.setSrq(shared == null ? 0 : shared.sharedHandle());
    wanted.cap().setMax_send_wr(sizes.sends());
    wanted.cap().setMax_recv_wr(sizes.receives());
    wanted.cap().setMax_send_sge(1);
    wanted.cap().setMax_recv_sge(shared == null ? 1 : 0);
    try {
      return createWithInline(id, wanted);
    } catch (IOException e) {
      if (!domain.cache.evictAll()) {
        throw e;
      }
      return createWithInline(id, wanted);
    }
  }

  /** No query tells how much a device sends inline: it only refuses to create the queue pair. */
  private IbvQP createWithInline(RdmaCmId id, IbvQPInitAttr wanted) throws IOException {
    for (int inline = inlineBytes; ; inline = inline > 32 ? inline / 2 : 0) {
      wanted.cap().setMax_inline_data(inline);
      try {
        IbvQP qp = Calls.made(id.createQP(pd, wanted), "queue pair");
        inlineBytes = inline;
        return qp;
      } catch (IOException e) {
        if (inline == 0) {
          throw e;
        }
      }
    }
  }

  boolean fitsInline(int length) {
    return length <= inlineBytes;
  }

  /** Asks for an event at the next completion. Earlier ones raise none, so a poll must follow. */
  void arm() throws IOException {
    notify.execute();
  }

  /** Hands every completion to its link. */
  void poll() {
    polls++;
    try {
      int count;
      do {
        count = poll.execute().getPolls();
        for (int i = 0; i < count; i++) {
          dispatch(completions[i]);
        }
      } while (count == POLL_BATCH);
    } catch (IOException e) {
      failAll(String.valueOf(e.getMessage()));
    }
  }

  private void dispatch(IbvWC completion) throws IOException {
    int serial = RequestId.serial(completion.getWr_id());
    if (serial != RequestId.SHARED) {
      RdmaLink link = links[serial % links.length];
      if (link != null && link.serial == serial) {
        link.completed(completion);
      }
      return;
    }
    RdmaLink link = byQueuePair.get(completion.getQp_num());
    if (link != null) {
      link.completed(completion);
    }
    if (link == null || completion.getStatus() != 0) {
      requireNonNull(shared).post(RequestId.slot(completion.getWr_id()));
    }
  }

  void failAll(String reason) {
    for (RdmaLink link : links) {
      if (link != null) {
        link.fail(reason);
      }
    }
  }

  /** Lets go of the buffers too, since the program may keep its cluster. */
  void close() {
    domain.unpinAll();
    if (shared != null) {
      shared.close();
    }
    shared = null;
    constants = null;
    slots.close();
    staging.close();
    undo.forEach(Calls::release);
  }
}
