package dev.oriel.transport.rdma;

import com.ibm.disni.verbs.IbvMr;
import com.ibm.disni.verbs.IbvPd;
import dev.oriel.spi.DirectAccess.Registration;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The registered memory that all links share: pieces of windows, and the staging buffers. */
final class Regions {
  /** Enough for two links at full speed, so that one which hangs does not stop the rest. */
  private static final int STAGING_LINKS = 2;

  /** The staging buffers that no operation is using. */
  final ArrayDeque<MemorySegment> spare = new ArrayDeque<>();

  private final IbvPd domain;
  private final Sizes sizes;
  private final Object lock;
  private final Set<Exposed> exposed = new HashSet<>();
  private final Map<MemorySegment.Scope, ArenaHold> holds = new HashMap<>();
  private @Nullable Pinned staging;

  Regions(IbvPd domain, Sizes sizes, Object lock) {
    this.domain = domain;
    this.sizes = sizes;
    this.lock = lock;
  }

  /** Returns the memory of the staging buffers, which is registered on first use. */
  Pinned staging() throws IOException {
    if (staging == null) {
      int count = STAGING_LINKS * sizes.transfers();
      staging = Pinned.allocate(domain, count * sizes.transferBytes() + 1);
      for (long i = 0; i < count; i++) {
        spare.add(staging.memory.asSlice(i * sizes.transferBytes(), sizes.transferBytes()));
      }
    }
    return staging;
  }

  /** Returns the address of a registered byte whose value nobody needs. */
  long sink() throws IOException {
    return staging().memory.address() + staging().memory.byteSize() - 1;
  }

  Registration expose(MemorySegment memory, boolean closable) throws IOException {
    if (memory.byteSize() > sizes.regionBytes()) {
      throw new IOException("the device registers at most " + sizes.regionBytes() + " bytes");
    }
    int access =
        IbvMr.IBV_ACCESS_LOCAL_WRITE | IbvMr.IBV_ACCESS_REMOTE_WRITE | IbvMr.IBV_ACCESS_REMOTE_READ;
    synchronized (lock) {
      if (closable && !holds.containsKey(memory.scope())) {
        holds.put(memory.scope(), ArenaHold.take(memory));
      }
      try {
        var piece = new Exposed(new Pinned(domain, memory, access));
        exposed.add(piece);
        return piece;
      } finally {
        releaseIfUnused(memory.scope());
      }
    }
  }

  void close() {
    List.copyOf(exposed).forEach(Exposed::close);
    if (staging != null) {
      staging.close();
    }
  }

  private void releaseIfUnused(MemorySegment.Scope scope) {
    ArenaHold hold = holds.get(scope);
    if (hold != null
        && exposed.stream().noneMatch(piece -> piece.pinned.memory.scope().equals(scope))) {
      holds.remove(scope);
      hold.release();
    }
  }

  private final class Exposed implements Registration {
    final Pinned pinned;

    Exposed(Pinned pinned) {
      this.pinned = pinned;
    }

    @Override
    public int key() {
      return pinned.region.getRkey();
    }

    @Override
    public void close() {
      synchronized (lock) {
        if (exposed.remove(this)) {
          pinned.close();
          releaseIfUnused(pinned.memory.scope());
        }
      }
    }
  }
}
