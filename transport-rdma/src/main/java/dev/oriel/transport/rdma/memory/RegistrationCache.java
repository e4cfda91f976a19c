package dev.oriel.transport.rdma.memory;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The registrations of the program's own buffers. One is kept until its arena closes or its room is
 * needed. Nothing tells when other memory is freed, so that is registered for each transfer. The
 * caller holds the device's lock.
 */
public final class RegistrationCache {
  private static final int MAX_ENTRIES = 1024;
  private static final long MAX_BYTES = 1 << 30;
  private static final long PAUSE_NANOS = 20_000;

  private record Key(@Nullable ArenaWatch arena, long address, long bytes, boolean written) {}

  private final class Entry implements Lease {
    final Key key;
    final Pinned pinned;
    final boolean kept;
    int users;

    /** Keeps an automatic arena alive, but only while the adapter uses its memory. */
    @SuppressWarnings("UnusedVariable")
    @Nullable MemorySegment inUse;

    Entry(Key key, Pinned pinned, boolean kept) {
      this.key = key;
      this.pinned = pinned;
      this.kept = kept;
    }

    @Override
    public int localKey() {
      return pinned.localKey();
    }

    @Override
    public void release() {
      if (--users == 0) {
        inUse = null;
        if (!kept) {
          remove(this);
        }
      }
    }
  }

  private final Domain domain;

  /** The least recently used first. */
  private final Map<Key, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

  private final Set<ArenaWatch> watched = new HashSet<>();
  private final Consumer<ArenaWatch> listener = this::onArenaClosed;
  private long bytes;

  RegistrationCache(Domain domain) {
    this.domain = domain;
  }

  /**
   * Returns a lease on a buffer for one request.
   *
   * @param written whether the adapter will write to it
   * @throws IllegalStateException if its arena is closed
   */
  public Lease lease(MemorySegment buffer, boolean written) throws IOException {
    ArenaWatch arena = ArenaWatch.of(buffer);
    if (arena != null) {
      // If this succeeds, the listener has yet to run, and will find the lease.
      arena.add(listener);
      watched.add(arena);
    }
    var key = new Key(arena, buffer.address(), buffer.byteSize(), written);
    Entry entry = entries.get(key);
    if (entry == null) {
      evictWhile(() -> entries.size() >= MAX_ENTRIES || bytes + key.bytes > MAX_BYTES);
      Pinned pinned = domain.pin(buffer, written ? domain.sinkAccess() : 0);
      // A file's pages can be replaced under its mapping.
      entry = new Entry(key, pinned, arena != null && !buffer.isMapped());
      entries.put(key, entry);
      bytes += key.bytes;
    }
    entry.users++;
    entry.inUse = buffer;
    return entry;
  }

  /** Drops all that is not in use, and returns whether that was anything. */
  public boolean evictAll() {
    long before = bytes;
    evictWhile(() -> true);
    return bytes < before;
  }

  /** The links have been closed, so nothing is in use. */
  void close() {
    evictAll();
    watched.forEach(arena -> arena.remove(listener));
    watched.clear();
  }

  private void evictWhile(BooleanSupplier full) {
    for (var each = entries.values().iterator(); each.hasNext() && full.getAsBoolean(); ) {
      Entry entry = each.next();
      if (entry.users == 0) {
        each.remove();
        unpin(entry);
      }
    }
  }

  private void remove(Entry entry) {
    entries.remove(entry.key);
    unpin(entry);
  }

  private void unpin(Entry entry) {
    bytes -= entry.key.bytes;
    entry.pinned.close();
  }

  /** An arena that is closed too early waits for the requests that have been posted. */
  private void onArenaClosed(ArenaWatch arena) {
    while (true) {
      synchronized (domain.lock) {
        var own = entries.values().stream().filter(entry -> entry.key.arena == arena).toList();
        if (own.stream().allMatch(entry -> entry.users == 0)) {
          own.forEach(this::remove);
          watched.remove(arena);
          return;
        }
        domain.poll.run();
      }
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }
}
