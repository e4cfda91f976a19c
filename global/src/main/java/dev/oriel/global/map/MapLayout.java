package dev.oriel.global.map;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.global.support.Longs;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * Where things are in each part of a map, counted in longs: a header, the buckets, and as many
 * cells. Every cell is in one list: a bucket's, the free one, the loose one, or an entry's chain.
 *
 * <pre>
 * an entry that fits its cell:  | next | value's length | key ... | value ...         |
 * one that {@link Spill spills}:              | next | negative id    | key ... |   | chain | count |
 * a cell of a chain:            | next | data ...                                     |
 * </pre>
 *
 * <p>A key is stored behind a byte with its length. One that is too long for that is stored as 184
 * bits of its SHA-256, which stand for it, and whole in the chain.
 *
 * @param cells the number in each part
 * @param seed is random, so that nobody can choose keys that share a bucket
 */
record MapLayout(int parts, long cells, int cellLongs, long seed) {
  /** Is 1 while the part is in use, and 0 before it is filled and once the map has grown. */
  static final long OPEN = 0;

  static final long SIZE = 1;
  static final long FREE = 2;

  /** Lists the spills that are being written or freed, and that no bucket has. */
  static final long LOOSE = 3;

  static final int FORM = 1;
  static final int KEY = 2;

  /** The bit of a cell's form that says that it spills. */
  static final long SPILLS = Long.MIN_VALUE;

  static final int MAX_KEY_BYTES = 254;
  static final int MAX_VALUE_BYTES = 4096;

  private static final long BUCKETS = 8;
  private static final int DIGESTED = 0xFF;
  private static final int DIGEST_LONGS = 3;
  private static final long MAX_PART_LONGS = 1L << 40;

  static MapLayout of(int parts, long capacity, int keyBytes, int valueBytes, long seed) {
    if (keyBytes < 0
        || keyBytes > MAX_KEY_BYTES
        || valueBytes < 0
        || valueBytes > MAX_VALUE_BYTES) {
      throw new RmaException(
          ErrorClass.SIZE,
          "a cell takes keys of 0 to %d bytes and values of 0 to %d, not %d and %d"
              .formatted(MAX_KEY_BYTES, MAX_VALUE_BYTES, keyBytes, valueBytes));
    }
    int keyLongs = Math.max(DIGEST_LONGS, Longs.needed(1 + keyBytes));
    int cellLongs = KEY + keyLongs + Math.max(2, Longs.needed(valueBytes));
    return new MapLayout(parts, 0, cellLongs, seed).withCapacity(capacity);
  }

  /** Hashing deals keys unevenly, so each part gets six standard deviations more than its share. */
  MapLayout withCapacity(long capacity) {
    long most = MAX_PART_LONGS / (cellLongs + 1);
    if (capacity < 1 || capacity / parts > most) {
      throw new RmaException(
          ErrorClass.SIZE,
          "the capacity %d is not from 1 to %d for each rank".formatted(capacity, most));
    }
    long share = Math.ceilDiv(capacity, parts);
    long uneven = Math.min(capacity, share + 8 + (long) (6 * Math.sqrt((double) share)));
    return new MapLayout(parts, uneven, cellLongs, seed);
  }

  long partLongs() {
    return cell(cells);
  }

  /** Cells start on a cache line. */
  long cell(long index) {
    return BUCKETS + ((cells + 7) & -8) + index * cellLongs;
  }

  long bucket(long index) {
    return BUCKETS + index;
  }

  long bucketOf(long hash) {
    return bucket(Math.unsignedMultiplyHigh(hash, cells));
  }

  /** The hash's upper half picks the bucket, so the owner comes from the lower. */
  int ownerOf(long hash) {
    return (int) (((hash & 0xFFFF_FFFFL) * parts) >>> 32);
  }

  int chain() {
    return cellLongs - 2;
  }

  int count() {
    return cellLongs - 1;
  }

  /** Returns the longs of data in a cell of a chain. */
  int dataLongs() {
    return cellLongs - 1;
  }

  /** Returns a key as it is stored. */
  long[] identify(byte[] key) {
    if (key.length <= Math.min(MAX_KEY_BYTES, (chain() - KEY) * Long.BYTES - 1)) {
      return pack(key, key.length);
    }
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(key);
      return pack(Arrays.copyOf(digest, DIGEST_LONGS * Long.BYTES - 1), DIGESTED);
    } catch (NoSuchAlgorithmException e) {
      throw new LinkageError("every JDK has SHA-256", e);
    }
  }

  private static long[] pack(byte[] key, int firstByte) {
    long[] longs = new long[Longs.needed(1 + key.length)];
    longs[0] = Longs.read(key, 0, key.length) << Byte.SIZE | firstByte;
    Longs.pack(key, Long.BYTES - 1, longs, 1);
    return longs;
  }

  static boolean isDigest(long[] identity) {
    return (identity[0] & 0xFF) == DIGESTED;
  }

  /** Returns the key that a cell has, as it is stored. */
  static long[] identityIn(long[] cell) {
    int first = (int) cell[KEY] & 0xFF;
    int longs = first == DIGESTED ? DIGEST_LONGS : Longs.needed(1 + first);
    return Arrays.copyOfRange(cell, KEY, KEY + longs);
  }

  /** Returns the bytes of a key that is no digest. */
  static byte[] keyOf(long[] identity) {
    int length = 1 + ((int) identity[0] & 0xFF);
    return Arrays.copyOfRange(Longs.unpack(identity, 0, length), 1, length);
  }

  boolean fitsCell(long[] identity, byte[] value) {
    return !isDigest(identity) && KEY + identity.length + Longs.needed(value.length) <= cellLongs;
  }

  long hash(long[] identity) {
    long hash = seed;
    for (long bits : identity) {
      hash = fold(hash ^ bits, seed | 1);
    }
    return fold(hash, 0x9E3779B97F4A7C15L);
  }

  private static long fold(long one, long other) {
    return Math.unsignedMultiplyHigh(one, other) ^ (one * other);
  }
}
