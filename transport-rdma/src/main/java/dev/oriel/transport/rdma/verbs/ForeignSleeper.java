package dev.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.ibm.disni.verbs.RdmaCmId;
import dev.oriel.transport.rdma.verbs.Extensions.Event;
import dev.oriel.transport.rdma.verbs.Extensions.Event.Kind;
import dev.oriel.transport.rdma.verbs.Handles.CompletionQueue;
import dev.oriel.transport.rdma.verbs.Handles.Context;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sleeps on the descriptors of one rank's port. librdmacm opens a device once for the process, and
 * each asynchronous event is read once, so whoever reads one hands it to the others.
 */
final class ForeignSleeper implements Extensions.Sleeper {
  private final Native c;

  /** The open sleepers of the process, and the lock for reading events. */
  private final List<ForeignSleeper> all;

  private final CompletionQueue completions;
  private final long context;
  private final int port;
  private final int connections;
  private final int bell;
  private final MemorySegment rings = Arena.ofAuto().allocate(JAVA_LONG);
  private final Queue<Event> events = new ConcurrentLinkedQueue<>();

  ForeignSleeper(Native c, List<ForeignSleeper> all, RdmaCmId bound, CompletionQueue completions)
      throws IOException {
    this.c = c;
    this.all = all;
    this.completions = completions;
    context = ((Context) bound.getVerbs()).pointer;
    port = Byte.toUnsignedInt(bound.getPort_num());
    connections = bound.getCmChannel().getFd();
    c.setNonBlocking(Abi.CONTEXT_ASYNC_FD.getInt(context));
    bell = (int) c.call("eventfd", 0, Abi.EFD_CLOEXEC | Abi.O_NONBLOCK);
    if (bell < 0) {
      throw c.failure("eventfd", c.errno());
    }
  }

  @Override
  public boolean sleep(int millis) throws IOException {
    var channel = completions.getChannel();
    int device = Abi.CONTEXT_ASYNC_FD.getInt(context);
    int ready = c.awaitInput(millis, connections, channel.getFd(), bell, device);
    if ((ready & 2) != 0 && channel.getCqEvent(completions, 0)) {
      completions.ackEvents(1);
    }
    if ((ready & 4) != 0) {
      c.call("eventfd_read", bell, rings.address());
    }
    if ((ready & 8) != 0) {
      readEvents();
    }
    return (ready & 1) != 0 || !events.isEmpty();
  }

  @Override
  public @Nullable Event nextEvent() {
    return events.poll();
  }

  @Override
  public void wake() {
    c.call("eventfd_write", bell, 1);
  }

  @Override
  public void close() {
    synchronized (all) {
      all.remove(this);
      c.call("close", bell);
    }
  }

  /** An event's queue cannot be destroyed until the event has been acknowledged. */
  private void readEvents() {
    synchronized (all) {
      try (Arena arena = Arena.ofConfined()) {
        long raw = Native.allocate(arena, Abi.ASYNC);
        while ((int) c.call("ibv_get_async_event", context, raw) == 0) {
          for (ForeignSleeper sleeper : all) {
            Event event = sleeper.context == context ? sleeper.concerning(raw) : null;
            if (event != null) {
              sleeper.events.add(event);
              sleeper.wake();
            }
          }
          c.call("ibv_ack_async_event", raw);
        }
      }
    }
  }

  private @Nullable Event concerning(long raw) {
    long element = Abi.ASYNC_ELEMENT.get(raw);
    boolean ownPort = Abi.ASYNC_PORT.getInt(raw) == port;
    return switch (Abi.ASYNC_TYPE.getInt(raw)) {
      case Abi.IBV_EVENT_PORT_ERR ->
          ownPort ? new Event(Kind.PORT_DOWN, "IBV_EVENT_PORT_ERR", 0) : null;
      case Abi.IBV_EVENT_PORT_ACTIVE ->
          ownPort ? new Event(Kind.PORT_UP, "IBV_EVENT_PORT_ACTIVE", 0) : null;
      case Abi.IBV_EVENT_DEVICE_FATAL -> ofDevice(true, "IBV_EVENT_DEVICE_FATAL");
      case Abi.IBV_EVENT_CQ_ERR -> ofDevice(element == completions.pointer, "IBV_EVENT_CQ_ERR");
      case Abi.IBV_EVENT_SRQ_ERR -> ofDevice(true, "IBV_EVENT_SRQ_ERR");
      case Abi.IBV_EVENT_QP_FATAL -> ofQueuePair(element, "IBV_EVENT_QP_FATAL");
      case Abi.IBV_EVENT_QP_REQ_ERR -> ofQueuePair(element, "IBV_EVENT_QP_REQ_ERR");
      case Abi.IBV_EVENT_QP_ACCESS_ERR -> ofQueuePair(element, "IBV_EVENT_QP_ACCESS_ERR");
      default -> null;
    };
  }

  private static @Nullable Event ofDevice(boolean own, String name) {
    return own ? new Event(Kind.DEVICE_FAILED, name, 0) : null;
  }

  private static Event ofQueuePair(long qp, String name) {
    return new Event(Kind.QUEUE_PAIR_FAILED, name, Abi.QP_QP_NUM.getInt(qp));
  }
}
