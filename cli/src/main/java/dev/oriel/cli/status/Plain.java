package dev.oriel.cli.status;

import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.function.IntPredicate;

/** Makes text from a job safe to print. The escapes are those of JSON. */
final class Plain {
  private Plain() {}

  /** Escapes whatever a terminal would obey or hide, or could not encode. */
  static String text(String text) {
    var encoder = System.out.charset().newEncoder();
    return escape(text, c -> isVisible(c) && encoder.canEncode(Character.toString(c)));
  }

  static String quoted(String text) {
    return quote(text(text));
  }

  /** Returns a JSON string of ASCII alone, which no locale can spoil. */
  static String json(String text) {
    return quote(escape(text, c -> c >= ' ' && c <= '~'));
  }

  static String address(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (address.getAddress() instanceof Inet6Address ? "[" + host + "]" : host)
        + ":"
        + address.getPort();
  }

  private static String quote(String escaped) {
    return '"' + escaped.replace("\"", "\\\"") + '"';
  }

  private static String escape(String text, IntPredicate kept) {
    var out = new StringBuilder();
    for (int c : text.codePoints().toArray()) {
      if (c == '\\') {
        out.append("\\\\");
      } else if (kept.test(c)) {
        out.appendCodePoint(c);
      } else {
        for (char half : Character.toChars(c)) {
          out.append("\\u").append(HexFormat.of().toHexDigits(half));
        }
      }
    }
    return out.toString();
  }

  private static boolean isVisible(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR,
          Character.PRIVATE_USE,
          Character.SURROGATE,
          Character.UNASSIGNED ->
          false;
      default -> true;
    };
  }
}
