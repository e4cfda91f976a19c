package dev.oriel.global.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Packs bytes into longs, little-endian and padded with zeros, as transactions carry them. */
public final class Longs {
  private static final VarHandle VIEW =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Longs() {}

  public static int needed(int bytes) {
    return (int) ((bytes + 7L) >>> 3);
  }

  /** Packs the bytes from an index on, and returns the index after their last long. */
  public static int pack(byte[] bytes, int from, long[] into, int at) {
    int next = at;
    for (int i = from; i < bytes.length; i += Long.BYTES) {
      into[next++] = read(bytes, i, bytes.length);
    }
    return next;
  }

  public static byte[] unpack(long[] longs, int at, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i += Long.BYTES) {
      write(longs[at + i / Long.BYTES], bytes, i);
    }
    return bytes;
  }

  /** Reads up to eight bytes before {@code end}. */
  public static long read(byte[] bytes, int at, int end) {
    if (end - at >= Long.BYTES) {
      return (long) VIEW.get(bytes, at);
    }
    int left = end - at;
    if (left > 0 && end >= Long.BYTES) {
      return (long) VIEW.get(bytes, end - Long.BYTES) >>> (Byte.SIZE * (Long.BYTES - left));
    }
    long bits = 0;
    for (int i = end - 1; i >= at; i--) {
      bits = bits << Byte.SIZE | Byte.toUnsignedLong(bytes[i]);
    }
    return bits;
  }

  /** Writes as many of the bytes as fit. */
  public static void write(long bits, byte[] bytes, int at) {
    if (bytes.length - at >= Long.BYTES) {
      VIEW.set(bytes, at, bits);
      return;
    }
    for (int i = at; i < bytes.length; i++) {
      bytes[i] = (byte) (bits >>> (Byte.SIZE * (i - at)));
    }
  }
}
