package dev.oriel.transport.rdma.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

/** A member of a C struct. In a constant, the compiler reduces an access to one load or store. */
record Field(String struct, String member, int offset, int bytes) {
  long get(long base) {
    return switch (bytes) {
      case 1 -> Byte.toUnsignedLong(Native.MEMORY.get(JAVA_BYTE, base + offset));
      case 4 -> Native.MEMORY.get(JAVA_INT_UNALIGNED, base + offset);
      default -> Native.MEMORY.get(JAVA_LONG_UNALIGNED, base + offset);
    };
  }

  int getInt(long base) {
    return (int) get(base);
  }

  void set(long base, long value) {
    switch (bytes) {
      case 1 -> Native.MEMORY.set(JAVA_BYTE, base + offset, (byte) value);
      case 4 -> Native.MEMORY.set(JAVA_INT_UNALIGNED, base + offset, (int) value);
      default -> Native.MEMORY.set(JAVA_LONG_UNALIGNED, base + offset, value);
    }
  }
}
