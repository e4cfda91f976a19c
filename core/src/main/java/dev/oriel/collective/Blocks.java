package dev.oriel.collective;

/** The addresses and lengths of the parts into which a buffer is cut: usually one for each rank. */
public final class Blocks {
  private static final long[] NONE = {};

  private long start;
  private long items;
  private long itemBytes;
  private int count;
  private int first;

  /** Each block's offset and then its length, if they were given one by one. */
  private long[] listed = NONE;

  private boolean isListed;

  /** Cuts some items into blocks that differ by one item at most. */
  public Blocks even(long address, long allItems, long bytesOfItem, int number) {
    start = address;
    items = allItems;
    itemBytes = bytesOfItem;
    count = number;
    first = 0;
    isListed = false;
    return this;
  }

  /** Says that the buffer begins with this one of some equal blocks, and goes round from there. */
  Blocks from(int block) {
    first = block;
    return this;
  }

  /** Prepares for a {@link #set} of each block. */
  public void list(int number) {
    listed = listed.length < 2 * number ? new long[2 * number] : listed;
    count = number;
    isListed = true;
  }

  public void set(int block, long offset, long length) {
    listed[2 * block] = offset;
    listed[2 * block + 1] = length;
  }

  /** Says what the offsets of the listed blocks count from. */
  public void placeAt(long address) {
    start = address;
  }

  /** Moves the listed blocks up to one another from an offset. */
  public void pack(long offset) {
    long total = 0;
    for (int block = 0; block < count; block++) {
      listed[2 * block] = offset + total;
      total = Math.addExact(total, length(block));
    }
  }

  public long at(int block) {
    return start + (isListed ? listed[2 * block] : cut(place(block)));
  }

  public long length(int block) {
    return isListed ? listed[2 * block + 1] : cut(place(block) + 1) - cut(place(block));
  }

  /** Returns the length of one or more blocks that follow one another. */
  public long length(int block, int number) {
    return at(block + number - 1) + length(block + number - 1) - at(block);
  }

  /** Returns a hash of the lengths. */
  public long digest() {
    long hash = 0;
    for (int block = 0; block < count; block++) {
      hash = (Long.rotateLeft(hash, 29) + length(block) + 1) * 0x9E3779B97F4A7C15L;
    }
    return hash;
  }

  private int place(int block) {
    return block < first ? block - first + count : block - first;
  }

  private long cut(int place) {
    return items * place / count * itemBytes;
  }
}
