package dev.oriel.global.map;

import static dev.oriel.global.map.MapLayout.FORM;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/** Lays out this rank's part of a new map, by loads and stores, before anybody uses it. */
final class MapPart {
  private final MapLayout layout;
  private final MemorySegment memory;
  private long usedCells;

  MapPart(MapLayout layout, MemorySegment zeroed) {
    this.layout = layout;
    this.memory = zeroed;
  }

  /** Takes over the entries of a smaller part that is no longer open. */
  void copyFrom(MapLayout old, MemorySegment from) {
    long[] entry = new long[layout.cellLongs()];
    for (long bucket = 0; bucket < old.cells(); bucket++) {
      for (long at = from.getAtIndex(JAVA_LONG, old.bucket(bucket)); at != 0; at = entry[0]) {
        MemorySegment.copy(from, JAVA_LONG, at * Long.BYTES, entry, 0, entry.length);
        long list = layout.bucketOf(layout.hash(MapLayout.identityIn(entry)));
        long cell = copyCell(from, at);
        set(cell, memory.getAtIndex(JAVA_LONG, list));
        set(list, cell);
        long link = cell + layout.chain();
        for (long next = entry[FORM] < 0 ? entry[layout.chain()] : 0;
            next != 0;
            next = from.getAtIndex(JAVA_LONG, next)) {
          long copy = copyCell(from, next);
          set(link, copy);
          link = copy;
        }
      }
    }
    set(MapLayout.SIZE, from.getAtIndex(JAVA_LONG, MapLayout.SIZE));
  }

  /** Lists the other cells as free. */
  void open() {
    long link = MapLayout.FREE;
    for (long index = usedCells; index < layout.cells(); index++) {
      set(link, layout.cell(index));
      link = layout.cell(index);
    }
    set(MapLayout.OPEN, 1);
  }

  private long copyCell(MemorySegment from, long at) {
    long cell = layout.cell(usedCells++);
    MemorySegment.copy(
        from, at * Long.BYTES, memory, cell * Long.BYTES, (long) layout.cellLongs() * Long.BYTES);
    return cell;
  }

  private void set(long place, long value) {
    memory.setAtIndex(JAVA_LONG, place, value);
  }
}
