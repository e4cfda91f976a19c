package dev.oriel.transport.rdma;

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
import dev.oriel.transport.rdma.verbs.Extensions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * What one rank's links share on an adapter: a protection domain, and one completion queue, so that
 * a poll for any link is a poll for all. The caller holds the network's lock.
 */
final class Device {
  private static final int POLL_BATCH = 16;
  private static final int INLINE_BYTES = 128;

  final Extensions extensions;
  final Sizes sizes;
  final IbvPd domain;
  final IbvCQ queue;
  final Regions regions;

  /** By serial number, modulo the length. */
  final @Nullable RdmaLink[] links;

  private final IbvContext context;
  private final IbvWC[] completions = new IbvWC[POLL_BATCH];
  private final SVCPollCq poll;
  private final SVCReqNotify notify;
  private final ArrayDeque<Callable<?>> undo = new ArrayDeque<>();
  private int inlineBytes = INLINE_BYTES;
  private int lastSerial;

  Device(Extensions extensions, RdmaCmId bound, int jobSize, Object lock) throws IOException {
    this.extensions = extensions;
    context = bound.getVerbs();
    sizes = Sizes.of(extensions.limits(bound), jobSize);
    links = new RdmaLink[sizes.links()];
    Arrays.setAll(completions, _ -> new IbvWC());
    try {
      domain = made(context.allocPd(), "protection domain");
      undo.push(domain::deallocPd);
      IbvCompChannel channel = made(context.createCompChannel(), "completion channel");
      undo.push(channel::destroyCompChannel);
      queue = made(context.createCQ(channel, sizes.completions(), 0), "completion queue");
      undo.push(queue::destroyCQ);
      poll = queue.poll(completions, POLL_BATCH);
      undo.push(poll::free);
      notify = queue.reqNotification(false);
      // A limit that leaves no room for one link is better found now than by every peer.
      Pinned.allocate(domain, sizes.linkBytes()).close();
    } catch (IOException e) {
      undo.forEach(Device::release);
      throw e;
    }
    regions = new Regions(domain, sizes, lock);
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
    var wanted = new IbvQPInitAttr();
    wanted.setQp_type(IbvQP.IBV_QPT_RC);
    wanted.setSend_cq(queue);
    wanted.setRecv_cq(queue);
    wanted.cap().setMax_send_wr(sizes.sendRequests());
    wanted.cap().setMax_recv_wr(sizes.slots());
    wanted.cap().setMax_send_sge(1);
    wanted.cap().setMax_recv_sge(1);
    // No query tells how much a device sends inline: it only refuses to create the queue pair.
    for (int inline = inlineBytes; ; inline = inline > 32 ? inline / 2 : 0) {
      wanted.cap().setMax_inline_data(inline);
      try {
        IbvQP qp = made(id.createQP(domain, wanted), "queue pair");
        inlineBytes = inline;
        return qp;
      } catch (IOException e) {
        if (inline == 0) {
          throw e;
        }
      }
    }
  }

  int inlineBytes() {
    return inlineBytes;
  }

  /** Asks for an event at the next completion. Earlier ones raise none, so a poll must follow. */
  void arm() throws IOException {
    notify.execute();
  }

  /** Hands every completion to its link. */
  void poll() {
    try {
      int count;
      do {
        count = poll.execute().getPolls();
        for (int i = 0; i < count; i++) {
          int serial = Request.serial(completions[i].getWr_id());
          RdmaLink link = links[serial % links.length];
          if (link != null && link.serial == serial) {
            link.completed(completions[i]);
          }
        }
      } while (count == POLL_BATCH);
    } catch (IOException e) {
      failAll(String.valueOf(e.getMessage()));
    }
  }

  void failAll(String reason) {
    for (RdmaLink link : links) {
      if (link != null) {
        link.fail(reason);
      }
    }
  }

  /** The links and the regions have been closed. */
  void close() {
    undo.forEach(Device::release);
  }

  /** DiSNI's JNI provider reports some failures by returning null. */
  static <T> T made(@Nullable T object, String kind) throws IOException {
    if (object == null) {
      throw new IOException("the device could not create a " + kind);
    }
    return object;
  }

  /** Runs one step of a tear-down, whose failure must not stop the rest. */
  static void release(Callable<?> step) {
    try {
      step.call();
    } catch (Exception e) {
      Log.warn("an RDMA resource was not released", e);
    }
  }
}
