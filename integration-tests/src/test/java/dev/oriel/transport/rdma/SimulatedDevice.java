package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvCQ;
import com.ibm.disni.verbs.IbvCompChannel;
import com.ibm.disni.verbs.IbvContext;
import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import com.ibm.disni.verbs.IbvWC;
import com.ibm.disni.verbs.SVCDeregMr;
import com.ibm.disni.verbs.SVCPollCq;
import com.ibm.disni.verbs.SVCRegMr;
import com.ibm.disni.verbs.SVCReqNotify;
import dev.oriel.transport.rdma.Addresses.Local;
import dev.oriel.transport.rdma.verbs.Extensions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;

/** One simulated port, and the objects other than connections that are made on it. */
final class SimulatedDevice extends IbvContext {
  static final int ENTRY_BYTES = 64;

  record Receive(long id, long address, int length, int key) {}

  /** {@code number} is that of a send request, whose slot is free once this has been polled. */
  record Completion(SimulatedQueuePair qp, long id, int status, int length, long number) {}

  final Local local;
  final int megabits;

  private final SimulatedAdapter adapter;
  private final SimulatedFabric fabric;

  SimulatedDevice(SimulatedAdapter adapter, Local local, int megabits) throws IOException {
    super(local.address().hashCode(), SimulatedAdapter.VECTORS);
    this.adapter = adapter;
    this.local = local;
    this.megabits = megabits;
    fabric = adapter.fabric;
  }

  @Override
  public IbvPd allocPd() throws IOException {
    return new Domain();
  }

  @Override
  public IbvCompChannel createCompChannel() throws IOException {
    return new IbvCompChannel(0, this) {
      @Override
      public int destroyCompChannel() {
        return 0;
      }
    };
  }

  @Override
  public IbvCQ createCQ(IbvCompChannel channel, int entries, int vector) throws IOException {
    synchronized (fabric) {
      if (vector < 0 || vector >= SimulatedAdapter.VECTORS) {
        throw fabric.breach("there is no completion vector " + vector);
      }
      adapter.pin((long) entries * ENTRY_BYTES);
      adapter.vectors.add(vector);
      return new Completions(channel, entries);
    }
  }

  private final class Domain extends IbvPd {
    Domain() throws IOException {
      super(SimulatedDevice.this);
    }

    @Override
    public SVCRegMr regMr(long address, int length, int access) throws IOException {
      Region region;
      synchronized (fabric) {
        if (length <= 0 || ((access & 2) != 0 && (access & 1) == 0)) {
          throw fabric.breach("a region of " + length + " bytes with access " + access);
        }
        adapter.pin(length);
        adapter.registrations++;
        region = new Region(this, address, length, access, ++fabric.lastNumber);
        fabric.regions.put(region.getLkey(), region);
      }
      return new SVCRegMr() {
        @Override
        public IbvMr getMr() {
          return region;
        }

        @Override
        public SVCRegMr execute() {
          return this;
        }

        @Override
        public boolean isValid() {
          return true;
        }

        @Override
        public SVCRegMr free() {
          return this;
        }
      };
    }

    @Override
    public int deallocPd() throws IOException {
      synchronized (fabric) {
        if (fabric.regions.values().stream().anyMatch(region -> region.domain.equals(this))) {
          throw fabric.breach("a protection domain was freed before its regions");
        }
        close();
        return 0;
      }
    }
  }

  final class Region extends IbvMr {
    final IbvPd domain;

    Region(IbvPd domain, long address, int length, int access, int key) throws IOException {
      super(SimulatedDevice.this, address, length, access, key, key, key);
      this.domain = domain;
    }

    boolean allows(IbvPd user, long address, int bytes, int wanted) {
      return user.equals(domain)
          && (access & wanted) == wanted
          && address >= addr
          && address + bytes <= addr + length;
    }

    @Override
    public SVCDeregMr deregMr() throws IOException {
      synchronized (fabric) {
        List.copyOf(fabric.busy).forEach(qp -> qp.onDeregistering(this));
        fabric.regions.remove(lkey);
        adapter.pin(-length);
        close();
      }
      return new SVCDeregMr() {
        @Override
        public SVCDeregMr execute() {
          return this;
        }

        @Override
        public boolean isValid() {
          return true;
        }

        @Override
        public SVCDeregMr free() {
          return this;
        }
      };
    }
  }

  final class Shared implements Extensions.SharedQueue {
    final IbvPd domain;
    final ArrayDeque<Receive> posted = new ArrayDeque<>();
    private final long handle = ++fabric.lastNumber;
    private final int depth;

    Shared(IbvPd domain, int depth) {
      this.domain = domain;
      this.depth = depth;
      fabric.sharedQueues.put(handle, this);
    }

    @Override
    public long handle() {
      return handle;
    }

    @Override
    public void post(long id, long address, int length, int key) throws IOException {
      synchronized (fabric) {
        if (posted.size() == depth || posted.stream().anyMatch(other -> other.id == id)) {
          throw fabric.breach("the shared receive queue overflowed, or has a slot twice");
        }
        posted.add(new Receive(id, address, length, key));
      }
    }

    @Override
    public void close() {
      synchronized (fabric) {
        fabric.sharedQueues.remove(handle);
      }
    }
  }

  final class Completions extends IbvCQ {
    final ArrayDeque<Completion> waiting = new ArrayDeque<>();
    volatile Runnable bell = () -> {};
    private final int entries;
    private boolean armed;

    Completions(IbvCompChannel channel, int entries) throws IOException {
      super(SimulatedDevice.this, channel, 0);
      this.entries = entries;
    }

    void add(Completion completion) {
      if (waiting.size() == entries) {
        var _ = fabric.breach("a completion queue overflowed");
      }
      waiting.add(completion);
      if (armed) {
        armed = false;
        bell.run();
      }
    }

    @Override
    public SVCPollCq poll(IbvWC[] results, int most) {
      return new SVCPollCq() {
        private int count;

        @Override
        public SVCPollCq execute() {
          synchronized (fabric) {
            fabric.moveSome();
            adapter.callersPolls +=
                Thread.currentThread().getName().startsWith("oriel-rdma") ? 0 : 1;
            for (count = 0; count < most && !adapter.stopped && !waiting.isEmpty(); count++) {
              Completion next = waiting.remove();
              next.qp.onPolled(next.number);
              results[count].setWr_id(next.id);
              results[count].setStatus(next.status);
              results[count].setQp_num(next.qp.number);
              // A failed completion tells nothing else.
              results[count].setByte_len(next.status == 0 ? next.length : -1);
            }
          }
          return this;
        }

        @Override
        public int getPolls() {
          return count;
        }

        @Override
        public boolean isValid() {
          return true;
        }

        @Override
        public SVCPollCq free() {
          return this;
        }
      };
    }

    @Override
    public SVCReqNotify reqNotification(boolean solicitedOnly) {
      return new SVCReqNotify() {
        @Override
        public SVCReqNotify execute() {
          synchronized (fabric) {
            armed = true;
          }
          return this;
        }

        @Override
        public boolean isValid() {
          return true;
        }

        @Override
        public SVCReqNotify free() {
          return this;
        }
      };
    }

    @Override
    public int destroyCQ() throws IOException {
      synchronized (fabric) {
        adapter.pin((long) -entries * ENTRY_BYTES);
        return 0;
      }
    }
  }
}
