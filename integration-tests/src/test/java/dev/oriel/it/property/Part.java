package dev.oriel.it.property;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The model of one rank's part: a byte array, changed by one operation after another. */
final class Part {
  /** The offset of a count that exclusive holders read and write back. */
  static final int TURNS = 0;

  /** The offset of a count that all increment atomically. It is a multiple of every unit. */
  static final int TICKETS = 24;

  static final int MAX_REGIONS = 3;

  private static final int HEADER_BYTES = 48;

  /** Bytes of one region, on which atomics use one type at whole extents from the start (A1). */
  record Zone(Part part, int region, int from, int to, Element element) {
    int size() {
      return to - from;
    }

    byte[] contents() {
      return Arrays.copyOfRange(part.bytes, from, to);
    }
  }

  final int rank;
  final int unit;
  final byte[] bytes;

  /** Where the regions begin and end. Only a dynamic window has more than one. */
  final int[] borders;

  Part(Dice dice, int rank, int size, boolean dynamic) {
    this.rank = rank;
    unit = dynamic ? 1 : dice.pick(List.of(1, 1, 2, 3, 4, 8, 8, 24));
    bytes = new byte[size];
    borders = size == 0 ? new int[2] : dice.cuts(HEADER_BYTES, size, dynamic ? MAX_REGIONS : 1);
    borders[0] = 0;
  }

  boolean isEmpty() {
    return bytes.length == 0;
  }

  long count(int offset) {
    return Element.view(bytes).getLong(offset);
  }

  void increment(int offset) {
    Element.view(bytes).putLong(offset, count(offset) + 1);
  }

  /** Cuts all but the header into zones, which touch, so that a stray byte lands in another. */
  List<Zone> cut(Dice dice) {
    var zones = new ArrayList<Zone>();
    for (int region = 0; !isEmpty() && region + 1 < borders.length; region++) {
      int from = Math.max(borders[region], HEADER_BYTES);
      int end = borders[region + 1];
      for (int cut : dice.cuts(from, end, borders.length == 2 ? dice.between(2, 7) : 2)) {
        int to = cut == end || dice.oneIn(4) ? cut : cut - cut % TICKETS;
        if (to > from) {
          Element element = dice.pick(dice.oneIn(3) ? Element.SCALARS : List.of(Element.values()));
          zones.add(new Zone(this, region, from, to, element));
          from = to;
        }
      }
    }
    return zones;
  }
}
