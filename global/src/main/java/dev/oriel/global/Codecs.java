package dev.oriel.global;

import static dev.oriel.global.support.Arguments.given;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.global.support.Longs;
import dev.oriel.global.support.Publication;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** The codecs that come with Oriel, and the checks around any. */
final class Codecs {

  private Codecs() {}

  static <T> byte[] encode(Codec<T> codec, @Nullable T object, String role) {
    byte[] bytes = codec.encode(given(object, role));
    if (bytes == null) {
      throw new RmaException(ErrorClass.ARG, "the codec gave null for the " + role + " " + object);
    }
    return bytes;
  }

  /** Returns a codec's name in {@link Codec}, if it has one and suits only some bytes. */
  static String nameOf(Codec<?> codec) {
    return switch (given(codec, "codec")) {
      case OfInteger _ -> "INTEGER";
      case OfLong _ -> "LONG";
      case OfDouble _ -> "DOUBLE";
      case OfString _ -> "STRING";
      default -> Publication.ANY_CODEC;
    };
  }

  /** A number of a fixed width. As an operator it adds two that it has encoded. */
  abstract static class Numeric<T> implements Codec<T>, BinaryOperator<byte[]> {
    private final int width;

    Numeric(int width) {
      this.width = width;
    }

    abstract long bitsOf(T number);

    abstract T of(long bits);

    abstract T sum(T one, T other);

    @Override
    public final byte[] apply(byte[] one, byte[] other) {
      return encode(sum(decode(one, 0, one.length), decode(other, 0, other.length)));
    }

    @Override
    public final byte[] encode(T number) {
      byte[] bytes = new byte[width];
      Longs.write(bitsOf(number), bytes, 0);
      return bytes;
    }

    @Override
    public final T decode(byte[] bytes, int offset, int length) {
      if (length != width) {
        throw new RmaException(
            ErrorClass.TYPE,
            "Codec.%s takes %d bytes, not %d".formatted(nameOf(this), width, length));
      }
      return of(Longs.read(bytes, offset, offset + length));
    }
  }

  static final class OfInteger extends Numeric<Integer> {
    OfInteger() {
      super(Integer.BYTES);
    }

    @Override
    long bitsOf(Integer number) {
      return number;
    }

    @Override
    Integer of(long bits) {
      return (int) bits;
    }

    @Override
    Integer sum(Integer one, Integer other) {
      return one + other;
    }
  }

  static final class OfLong extends Numeric<Long> {
    OfLong() {
      super(Long.BYTES);
    }

    @Override
    long bitsOf(Long number) {
      return number;
    }

    @Override
    Long of(long bits) {
      return bits;
    }

    @Override
    Long sum(Long one, Long other) {
      return one + other;
    }
  }

  static final class OfDouble extends Numeric<Double> {
    OfDouble() {
      super(Double.BYTES);
    }

    @Override
    long bitsOf(Double number) {
      return Double.doubleToLongBits(number);
    }

    @Override
    Double of(long bits) {
      return Double.longBitsToDouble(bits);
    }

    @Override
    Double sum(Double one, Double other) {
      return one + other;
    }
  }

  static final class OfString implements Codec<String> {
    @Override
    public byte[] encode(String text) {
      // UTF-8 would turn it into a question mark, and so make two keys one.
      for (int i = 0; i < text.length(); i++) {
        if (Character.isSurrogate(text.charAt(i))
            && Character.isBmpCodePoint(text.codePointAt(i++))) {
          throw new RmaException(
              ErrorClass.ARG, "the string has half a surrogate pair at index " + (i - 1));
        }
      }
      return text.getBytes(UTF_8);
    }

    @Override
    public String decode(byte[] bytes, int offset, int length) {
      return new String(bytes, offset, length, UTF_8);
    }
  }

  static final class OfBytes implements Codec<byte[]> {
    @Override
    public byte[] encode(byte[] bytes) {
      return bytes;
    }

    @Override
    public byte[] decode(byte[] bytes, int offset, int length) {
      return Arrays.copyOfRange(bytes, offset, offset + length);
    }
  }
}
