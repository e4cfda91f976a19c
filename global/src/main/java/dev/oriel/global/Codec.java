package dev.oriel.global;

import static dev.oriel.global.support.Arguments.given;

import java.util.Arrays;
import java.util.function.Function;

/**
 * Turns the keys, values or items of a {@link GlobalMap} or {@link GlobalQueue} into bytes, and
 * back. Two objects count as equal there if their bytes are, so every process must give equal
 * objects the same bytes. Any thread may call a codec.
 *
 * @param <T> what it encodes, which is never null
 */
public interface Codec<T> {
  /** Four bytes, little-endian. A map can {@linkplain GlobalMap#add add} to such values. */
  Codec<Integer> INTEGER = new Codecs.OfInteger();

  /** Eight bytes, little-endian. A map can {@linkplain GlobalMap#add add} to such values. */
  Codec<Long> LONG = new Codecs.OfLong();

  /**
   * Eight bytes, little-endian, with equality as in {@link Double#equals}. A map can {@linkplain
   * GlobalMap#add add} to such values.
   */
  Codec<Double> DOUBLE = new Codecs.OfDouble();

  /** UTF-8. It refuses a string with half a surrogate pair, which UTF-8 cannot hold. */
  Codec<String> STRING = new Codecs.OfString();

  /** The bytes as they are. */
  Codec<byte[]> BYTES = new Codecs.OfBytes();

  /**
   * Returns an object's bytes. The caller does not change them, and needs them until its own call
   * returns.
   */
  byte[] encode(T object);

  /** Returns the object that a stretch of an array encodes. It must not keep the array. */
  T decode(byte[] bytes, int offset, int length);

  /** Makes a codec of two functions. The decoder gets an array of its own. */
  static <T> Codec<T> of(Function<T, byte[]> encoder, Function<byte[], T> decoder) {
    given(encoder, "encoder");
    given(decoder, "decoder");
    return new Codec<>() {
      @Override
      public byte[] encode(T object) {
        return encoder.apply(object);
      }

      @Override
      public T decode(byte[] bytes, int offset, int length) {
        return decoder.apply(Arrays.copyOfRange(bytes, offset, offset + length));
      }
    };
  }
}
