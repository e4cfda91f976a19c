package dev.oriel.global.array;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * What comes before the data in NumPy's {@code .npy} format: six fixed bytes, a version, a length,
 * and a Python dictionary of that length.
 *
 * @param byColumns whether the first index varies fastest
 * @param bytes where the data starts
 */
@SuppressWarnings("ArrayRecordComponent") // Headers are never compared.
record NpyHeader(long[] shape, boolean byColumns, ByteOrder order, long bytes) {
  private static final String MAGIC = "\u0093NUMPY";
  private static final int VERSION_END = MAGIC.length() + 2;
  private static final int ALIGNMENT = 64;

  /** An array of numbers needs under 2 KiB. */
  private static final int MAX_TEXT_BYTES = 1 << 20;

  private static final Pattern FIELDS = Pattern.compile("['\"]descr['\"]\\s*+:\\s*+\\[");
  private static final Pattern ENTRY =
      Pattern.compile(
          "\\G\\s*+['\"](\\w++)['\"]\\s*+:\\s*+"
              + "('[^']*+'|\"[^\"]*+\"|\\w++|\\([^()]*+\\))\\s*+(?:,|(?=}))");

  /** Python 2 put an L after a long number. */
  private static final Pattern LENGTH = Pattern.compile("\\s*+(\\d++)L?\\s*+");

  /** Returns the header of version 1.0 for little-endian data by rows. */
  static byte[] encode(ArrayType type, long[] shape) {
    String lengths =
        LongStream.of(shape).mapToObj(Long::toString).collect(Collectors.joining(", "));
    String text =
        "{'descr': '<%s', 'fortran_order': False, 'shape': (%s%s), }"
            .formatted(type.code, lengths, shape.length == 1 ? "," : "");
    text += " ".repeat(Math.floorMod(-(VERSION_END + 2 + text.length() + 1), ALIGNMENT)) + "\n";
    return ByteBuffer.allocate(VERSION_END + 2 + text.length())
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(MAGIC.getBytes(StandardCharsets.ISO_8859_1))
        .put(new byte[] {1, 0})
        .putShort((short) text.length())
        .put(text.getBytes(StandardCharsets.ISO_8859_1))
        .array();
  }

  /** Reads a header, and checks that the file holds what it describes. */
  static NpyHeader read(FileChannel file, ArrayType type) throws IOException {
    String start = text(file, 0, VERSION_END);
    if (start.startsWith("PK")) {
      throw malformed("it is a zip archive, as .npz files are; unpack it, or use numpy.save");
    } else if (!start.startsWith(MAGIC) && !MAGIC.startsWith(start)) {
      throw malformed("it is not a .npy file, which starts with the byte 0x93 and NUMPY");
    }
    start = headerText(file, 0, VERSION_END);
    int major = start.charAt(VERSION_END - 2);
    int minor = start.charAt(VERSION_END - 1);
    if (major < 1 || major > 3 || minor != 0) {
      throw malformed(
          "its format has version %d.%d, and not 1.0, 2.0 or 3.0".formatted(major, minor));
    }
    String digits = headerText(file, VERSION_END, major == 1 ? 2 : 4);
    long length = 0;
    for (int i = 0; i < digits.length(); i++) {
      length |= (long) digits.charAt(i) << (Byte.SIZE * i);
    }
    if (length > MAX_TEXT_BYTES) {
      throw malformed(
          "its header claims %d bytes, and the limit is %d".formatted(length, MAX_TEXT_BYTES));
    }
    int textStart = VERSION_END + digits.length();
    NpyHeader header = parse(headerText(file, textStart, (int) length), type, textStart + length);
    header.checkData(file);
    return header;
  }

