package dev.oriel.layout;

import java.io.ByteArrayOutputStream;

/** A layout as bytes: its tree in preorder, every number a zigzag varint (docs/protocol.md). */
public final class LayoutCodec {
  /** More than the longest description takes for each of its nodes. */
  public static final int MAX_NODE_BYTES = 32;

  public static final int MAX_BYTES = MAX_NODE_BYTES * Layout.MAX_NODES;

  private static final int BLOCK = 0;
  private static final int REPEAT = 1;
  private static final int SEQUENCE = 2;

  /** An offset, a tag and a count: what a nested sequence takes beside its own parts. */
  private static final int MIN_PART_BYTES = 3;

  private final byte[] bytes;
  private int at;

  /** The parts that the rest of the input can still hold, which bounds what it can allocate. */
  private long partsLeft;

  private LayoutCodec(byte[] bytes) {
    this.bytes = bytes;
    this.partsLeft = Math.min(Layout.MAX_NODES, bytes.length / MIN_PART_BYTES + Layout.MAX_DEPTH);
  }

  public static byte[] encode(Layout layout) {
    var out = new ByteArrayOutputStream();
    write(layout, out);
    return out.toByteArray();
  }

  /** Reads a description, and throws {@link IllegalArgumentException} if it is malformed. */
  public static Layout decode(byte[] bytes) {
    var codec = new LayoutCodec(bytes);
    try {
      Layout layout = codec.read(1);
      if (codec.at != bytes.length) {
        throw new IllegalArgumentException("has bytes after its end");
      }
      return layout;
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException("has bounds that exceed 64 bits", e);
    }
  }

  private static void write(Layout layout, ByteArrayOutputStream out) {
    switch (layout) {
      case Layout.Block block -> write(out, BLOCK, block.low(), block.size());
      case Layout.Repeat repeat -> {
        write(out, REPEAT, repeat.count, repeat.stride);
        write(repeat.item, out);
      }
      case Layout.Sequence sequence -> {
        write(out, SEQUENCE, sequence.parts.length);
        for (int i = 0; i < sequence.parts.length; i++) {
          write(out, sequence.offsets[i]);
          write(sequence.parts[i], out);
        }
      }
    }
  }

  private static void write(ByteArrayOutputStream out, long... numbers) {
    for (long number : numbers) {
      long bits = (number << 1) ^ (number >> 63);
      for (; (bits & ~0x7F) != 0; bits >>>= 7) {
        out.write((int) bits | 0x80);
      }
      out.write((int) bits);
    }
  }

  private Layout read(int depth) {
    if (depth > Layout.MAX_DEPTH) {
      throw new IllegalArgumentException("is nested too deeply");
    }
    long tag = number();
    if (tag == BLOCK) {
      long low = number();
      return Layout.block(count()).shifted(low);
    } else if (tag == REPEAT) {
      long count = count();
      long stride = number();
      return read(depth + 1).repeat(count, stride);
    } else if (tag != SEQUENCE) {
      throw new IllegalArgumentException("has the unknown tag " + tag);
    }
    long count = count();
    if (count > partsLeft) {
      throw new IllegalArgumentException("announces more parts than it holds");
    }
    partsLeft -= count;
    long[] offsets = new long[(int) count];
    Layout[] parts = new Layout[(int) count];
    for (int i = 0; i < parts.length; i++) {
      offsets[i] = number();
      parts[i] = read(depth + 1);
    }
    return Layout.sequence(offsets, parts);
  }

  private long count() {
    long count = number();
    if (count < 0) {
      throw new IllegalArgumentException("has a negative count");
    }
    return count;
  }

  private long number() {
    long bits = 0;
    for (int shift = 0; shift < Long.SIZE && at < bytes.length; shift += 7) {
      byte next = bytes[at++];
      bits |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (bits >>> 1) ^ -(bits & 1);
      }
    }
    throw new IllegalArgumentException("has a number that does not end");
  }
}
