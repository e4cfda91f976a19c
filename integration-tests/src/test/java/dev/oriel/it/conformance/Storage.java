package dev.oriel.it.conformance;

import static dev.oriel.it.conformance.Fixtures.zeros;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The kinds of memory that can be a call's buffer. */
enum Storage {
  BYTE_ARRAY,
  LONG_ARRAY,
  NATIVE,
  CONFINED;

  /** Returns a copy of the data in this kind of memory. */
  MemorySegment hold(MemorySegment data, Arena confined) {
    long bytes = data.byteSize();
    MemorySegment buffer =
        switch (this) {
          case BYTE_ARRAY -> zeros(bytes);
          case LONG_ARRAY ->
              MemorySegment.ofArray(new long[(int) (bytes + 7) / 8]).asSlice(0, bytes);
          case NATIVE -> Arena.ofAuto().allocate(bytes);
          case CONFINED -> confined.allocate(bytes);
        };
    return buffer.copyFrom(data);
  }
}
