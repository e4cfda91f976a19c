package dev.oriel.global.array;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/** Copies one rank's block between its memory and its places in a file, through a small buffer. */
final class NpyData {
  private static final int BUFFER_ELEMENTS = 1 << 17;

  private final Lattice inFile;
  private final Lattice inMemory;
  private final MemorySegment memory;
  private final long count;
  private final long headerBytes;
  private final boolean swaps;

  NpyData(ArrayStore store, NpyHeader header) {
    Grid.Block block = store.block();
    long[] lengths = Grid.lengths(block.from(), block.to());
    boolean reverse = header.byColumns();
    long[] from = ordered(block.from(), reverse);
    long[] fileStrides = Grid.strides(ordered(header.shape(), reverse));
    long start = 0;
    for (int d = 0; d < from.length; d++) {
      start += from[d] * fileStrides[d];
    }
    inFile = new Lattice(start, ordered(lengths, reverse), fileStrides);
    inMemory =
        new Lattice(
            block.placeOf(block.from(), 0),
            ordered(lengths, reverse),
            ordered(block.strides(), reverse));
    memory = store.memory();
    count = block.size() == 0 ? 0 : Grid.product(lengths);
    headerBytes = header.bytes();
    swaps = !header.order().equals(ByteOrder.nativeOrder());
  }

  private static long[] ordered(long[] values, boolean reverse) {
    long[] result = new long[values.length];
    Arrays.setAll(result, d -> values[reverse ? values.length - 1 - d : d]);
    return result;
  }

  void read(FileChannel file) throws IOException {
    ByteBuffer buffer = newBuffer();
    MemorySegment staged = MemorySegment.ofBuffer(buffer);
    for (long done = 0; done < count; done += BUFFER_ELEMENTS) {
      int length = (int) Math.min(BUFFER_ELEMENTS, count - done);
      transfer(buffer, done, length, file::read);
      inMemory.walk(
          done,
          length,
          (at, place, step, run) -> {
            for (int i = 0; i < run; i++) {
              long bits = staged.getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, (long) at + i);
              memory.setAtIndex(
                  ValueLayout.JAVA_LONG, place + i * step, swaps ? Long.reverseBytes(bits) : bits);
            }
          });
    }
  }

  void write(FileChannel file) throws IOException {
    ByteBuffer buffer = newBuffer();
    MemorySegment staged = MemorySegment.ofBuffer(buffer);
    for (long done = 0; done < count; done += BUFFER_ELEMENTS) {
      int length = (int) Math.min(BUFFER_ELEMENTS, count - done);
      inMemory.walk(
          done,
          length,
          (at, place, step, run) -> {
            for (int i = 0; i < run; i++) {
              long bits = memory.getAtIndex(ValueLayout.JAVA_LONG, place + i * step);
              staged.setAtIndex(
                  ValueLayout.JAVA_LONG_UNALIGNED,
                  (long) at + i,
                  swaps ? Long.reverseBytes(bits) : bits);
            }
          });
      transfer(buffer, done, length, file::write);
    }
  }

  private ByteBuffer newBuffer() {
    return ByteBuffer.allocate((int) Math.min(count, BUFFER_ELEMENTS) * Long.BYTES);
  }

  private interface Io {
    int move(ByteBuffer buffer, long position) throws IOException;
  }

  private void transfer(ByteBuffer buffer, long first, int length, Io io) throws IOException {
    inFile.walk(
        first,
        length,
        (at, place, _, run) -> {
          ByteBuffer piece = buffer.slice(at * Long.BYTES, run * Long.BYTES);
          while (piece.hasRemaining()) {
            if (io.move(piece, headerBytes + place * Long.BYTES + piece.position()) < 0) {
              throw new EOFException("the file has been truncated while it was read");
            }
          }
        });
  }

  /** Takes {@code run} elements that lie {@code step} apart, after {@code at} earlier ones. */
  private interface Runs {
    void accept(int at, long place, long step, int run) throws IOException;
  }

  /** The places of a box's elements, with the last index fastest. */
  private static final class Lattice {
    private final long start;
    private final long[] lengths;
    private final long[] strides;

    /** The dimensions from this one on form one run. */
    private final int inner;

    private final long runLength;
    private final long step;

    Lattice(long start, long[] lengths, long[] strides) {
      this.start = start;
      this.lengths = lengths;
      this.strides = strides;
      int d = lengths.length;
      step = d == 0 ? 1 : strides[d - 1];
      long run = 1;
      while (d > 0 && strides[d - 1] == run * step) {
        run *= lengths[--d];
      }
      inner = d;
      runLength = run;
    }

    void walk(long first, int count, Runs runs) throws IOException {
      for (int at = 0; at < count; ) {
        long within = (first + at) % runLength;
        long place = start + within * step;
        long left = (first + at) / runLength;
        for (int d = inner - 1; d >= 0; left /= lengths[d--]) {
          place += (left % lengths[d]) * strides[d];
        }
        int run = (int) Math.min(count - at, runLength - within);
        runs.accept(at, place, step, run);
        at += run;
      }
    }
  }
}
