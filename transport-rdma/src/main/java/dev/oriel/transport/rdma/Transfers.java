package dev.oriel.transport.rdma;

import static java.util.Objects.requireNonNull;

import dev.oriel.spi.DirectAccess;
import dev.oriel.transport.rdma.memory.ArenaWatch;
import dev.oriel.transport.rdma.memory.BufferPool;
import dev.oriel.transport.rdma.memory.BufferPool.Buffer;
import dev.oriel.transport.rdma.memory.Lease;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The WRITEs and READs of one link. */
final class Transfers implements DirectAccess {
  /** An operation and its two marks. */
  private static final int REQUESTS = 3;

  private static final long SETTLE_NANOS = 1_000_000_000;
  private static final long PAUSE_NANOS = 20_000;

  final Device device;

  private final RdmaLink link;
  private final SendQueue sends;

  /** A ring of the operations that are reported: their requests, and the buffers that they fill. */
  private final long[] requests;

  private final @Nullable Buffer[] sinks;
  private long begun;
  private long taken;
  private long lastInPlace;

  /** The buffer that the host is filling or emptying, which it does without the device's lock. */
  private @Nullable Buffer lent;

  /** Whether an operation has found no room, and whether something has completed since. */
  private boolean blocked;

  private boolean unblocked;

  Transfers(RdmaLink link, Device device, SendQueue sends) {
    this.link = link;
    this.device = device;
    this.sends = sends;
    requests = new long[sends.depth];
    sinks = new Buffer[sends.depth];
  }

  @Override
  public Registration expose(MemorySegment memory, @Nullable Runnable beforeFreed)
      throws IOException {
    return new Exposed(memory, beforeFreed);
  }

  @Override
  public MemorySegment share(MemorySegment confined) throws IOException {
    return ArenaWatch.share(confined);
  }

  /** A quarter of the queue is left to messages. */
  @Override
  public boolean hasRoom() {
    synchronized (device.lock) {
      boolean room =
          link.isUsable()
              && sends.room() >= sends.depth / 4 + REQUESTS
              && begun - taken < requests.length;
      blocked |= !room;
      return room;
    }
  }

  @Override
  public @Nullable MemorySegment nextBuffer(int length) {
    synchronized (device.lock) {
      takeBack();
      if (!hasRoom()) {
        return null;
      }
      BufferPool pool = length > Sizes.SLOT_BYTES ? device.staging() : device.slots;
      if (!pool.hasSpare() && (sends.awaitsCompletion() || begun > taken)) {
        blocked = true;
        return null;
      }
      try {
        // Other links may hang with all the buffers, which must not stop this one.
        lent = (pool.hasSpare() ? pool : device.slots).next().take();
        return lent.memory;
      } catch (IOException e) {
        link.fail(e);
        return null;
      }
    }
  }

  @Override
  public void write(long address, int key, int length) {
    synchronized (device.lock) {
      Buffer buffer = requireNonNull(lent);
      Lease lease = device.fitsInline(length) ? null : buffer;
      lent = lease == null ? buffer : null;
      try {
        sends.write(buffer.memory.address(), length, lease, address, key);
      } catch (IOException e) {
        link.fail(e);
      }
      takeBack();
    }
  }

  @Override
  public void read(long address, int key, int length) {
    synchronized (device.lock) {
      Buffer buffer = requireNonNull(lent);
      lent = null;
      report(buffer);
      try {
        sends.read(buffer.memory.address(), length, buffer.kept, address, key);
      } catch (IOException e) {
        link.fail(e);
      }
    }
  }

  @Override
  public int moveInPlace(MemorySegment own, long address, int key, boolean reads) {
    // The file system would not see what an adapter writes to the pages of a mapped file.
    if (reads && own.isMapped()) {
      return 0;
    }
    int length = (int) Math.min(own.byteSize(), device.limits.messageBytes());
    synchronized (device.lock) {
      Lease lease;
      try {
        lease = device.domain.cache.lease(own.asSlice(0, length), reads);
      } catch (IOException _) {
        return 0;
      }
      report(null);
      try {
        if (reads) {
          sends.read(own.address(), length, lease, address, key);
        } else {
          sends.write(own.address(), length, lease, address, key);
        }
        lastInPlace = sends.last();
      } catch (IOException e) {
        link.fail(e);
      }
      return length;
    }
  }

  @Override
  public void mark(long address, int key, boolean set) {
    synchronized (device.lock) {
      Buffer constants = device.constants();
      try {
        long local = constants.memory.address() + (set ? Device.ONE_AT : Device.ZERO_AT);
        sends.write(local, 1, device.fitsInline(1) ? null : constants.kept, address, key);
      } catch (IOException e) {
        link.fail(e);
      }
    }
  }

  /** A WRITE may be acknowledged before its data is in memory, but no READ can pass it. */
  @Override
  public void confirm(long address, int key) {
    synchronized (device.lock) {
      Buffer constants = device.constants();
      report(null);
      try {
        sends.read(constants.memory.address() + Device.SINK_AT, 1, constants.kept, address, key);
      } catch (IOException e) {
        link.fail(e);
      }
    }
  }

  @Override
  public @Nullable MemorySegment takeFinished() {
    synchronized (device.lock) {
      unblocked = false;
      takeBack();
      if (!hasFinished()) {
        return null;
      }
      lent = takeSink();
      return lent == null ? MemorySegment.NULL : lent.memory;
    }
  }

  @Override
  public void awaitInPlace() {
    synchronized (device.lock) {
      long start = System.nanoTime();
      while (!sends.isRetired(lastInPlace)) {
        if (System.nanoTime() - start > SETTLE_NANOS) {
          link.abort("a transfer that was given up did not end within 1 s");
        } else {
          LockSupport.parkNanos(PAUSE_NANOS);
          device.poll();
        }
      }
    }
  }

  void onCompleted() {
    unblocked |= blocked;
    blocked = false;
  }

  /** Returns whether the host has something to take, or room that it waits for. */
  boolean hasNews() {
    return unblocked || hasFinished();
  }

  /** The queue pair has been destroyed, so the adapter is done with the buffers. */
  void close() {
    takeBack();
    while (taken < begun) {
      lent = takeSink();
      takeBack();
    }
  }

  private boolean hasFinished() {
    return taken < begun && sends.hasSucceeded(requests[(int) taken & (requests.length - 1)]);
  }

  /** Notes the request that is posted next. */
  private void report(@Nullable Buffer sink) {
    int at = (int) begun++ & (requests.length - 1);
    requests[at] = sends.last() + 1;
    sinks[at] = sink;
  }

  private @Nullable Buffer takeSink() {
    int at = (int) taken++ & (requests.length - 1);
    Buffer sink = sinks[at];
    sinks[at] = null;
    return sink;
  }

  private void takeBack() {
    if (lent != null) {
      lent.release();
      lent = null;
    }
  }
}
