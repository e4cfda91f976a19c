package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import java.util.IdentityHashMap;

/** Where a dynamic window has placed the heap arrays that are attached, which have no address. */
final class Addresses {
  private record Placement(long start, int regions) {}

  private final IdentityHashMap<Object, Placement> arrays = new IdentityHashMap<>();

  synchronized void onAttach(MemorySegment region, long address) {
    Object array = region.heapBase().orElse(null);
    if (array != null) {
      Placement old = arrays.get(array);
      arrays.put(
          array, new Placement(address - region.address(), old == null ? 1 : old.regions + 1));
    }
  }

  synchronized void onDetach(MemorySegment region) {
    arrays.computeIfPresent(
        region.heapBase().orElse(null),
        (_, old) -> old.regions == 1 ? null : new Placement(old.start, old.regions - 1));
  }

  synchronized long of(MemorySegment location) {
    if (location.isNative()) {
      return location.address();
    }
    Placement placement = arrays.get(location.heapBase().orElse(null));
    if (placement == null) {
      throw new RmaException(
          ErrorClass.BASE, "a heap buffer has an address only while it is attached");
    }
    return placement.start + location.address();
  }
}
