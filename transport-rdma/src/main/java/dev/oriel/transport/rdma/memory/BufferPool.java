package dev.oriel.transport.rdma.memory;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Registered buffers of one size, which all of a device's links share. */
public final class BufferPool {
  /** One of them. Releasing it gives it back. */
  public final class Buffer implements Lease {
    public final MemorySegment memory;
    public final ByteBuffer bytes;

    /** A lease on it that leaves it with its taker. */
    public final Lease kept;

    private final Pinned slab;

    private Buffer(MemorySegment memory, Pinned slab) {
      this.memory = memory;
      this.slab = slab;
      kept = new Kept(slab.localKey());
      bytes = memory.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Takes the buffer that {@link #next} has returned, while the lock was held throughout. */
    public Buffer take() {
      return spare.removeFirst();
    }

    @Override
    public int localKey() {
      return slab.localKey();
    }

    @Override
    public void release() {
      spare.addFirst(this);
    }
  }

  private record Kept(int localKey) implements Lease {
    @Override
    public void release() {}
  }

  private final Domain domain;
  private final int bufferBytes;
  private final ArrayDeque<Buffer> spare = new ArrayDeque<>();
  private final List<Buffer> all = new ArrayList<>();

  public BufferPool(Domain domain, int bufferBytes) {
    this.domain = domain;
    this.bufferBytes = bufferBytes;
  }

  public boolean hasGrown() {
    return !all.isEmpty();
  }

  public boolean hasSpare() {
    return !spare.isEmpty();
  }

  /** Returns a spare buffer, for which the pool grows if need be, and leaves it in the pool. */
  public Buffer next() throws IOException {
    if (spare.isEmpty()) {
      grow(1);
    }
    return spare.getFirst();
  }

  public void grow(int count) throws IOException {
    MemorySegment memory = Pinned.allocate(count * bufferBytes);
    Pinned slab = domain.pin(memory, domain.sinkAccess());
    for (long i = 0; i < count; i++) {
      var buffer = new Buffer(memory.asSlice(i * bufferBytes, bufferBytes), slab);
      all.add(buffer);
      spare.add(buffer);
    }
  }

  public void close() {
    all.forEach(buffer -> buffer.slab.close());
    all.clear();
    spare.clear();
  }
}
