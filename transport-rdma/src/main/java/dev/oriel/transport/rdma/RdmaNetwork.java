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
import dev.oriel.spi.Network;
import dev.oriel.transport.rdma.verbs.Extensions;
import dev.oriel.transport.rdma.verbs.Providers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;

/**
 * One rank's RDMA links, on one device, and the thread that serves them while no caller polls.
 *
 * <p>One lock guards the device and all links. The host calls in with its own lock held, so the
 * thread lets go of this one before it calls the host.
 */
final class RdmaNetwork implements Network {
  private static final int BACKLOG = 1024;
  private static final long PAUSE_NANOS = 1_000_000;

  /** How late a time limit may be noticed. */
  private static final int SLEEP_MILLIS = 1000;

  private static final EventType[] EVENTS = EventType.values();

  final Object lock;

  private final Host host;
  private final RdmaEventChannel channel;
  private final RdmaCmId listener;
  private final InetSocketAddress bound;
  private final Device device;
  private final Extensions.Sleeper sleeper;
  private final Thread thread;
  private final Map<RdmaCmId, RdmaLink> byId = new HashMap<>();
  private final ArrayList<RdmaLink> links = new ArrayList<>();

  /** What the thread has to tell the host. */
  private final ArrayList<RdmaLink> accepted = new ArrayList<>();

  private final ArrayList<RdmaLink> ready = new ArrayList<>();

  private boolean asleep;
  private volatile boolean closed;

  private RdmaNetwork(
      Host host, String name, Extensions extensions, RdmaEventChannel channel, RdmaCmId listener)
      throws IOException {
    this.host = host;
    this.channel = channel;
    this.listener = listener;
    lock = new Object();
    bound = (InetSocketAddress) listener.getSource();
    device = new Device(extensions, listener, host.jobSize(), lock);
    try {
      sleeper = extensions.sleeper(channel, device.queue);
    } catch (IOException e) {
      device.close();
      throw e;
    }
    thread = Thread.ofPlatform().name(name).daemon().unstarted(this::run);
  }

  /** Opens the first device that works, or throws with what is wrong with each. */
  static Network open(Host host, String name) throws IOException {
    Extensions extensions = Providers.install(host.setting("ORIEL_RDMA_PROVIDER"));
    List<InetAddress> addresses = Addresses.candidates(host.setting("ORIEL_RDMA_INTERFACE"));
    RdmaEventChannel channel = Device.made(RdmaEventChannel.createEventChannel(), "event channel");
    var reasons = new StringJoiner("; ", "no address has a usable RDMA device: ", "");
    for (InetAddress address : addresses) {
      RdmaCmId id = null;
      try {
        id = Device.made(channel.createId(RdmaCm.RDMA_PS_TCP), "connection id");
        id.bindAddr(new InetSocketAddress(address, 0));
        if (id.getVerbs() == null) {
          throw new IOException("it belongs to none");
        }
        var network = new RdmaNetwork(host, name, extensions, channel, id);
        network.thread.start();
        return network;
      } catch (IOException e) {
        reasons.add(address.getHostAddress() + ": " + e.getMessage());
        if (id != null) {
          Device.release(id::destroyId);
        }
      }
    }
    Device.release(channel::destroyEventChannel);
    throw new IOException(reasons.toString());
  }

  /** Listens at the device's own address, whichever is asked for. */
  @Override
  public InetSocketAddress listen(InetSocketAddress address) throws IOException {
    synchronized (lock) {
      listener.listen(BACKLOG);
      return bound;
    }
  }

  @Override
  public Link dial(InetSocketAddress address) throws IOException {
    synchronized (lock) {
      if (closed) {
        throw new IOException("the network has been closed");
      }
      RdmaLink link = add(Device.made(channel.createId(RdmaCm.RDMA_PS_TCP), "connection id"));
      try {
        link.id.resolveAddr(new InetSocketAddress(address(), 0), address, RdmaLink.RESOLVE_MILLIS);
        return link;
      } catch (IOException e) {
        link.close();
        throw e;
      }
    }
  }

  /** Ends only the pause while callers poll. Any other sleep ends when a link has news. */
  @Override
  public void wake() {
    LockSupport.unpark(thread);
  }

  @Override
  public void close() {
    synchronized (lock) {
      if (!closed) {
        closed = true;
        List.copyOf(links).forEach(RdmaLink::close);
        device.regions.close();
        Device.release(listener::destroyId);
        rouse();
      }
    }
  }

  InetAddress address() {
    return bound.getAddress();
  }

  /** Makes the thread look at the links again. The caller holds the lock. */
  void rouse() {
    if (asleep) {
      asleep = false;
      sleeper.wake();
    }
  }

  void forget(RdmaLink link) {
    byId.remove(link.id);
    links.remove(link);
    device.links[link.serial % device.links.length] = null;
  }

  /** Destroys the id if there is no room, which refuses a caller. */
  private RdmaLink add(RdmaCmId id) throws IOException {
    RdmaLink link;
    try {
      link = new RdmaLink(this, device, id);
    } catch (IOException e) {
      Device.release(id::destroyId);
      throw e;
    }
    byId.put(id, link);
    links.add(link);
    device.links[link.serial % device.links.length] = link;
    return link;
  }

  private void run() {
    boolean events = true;
    while (!closed) {
      try {
        events = turn(events);
      } catch (IOException e) {
        synchronized (lock) {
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
    synchronized (lock) {
      asleep = false;
      sleeper.close();
      device.close();
      Device.release(channel::destroyEventChannel);
    }
  }

  /** Serves the links or sleeps, and returns whether connections may have events afterwards. */
  private boolean turn(boolean events) throws IOException {
    boolean aside = host.callersPoll();
    boolean idle;
    synchronized (lock) {
      asleep = false;
      if (closed) {
        return false;
      }
      if (events) {
        takeEvents();
      }
      if (!aside) {
        // Whoever polls a later completion, the event comes, so nothing is left unserved.
        device.arm();
      }
      device.poll();
      findReady();
      idle = accepted.isEmpty() && ready.isEmpty();
      asleep = idle && !aside;
    }
    tellHost();
    if (aside) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return sleeper.sleep(idle && !aside ? SLEEP_MILLIS : 0);
  }

  private void takeEvents() throws IOException {
    for (RdmaCmEvent event = channel.getCmEvent(0); event != null; event = channel.getCmEvent(0)) {
      event.ackEvent();
      if (event.getEvent() >= EVENTS.length) {
        continue;
      }
      EventType type = EVENTS[event.getEvent()];
      if (type == EventType.RDMA_CM_EVENT_CONNECT_REQUEST) {
        try {
          accepted.add(add(event.getConnIdPriv()));
        } catch (IOException _) {
          // The caller has been refused, and reports that.
        }
      }
      RdmaLink link = byId.get(event.getConnIdPriv());
      if (link != null) {
        link.onEvent(type, event.getStatus());
      }
    }
  }

  private void findReady() {
    long now = System.nanoTime();
    for (int i = 0; i < links.size(); i++) {
      RdmaLink link = links.get(i);
      link.expire(now);
      if (link.isReady()) {
        ready.add(link);
      }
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
