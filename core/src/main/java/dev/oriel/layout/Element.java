package dev.oriel.layout;

/** A predefined type. Its position in this list is its code on the wire. */
public enum Element {
  BYTE(Family.RAW, 1),
  BOOLEAN(Family.LOGICAL, 1),
  INT8(Family.SIGNED, 1),
  SHORT(Family.SIGNED, 2),
  INT(Family.SIGNED, 4),
  LONG(Family.SIGNED, 8),
  UINT8(Family.UNSIGNED, 1),
  UINT16(Family.UNSIGNED, 2),
  UINT32(Family.UNSIGNED, 4),
  UINT64(Family.UNSIGNED, 8),
  FLOAT(Family.REAL, 4),
  DOUBLE(Family.REAL, 8),
  FLOAT_COMPLEX(Family.COMPLEX, 4),
  DOUBLE_COMPLEX(Family.COMPLEX, 8),
  SHORT_INT(Family.PAIR, 2),
  INT_INT(Family.PAIR, 4),
  LONG_INT(Family.PAIR, 8),
  FLOAT_INT(Family.PAIR, 4),
  DOUBLE_INT(Family.PAIR, 8);

  /** The groups that decide which ops are valid. */
  public enum Family {
    RAW,
    LOGICAL,
    SIGNED,
    UNSIGNED,
    REAL,
    COMPLEX,
    PAIR
  }

  private final Family family;
  private final int width;
  private final int size;

  Element(Family family, int width) {
    this.family = family;
    this.width = width;
    this.size =
        switch (family) {
          case COMPLEX -> 2 * width;
          case PAIR -> width + Integer.BYTES;
          default -> width;
        };
  }

  public Family family() {
    return family;
  }

  /** The bytes of the first number in the element. */
  public int width() {
    return width;
  }

  /** The bytes of data, without padding. */
  public int size() {
    return size;
  }

  /** Whether the element is one number, which a {@code long} can carry. */
  public boolean isScalar() {
    return size == width;
  }

  int alignment() {
    return family == Family.PAIR ? Math.max(width, Integer.BYTES) : width;
  }
}
