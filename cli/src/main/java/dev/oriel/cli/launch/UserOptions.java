package dev.oriel.cli.launch;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The JVM options that a user gives the ranks, by {@code -J}, variable or file. The ranks get them
 * untouched: the launcher reads them only to fit in with them.
 */
final class UserOptions {
  /**
   * The variables in which a JVM looks for options. The {@code oriel} script hides them from the
   * launcher's JVM, where a collector would clash with its own and an agent take a rank's port.
   */
  static final List<String> VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  /** What the script puts before a name to hide it. */
  static final String HIDDEN = "_ORIEL_";

  private static final Pattern WORD_OR_COMMENT =
      Pattern.compile("#.*|(?:[^\\s\"']++|\"[^\"]*+\"|'[^']*+')++");
  private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"|'([^']*)'");
  private static final Pattern CLASS_DATA =
      Pattern.compile(
          "-Xshare.*|-XX:[^=]*(AOT|Archive|ClassList|Shared|Flags=).*|-Xlog.*(cds|aot).*");
  private static final List<String> FOR_THE_COMPILER =
      List.of("--add-modules", "--add-exports", "--module-path", "-p", "--upgrade-module-path");

  private final List<String> words = new ArrayList<>();

  /** Takes them in the JVM's order, in which the last one wins. */
  UserOptions(Map<String, String> environment, List<String> commandLine) {
    for (String name : VARIABLES) {
      if (name.equals(VARIABLES.getLast())) {
        commandLine.forEach(this::add);
      }
      String text = environment.getOrDefault(HIDDEN + name, environment.getOrDefault(name, ""));
      split(text).forEach(this::add);
    }
  }

  private void add(String word) {
    String file = word.replaceFirst("^(@|-XX:VMOptionsFile=)", "");
    try {
      // Reading a pipe would leave nothing for the ranks.
      if (!file.equals(word) && Files.isRegularFile(Path.of(file))) {
        words.addAll(
            split(new String(Files.readAllBytes(Path.of(file)), Charset.defaultCharset())));
      } else {
        words.add(word);
      }
    } catch (IOException | InvalidPathException _) {
      // The rank's JVM says what is wrong with the file, if anything is.
    }
  }

  private static List<String> split(String text) {
    return WORD_OR_COMMENT
        .matcher(text)
        .results()
        .filter(word -> !word.group().startsWith("#"))
        .map(word -> QUOTED.matcher(word.group()).replaceAll("$1$2"))
        .toList();
  }

  /** Returns whether they say how to share class data, which Oriel's archive would upset. */
  boolean concernClassData() {
    return words.stream().anyMatch(CLASS_DATA.asMatchPredicate());
  }

  Optional<String> classPath() {
    return last(List.of("-cp", "-classpath", "--class-path", "-Djava.class.path"));
  }

  Optional<String> temporaryFolder() {
    return last(List.of("-Djava.io.tmpdir"));
  }

  /** Returns those that a source file must be compiled with, as under {@code java File.java}. */
  List<String> forCompiler() {
    List<String> options = new ArrayList<>();
    if (words.contains("--enable-preview")) {
      options.addAll(List.of("--enable-preview", "--source", "" + Runtime.version().feature()));
    }
    for (String name : FOR_THE_COMPILER) {
      for (String value : values(List.of(name))) {
        // The compiler has no such name, and sees these modules anyway.
        if (!value.equals("ALL-DEFAULT")) {
          options.addAll(List.of(name, value));
        }
      }
    }
    return options;
  }

  private Optional<String> last(List<String> names) {
    return values(names).reversed().stream().findFirst();
  }

  private List<String> values(List<String> names) {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      String[] parts = words.get(i).split("=", 2);
      if (names.contains(parts[0]) && (parts.length == 2 || i + 1 < words.size())) {
        values.add(parts.length == 2 ? parts[1] : words.get(i + 1));
      }
    }
    return values;
  }
}
