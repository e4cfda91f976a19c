package dev.oriel.it.property;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Where a buffer or a window's memory lives. */
enum Storage {
  NATIVE,
  BYTE_ARRAY,
  LONG_ARRAY,
  CONFINED;

  MemorySegment copyOf(byte[] bytes, Arena confined) {
    int size = bytes.length;
    MemorySegment memory =
        switch (this) {
          case NATIVE -> Arena.ofAuto().allocate(size);
          case BYTE_ARRAY -> MemorySegment.ofArray(new byte[size]);
          case LONG_ARRAY -> MemorySegment.ofArray(new long[size / 8 + 1]).asSlice(0, size);
          case CONFINED -> confined.allocate(size);
        };
    return memory.copyFrom(MemorySegment.ofArray(bytes));
  }
}
