package dev.oriel.it.property;

import dev.oriel.it.property.Part.Zone;
import java.util.BitSet;

/** A target buffer: a shape within a zone, based at an offset that a displacement can name. */
record Place(Zone zone, int base, Shape shape) {
  /** Bases a shape at any offset, by moving into the datatype what the unit cannot reach. */
  static Place at(Zone zone, int offset, Shape shape) {
    int base = Math.max(offset, 0) / zone.part().unit * zone.part().unit;
    return new Place(zone, base, shape.shifted(offset - base));
  }

  /** Returns the consecutive bytes that lie so far into a zone. */
  static Place bytes(Zone zone, int skipped, int count) {
    return at(zone, zone.from() + skipped, Shape.plain(Element.BYTE, count));
  }

  int target() {
    return zone.part().rank;
  }

  long displacement(Rank rank) {
    return rank.displacement(zone.part(), zone.region(), base);
  }

  byte[] read() {
    return shape.gather(zone.part().bytes, base);
  }

  void write(byte[] packed) {
    shape.scatter(packed, zone.part().bytes, base);
  }

  BitSet touched() {
    var touched = new BitSet();
    for (int offset : shape.offsets) {
      touched.set(base + offset - zone.from());
    }
    return touched;
  }

  @Override
  public String toString() {
    return "rank %d, byte %d, %s".formatted(target(), base, shape);
  }
}
