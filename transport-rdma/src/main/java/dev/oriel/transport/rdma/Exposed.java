package dev.oriel.transport.rdma;

import dev.oriel.spi.DirectAccess;
import dev.oriel.transport.rdma.memory.ArenaWatch;
import dev.oriel.transport.rdma.memory.Pinned;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Memory that other ranks may reach. It is registered with each device that one of them is on. */
final class Exposed implements DirectAccess.Registration {
  private final MemorySegment memory;
  private final @Nullable ArenaWatch arena;
  private final Consumer<ArenaWatch> listener;
  private final Map<Device, Pinned> byDevice = new HashMap<>(2);

  Exposed(MemorySegment memory, @Nullable Runnable beforeFreed) throws IOException {
    this.memory = memory;
    if (beforeFreed == null) {
      arena = null;
      listener = _ -> {};
    } else {
      arena = ArenaWatch.of(memory);
      listener = _ -> beforeFreed.run();
    }
    if (arena != null) {
      arena.add(listener);
    }
  }

  @Override
  public int key(DirectAccess link) throws IOException {
    Device device = ((Transfers) link).device;
    synchronized (device.lock) {
      Pinned pinned = byDevice.get(device);
      if (pinned == null) {
        pinned = device.domain.expose(memory);
        byDevice.put(device, pinned);
      }
      return pinned.remoteKey();
    }
  }

  @Override
  public void close() {
    byDevice.forEach(
        (device, pinned) -> {
          synchronized (device.lock) {
            device.domain.withdraw(pinned);
          }
        });
    if (arena != null) {
      arena.remove(listener);
    }
  }
}
