package dev.oriel.cli.serve;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A window to serve, and the bytes of each rank's part. */
record WindowSpec(String name, long bytes) {
  private static final Pattern SIZE =
      Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?)\\s*(?:([kmgt])(i?))?(b?)");

  /** Reads {@code NAME=SIZE}. As in {@code dd}, KiB and K are 1,024 bytes, and kB is 1,000. */
  static WindowSpec parse(String text) {
    int equals = text.lastIndexOf('=');
    String name = text.substring(0, Math.max(0, equals)).strip();
    var size = SIZE.matcher(text.substring(equals + 1).strip().toLowerCase(Locale.ROOT));
    if (name.isEmpty() || !size.matches()) {
      throw new TypeConversionException("'" + text + "' is not NAME=SIZE, such as table=64MiB");
    } else if (name.contains(",") || name.codePointCount(0, name.length()) > 127) {
      throw new TypeConversionException(
          "the name in '" + text + "' has a comma, or more than 127 characters");
    }
    int power = size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2));
    boolean decimal = "".equals(size.group(3)) && !size.group(4).isEmpty();
    try {
      return new WindowSpec(
          name,
          new BigDecimal(size.group(1))
              .multiply(BigDecimal.valueOf(decimal ? 1000 : 1024).pow(power))
              .longValueExact());
    } catch (ArithmeticException _) {
      throw new TypeConversionException(
          "the size in '" + text + "' is too large, or no whole number of bytes");
    }
  }

  @Override
  public String toString() {
    return name + "=" + bytes;
  }

  static final class Converter implements ITypeConverter<WindowSpec> {
    @Override
    public WindowSpec convert(String text) {
      return parse(text);
    }
  }
}
