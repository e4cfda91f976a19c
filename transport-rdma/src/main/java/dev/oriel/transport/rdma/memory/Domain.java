package dev.oriel.transport.rdma.memory;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import dev.oriel.transport.rdma.verbs.Extensions.Limits;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;

/** Registers memory in one protection domain. The caller holds the device's lock. */
public final class Domain {
  private static final int REMOTE_ACCESS =
      IbvMr.IBV_ACCESS_LOCAL_WRITE | IbvMr.IBV_ACCESS_REMOTE_WRITE | IbvMr.IBV_ACCESS_REMOTE_READ;

  public final RegistrationCache cache = new RegistrationCache(this);

  final Object lock;

  /** Takes the device's completions, which release their leases. */
  final Runnable poll;

  private final IbvPd pd;
  private final Limits limits;
  private final Set<Pinned> exposed = new HashSet<>();

  public Domain(IbvPd pd, Limits limits, Object lock, Runnable poll) {
    this.pd = pd;
    this.limits = limits;
    this.lock = lock;
    this.poll = poll;
  }

  /** Registers memory, at the cache's expense if locked memory is short. */
  public Pinned pin(MemorySegment memory, int access) throws IOException {
    if (memory.byteSize() > limits.regionBytes()) {
      throw new IOException("the device registers at most " + limits.regionBytes() + " bytes");
    } else if (!pd.isOpen()) {
      throw new IOException("the device has been closed");
    }
    try {
      return new Pinned(pd, memory, access);
    } catch (IOException e) {
      if (!cache.evictAll()) {
        throw e;
      }
      return new Pinned(pd, memory, access);
    }
  }

  /** Registers memory for other ranks to write and read, until it is withdrawn. */
  public Pinned expose(MemorySegment memory) throws IOException {
    Pinned pinned = pin(memory, REMOTE_ACCESS);
    exposed.add(pinned);
    return pinned;
  }

  public void withdraw(Pinned pinned) {
    exposed.remove(pinned);
    pinned.close();
  }

  /** Ends all use of the program's memory. The links have been closed. */
  public void unpinAll() {
    exposed.forEach(Pinned::close);
    exposed.clear();
    cache.close();
  }

  /** On iWARP the answer to a READ is a WRITE, with the same need for access. */
  int sinkAccess() {
    return IbvMr.IBV_ACCESS_LOCAL_WRITE | (limits.iwarp() ? IbvMr.IBV_ACCESS_REMOTE_WRITE : 0);
  }
}
