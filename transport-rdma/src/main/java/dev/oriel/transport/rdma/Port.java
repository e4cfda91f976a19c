package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.RdmaCm;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmEvent.EventType;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaEventChannel;
import dev.oriel.Transport;
import dev.oriel.spi.Host;
import dev.oriel.spi.Link;
import dev.oriel.spi.Log;
import dev.oriel.transport.rdma.verbs.Calls;
import dev.oriel.transport.rdma.verbs.Extensions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * One rank's links at one address, and the thread that serves them while no caller polls.
 *
 * <p>The host calls in with its own lock held, so the thread lets go of the device's before it
 * calls the host.
 */
final class Port {
  private static final int BACKLOG = 1024;
  private static final long PAUSE_NANOS = 1_000_000;

  /** After a request, the next is likely to come sooner than a sleeping thread could wake. */
  private static final long POLL_NANOS = 50_000;

  /** How late a time limit may be noticed. */
  private static final int SLEEP_MILLIS = 1000;

  private static final int CONNECTING_SLEEP_MILLIS = 100;
  private static final EventType[] EVENTS = EventType.values();

  final Addresses.Local local;
  final InetSocketAddress bound;
  final Device device;
  final ConnectionOptions options;
  final Tokens tokens;

  private final Host host;
  private final RdmaEventChannel channel;
  private final RdmaCmId listener;
  private final Extensions.Sleeper sleeper;
  private final Thread thread;
  private final Map<RdmaCmId, RdmaLink> byId = new HashMap<>();
  private final ArrayList<RdmaLink> connecting = new ArrayList<>();

  /** The links that may be ready. An idle one is not among them. */
  private final ArrayList<RdmaLink> listed = new ArrayList<>();

  /** What the thread has to tell the host. */
  private final ArrayList<RdmaLink> accepted = new ArrayList<>();

  private final ArrayList<RdmaLink> ready = new ArrayList<>();

  private String trouble = "";
  private long lastServed = System.nanoTime() - POLL_NANOS;
  private long lastLookForEvents = System.nanoTime();
  private boolean asleep;
  private volatile boolean closed;

  private Port(Host host, int rank, Extensions extensions, Addresses.Local local, RdmaCmId listener)
      throws IOException {
    this.host = host;
    this.local = local;
    this.listener = listener;
    channel = listener.getCmChannel();
    bound = (InetSocketAddress) listener.getSource();
    options = ConnectionOptions.of(host);
    options.setTrafficClass(extensions, listener);
    tokens = new Tokens(host);
    device = new Device(extensions, listener, rank, host.jobSize());
    try {
      sleeper = extensions.sleeper(listener, device.queue);
    } catch (IOException e) {
      device.close();
      throw e;
    }
    thread = Thread.ofPlatform().name("oriel-rdma-" + rank).daemon().unstarted(this::run);
  }

  /** Opens the device behind an address, or throws with what is wrong with it. */
  static Port open(Host host, int rank, Extensions extensions, Addresses.Local local)
      throws IOException {
    RdmaEventChannel channel = Calls.made(extensions.eventChannel(), "event channel");
    RdmaCmId id = null;
    try {
      id = Calls.made(channel.createId(RdmaCm.RDMA_PS_TCP), "connection id");
      id.bindAddr(new InetSocketAddress(local.address(), 0));
      if (id.getVerbs() == null) {
        throw new IOException("it belongs to none");
      }
      var port = new Port(host, rank, extensions, local, id);
      port.thread.start();
      return port;
    } catch (IOException e) {
      if (id != null) {
        Calls.release(id::destroyId);
      }
      Calls.release(channel::destroyEventChannel);
      throw e;
    }
  }

  void listen() throws IOException {
    synchronized (device.lock) {
      listener.listen(BACKLOG);
    }
  }

  /** Dials the listener that has issued a ticket. */
  Link dial(InetSocketAddress address, String ticket) throws IOException {
    synchronized (device.lock) {
      if (closed) {
        throw new IOException("the network has been closed");
      }
      RdmaLink link = add(Calls.made(channel.createId(RdmaCm.RDMA_PS_TCP), "connection id"));
      try {
        link.dial(address, tokens.make(ticket));
        rouse();
        return link;
      } catch (IOException e) {
        link.close();
        throw e;
      }
    }
  }

  /** Ends only the pause while callers poll. Any other sleep ends when a link has news. */
  void wake() {
    LockSupport.unpark(thread);
  }

  void close() {
    synchronized (device.lock) {
      if (!closed) {
        closed = true;
        List.copyOf(byId.values()).forEach(RdmaLink::close);
        device.domain.unpinAll();
        Calls.release(listener::destroyId);
        rouse();
      }
    }
  }

  /** Makes the thread look at the links again. This and the next three need the lock. */
  void rouse() {
    if (asleep) {
      asleep = false;
      sleeper.wake();
    }
  }

  /** Learns that a link may have become ready. */
  void list(RdmaLink link) {
    if (!link.listed) {
      link.listed = true;
      listed.add(link);
    }
  }

  /** Returns what to add to the reason why a link has failed. */
  String trouble() {
    return trouble;
  }

