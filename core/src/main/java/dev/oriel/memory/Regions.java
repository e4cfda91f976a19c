package dev.oriel.memory;

import static java.util.Objects.requireNonNull;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.layout.Copies;
import dev.oriel.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The memory attached to a dynamic window, by address. The caller holds the engine lock. */
public final class Regions {
  /** An array's made-up address, and how many of its regions are attached. */
  private static final class Placement {
    final long address;
    int regions;

    Placement(long address) {
      this.address = address;
    }
  }

  /** More than any array holds, so that no two arrays touch. */
  private static final long ARRAY_SPACING = 1L << 35;

  private final TreeMap<Long, MemorySegment> byAddress = new TreeMap<>();
  private final Map<Long, Integer> emptyAttaches = new HashMap<>();

  /** Arrays move, so they get negative addresses, which no native memory has. */
  private final IdentityHashMap<Object, Placement> arrays = new IdentityHashMap<>();

  private long nextArrayAddress = -ARRAY_SPACING;
  private long attachedBytes;

  /** Adds a region and returns its address. */
  public long attach(MemorySegment region) {
    Object array = region.heapBase().orElse(null);
    Placement placement = array == null ? null : arrays.computeIfAbsent(array, _ -> place());
    long address = region.address() + (placement == null ? 0 : placement.address);
    if (region.byteSize() == 0) {
      emptyAttaches.merge(address, 1, Integer::sum);
    } else {
      var below =
          byAddress.lowerEntry(
              address + Math.min(region.byteSize(), Long.MAX_VALUE - Math.max(address, 0)));
      if (below != null && below.getKey() + below.getValue().byteSize() > address) {
        throw new RmaException(
            ErrorClass.RMA_ATTACH,
            "%d bytes at %#x overlap the %d bytes attached at %#x"
                .formatted(
                    region.byteSize(), address, below.getValue().byteSize(), below.getKey()));
      }
      byAddress.put(address, region);
      attachedBytes += region.byteSize();
    }
    if (placement != null) {
      placement.regions++;
    }
    return address;
  }

  private Placement place() {
    nextArrayAddress -= ARRAY_SPACING;
    return new Placement(nextArrayAddress);
  }

  /** Removes the region that starts where this one does. */
  public void detach(MemorySegment region) {
    Object array = region.heapBase().orElse(null);
    Placement placement = array == null ? null : arrays.get(array);
    long address = region.address() + (placement == null ? 0 : placement.address);
    // An empty region may share its address with one that holds data.
    boolean empty =
        emptyAttaches.containsKey(address)
            && (region.byteSize() == 0 || !byAddress.containsKey(address));
    if ((array != null && placement == null) || !(empty || byAddress.containsKey(address))) {
      throw new RmaException(
          ErrorClass.BASE, "no attached region starts where " + region + " does");
    }
    if (empty) {
      emptyAttaches.computeIfPresent(address, (_, count) -> count == 1 ? null : count - 1);
    } else {
      attachedBytes -= requireNonNull(byAddress.remove(address)).byteSize();
    }
    if (placement != null && --placement.regions == 0) {
      arrays.remove(array);
    }
  }

  public void clear() {
    byAddress.clear();
    emptyAttaches.clear();
    arrays.clear();
    attachedBytes = 0;
  }

  /** Returns the region that holds the byte at an address. */
  public @Nullable MemorySegment at(long address) {
    var region = holding(address);
    return region == null ? null : region.getValue();
  }

  private Map.@Nullable Entry<Long, MemorySegment> holding(long address) {
    var region = byAddress.floorEntry(address);
    return region != null
            && Long.compareUnsigned(address - region.getKey(), region.getValue().byteSize()) < 0
        ? region
        : null;
  }

  /** Returns a view of the regions that are not empty. */
  public Collection<MemorySegment> all() {
    return byAddress.values();
  }

  public long attachedBytes() {
    return attachedBytes;
  }

  /**
   * Returns a layout placed at an address, or null unless the {@code length} bytes from {@code
   * position} are all attached. They may lie in several regions.
   */
  public @Nullable Span span(long address, Layout layout, long position, long length) {
    Span whole = spanInOne(address, layout);
    if (whole != null || overflows(address, layout)) {
      return whole;
    }
    var scattered = new Scattered(address, layout);
    return scattered.visit(position, length, (_, _, _, _) -> {}) ? scattered : null;
  }

  /** Returns a layout placed at an address, or null unless one region holds all of it. */
  public @Nullable Span spanInOne(long address, Layout layout) {
    var region = overflows(address, layout) ? null : byAddress.floorEntry(address + layout.low());
    return region != null
            && Long.compareUnsigned(
                    address + layout.high() - region.getKey(), region.getValue().byteSize())
                <= 0
        ? Span.of(region.getValue(), address - region.getKey(), layout)
        : null;
  }

  private static boolean overflows(long address, Layout layout) {
    return overflows(address, layout.low()) || overflows(address, layout.high());
  }

  private static boolean overflows(long a, long b) {
    long sum = a + b;
    return ((a ^ sum) & (b ^ sum)) < 0;
  }

  private interface Piece {
    void accept(MemorySegment region, long offset, long done, long length);
  }

  private final class Scattered implements Span {
    private final long address;
    private final Layout layout;
    private long done;
    private boolean gap;

    Scattered(long address, Layout layout) {
      this.address = address;
      this.layout = layout;
    }

    boolean visit(long position, long length, Piece piece) {
      done = 0;
      layout.walk(
          address,
          position,
          position + length,
          (start, bytes, stride, count) -> {
            for (long i = 0; i < count && !gap; i++) {
              visitRun(start + i * stride, bytes, piece);
            }
          });
      return !gap;
    }

    private void visitRun(long start, long bytes, Piece piece) {
      while (bytes > 0) {
        var region = holding(start);
        if (region == null) {
          gap = true;
          return;
        }
        long offset = start - region.getKey();
        long length = Math.min(bytes, region.getValue().byteSize() - offset);
        piece.accept(region.getValue(), offset, done, length);
        done += length;
        start += length;
        bytes -= length;
      }
    }

    @Override
    public void read(long position, MemorySegment to, long toOffset, long length) {
      visit(
          position,
          length,
          (region, at, before, n) -> Copies.copy(region, at, to, toOffset + before, n));
    }

    @Override
    public void write(long position, MemorySegment from, long fromOffset, long length) {
      visit(
          position,
          length,
          (region, at, before, n) -> Copies.copy(from, fromOffset + before, region, at, n));
    }

    @Override
    public @Nullable MemorySegment slice(long position, long length) {
      return null;
    }
  }
}
