package dev.oriel.cli.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Carries command-line arguments to the ranks as they were typed.
 *
 * <p>Java replaces the bytes that are not valid in the locale, both when it reads its arguments and
 * when it starts a process. So such a byte travels as a lone surrogate, U+DC00 plus its value, and
 * a shell script puts it on the rank's command line.
 */
public final class Arguments {
  private static final Charset LOCALE = Charset.forName(System.getProperty("sun.jnu.encoding"));
  private static final int ESCAPE = 0xDC00;
  private static final Pattern DESCRIPTOR =
      Pattern.compile("(.*=)?/(?:dev|proc/self)/fd/([3-9]|[1-9][0-9]+)");

  private Arguments() {}

  /** Returns the arguments of this process's main method, with their lost bytes as escapes. */
  public static String[] recover(String[] decoded) {
    if (List.of(decoded).stream().noneMatch(Arguments::isDamaged)) {
      return decoded;
    }
    String[] typed;
    try {
      typed = Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1).split("\0", -1);
    } catch (IOException _) {
      return decoded;
    }
    String[] recovered = decoded.clone();
    // The last word ends in a zero too. The first ones may have come from a file.
    for (int i = decoded.length - 1, j = typed.length - 2; i >= 0 && j >= 0; i--, j--) {
      if (isDamaged(decoded[i])
          && new String(typed[j].getBytes(ISO_8859_1), LOCALE).equals(decoded[i])) {
        StringBuilder word = new StringBuilder();
        typed[j].chars().forEach(b -> word.append((char) (b < 0x80 ? b : ESCAPE + b)));
        recovered[i] = word.toString();
      }
    }
    return recovered;
  }

  /** Returns whether Java may have replaced bytes in an argument or a variable. */
  static boolean isDamaged(String decoded) {
    return decoded.indexOf('\uFFFD') >= 0;
  }

  /** Returns whether Java itself can give this word to a new process. */
  static boolean isExpressible(String word) {
    return LOCALE.newEncoder().canEncode(word);
  }

  /** Returns a command as the shell reads it, with one character for each byte. */
  static String quote(List<String> command) {
    return command.stream()
        .map(word -> "'" + bytesOf(word).replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }

  private static String bytesOf(String word) {
    StringBuilder bytes = new StringBuilder();
    for (int c : word.codePoints().toArray()) {
      if (c >= ESCAPE + 0x80 && c <= ESCAPE + 0xFF) {
        bytes.append((char) (c - ESCAPE));
      } else {
        bytes.append(new String(Character.toString(c).getBytes(LOCALE), ISO_8859_1));
      }
    }
    return bytes.toString();
  }

  /**
   * Makes a name such as the shell gives {@code <(command)} mean the same in a rank, which inherits
   * only the three standard descriptors. Any other argument stays as it is.
   */
  static String shareDescriptor(String argument) {
    Matcher name = DESCRIPTOR.matcher(argument);
    if (!name.matches()) {
      return argument;
    }
    Path shared = Path.of("/proc/" + ProcessHandle.current().pid(), "fd", name.group(2));
    String option = name.group(1) == null ? "" : name.group(1);
    return Files.exists(shared) ? option + shared : argument;
  }
}