  void forget(RdmaLink link) {
    byId.remove(link.id);
    device.links[link.serial % device.links.length] = null;
  }

  /** Destroys the id if there is no room, which refuses a caller. */
  private RdmaLink add(RdmaCmId id) throws IOException {
    RdmaLink link;
    try {
      link = new RdmaLink(this, id);
    } catch (IOException e) {
      Calls.release(id::destroyId);
      throw e;
    }
    byId.put(id, link);
    connecting.add(link);
    device.links[link.serial % device.links.length] = link;
    return link;
  }

  private void run() {
    boolean events = true;
    while (!closed) {
      try {
        events = turn(events);
      } catch (IOException e) {
        synchronized (device.lock) {
          device.failAll("the RDMA device failed: " + e.getMessage());
          findReady();
        }
        tellHost();
        LockSupport.parkNanos(100 * PAUSE_NANOS);
      } catch (RuntimeException | OutOfMemoryError e) {
        Log.warn("RDMA hit an error", e);
        LockSupport.parkNanos(100 * PAUSE_NANOS);
      }
    }
    synchronized (device.lock) {
      asleep = false;
      sleeper.close();
      device.close();
      Calls.release(channel::destroyEventChannel);
    }
  }

  /** Serves the links or sleeps, and returns whether there may be events afterwards. */
  @SuppressWarnings("ThreadPriorityCheck")
  private boolean turn(boolean events) throws IOException {
    boolean aside = host.callersPoll();
    boolean maySleep = !aside && System.nanoTime() - lastServed > POLL_NANOS;
    boolean idle;
    int millis;
    synchronized (device.lock) {
      asleep = false;
      if (closed) {
        return false;
      }
      if (events) {
        takeDeviceEvents();
        takeConnectionEvents();
      }
      if (maySleep) {
        // Whoever polls a later completion, the event comes, so nothing is left unserved.
        device.arm();
      }
      device.poll();
      findReady();
      idle = accepted.isEmpty() && ready.isEmpty();
      asleep = idle && maySleep;
      millis = !asleep ? 0 : connecting.isEmpty() ? SLEEP_MILLIS : CONNECTING_SLEEP_MILLIS;
    }
    tellHost();
    if (aside) {
      LockSupport.parkNanos(PAUSE_NANOS);
    } else if (idle && !maySleep) {
      Thread.yield();
    }
    long now = System.nanoTime();
    lastServed = idle ? lastServed : now;
    if (millis == 0 && !aside && now - lastLookForEvents < PAUSE_NANOS) {
      return false;
    }
    lastLookForEvents = now;
    return sleeper.sleep(millis);
  }

  private void takeDeviceEvents() {
    for (var event = sleeper.nextEvent(); event != null; event = sleeper.nextEvent()) {
      String adapter = "the RDMA adapter of " + local.name();
      switch (event.kind()) {
        // The links stay: the port may be back before their retries have run out.
        case PORT_DOWN -> {
          String news = "the port of %s is down (%s)".formatted(adapter, event.name());
          trouble = ", and " + news;
          Log.warn(news);
        }
        case PORT_UP -> trouble = "";
        case DEVICE_FAILED -> {
          String news = "%s has failed (%s)".formatted(adapter, event.name());
          Log.warn(news);
          device.failAll(news);
        }
        case QUEUE_PAIR_FAILED -> {
          RdmaLink link = device.byQueuePair.get(event.queuePair());
          if (link != null) {
            link.fail("its queue pair failed with " + event.name());
          }
        }
      }
    }
  }

  private void takeConnectionEvents() throws IOException {
    for (RdmaCmEvent event = channel.getCmEvent(0); event != null; event = channel.getCmEvent(0)) {
      event.ackEvent();
      if (event.getEvent() >= EVENTS.length) {
        continue;
      }
      EventType type = EVENTS[event.getEvent()];
      if (type == EventType.RDMA_CM_EVENT_CONNECT_REQUEST) {
        admit(event);
      }
      RdmaLink link = byId.get(event.getConnIdPriv());
      if (link != null) {
        link.onEvent(type, event.getStatus());
      }
    }
  }

  private void admit(RdmaCmEvent request) {
    byte[] token = device.extensions.privateData(request);
    if (token != null && !tokens.redeem(token)) {
      Calls.release(request.getConnIdPriv()::destroyId);
      return;
    }
    try {
      accepted.add(add(request.getConnIdPriv()));
    } catch (IOException _) {
      // The caller has been refused, and reports that.
    }
  }

  private void findReady() {
    if (!connecting.isEmpty()) {
      long now = System.nanoTime();
      connecting.removeIf(link -> !link.isConnecting(now));
    }
    int kept = 0;
    for (int i = 0; i < listed.size(); i++) {
      RdmaLink link = listed.get(i);
      link.listed = link.isReady();
      if (link.listed) {
        listed.set(kept++, link);
        ready.add(link);
      }
    }
    while (listed.size() > kept) {
      listed.removeLast();
    }
  }

  private void tellHost() {
    while (!accepted.isEmpty()) {
      host.accepted(Transport.RDMA, accepted.removeLast());
    }
    while (!ready.isEmpty()) {
      host.ready(ready.removeLast());
    }
  }
}