  private static NpyHeader parse(String text, ArrayType type, long bytes) {
    if (FIELDS.matcher(text).find()) {
      throw otherType("records with fields", type);
    }
    Map<String, String> entries = entries(text);
    String descr = entries.getOrDefault("descr", "");
    String order = entries.getOrDefault("fortran_order", "");
    String shape = entries.getOrDefault("shape", "");
    if (entries.size() != 3
        || !descr.matches("['\"].*")
        || !order.matches("True|False")
        || !shape.startsWith("(")) {
      throw unreadable(text);
    } else if (!descr.matches(".[<>]" + type.code + ".")) {
      throw otherType("elements of type " + printable(descr), type);
    }
    return new NpyHeader(
        shape(shape.substring(1, shape.length() - 1), text),
        order.equals("True"),
        descr.charAt(1) == '<' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN,
        bytes);
  }

  private static Map<String, String> entries(String text) {
    if (!text.startsWith("{")) {
      throw unreadable(text);
    }
    var entries = new HashMap<String, String>();
    String body = text.substring(1);
    int end = 0;
    for (Matcher entry = ENTRY.matcher(body); entry.find(); end = entry.end()) {
      entries.put(entry.group(1), entry.group(2));
    }
    if (!body.substring(end).strip().equals("}")) {
      throw unreadable(text);
    }
    return entries;
  }

  private static long[] shape(String list, String text) {
    String[] items = list.split(",", -1);
    long[] shape = new long[items.length - (items[items.length - 1].isBlank() ? 1 : 0)];
    for (int d = 0; d < shape.length; d++) {
      Matcher length = LENGTH.matcher(items[d]);
      if (!length.matches()) {
        throw unreadable(text);
      }
      try {
        shape[d] = Long.parseLong(length.group(1));
      } catch (NumberFormatException _) {
        throw malformed("its header claims a shape beyond 64 bits: (" + printable(list) + ")");
      }
    }
    return shape;
  }

  private void checkData(FileChannel file) throws IOException {
    long present = file.size() - bytes;
    long needed = LongStream.of(shape).anyMatch(length -> length == 0) ? 0 : Long.BYTES;
    try {
      needed = LongStream.of(shape).reduce(needed, Math::multiplyExact);
    } catch (ArithmeticException _) {
      throw malformed(
          "its header claims a shape beyond 64 bits: " + printable(Arrays.toString(shape)));
    }
    String sizes =
        "the shape %s needs %d bytes of data, and it has %d"
            .formatted(printable(Arrays.toString(shape)), needed, present);
    if (present < needed) {
      throw malformed("it is truncated: " + sizes);
    }
    // Arrays may be saved one after another. Other bytes show that the data has been altered.
    if (present > needed && !text(file, bytes + needed, MAGIC.length()).equals(MAGIC)) {
      throw malformed("it is too long, as after a transfer as text: " + sizes);
    }
  }

  private static String headerText(FileChannel file, long position, int length) throws IOException {
    String text = text(file, position, length);
    if (text.length() < length) {
      throw malformed(
          "it is truncated: it ends within its header, after " + file.size() + " bytes");
    }
    return text;
  }

  /** Returns a character for each byte, and fewer at the end of the file. */
  private static String text(FileChannel file, long position, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(length);
    int read = 0;
    while (buffer.hasRemaining() && read >= 0) {
      read = file.read(buffer, position + buffer.position());
    }
    return StandardCharsets.ISO_8859_1.decode(buffer.flip()).toString();
  }

  private static RmaException otherType(String found, ArrayType type) {
    return new RmaException(
        ErrorClass.TYPE,
        "it holds %s, and not %s ('<%s'); convert them with NumPy's astype"
            .formatted(found, type.numpyName, type.code));
  }

  private static RmaException unreadable(String text) {
    return malformed(
        "its header is not a dictionary of descr, fortran_order and shape: " + printable(text));
  }

  private static RmaException malformed(String cause) {
    return new RmaException(ErrorClass.IO, cause);
  }

  private static String printable(String text) {
    String clean = text.strip().replaceAll("[^ -~]", "?");
    return clean.length() > 200 ? clean.substring(0, 200) + "..." : clean;
  }

  @Override
  public String toString() {
    return "shape %s by %s, %s"
        .formatted(Arrays.toString(shape), byColumns ? "columns" : "rows", order);
  }
}
