package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvQP;
import com.ibm.disni.verbs.RdmaCmEvent;
import com.ibm.disni.verbs.RdmaCmId;
import com.ibm.disni.verbs.RdmaConnParam;
import com.ibm.disni.verbs.RdmaEventChannel;
import dev.oriel.transport.rdma.Addresses.Local;
import dev.oriel.transport.rdma.verbs.Extensions;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One rank's host on a {@link SimulatedFabric}, with what tests do to it and learn from it. */
final class SimulatedAdapter implements Extensions {
  static final int VECTORS = 4;

  final SimulatedFabric fabric;
  final int rank;
  final List<SimulatedQueuePair> queuePairs = new ArrayList<>();
  final List<SimulatedConnection.Channel> channels = new ArrayList<>();
  final List<Integer> vectors = new ArrayList<>();

  /** Registered memory, and the queues at 64 bytes an entry. */
  long pinnedBytes;

  long pinLimit = Long.MAX_VALUE;
  long registrations;

  /** How often a thread other than the agent has polled a completion queue. */
  long callersPolls;

  /** Whether its CPU learns of nothing, as if the process were stopped. */
  boolean stopped;

  /** How many more packets of WRITEs it sends before it dies. */
  long packetsToLive = Long.MAX_VALUE;

  private final Map<InetAddress, SimulatedDevice> devices = new LinkedHashMap<>();

  SimulatedAdapter(SimulatedFabric fabric, int rank) {
    this.fabric = fabric;
    this.rank = rank;
  }

  /** Gives it a port in a subnet of 24 bits. A host that is given none has one in 10.77.0.0/16. */
  void addPort(String name, String address, int megabits) {
    add(new Local(name, InetAddress.ofLiteral(address), 24), megabits);
  }

  private void add(Local local, int megabits) {
    try {
      devices.put(local.address(), new SimulatedDevice(this, local, megabits));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  List<Local> addresses() {
    synchronized (fabric) {
      if (devices.isEmpty()) {
        add(new Local("sim0", InetAddress.ofLiteral("10.77.0." + (rank + 1)), 16), 100_000);
      }
      return devices.values().stream().map(device -> device.local).toList();
    }
  }

  SimulatedDevice device(InetAddress address) {
    return devices.get(address);
  }

  void setStopped(boolean stop) {
    synchronized (fabric) {
      stopped = stop;
      channels.forEach(SimulatedConnection.Channel::ring);
    }
  }

  void raise(Event event) {
    synchronized (fabric) {
      for (var channel : channels) {
        channel.deviceEvents.add(event);
        channel.ring();
      }
    }
  }

  void pin(long bytes) throws IOException {
    if (bytes > 0 && pinnedBytes + bytes > pinLimit) {
      throw new IOException("the locked-memory limit is too low");
    }
    pinnedBytes += bytes;
  }

  @Override
  public RdmaEventChannel eventChannel() throws IOException {
    synchronized (fabric) {
      channels.add(new SimulatedConnection.Channel(this));
      return channels.getLast();
    }
  }

  @Override
  public Limits limits(RdmaCmId bound) throws IOException {
    var model = fabric.model;
    return new Limits(
        1 << 17,
        model.requests(),
        (1 << 22) - 1,
        16,
        model.sharedReceives(),
        model.messageBytes(),
        1L << 40,
        ((SimulatedDevice) bound.getVerbs()).megabits,
        model.iwarp());
  }

  @Override
  public SharedQueue sharedQueue(IbvPd domain, int receives) {
    synchronized (fabric) {
      return ((SimulatedDevice) domain.getContext()).new Shared(domain, receives);
    }
  }

  @Override
  public void setTrafficClass(RdmaCmId id, int trafficClass) throws IOException {
    ((SimulatedConnection) id).setTrafficClass(trafficClass);
  }

  @Override
  public void setAckTimeout(RdmaCmId id, int exponent) {
    ((SimulatedConnection) id).ackTimeout = exponent;
  }

  @Override
  public void connect(RdmaCmId id, RdmaConnParam parameters, byte[] token) throws IOException {
    ((SimulatedConnection) id).connect(parameters, token);
  }

  @Override
  public byte[] privateData(RdmaCmEvent request) {
    return ((SimulatedConnection) request.getConnIdPriv()).privateData;
  }

  /** Like irdma, it cannot switch access off. */
  @Override
  public void allowRemoteAccess(IbvQP qp, boolean allowed) {}

  @Override
  public void shortenNotReadyPause(IbvQP qp) {
    synchronized (fabric) {
      ((SimulatedQueuePair) qp).pausesBriefly = true;
    }
  }

  @Override
  public Sleeper sleeper(RdmaCmId bound, IbvCQ completions) {
    var channel = (SimulatedConnection.Channel) bound.getCmChannel();
    ((SimulatedDevice.Completions) completions).bell = channel::ring;
    return new Sleeper() {
      @Override
      public boolean sleep(int millis) throws IOException {
        if (millis > 0) {
          synchronized (fabric) {
            fabric.moveAll();
          }
        }
        try {
          if (channel.bell.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
            channel.bell.drainPermits();
          }
        } catch (InterruptedException e) {
          throw new IOException(e);
        }
        synchronized (fabric) {
          return !channel.events.isEmpty() || !channel.deviceEvents.isEmpty();
        }
      }

      @Override
      public Event nextEvent() {
        synchronized (fabric) {
          return channel.deviceEvents.poll();
        }
      }

      @Override
      public void wake() {
        channel.ring();
      }

      @Override
      public void close() {}
    };
  }
}
