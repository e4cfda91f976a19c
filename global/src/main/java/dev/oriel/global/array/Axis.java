package dev.oriel.global.array;

/**
 * One dimension of an array, cut into blocks whose lengths differ by at most one. The longer blocks
 * come first, and the last ones are empty if there are more blocks than indexes.
 */
final class Axis {
  private final long shortLength;
  private final long longBlocks;

  Axis(long length, int blocks) {
    shortLength = length / blocks;
    longBlocks = length % blocks;
  }

  /** Returns a block's first index; for the block after the last, the dimension's length. */
  long start(int block) {
    return block * shortLength + Math.min(block, longBlocks);
  }

  int blockOf(long index) {
    long inLongBlocks = longBlocks * (shortLength + 1);
    return (int)
        (index < inLongBlocks ? index / (shortLength + 1) : (index - longBlocks) / shortLength);
  }
}
